"""The results as CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from affectbench_toolkit.cells import as_cell
from affectbench_toolkit.ranking.boards import Board

Row = list[str | float | None]


def ranking(boards: Sequence[Board], with_key: bool) -> str:
    """`ranking.csv`. `with_key` adds the column `by`, for scores that may not be the headline."""
    rated = any(board.ratings for board in boards)
    header = ["track", "team", "rank", "score", "low", "high", "rank_low", "rank_high"]
    header += ["by"] * with_key + ["rating", "rating_low", "rating_high", "rated", "alpha"] * rated
    width = len(header)
    if private := any(board.is_private for board in boards):
        header += ["public_score", "public_rank", "moved"]

    def rows() -> Iterator[Row]:
        for board in boards:
            for standing in board.standings:
                row: Row = [board.track, standing.name, standing.rank, standing.score]
                row += _rounded(standing.interval or (None, None))
                row += standing.plausible_ranks or (None, None)
                row += [board.score.key] * with_key
                if board.ratings and (rating := board.ratings.teams.get(standing.name)):
                    row += _rounded([rating.mean, *(rating.interval or (None, None))])
                    row += [rating.answers, *_rounded([board.ratings.alpha])]
                row += [None] * (width - len(row))
                place = board.public.get(standing.name)
                yield row + (
                    [place.score, place.rank, place.moved] if place else [None] * 3 * private
                )

    return _csv(header, rows())


def comparisons(boards: Sequence[Board]) -> str:
    """`comparisons.csv`."""
    rows: Iterator[Row] = (
        [
            *(board.track, pair.name, pair.other, *_rounded([pair.difference])),
            *(float(f"{p:.6g}") for p in (pair.p, pair.p_holm)),
        ]
        for board in boards
        for pair in board.pairs()
    )
    return _csv(["track", "team", "other", "difference", "p", "p_holm"], rows)


def scores(boards: Sequence[Board]) -> str:
    """`scores.csv`. It is for spreadsheets, and Excel needs a byte-order mark to read UTF-8."""
    keys = list(dict.fromkeys(score.key for board in boards for score in board.scores))

    def rows() -> Iterator[Row]:
        for board in boards:
            note = "DEMO: synthetic labels" if board.demo else ""
            for row in board.standings:
                values = _rounded(map(board.values[row.name].get, keys))
                yield [board.track, row.name, row.rank, *values, note, board.signature]

    return "\ufeff" + _csv(["track", "team", "rank", *keys, "note", "signature"], rows())


def _csv(header: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in r] for r in (header, *rows))
    return text.getvalue()


def _rounded(values: Iterable[float | None]) -> Row:
    return [None if value is None else round(value, 12) + 0.0 for value in values]
