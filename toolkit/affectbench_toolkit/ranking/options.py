"""The arguments and options that `rank` and `judge` share."""

import click

from affectbench.statistics import SEED
from affectbench_toolkit.options import EXISTING

entries = click.argument("paths", metavar="ENTRY...", nargs=-1, required=True, type=EXISTING)
exclude = click.option(
    "--exclude",
    "exclusions",
    metavar="TEAM=REASON",
    multiple=True,
    help="Leave a team out, and say why. Repeatable.",
)
baseline = click.option(
    "--baseline",
    "baselines",
    metavar="ENTRY",
    type=EXISTING,
    multiple=True,
    help="An entry to show beside the teams, without a rank. Repeatable.",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0),
    default=SEED,
    show_default=True,
    help="Seeds the random draws.",
)
