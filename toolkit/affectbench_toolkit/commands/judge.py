"""`affectbench judge`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd

from affectbench import Rejected
from affectbench.neural.settings import MEDIA
from affectbench.problems import printable
from affectbench.reference import Reference
from affectbench_toolkit import options
from affectbench_toolkit.results.judging import pages
from affectbench_toolkit.results.judging.key import KEY_FILE, Key, make_key
from affectbench_toolkit.results.judging.media import embed, find_media
from affectbench_toolkit.results.judging.sample import Item, draw, name_items, text_targets
from affectbench_toolkit.results.judging.scale import DEFAULT_SCALE, parse_scale
from affectbench_toolkit.results.ranking.entries import Entry, list_entries
from affectbench_toolkit.results.ranking.references import load_tracks
from affectbench_toolkit.results.ranking.scoring import check, check_one_entry_per_track
from affectbench_toolkit.terminal import warn

CRITERION = "How good is each answer?"


@click.command()
@options.entries
@options.reference
@options.phase
@options.output
@click.option("--track", metavar="NAME", help="The track to judge, if several have texts.")
@click.option(
    "--target",
    "targets",
    metavar="NAME",
    multiple=True,
    help="Judge only this text of each item, such as one kind of caption. Repeatable.",
)
@click.option(
    "--judges", type=click.IntRange(1, 100), default=3, show_default=True, help="How many judges."
)
@click.option(
    "--items",
    "count",
    type=click.IntRange(1, 2_000),
    default=50,
    show_default=True,
    help="How many items to sample.",
)
@click.option(
    "--scale",
    default=DEFAULT_SCALE,
    show_default=True,
    metavar="TEXT",
    type=parse_scale,
    help="Labels from worst to best, a range such as 1-7, or both: 1=Useless,7=Perfect.",
)
@click.option(
    "--criterion", default=CRITERION, show_default=True, help="What the judges are asked."
)
@click.option(
    "--media",
    type=options.FOLDER,
    help="Recordings or clips, named after the items. By default, media/ beside the labels.",
)
@options.exclude
@options.baseline
@options.seed
@click.option(
    "--overwrite", is_flag=True, help="Replace pages even if their ratings stop counting."
)
def command(
    paths: tuple[Path, ...],
    reference: Path,
    phase: str | None,
    output: Path,
    track: str | None,
    targets: tuple[str, ...],
    count: int,
    media: Path | None,
    exclusions: tuple[str, ...],
    baselines: tuple[Path, ...],
    seed: int,
    **of_key: Any,
) -> None:
    """Write pages on which people rate the teams' texts, without knowing the teams.

    Send each judge one page. Put the CSV files that they send back into the output folder, and
    give it to `rank --ratings`.
    """
    loaded = _text_track(load_tracks(reference, phase, [track] if track else []))
    known = text_targets(loaded.track)
    if unknown := [name for name in targets if name not in known]:
        message = f"'{printable(unknown[0])}' is not one of {', '.join(known)}."
        raise click.BadParameter(message, param_hint="--target")
    targets = tuple(name for name in known if name in targets or not targets)
    listed = list_entries(paths, baselines, exclusions)
    predictions = _predictions([entry for entry in listed if not entry.exclusion], loaded)
    items = draw(loaded, predictions, targets, count, seed)
    if not items:
        raise click.UsageError(
            f"There is nothing to judge: the labels, or all entries, lack {' and '.join(targets)}."
        )
    key = make_key(output, items, track=loaded.track.name, seed=seed, **of_key)
    found = _media(items, media or loaded.labels.folder / MEDIA)
    if not (media or found) and {"audio", "video", "image"} & set(loaded.track.modalities):
        warn("The pages have no recordings or clips. Add them with --media.")
    clips = embed(set(found.values()))
    if rare := [path for path, clip in clips.items() if not clip.is_common]:
        warn(
            f"Many browsers cannot show {len(rare):,} of the videos, such as {rare[0]}. Convert "
            "each to H.264 and run `judge` again:\n"
            "  ffmpeg -i OLD.mp4 -c:v libx264 -pix_fmt yuv420p -c:a aac NEW.mp4"
        )
    pages.write(key, pages.render(key, items, found, clips, loaded.track), output)
    _warn_of_changes(key)
    teams = {team for item in items for team in item.answers}
    click.echo(
        f"Sampled {len({item.id for item in items}):,} items of {key.track}. Each judge has "
        f"{len(key.answers):,} answers to rate, from {len(teams)} teams.\n"
        f"Send each judge one page, privately: they show hidden labels. {output / 'judge-*.html'}\n"
        f"Keep this to yourself: {output / KEY_FILE}\n"
        f"Put the judges' CSV files beside it, then run `affectbench rank` with --ratings {output}"
    )


def _text_track(references: Mapping[str, Reference]) -> Reference:
    names = [name for name, loaded in references.items() if text_targets(loaded.track)]
    if not names:
        raise click.UsageError(f"There is no free text to judge in {', '.join(references)}.")
    if names[1:]:
        raise click.UsageError(f"Choose a track: --track {' or --track '.join(names)}.")
    return references[names[0]]


def _predictions(entries: Sequence[Entry], reference: Reference) -> dict[str, pd.DataFrame]:
    references = {reference.track.name: reference}
    check_one_entry_per_track(entries, references)
    predictions = {}
    for entry in entries:
        try:
            predictions[entry.team] = check(entry, references).predictions[reference.track.name]
        except Rejected as rejected:
            warn(f"{entry.team} is left out. {rejected.problems[0].kind}.")
    if not predictions:
        click.echo(
            f"No entry is valid for {reference.track.name}, so nothing was written.", err=True
        )
        sys.exit(Rejected.exit_code)
    return predictions


def _media(items: Sequence[Item], folder: Path) -> dict[str, Path]:
    names = {item.recording for item in items}
    found = find_media(folder, names)
    if folder.is_dir() and (missing := sorted(names - set(found))):
        warn(
            f"{folder} has nothing that a browser plays for {len(missing):,} of {len(names):,} "
            f"recordings, such as {printable(missing[0])}. Name each file after its item, and "
            "convert AVI files to MP4."
        )
    return found


def _warn_of_changes(key: Key) -> None:
    facts = {answer.identity: answer.facts for answer in key.answers}
    if changed := [a.item for a in key.earlier if facts.get(a.identity, a.facts) != a.facts]:
        warn(
            f"Earlier pages showed another reference or question for {name_items(changed)}. "
            "Judges who have those pages need the new ones, and rate only these items again."
        )
