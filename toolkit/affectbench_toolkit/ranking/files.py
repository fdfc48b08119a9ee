"""The files that `rank` writes."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

from affectbench import atomic
from affectbench.problems import Finding
from affectbench.report import environment
from affectbench_toolkit.axis import Axis
from affectbench_toolkit.ranking import latex
from affectbench_toolkit.ranking.boards import LEVEL, Board
from affectbench_toolkit.ranking.earlier import Move
from affectbench_toolkit.ranking.entries import Entry
from affectbench_toolkit.ranking.teams import as_cell

PAGE = "ranking.html"
Row = Sequence[str | float | None]


def _csv(header: str, rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header.split(","))
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue()


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 12) + 0.0


def _ranking(boards: Sequence[Board]) -> Iterator[Row]:
    for board in boards:
        for row in board.standings:
            low, high = map(_rounded, row.interval or (None, None))
            ranks = row.rank_low, row.rank_high
            yield board.track.name, row.team, row.rank, row.score, low, high, *ranks


def _comparisons(boards: Sequence[Board]) -> Iterator[Row]:
    for board in boards:
        for (a, one), (b, other) in combinations(enumerate(board.standings), 2):
            p = (float(f"{values[a, b]:.6g}") for values in (board.p, board.p_holm))
            yield board.track.name, one.team, other.team, _rounded(one.score - other.score), *p


def _scores(boards: Sequence[Board], keys: Sequence[str]) -> Iterator[Row]:
    for board in boards:
        for row in board.standings:
            values = (_rounded(row.scores.get(key)) for key in keys)
            note = "DEMO: synthetic labels" if board.demo else ""
            yield board.track.name, row.team, row.rank, *values, note, board.signature


def _axis(board: Board) -> Axis:
    ends = [end for row in board.standings for end in row.interval or [row.score]]
    return Axis.around(min(ends), max(ends))


def render(
    boards: Sequence[Board],
    entries: Sequence[Entry],
    moves: Mapping[str, Sequence[Move]] | None,
    label_warnings: Sequence[Finding],
    resamples: int,
    seed: int,
) -> dict[str, str]:
    """Each file's content by its name."""
    keys = [score.key for board in boards for score in board.scores]
    page = environment(Path(__file__).with_name("templates")).get_template(PAGE)
    scores = _csv(f"track,team,rank,{','.join(keys)},note,signature", _scores(boards, keys))
    return {
        "ranking.csv": _csv("track,team,rank,score,low,high,rank_low,rank_high", _ranking(boards)),
        "comparisons.csv": _csv("track,team,other,difference,p,p_holm", _comparisons(boards)),
        # This one is for spreadsheets, and Excel needs the mark to recognize UTF-8.
        "scores.csv": "\ufeff" + scores,
        "ranking.tex": latex.render(boards, resamples, seed),
        PAGE: page.render(
            boards=boards,
            entries=sorted(entries, key=lambda entry: entry.team),
            moves=moves,
            label_warnings=label_warnings,
            resamples=resamples,
            seed=seed,
            level=LEVEL,
            axis_of=_axis,
        ),
    }


def write(files: Mapping[str, str], folder: Path) -> None:
    """Replace all the files or none."""
    with ExitStack() as drafts:
        for name, text in files.items():
            if (folder / name).exists():
                # Fails now, not halfway, if a spreadsheet has locked the file.
                (folder / name).open("ab").close()
            drafts.enter_context(atomic.replacing(folder / name)).write_bytes(text.encode())
