"""`affectbench import`, with a subcommand for each corpus."""

import click

from affectbench.declarations.catalogue import catalogue
from affectbench_toolkit.importers import raters, table
from affectbench_toolkit.importers.corpora import IMPORTERS


class _Corpora(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = self.list_commands(ctx)
        if cmd_name not in known and not ctx.resilient_parsing:
            ctx.fail(f"There is no corpus {cmd_name!r}. Choose from: {', '.join(known)}.")
        return super().get_command(ctx, cmd_name)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("The built-in tracks, from their corpora's own files"):
            for name, track in catalogue().items():
                # Not wrapped, so that it can be copied.
                formatter.write(f"  {name}\n    {track.import_command}\n")


@click.group(
    cls=_Corpora,
    commands=[table.command, raters.command, *IMPORTERS],
    subcommand_metavar="CORPUS SOURCE... --output DIR",
)
def command() -> None:
    """Turn a corpus's annotations into DIR/<phase>/<track>/labels.csv.

    For a corpus that is not listed, use `table`, or `raters` for ratings over time.
    """
