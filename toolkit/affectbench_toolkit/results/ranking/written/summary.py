"""What `rank` prints."""

from collections.abc import Iterator, Mapping, Sequence

from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.firmness.subgroups import Subgroups
from affectbench_toolkit.results.ranking.previous import Move


def lines(
    boards: Sequence[Board],
    verdicts: Mapping[str, Sequence[str]],
    exclusions: Mapping[str, str],
    moves: Mapping[str, Sequence[Move]] | None,
) -> Iterator[str]:
    """Each table with its verdict, the exclusions, then what moved."""
    if any(board.demo for board in boards):
        yield "DEMO: synthetic labels, so these are not real results."
    for board in boards:
        direction = " (lower is better)" if board.score.better == "lower" else ""
        rows = " on the private rows" * board.is_private
        yield f"\n{board.track}, by {board.score.key}{direction}{rows}"
        yield from _table(board)
        yield from verdicts[board.name]
        if board.one_rater is not None:
            yield f"For reference, one rater against the rest: {board.one_rater:z.3f}."
        if board.ratings:
            yield board.ratings.summary
    yield "\nPlausible ranks are those that the paired tests between the teams do not rule out."
    if exclusions:
        yield "\nExcluded:"
        yield from (f"  {team}: {reason}" for team, reason in exclusions.items())
    if moves is not None:
        yield "\nSince the earlier ranking:"
        for track, moved in moves.items():
            yield f"{track}:{'' if moved else ' nothing moved.'}"
            yield from (f"  {move.team}: {move}" for move in moved)


def warnings(boards: Sequence[Board], subgroups: Sequence[Subgroups]) -> Iterator[str]:
    """What limits the trust in the tables."""
    found = [warning for board in boards for warning in board.warnings]
    found += [w for board in boards if board.ratings for w in board.ratings.warnings]
    found += [
        f"{of.track}: {of.withholding} --review gives each score by itself."
        for of in subgroups
        if of.withholding
    ]
    yield from (f"Warning: {warning}" for warning in dict.fromkeys(found))


def _table(board: Board) -> Iterator[str]:
    # The team comes last, because its letters may have any width.
    rating = ["rating"] if board.ratings else []
    public = ["public score", "public rank", "moved"] if board.public else []
    rows = [["rank", "score", "95% interval", "plausible ranks", *rating, *public, "team"]]
    for row in board.standings:
        cells = [
            str(row.rank or ""),
            f"{row.score:z.{board.decimals}f}",
            "{:z.4f} to {:z.4f}".format(*row.interval) if row.interval else "none",
            " to ".join(map(str, dict.fromkeys(row.plausible_ranks or ["baseline"]))),
        ]
        if board.ratings:
            cells.append(str(board.ratings.teams.get(row.name, "none")))
        if place := board.public.get(row.name):
            cells += [f"{place.score:z.{board.decimals}f}", str(place.rank or ""), place.move]
        rows.append([*cells, row.name])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *cells, team in rows:
        yield "  ".join([*map(str.rjust, cells, widths), team])
