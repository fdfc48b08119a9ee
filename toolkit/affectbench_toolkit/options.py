"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from affectbench.stats.statistics import SEED

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)

reference = click.option(
    "--reference",
    type=EXISTING,
    required=True,
    help="One phase's folder, with a folder for each track; or a built bundle.",
)
phase = click.option("--phase", metavar="NAME", help="Which phase, if --reference has several.")
track = click.option("--track", metavar="NAME", help="Use only this track of the reference.")
output = click.option("--output", type=NEW_FOLDER, required=True, help="The folder to write to.")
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
server = click.option(
    "--server",
    metavar="URL",
    required=True,
    envvar="CODABENCH_URL",
    show_envvar=True,
    help="The site's address. Your token is read from CODABENCH_TOKEN.",
)
bundle = click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
competition = click.argument("competition", type=click.IntRange(1, 2**63 - 1), is_eager=True)
watch = click.option("--watch", is_flag=True, help="Keep looking for new entries, until Ctrl-C.")
yes = click.option("--yes", is_flag=True, help="Answer yes where the command would stop and ask.")
wait = click.option(
    "--wait",
    metavar="SECONDS",
    type=click.IntRange(0),
    default=900,
    show_default=True,
    help="How long to wait for the site to unpack the bundle, or to run entries.",
)


def ledger(*, exists: bool) -> Callable[[Any], Any]:
    """The option that names the gate's ledger. With `exists`, a file that is named must exist."""
    return click.option(
        "--ledger",
        "ledger_path",
        type=click.Path(exists=exists, dir_okay=False, path_type=Path),
        callback=lambda ctx, _, path: path or Path(f"gate-{ctx.params['competition']}.sqlite"),
        help=f"The gate's ledger.  [default: gate-COMPETITION.sqlite{', if any' * exists}]",
    )
