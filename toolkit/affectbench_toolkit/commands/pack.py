"""`affectbench pack`."""

from contextlib import ExitStack
from pathlib import Path, PurePosixPath

import click

from affectbench.api.loading import load_manifests
from affectbench.entries.checking import check_entry, claim, due_files
from affectbench.files import atomic, ownership, zips
from affectbench.problems import Findings, describe
from affectbench.reading.formats import format_of
from affectbench.reading.sources import Source, list_sources
from affectbench_toolkit import options


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING)
@options.reference
@options.phase
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The zip to write.",
)
def command(paths: tuple[Path, ...], reference: Path, phase: str | None, output: Path) -> None:
    """Check the files in PATHS, then write them as a flat zip to upload."""
    if output.suffix.lower() != ".zip":
        raise click.UsageError("--output must end in .zip.")
    if output.exists() and any(path.samefile(output) for path in paths):
        raise click.UsageError(
            f"--output would replace {output} and lose its other files. Use a new name."
        )
    manifests = load_manifests(reference, phase=phase)
    checked = check_entry(paths, manifests)
    if checked.warnings:
        click.echo(describe(checked.warnings), err=True)
    with ExitStack() as stack:
        claims = claim(list_sources(paths, stack, Findings()), due_files(manifests), Findings())
        files = {
            _packed_name(file.name, source, number): source.read()
            for file, pieces in claims.items()
            for number, source in enumerate(pieces, 1)
        }
    ownership.check_entry_zip(output, files, "affectbench pack")
    with atomic.replacing(output) as draft:
        zips.write(draft, files)
    click.echo(f"Wrote {output}, valid for {', '.join(checked.predictions)}.")


def _packed_name(due: str, source: Source, number: int) -> str:
    """The expected name, numbered for a further piece, with the suffix of the source's format."""
    name = PurePosixPath(due)
    suffix = name.suffix if format_of(due) == format_of(source.name) else format_of(source.name)
    return f"{name.stem}{f'_{number}' if number > 1 else ''}{suffix}"
