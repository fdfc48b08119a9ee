"""Write a page for each judge, together with the private key."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from affectbench.files import atomic, git, ownership
from affectbench.track import Track
from affectbench.worker.report import environment
from affectbench_toolkit.results.judging.key import KEY_FILE, Key, page_files
from affectbench_toolkit.results.judging.media import Clip
from affectbench_toolkit.results.judging.sample import Item, ItemId, shuffled


def render(
    key: Key,
    items: Sequence[Item],
    media: Mapping[str, Path],
    clips: Mapping[Path, Clip],
    track: Track,
) -> Mapping[str, str]:
    """Each judge's page by its file name. The items are in one order, the answers are not."""
    paths = list(clips)
    answers: dict[tuple[ItemId, str], dict[str, str]] = defaultdict(dict)
    for answer in key.answers:
        answers[answer.item, answer.target][answer.code] = answer.text

    def shown(item: Item, judge: str) -> dict[str, object]:
        texts = answers[item.id, item.target]
        return {
            "facts": list(item.facts.items()),
            "media": paths.index(media[item.recording]) if item.recording in media else None,
            "answers": [{"code": c, "text": texts[c]} for c in shuffled(texts, (key.seed, judge))],
        }

    template = environment(Path(__file__).with_name("templates")).get_template("judge.html")
    ten = "T" if 0 in key.scale else "0"
    return {
        f"{judge}.html": template.render(
            title=track.title,
            demo=track.settings["demo"],
            judge=judge,
            criterion=key.criterion,
            scale=key.scale,
            keys=[ten if point == 10 else str(point) for point in key.scale],
            data={
                "folder": key.folder,
                "judge": judge,
                "points": list(key.scale),
                "items": [shown(item, judge) for item in items],
                "media": [asdict(clip) for clip in clips.values()],
            },
        )
        for judge in key.judges
    }


def write(key: Key, pages: Mapping[str, str], folder: Path) -> None:
    """Replace the pages and the key together. The judges' CSV files stay."""
    stale = [path.name for path in page_files(folder) if ownership.is_page(path)]
    with atomic.replacing_files(folder, "affectbench judge", stale, is_own=_is_own) as draft:
        (draft / KEY_FILE).touch(mode=0o600)
        for name, text in {**pages, KEY_FILE: key.model_dump_json(indent=1)}.items():
            (draft / name).write_text(text, "utf-8")
    git.add_patterns(folder, ["judge-*.csv"])


def _is_own(path: Path) -> bool:
    if path.name != KEY_FILE:
        return ownership.is_page(path)
    # A damaged key is known by the pages beside it.
    is_key = ownership.starts_with(path, r'(?s).*?"criterion":')
    return is_key or ownership.is_page(path.with_name("judge-1.html"))
