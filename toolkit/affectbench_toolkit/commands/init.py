"""`affectbench init`."""

from pathlib import Path

import click

from affectbench_toolkit import options
from affectbench_toolkit.challenge import lay_out
from affectbench_toolkit.folders import PARTS


@click.command()
@click.argument("folder", metavar="DIR", type=options.NEW_FOLDER)
def command(folder: Path) -> None:
    """Lay out an editable challenge in DIR, with demo labels. Nothing is overwritten."""
    names = dict.fromkeys(part.split("/")[0] for part in PARTS)
    if present := [name for name in names if (folder / name).exists()]:
        raise click.UsageError(f"{folder} already has {', '.join(present)}. Name a new folder.")
    lay_out(folder)
    click.echo(
        f"Laid out {folder}. There, set the title and dates in competition.yaml, edit pages/, "
        "and run `affectbench bundle --data YOUR_LABELS`."
    )
