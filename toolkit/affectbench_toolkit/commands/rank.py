"""`affectbench rank`."""

import sys
from pathlib import Path
from textwrap import indent

import click

from affectbench import Rejected
from affectbench.problems import describe
from affectbench.statistics import SEED
from affectbench_toolkit import options


@click.command()
@click.argument("paths", metavar="ENTRY...", nargs=-1, required=True, type=options.EXISTING)
@options.reference
@options.output
@click.option(
    "--previous",
    type=click.Path(exists=True, path_type=Path),
    help="An earlier ranking.csv, or its folder. Shows what has moved since.",
)
@click.option(
    "--model-metrics",
    metavar="A,B",
    help="Compute these model metrics here, in place of those in the track's settings.",
)
@click.option(
    "--resamples",
    type=click.IntRange(100, 1_000_000),
    default=10_000,
    show_default=True,
    help="How often the groups are resampled.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=SEED, show_default=True, help="Seeds the resampling."
)
def command(
    paths: tuple[Path, ...],
    reference: Path,
    output: Path,
    previous: Path | None,
    model_metrics: str | None,
    resamples: int,
    seed: int,
) -> None:
    """Write the results table, with intervals and paired tests.

    Each ENTRY is a zip, a folder or a file, named after its team. Invalid ones are listed, and the
    others are ranked.
    """
    from affectbench_toolkit.ranking import boards, earlier, entries, files, summary, teams

    if previous and previous.is_dir():
        previous /= "ranking.csv"
    before = earlier.read_ranking(previous, map(teams.team_name, paths)) if previous else None
    references = entries.load(reference, model_metrics)
    with click.progressbar(
        entries.distinct(paths, references),
        label="Scoring",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
    ) as due:
        scored = [entries.score_entry(path, references) for path in due]
    for entry in scored:
        if entry.problems:
            reasons = indent(describe([*entry.problems, *entry.warnings]), "  ")
            click.echo(f"Invalid, so not ranked: {entry.team}\n{reasons}", err=True)
        elif entry.warnings:
            kinds = "; ".join(dict.fromkeys(warning.kind for warning in entry.warnings))
            click.echo(f"Warning for {entry.team}: {kinds}.", err=True)

    ranked = [
        boards.board(loaded.manifest.track, field, resamples, seed)
        for name, loaded in references.items()
        if (field := entries.entered(scored, name))
    ]
    if not ranked:
        hint = f" If {paths[0]} holds the entries, give {paths[0] / '*'}." * paths[0].is_dir()
        click.echo(f"No entry is valid, so nothing was written.{hint * (not paths[1:])}", err=True)
        sys.exit(Rejected.exit_code)
    moves = None if before is None else earlier.moves(before, ranked, references)
    doubts = [warning for board in ranked for warning in references[board.track.name].warnings]
    files.write(files.render(ranked, scored, moves, doubts, resamples, seed), output)

    if doubts:
        click.echo(describe(doubts), err=True)
    for warning in (warning for board in ranked for warning in board.warnings):
        click.echo(f"Warning: {warning}", err=True)
    click.echo("\n".join(summary.lines(ranked, moves)).lstrip("\n"))
    click.echo(f"\nPlots and all scores: {output / files.PAGE}")
