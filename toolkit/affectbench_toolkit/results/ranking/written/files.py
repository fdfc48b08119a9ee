"""The files that `rank` writes."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from affectbench import __version__
from affectbench.files import atomic, ownership
from affectbench.reference import Reference
from affectbench.stats.comparison import LEVEL, Standing
from affectbench.worker.report import environment
from affectbench_toolkit.agreement import REFERENCE
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.firmness.subgroups import GAP, Subgroups
from affectbench_toolkit.results.ranking.previous import RANKING
from affectbench_toolkit.results.ranking.written import latex, paper
from affectbench_toolkit.showing.axis import Axis
from affectbench_toolkit.showing.cells import csv_text

PAGE, SUBGROUPS, DOUBTS = "ranking.html", "subgroups.csv", "doubtful-labels.csv"
_STARTS = {
    RANKING: "track,team,rank,score,low,high,",
    "comparisons.csv": "track,team,other,difference,",
    "scores.csv": "track,team,rank,.*note,signature",
    "ranking.tex": r"% Needs \\usepackage\{booktabs,tabularx",
    "ranking-table.tex": r"% Needs \\usepackage\{booktabs,graphicx",
    "ranking-methods.tex": "% affectbench ",
    SUBGROUPS: "track,team,column,value,score,low,high",
    DOUBTS: "track,item,column,label,answers,teams",
}


def write(
    folder: Path,
    boards: Sequence[Board],
    references: Mapping[str, Reference],
    subgroups: Sequence[Subgroups],
    exclusions: Mapping[str, str],
    seed: int,
    style: paper.Style,
    with_key: bool,
    **on_page: object,
) -> None:
    """Replace all the files or none. `on_page` is what only the page's template shows."""
    page = environment(Path(__file__).with_name("templates")).get_template(PAGE)
    methods = paper.methods(boards, references, seed)
    on_page |= {"version": __version__, "level": LEVEL, "axis_of": _axis, "methods": methods}
    on_page["about_raters"] = REFERENCE
    several = any(board.number > 1 for board in boards)
    texts = {
        RANKING: _ranking(boards, with_key or several),
        "comparisons.csv": _comparisons(boards, several),
        "scores.csv": _scores(boards),
        "ranking.tex": latex.render(boards, exclusions, seed),
        "ranking-table.tex": paper.tables(boards, style),
        "ranking-methods.tex": paper.methods_in_latex(boards, methods),
        PAGE: page.render(on_page, boards=boards, exclusions=exclusions, subgroups=subgroups),
    }
    _replace(folder, texts | _subgroups(subgroups, withheld=False))


def write_review(
    folder: Path, doubts: Iterable[Sequence[object]], subgroups: Sequence[Subgroups]
) -> None:
    """The files that show labels, or could give them away."""
    listed = "\ufeff" + csv_text([_STARTS[DOUBTS].split(","), *doubts])
    _replace(folder, {DOUBTS: listed} | _subgroups(subgroups, withheld=True))


def _replace(folder: Path, texts: Mapping[str, str]) -> None:
    # An earlier run's subgroups must not pass for this one's.
    stale = [SUBGROUPS] * ((folder / SUBGROUPS).is_file() and _is_own(folder / SUBGROUPS))
    with atomic.replacing_files(folder, "affectbench rank", stale, is_own=_is_own) as draft:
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


def _comparisons(boards: Sequence[Board], with_key: bool) -> str:
    """`comparisons.csv`."""
    header = ["track", "team", "other", "difference", "p", "p_holm", *["by"] * with_key]
    rows: list[Sequence[object]] = [header]
    for board in boards:
        for team, other, difference, *tests in board.pairs():
            values = *_rounded([difference]), *(float(f"{p:.6g}") for p in tests)
            rows.append([board.track, team, other, *values, *[board.score.key] * with_key])
    return csv_text(rows)


def _scores(boards: Sequence[Board]) -> str:
    """`scores.csv`. It is for spreadsheets, and Excel needs a byte-order mark to read UTF-8."""
    keys = list(dict.fromkeys(score.key for board in boards for score in board.scores))
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for board in boards:
        note = "DEMO: synthetic labels" if board.demo else ""
        for row in board.standings:
            rank = row.rank if board.number == 1 else None
            first = {"rank": rank, "note": note, "signature": board.signature}
            values = board.values[row.name]
            rows.setdefault((board.track, row.name), {**first}).update(
                zip(values, _rounded(values.values()), strict=True)
            )
    header = ["rank", *keys, "note", "signature"]
    lines = ([*names, *map(row.get, header)] for names, row in rows.items())
    return "\ufeff" + csv_text([["track", "team", *header], *lines])


def _subgroups(found: Sequence[Subgroups], *, withheld: bool) -> dict[str, str]:
    """`subgroups.csv`, if any were asked for."""
    rows: list[Sequence[object]] = [_STARTS[SUBGROUPS].split(",")]
    for of in found:
        for team, scores in of.scores.items():
            named = [(s.value, scores[s.value]) for s in of.subgroups if withheld or s.is_shown]
            for value, cell in [*named, (GAP, of.gaps[team])] if team in of.gaps else named:
                numbers = _rounded([cell.score, *(cell.interval or (None, None))])
                rows.append([of.track, team, of.column, value, *numbers])
    return {SUBGROUPS: csv_text(rows)} if found else {}


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    return [None if value is None else round(value, 12) + 0.0 for value in values]
