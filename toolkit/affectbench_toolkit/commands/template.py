"""`affectbench template`."""

from pathlib import Path

import click

from affectbench.api.loading import load_manifests
from affectbench.entries.entry_files import template
from affectbench.files import atomic
from affectbench_toolkit import options


@click.command()
@options.reference
@options.phase
@options.track
@options.output
def command(reference: Path, phase: str | None, track: str | None, output: Path) -> None:
    """Write each track's files with the predictions left blank."""
    manifests = load_manifests(reference, phase=phase, track=track).values()
    files = {output / name: data for m in manifests for name, data in template(m).items()}
    if edited := [str(p) for p, data in files.items() if p.exists() and p.read_bytes() != data]:
        raise click.UsageError(f"{', '.join(edited)} would be overwritten. Give another --output.")
    for path, data in files.items():
        atomic.write(path, data)
        click.echo(path)
