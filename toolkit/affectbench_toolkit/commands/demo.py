"""`affectbench demo`."""

from pathlib import Path

import click

from affectbench.catalogue import FIRST_SEVEN
from affectbench.reference import LABELS
from affectbench.resolver import COMPETITION, Challenge, named_track, resolve
from affectbench_toolkit import options
from affectbench_toolkit.demo import PHASES, demo_labels, write_entry, write_labels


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
    data = output / "reference_data"
    challenge = Challenge(output) if (output / COMPETITION).is_file() else None
    tracks = [named_track(name, challenge) for name in names or _tracks_of(challenge)]
    for track in tracks:
        for folder in (data / phase / track.name for phase in PHASES):
            has_labels = (folder / LABELS).exists()
            if has_labels and not resolve(track.name, folder, challenge).settings["demo"]:
                raise click.UsageError(f"{folder} holds labels that are not marked as demo.")
    for track in tracks:
        for phase in PHASES:
            write_labels(track, demo_labels(track, phase), data / phase)
        write_entry(track, demo_labels(track), output / "starting_kit" / "examples" / track.name)
    click.echo(f"Wrote synthetic labels to {data}, and example entries for {PHASES[0]}.")


def _tracks_of(challenge: Challenge | None) -> list[str]:
    if not challenge:
        return list(FIRST_SEVEN)
    listed = [field.text() for field in challenge.root.at("affectbench", "tracks").items()]
    # A track may have labels, and a bundle of its own, without being listed for all.zip.
    labelled = [path.parent.name for path in challenge.folder.glob(f"reference_data/*/*/{LABELS}")]
    names = [*listed, *sorted(labelled)] if listed else [*FIRST_SEVEN, *challenge.declarations]
    return list(dict.fromkeys(names))
