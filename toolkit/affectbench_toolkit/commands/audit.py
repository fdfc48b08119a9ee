"""`affectbench audit`."""

from pathlib import Path

import click

from affectbench.files import atomic, ownership
from affectbench_toolkit import options


@click.command()
@click.option(
    "--data", type=options.FOLDER, required=True, help="The folder that has one for each phase."
)
@click.option("--output", type=options.NEW_FOLDER, help="Also write audit.html into this folder.")
def command(data: Path, output: Path | None) -> None:
    """Report on your labels before launch. The report is private: it describes them."""
    from affectbench_toolkit.analysis.audit.report import page, show
    from affectbench_toolkit.analysis.audit.run import audit
    from affectbench_toolkit.bundle.quotas import boards_of

    if output:
        ownership.check([output / "audit.html"], ownership.is_page, "affectbench audit")
    report = audit(data, boards_of)
    if output:
        atomic.write(output / "audit.html", page(report), private=True)
    show(report)
    if output:
        click.echo(f"\nThe report as a page: {output / 'audit.html'}")
