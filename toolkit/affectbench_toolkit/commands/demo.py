"""`affectbench demo`."""

from pathlib import Path

import click

from affectbench.declarations.catalogue import FIRST_SEVEN
from affectbench.declarations.resolver import COMPETITION, Challenge, named_track, resolve
from affectbench.files import atomic, ownership
from affectbench.reference import LABELS
from affectbench_toolkit import options
from affectbench_toolkit.folders import settings_in
from affectbench_toolkit.synthetic.demo import (
    PHASES,
    REFERENCE_DATA,
    is_drawn,
    is_marked,
    marked_but_not_drawn,
    phase_files,
)

_COMMAND = "affectbench demo"


@click.command()
@options.output
@click.option(
    "--track",
    "names",
    multiple=True,
    help="A track's name or its YAML file; repeatable. By default, the challenge's tracks.",
)
def command(output: Path, names: tuple[str, ...]) -> None:
    """Write the synthetic labels and example entries of a challenge folder.

    They go to reference_data/ and starting_kit/examples/ in it. Real labels are never replaced.
    """
    atomic.finish(output)
    challenge = Challenge(output) if (output / COMPETITION).is_file() else None
    files: dict[str, bytes] = {}
    for name in names or _tracks_of(challenge):
        for phase in PHASES:
            files |= _replacements(name, phase, output, challenge)
    with atomic.replacing_files(output, _COMMAND, private=False) as draft:
        for name, content in files.items():
            atomic.write(draft / name, content)
    click.echo(
        f"Wrote synthetic labels to {output / REFERENCE_DATA}, and example entries for {PHASES[0]}."
    )


def _replacements(
    name: str, phase: str, output: Path, challenge: Challenge | None
) -> dict[str, bytes]:
    """A track's new files for a phase. Raises if one would replace a file that is not demo."""
    track = earlier = named_track(name, challenge)
    folder = output / REFERENCE_DATA / phase / track.name
    if has_labels := (folder / LABELS).exists():
        earlier = resolve(track.name, folder, challenge)
        if not earlier.settings["demo"]:
            raise click.UsageError(f"{folder} holds labels that are not marked as demo.")
        if not is_drawn(folder / LABELS, earlier, folder):
            raise click.UsageError(f"Nothing was changed. {marked_but_not_drawn(folder)}")
    # Labels may have been deleted, and the files that came with them left.
    is_ours = has_labels or is_marked(folder)
    kept = settings_in(folder) if is_ours else {}
    files = phase_files(named_track(name, challenge, kept), output, phase, kept)

    def is_own(path: Path) -> bool:
        return is_ours if path.is_relative_to(folder) else is_drawn(path, earlier, folder)

    differing = (
        output / name
        for name, content in files.items()
        if not (output / name).is_file() or (output / name).read_bytes() != content
    )
    ownership.check(differing, is_own, _COMMAND)
    return files


def _tracks_of(challenge: Challenge | None) -> list[str]:
    if not challenge:
        return list(FIRST_SEVEN)
    listed = [field.text() for field in challenge.root.at("affectbench", "tracks").items()]
    # A track may have labels, and a bundle of its own, without being listed for all.zip.
    labelled = [path.parent.name for path in challenge.folder.glob(f"reference_data/*/*/{LABELS}")]
    names = [*listed, *sorted(labelled)] if listed else [*FIRST_SEVEN, *challenge.declarations]
    return list(dict.fromkeys(names))
