"""`affectbench import`, with a subcommand for each corpus."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from affectbench_toolkit import options

if TYPE_CHECKING:
    from affectbench_toolkit.importers.importer import Importer


def all_importers() -> dict[str, "Importer"]:
    """Every subcommand by its name."""
    from affectbench_toolkit.corpora import CORPORA
    from affectbench_toolkit.importers import raters, table

    of_corpora = (importer for corpus in CORPORA for importer in corpus.importers)
    return {importer.name: importer for importer in (table.IMPORTER, raters.IMPORTER, *of_corpora)}


class _Corpora(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(all_importers())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = self.list_commands(ctx)
        if cmd_name not in known and not ctx.resilient_parsing:
            ctx.fail(f"There is no corpus {cmd_name!r}. Choose from: {', '.join(known)}.")
        return _subcommand(cmd_name) if cmd_name in known else None


def _subcommand(corpus: str) -> click.Command:
    from affectbench_toolkit.importers.phase_choice import choose, percentage
    from affectbench_toolkit.importers.run import run_import

    importer = all_importers()[corpus]
    phase_help = "The phase for a source without partitions."
    if importer.partitions:
        defaults = ", ".join(f"{name}={to}" for name, to in importer.partitions.items() if to)
        names = ", ".join(importer.partitions) + ", or any other" * bool(importer.partition_name)
        phase_help = (
            f"Make a partition ({names}) a phase; repeat for each. "
            f"Default: {defaults}. A source without partitions takes PHASE alone."
        )

    @click.command(corpus, help=importer.about, params=list(importer.options))
    @click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=options.EXISTING)
    @options.output
    @click.option(
        "--phase",
        metavar="[PARTITION=]PHASE" if importer.partitions else "PHASE",
        multiple=True,
        help=phase_help,
    )
    @click.option(
        "--split",
        metavar="PHASE=SHARE",
        multiple=True,
        help="Split a source without partitions by subject; repeat for each phase.",
    )
    @click.option(
        "--private",
        metavar="PERCENT",
        help="Keep this share of the final phase's groups off the site. They decide the ranking.",
    )
    @click.option("--seed", default=0, show_default=True, help="The seed of --split and --private.")
    @click.option("--overwrite", is_flag=True, help="Replace labels that are already there.")
    def subcommand(
        sources: tuple[Path, ...],
        output: Path,
        phase: tuple[str, ...],
        split: tuple[str, ...],
        private: str | None,
        seed: int,
        overwrite: bool,
        **own: Any,
    ) -> None:
        choice = choose(importer, phase, split, seed)
        choice = replace(choice, seed=seed, private=percentage(private))
        click.echo(run_import(importer, sources, own, choice, output, overwrite=overwrite))

    return subcommand


@click.group(cls=_Corpora, subcommand_metavar="CORPUS SOURCE... --output DIR")
def command() -> None:
    """Turn a corpus's annotations into DIR/<phase>/<track>/labels.csv.

    For a corpus that is not listed, use `table`, or `raters` for ratings over time.
    """
