"""`affectbench demo`."""

from pathlib import Path

import click

from affectbench.catalogue import FIRST_SEVEN, built_in
from affectbench.reference import LABELS
from affectbench.resolver import resolve
from affectbench_toolkit import options
from affectbench_toolkit.demo import PHASES, demo_labels, write_entry, write_labels


@click.command()
@options.output
def command(output: Path) -> None:
    """Write the synthetic labels and example entries of a challenge folder.

    They go to reference_data/ and starting_kit/examples/ in it. Real labels are never replaced.
    """
    data = output / "reference_data"
    for track in map(built_in, FIRST_SEVEN):
        for folder in (data / phase / track.name for phase in PHASES):
            is_demo = resolve(track.name, folder).settings["demo"]
            if (folder / LABELS).exists() and not is_demo:
                raise click.UsageError(f"{folder} holds labels that are not marked as demo.")
    for track in map(built_in, FIRST_SEVEN):
        for phase in PHASES:
            write_labels(track, demo_labels(track, phase), data / phase)
        write_entry(track, demo_labels(track), output / "starting_kit" / "examples" / track.name)
    click.echo(f"Wrote synthetic labels to {data}, and example entries for {PHASES[0]}.")
