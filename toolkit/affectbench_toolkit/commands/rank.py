"""`affectbench rank`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile

import click

from affectbench import Rejected
from affectbench.api.loading import load_manifests
from affectbench.files import atomic
from affectbench.stats.comparison import CannotRank
from affectbench_toolkit import options
from affectbench_toolkit.results.judging.returned import read_returned
from affectbench_toolkit.results.ranking import scoring
from affectbench_toolkit.results.ranking.boards import chosen_tables, make_boards
from affectbench_toolkit.results.ranking.entries import list_entries
from affectbench_toolkit.results.ranking.firmness import doubts, subgroups, verdicts
from affectbench_toolkit.results.ranking.previous import find_moves, read_ranking
from affectbench_toolkit.results.ranking.references import challenge_title, load_tracks
from affectbench_toolkit.results.ranking.written import files, paper, summary
from affectbench_toolkit.results.ranking.written.record import command_line, input_files
from affectbench_toolkit.showing.sentences import tidy
from affectbench_toolkit.terminal import with_progress


@click.command()
@options.entries
@options.reference
@options.phase
@options.output
@click.option(
    "--track", "tracks", metavar="NAME", multiple=True, help="Rank only this track. Repeatable."
)
@click.option(
    "--by",
    metavar="KEY",
    multiple=True,
    help="Rank a track by this score, not its headline. `overall` and `mean_rank` add a table "
    "across the tracks. Repeatable.",
)
@click.option(
    "--subgroup",
    "columns",
    metavar="COLUMN",
    multiple=True,
    help="Add each team's score for each value of this column of the labels, such as sex, and the "
    "gap. It changes no rank. Repeatable.",
)
@click.option(
    "--review",
    type=options.NEW_FOLDER,
    help="A private folder, outside --output, for the items on which the best teams agree against "
    "the label.",
)
@click.option("--percent", is_flag=True, help="Give scores in percent in the paper's table.")
@click.option(
    "--decimals",
    type=click.IntRange(0, 10),
    help="The decimals in the paper's table. By default 3, or 1 for a score in percent.",
)
@options.exclude
@options.baseline
@click.option(
    "--ratings",
    type=options.FOLDER,
    help="The folder that `judge` wrote, with the judges' CSV files in it.",
)
@click.option(
    "--previous",
    type=options.EXISTING,
    help="An earlier ranking.csv, or its folder. Shows what has moved since.",
)
@click.option("--title", help="The page's title. By default, the challenge's.")
@click.option(
    "--model-metrics",
    metavar="A,B",
    help="Compute these model metrics here, in place of those in the track's settings.",
)
@click.option(
    "--resamples",
    type=click.IntRange(100, 1_000_000),
    help="How often the groups are resampled. By default 10,000, or fewer for slow scores.",
)
@options.seed
def command(
    paths: tuple[Path, ...],
    reference: Path,
    phase: str | None,
    output: Path,
    tracks: tuple[str, ...],
    by: tuple[str, ...],
    columns: tuple[str, ...],
    review: Path | None,
    percent: bool,
    decimals: int | None,
    exclusions: tuple[str, ...],
    baselines: tuple[Path, ...],
    ratings: Path | None,
    previous: Path | None,
    title: str | None,
    model_metrics: str | None,
    resamples: int | None,
    seed: int,
) -> None:
    """Write the results table, with intervals and paired tests.

    Each ENTRY is a zip, a folder or a file, named after its team, or the folder that `collect`
    wrote. Invalid entries are listed, and the others are ranked.
    """
    if review and review.resolve().is_relative_to(output.resolve()):
        message = (
            "its files show labels, so choose a folder outside --output, which is for sharing."
        )
        raise click.BadParameter(message, param_hint="--review")
    if atomic.finish(output) and previous and previous.resolve().is_relative_to(output.resolve()):
        # The earlier ranking is gone, and only the finished files still show what moved.
        click.echo(f"Finished the run that was stopped: {output / files.PAGE}")
        return
    references = load_tracks(reference, phase, tracks, model_metrics)
    with _as_error_of_by():
        tables = chosen_tables(references, by)
    splits = subgroups.read_splits(references, tables, columns)
    entries = list_entries(paths, baselines, exclusions)
    headlines = {name: loaded.track.headline.key for name, loaded in references.items()}
    before = read_ranking(previous, entries, tables, headlines) if previous else None
    returned = read_returned(ratings, references) if ratings else None

    due, rated = [e for e in entries if not e.exclusion], [returned.key.track] if returned else []
    scoring.check_one_entry_per_track(due, references)
    progress = with_progress(due, len(due), "Scoring")
    shelf = click.get_current_context().with_resource(TemporaryFile())  # noqa: SIM115
    outcomes = list(scoring.score_entries(progress, references, tables, rated, shelf))
    if tracks and any(outcome.problems for outcome in outcomes):
        whole_phase = load_manifests(reference, phase=phase)
        outcomes = scoring.without_other_tracks(outcomes, whole_phase, references)
    for outcome in (outcome for outcome in outcomes if outcome.tracks):
        is_alone = len(paths) == 1 and not outcome.entry.baseline
        scoring.check_is_one_team(outcome.entry, references, is_alone=is_alone)
    for outcome in outcomes:
        scoring.print_findings(outcome)
    with _as_error_of_by():
        boards = make_boards(outcomes, references, tables, returned, resamples, seed)
    # A bundle, or --track, says which tracks the site checked. A folder does not.
    if reference.is_dir() and not tracks:
        scoring.check_no_winner_is_dropped(outcomes, boards)
    if not any(outcome.tracks for outcome in outcomes):
        message = "No entry is valid, so nothing was written."
        if len(paths) == 1 and paths[0].is_dir():
            message += f" If {paths[0]} holds the entries, give {paths[0] / '*'}."
        click.echo(message, err=True)
        sys.exit(Rejected.exit_code)

    excluded = {entry.team: entry.exclusion for entry in entries if entry.exclusion}
    moves = None if before is None else find_moves(before, boards, tables)
    label_warnings = [warning for loaded in references.values() for warning in loaded.warnings]
    found = [subgroups.scored(s, outcomes, references, boards, resamples, seed) for s in splits]
    said = verdicts.verdicts(boards, outcomes, references)
    if review:
        files.write_review(review, doubts.doubtful_items(boards, outcomes, references), found)
    files.write(
        output,
        boards,
        references,
        found,
        excluded,
        seed,
        paper.Style(percent, decimals),
        verdicts=said,
        with_key=bool(by),
        entries=entries,
        outcomes=outcomes,
        moves=moves,
        label_warnings=label_warnings,
        title=tidy(title or challenge_title(references)),
        date=datetime.now(UTC).date(),
        command=command_line(click.get_current_context()),
        files=input_files(reference, references, entries, returned),
    )
    for warning in (*label_warnings, *summary.warnings(boards, found)):
        click.echo(warning, err=True)
    click.echo("\n".join(summary.lines(boards, said, excluded, moves)).lstrip("\n"))
    if reference.is_file() and len(references) > 1 and not (by or tracks):
        click.echo("\nFor the table across the tracks, as on the site, add --by overall.")
    click.echo(f"\nPlots and all scores: {output / files.PAGE}")
    if review:
        click.echo(f"Private, since it shows labels: {review / files.DOUBTS}")


@contextmanager
def _as_error_of_by() -> Iterator[None]:
    try:
        yield
    except CannotRank as error:
        raise click.BadParameter(str(error), param_hint="--by") from None
