"""`affectbench bundle`."""

from functools import partial
from pathlib import Path

import click

from affectbench_toolkit import options


@click.command()
@click.option(
    "--track",
    "tracks",
    metavar="NAME",
    multiple=True,
    help="Build only this track's zip, or `all`. May be repeated.",
)
@click.option(
    "--data",
    type=options.FOLDER,
    help="Your labels, as DIR/<phase>/<track>/labels.csv. By default, the demo labels.",
)
@click.option(
    "--output", type=options.NEW_FOLDER, default="dist", show_default=True, help="For the zips."
)
def command(tracks: tuple[str, ...], data: Path | None, output: Path) -> None:
    """Check the challenge in this folder, and build all.zip and a zip for each track."""
    from affectbench_toolkit.bundle.build import build

    only = list(dict.fromkeys(tracks))
    built = build(Path(), data, output, only, partial(click.echo, err=True))
    width = max(len(str(path)) for path in built)
    for path, plan in built.items():
        phases = ", ".join(
            f"{p['name']} from {p['start'][:10]}" for p in plan.competition["phases"]
        )
        size = path.stat().st_size / 1e6
        click.echo(f"{path!s:<{width}} {size:5.1f} MB  {'DEMO  ' * plan.own['demo']}{phases}")
