"""The files that `rank` writes."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from affectbench import __version__
from affectbench.files import atomic, ownership
from affectbench.stats.comparison import LEVEL, Standing
from affectbench.worker.report import environment
from affectbench_toolkit.agreement import REFERENCE
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.previous import RANKING
from affectbench_toolkit.results.ranking.written import latex
from affectbench_toolkit.showing.axis import Axis
from affectbench_toolkit.showing.cells import csv_text

PAGE = "ranking.html"
_STARTS = {
    RANKING: "track,team,rank,score,low,high,",
    "comparisons.csv": "track,team,other,difference,",
    "scores.csv": "track,team,rank,.*note,signature",
    "ranking.tex": r"% Needs \\usepackage\{booktabs,tabularx",
}


def write(
    folder: Path,
    boards: Sequence[Board],
    exclusions: Mapping[str, str],
    seed: int,
    with_key: bool,
    **on_page: object,
) -> None:
    """Replace all the files or none. `on_page` is what only the page's template shows."""
    page = environment(Path(__file__).with_name("templates")).get_template(PAGE)
    page_values = {
        "version": __version__,
        "level": LEVEL,
        "axis_of": _axis,
        "about_raters": REFERENCE,
        **on_page,
    }
    texts = {
        RANKING: _ranking(boards, with_key),
        "comparisons.csv": _comparisons(boards),
        "scores.csv": _scores(boards),
        "ranking.tex": latex.render(boards, exclusions, seed),
        PAGE: page.render(page_values, boards=boards, exclusions=exclusions, seed=seed),
    }
    with atomic.replacing_files(folder, "affectbench rank", is_own=_is_own) as draft:
        for name, text in texts.items():
            (draft / name).write_bytes(text.encode())


def _is_own(path: Path) -> bool:
    if path.name == PAGE:
        return ownership.is_page(path)
    return ownership.starts_with(path, _STARTS[path.name])


def _axis(board: Board) -> Axis:
    ends = [end for row in board.standings for end in row.interval or [row.score]]
    return Axis.around(min(ends), max(ends))


def _ranking(boards: Sequence[Board], with_key: bool) -> str:
    """`ranking.csv`. `with_key` adds the column `by`, for scores that may not be the headline."""
    rated = any(board.ratings for board in boards)
    header = ["track", "team", "rank", "score", "low", "high", "rank_low", "rank_high"]
    header += ["by"] * with_key + ["rating", "rating_low", "rating_high", "rated", "alpha"] * rated
    header += ["public_score", "public_rank", "moved"] * any(board.is_private for board in boards)
    rows = (_standing(board, standing) for board in boards for standing in board.standings)
    return csv_text([header, *(map(row.get, header) for row in rows)])


def _standing(board: Board, standing: Standing) -> dict[str, object]:
    row: dict[str, object] = {"track": board.track, "team": standing.name, "by": board.score.key}
    row["rank"], row["score"] = standing.rank, standing.score
    row["low"], row["high"] = _rounded(standing.interval or (None, None))
    row["rank_low"], row["rank_high"] = standing.plausible_ranks or (None, None)
    if board.ratings and (rating := board.ratings.teams.get(standing.name)):
        row["rating"], row["alpha"] = _rounded([rating.mean, board.ratings.alpha])
        row["rating_low"], row["rating_high"] = _rounded(rating.interval or (None, None))
        row["rated"] = rating.answers
    if place := board.public.get(standing.name):
        row |= {"public_score": place.score, "public_rank": place.rank, "moved": place.moved}
    return row


def _comparisons(boards: Sequence[Board]) -> str:
    """`comparisons.csv`."""
    rows: list[Sequence[object]] = [["track", "team", "other", "difference", "p", "p_holm"]]
    for board in boards:
        for team, other, difference, *tests in board.pairs():
            p_values = (float(f"{p:.6g}") for p in tests)
            rows.append([board.track, team, other, *_rounded([difference]), *p_values])
    return csv_text(rows)


def _scores(boards: Sequence[Board]) -> str:
    """`scores.csv`. It is for spreadsheets, and Excel needs a byte-order mark to read UTF-8."""
    keys = list(dict.fromkeys(score.key for board in boards for score in board.scores))
    rows: list[Sequence[object]] = [["track", "team", "rank", *keys, "note", "signature"]]
    for board in boards:
        note = "DEMO: synthetic labels" if board.demo else ""
        for row in board.standings:
            values = _rounded(map(board.values[row.name].get, keys))
            rows.append([board.track, row.name, row.rank, *values, note, board.signature])
    return "\ufeff" + csv_text(rows)


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    return [None if value is None else round(value, 12) + 0.0 for value in values]
