"""Arguments and options that several commands share."""

from pathlib import Path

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
