"""`affectbench validate`."""

from pathlib import Path

import click

from affectbench.api.loading import load_manifests
from affectbench.entries.checking import check_entry
from affectbench.problems import describe
from affectbench_toolkit import options


@click.command()
@click.argument("entry", type=options.EXISTING)
@options.reference
@options.phase
@options.track
def command(entry: Path, reference: Path, phase: str | None, track: str | None) -> None:
    """Check ENTRY as the server will. Manifests suffice."""
    checked = check_entry([entry], load_manifests(reference, phase=phase, track=track))
    if checked.warnings:
        click.echo(describe(checked.warnings), err=True)
    click.echo(f"The entry is valid for {', '.join(checked.predictions)}.")
