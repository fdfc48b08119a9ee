"""`affectbench pack`."""

import zipfile
from contextlib import ExitStack
from pathlib import Path

import click

from affectbench import atomic
from affectbench.entry import check_entry, claim
from affectbench.problems import Findings, describe
from affectbench.reading.sources import list_sources
from affectbench.reference import load_manifests
from affectbench_toolkit import options


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING)
@options.reference
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The zip to write.",
)
def command(paths: tuple[Path, ...], reference: Path, output: Path) -> None:
    """Check the files in PATHS, then write them as a flat zip to upload."""
    if output.suffix.lower() != ".zip":
        raise click.UsageError("--output must end in .zip.")
    manifests = load_manifests(reference)
    checked = check_entry(paths, manifests)
    if checked.warnings:
        click.echo(describe(checked.warnings), err=True)
    due = [file for m in manifests.values() for file in m.track.files_for(m.items)]
    with (
        atomic.replacing(output) as draft,
        ExitStack() as stack,
        zipfile.ZipFile(draft, "w") as archive,
    ):
        claims = claim(list_sources(paths, stack, Findings()), due, Findings())
        for file, pieces in claims.items():
            for number, source in enumerate(pieces, 1):
                name = file.name if number == 1 else file.name.replace(".", f"_{number}.")
                archive.writestr(zipfile.ZipInfo(name), source.read(), zipfile.ZIP_DEFLATED)
    click.echo(f"Wrote {output}, valid for {', '.join(checked.predictions)}.")
