"""Blind the sampled answers, and write a page for each judge and the private key."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench.report import environment
from affectbench_toolkit.judging.key import KEY_FILE, Answer, Key, read_key
from affectbench_toolkit.judging.media import embed
from affectbench_toolkit.judging.sample import Item, ItemId, shuffled
from affectbench_toolkit.judging.scale import Scale

# A spreadsheet takes no run of consonants for a number or a date.
_CONSONANTS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstv")


def blind(items: Sequence[Item], scale: Scale, criterion: str) -> tuple[Answer, ...]:
    """Each distinct answer, with a code.

    The code is a hash of what the judge sees. So it tells nothing about the team, and a rating
    stays valid when the sample grows or a team is added, but not when the scale changes.
    """
    answers = []
    for item in items:
        teams = defaultdict(list)
        for team, text in sorted(item.answers.items()):
            teams[text].append(team)
        for text, names in teams.items():
            seen = json.dumps([item.id, item.target, text, scale, criterion])
            code = hashlib.sha256(seen.encode()).hexdigest()[:12].translate(_CONSONANTS)
            answers.append(
                Answer(code=code, item=item.id, target=item.target, text=text, teams=tuple(names))
            )
    return tuple(answers)


def render(
    key: Key, items: Sequence[Item], media: Mapping[str, Path], title: str, demo: bool
) -> Mapping[str, str]:
    """Each judge's page by its file name. The items are in one order, the answers are not."""
    paths = sorted(set(media.values()))
    urls = embed(paths)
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
            title=title,
            demo=demo,
            judge=judge,
            criterion=key.criterion,
            scale=key.scale,
            keys=[ten if point == 10 else str(point) for point in key.scale],
            data={
                "judge": judge,
                "points": list(key.scale),
                "items": [shown(item, judge) for item in items],
                "media": urls,
            },
        )
        for judge in key.judges
    }


def check_nothing_is_lost(key: Key, folder: Path) -> None:
    """Refuse to replace a key if ratings made for it could no longer be read."""
    atomic.finish(folder)
    if not (folder / KEY_FILE).exists():
        return
    old = read_key(folder)
    lost_codes = {answer.code for answer in old.answers} - {answer.code for answer in key.answers}
    if lost_codes or set(old.judges) - set(key.judges):
        raise OrganizerError(
            f"{folder} holds the key to other pages, whose ratings could not be read with the new "
            "key. Name another folder, or give --overwrite if no judge has those pages."
        )


def write(key: Key, pages: Mapping[str, str], folder: Path) -> None:
    """Replace the pages and the key together. The judges' CSV files stay."""
    stale = [p.name for p in folder.glob("*.html") if re.fullmatch(r"judge-\d+", p.stem)]
    with atomic.replacing_files(folder, "affectbench judge", remove=stale) as draft:
        (draft / KEY_FILE).touch(mode=0o600)
        for name, text in {**pages, KEY_FILE: key.model_dump_json(indent=1)}.items():
            (draft / name).write_text(text, "utf-8")
