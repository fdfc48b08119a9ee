"""`affectbench validate`."""

from pathlib import Path

import click

from affectbench.entry import check_entry
from affectbench.problems import describe
from affectbench.reference import load_manifests
from affectbench_toolkit import options


@click.command()
@click.argument("entry", type=options.EXISTING)
@options.reference
def command(entry: Path, reference: Path) -> None:
    """Check ENTRY as the server will. Manifests suffice."""
    checked = check_entry([entry], load_manifests(reference))
    if checked.warnings:
        click.echo(describe(checked.warnings), err=True)
    click.echo(f"The entry is valid for {', '.join(checked.predictions)}.")
