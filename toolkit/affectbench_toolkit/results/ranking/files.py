"""The files that `rank` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from affectbench import __version__
from affectbench.files import atomic, ownership
from affectbench.problems import Finding
from affectbench.stats.comparison import LEVEL
from affectbench.worker.report import environment
from affectbench_toolkit.results.ranking import latex, tables
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.entries import Entry
from affectbench_toolkit.results.ranking.previous import RANKING, Move
from affectbench_toolkit.results.ranking.record import InputFile
from affectbench_toolkit.results.ranking.scoring import Outcome
from affectbench_toolkit.showing.axis import Axis

PAGE = "ranking.html"
_STARTS = {
    RANKING: "track,team,rank,score,low,high,",
    "comparisons.csv": "track,team,other,difference,",
    "scores.csv": "track,team,rank,.*note,signature",
    "ranking.tex": r"% Needs \\usepackage\{booktabs,tabularx",
}


@dataclass(frozen=True)
class Results:
    """All that one run of `rank` found, and when, how and from what."""

    boards: Sequence[Board]
    entries: Sequence[Entry]
    outcomes: Sequence[Outcome]
    """One for each entry that is not excluded."""
    moves: Mapping[str, Sequence[Move]] | None
    label_warnings: Sequence[Finding]
    title: str
    date: date
    command: str
    files: Sequence[InputFile]
    seed: int

    @property
    def exclusions(self) -> dict[str, str]:
        """The reason for each excluded team."""
        return {entry.team: entry.exclusion for entry in self.entries if entry.exclusion}


def write(results: Results, folder: Path, with_key: bool) -> None:
    """Replace all the files or none."""
    page = environment(Path(__file__).with_name("templates")).get_template(PAGE)
    texts = {
        RANKING: tables.ranking(results.boards, with_key),
        "comparisons.csv": tables.comparisons(results.boards),
        "scores.csv": tables.scores(results.boards),
        "ranking.tex": latex.render(results.boards, results.exclusions, results.seed),
        PAGE: page.render(results=results, version=__version__, level=LEVEL, axis_of=_axis),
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
