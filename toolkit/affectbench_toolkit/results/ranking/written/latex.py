"""The results as LaTeX tables, to `\\input` into a paper."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from affectbench.track import OVERALL, Score
from affectbench_toolkit.results.ranking.boards import Board

_ROWS_A_PAGE = 30
_SCORES_A_TABLE = 5
_WAITING_TABLES = 16
_PREAMBLE = r"""% Needs \usepackage{booktabs,tabularx}.
% For Chinese team names, add \usepackage{xeCJK} and run XeLaTeX.
"""
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "{}$&#%"},
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}


def escape(text: str) -> str:
    """LaTeX that prints `text` as it is, with no dash or quote ligatures."""
    words = []
    for word in text.split(" "):
        joint = r"\allowbreak{}" if len(word) > 20 and word.isascii() else ""
        words.append(joint.join(_ESCAPES.get(sign, sign) for sign in word))
    return re.sub(r"([-,])(?=\1)", r"\1\\kern0pt", " ".join(words))


def render(boards: Sequence[Board], exclusions: Mapping[str, str], seed: int) -> str:
    """Each board's ranking, and after a track's first its other main scores."""
    parts = [_PREAMBLE]
    excluded = "; ".join(f"{team} ({reason})" for team, reason in exclusions.items())
    for board in boards:
        parts.append(f"{signature(board)} | resamples={board.resamples} seed={seed}")
        parts += _ranking(board, excluded)
        scores = board.main_scores if board.number == 1 or board.track == OVERALL else []
        for at, share in enumerate(evenly(scores, _SCORES_A_TABLE)):
            parts += _other_scores(board, share, f"scores-{at + 1}")
    # LaTeX stops if too many tables wait for a place.
    for at in range(2 * _WAITING_TABLES, len(parts), 2 * _WAITING_TABLES):
        parts[at] += "\n\\clearpage\n"
    return "\n".join(parts)


def signature(board: Board) -> str:
    """As a comment."""
    return f"% {' '.join(board.signature.split())}"


def evenly(scores: Sequence[Score], most: int) -> list[Sequence[Score]]:
    """The columns of as few tables as it takes."""
    count, size = math.ceil(len(scores) / most), len(scores)
    return [scores[size * at // count : size * (at + 1) // count] for at in range(count)]


def _number(value: float | None, decimals: int = 4) -> str:
    return "--" if value is None else f"${value:z.{decimals}f}$"


def _interval(ends: tuple[float, float] | None, decimals: int = 4) -> str:
    return f"$[{ends[0]:z.{decimals}f}, {ends[1]:z.{decimals}f}]$" if ends else "--"


def _ranking(board: Board, excluded: str) -> Iterator[str]:
    headings = [score_heading(board.score), _heading("95% interval"), _heading("Plausible ranks")]
    rows = [
        [
            _number(row.score, board.decimals),
            _interval(row.interval),
            "--".join(map(str, dict.fromkeys(row.plausible_ranks or ["baseline"]))),
        ]
        for row in board.standings
    ]
    about = [
        f"Intervals and paired tests rest on {board.resamples:,} bootstrap resamples "
        f"of {board.groups:,} groups. A team's plausible ranks are those that "
        "Holm-corrected tests of all pairs do not rule out at the 5% level."
        if board.is_tested
        else f"{board.score.about} The plausible ranks follow from those in the tracks.",
        *board.warnings,
    ]
    if board.score.better == "lower":
        about.insert(0, "Lower is better.")
    if board.is_private:
        about.insert(0, "The private part of the test set decides the ranks.")
    if board.public:
        headings.append(_heading("Public score (rank)"))
        for cells, row in zip(rows, board.standings, strict=True):
            place = board.public[row.name]
            cells.append(_number(place.score) + f" ({place.rank})" * bool(place.rank))
    if board.ratings:
        headings.append(_heading("Human rating"))
        for cells, row in zip(rows, board.standings, strict=True):
            of = board.ratings.teams.get(row.name)
            cells.append(f"{_number(of.mean, 2)} {_interval(of.interval, 2)}" if of else "--")
        about += [board.ratings.summary, *board.ratings.warnings]
    if excluded:
        about.append(f"Excluded: {excluded}.")
    return _tables(board, "ranking", " ".join(about), headings, rows)


def _other_scores(board: Board, scores: Sequence[Score], label: str) -> Iterator[str]:
    rows = [[_number(board.values[row.name].get(s.key)) for s in scores] for row in board.standings]
    about = "Further scores, which do not decide the rank."
    if any(score.better == "lower" for score in scores):
        about += " An arrow marks those that are better when lower."
    return _tables(board, label, about, list(map(score_heading, scores)), rows)


def score_heading(score: Score, title: str = "", width: int = 9) -> str:
    """Its title, or this one, on lines of so many letters."""
    return _heading(title or score.title, r"~$\downarrow$" * (score.better == "lower"), width)


def _heading(title: str, mark: str = "", width: int = 9) -> str:
    lines = textwrap.wrap(title, width, break_long_words=False)
    # The braces keep a line that starts with [ or * from being read as a part of the line break.
    stacked = r"\\{}".join(map(escape, lines)) + mark
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _tables(
    board: Board, label: str, about: str, headings: Sequence[str], cells: Sequence[Sequence[str]]
) -> Iterator[str]:
    columns = r"@{}r>{\raggedright\arraybackslash}X" + "c" * len(headings) + "@{}"
    frame = rf"\begin{{tabularx}}{{\linewidth}}{{{columns}}}", r"\end{tabularx}"
    rows = [
        [str(row.rank or "--"), escape(row.name), *own]
        for row, own in zip(board.standings, cells, strict=True)
    ]
    return floats(board, label, about, frame, [["Rank", "Team", *headings], *rows])


def floats(
    board: Board, label: str, about: str, frame: tuple[str, str], rows: Sequence[Sequence[str]]
) -> Iterator[str]:
    """One table, or several if a page would not hold it. `frame` begins and ends its rows."""
    demo = "DEMO: synthetic labels, not real results. " * board.demo
    header, *lines = (" & ".join(row) + r" \\" for row in rows)
    for page, first in enumerate(range(0, len(lines), _ROWS_A_PAGE)):
        caption = f"{demo}{board.title}{', continued.' if page else f'. {about}'}"
        table = [
            r"\begin{table*}[tp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{4pt}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{board.name}-{label}{f'-page-{page + 1}' if page else ''}}}",
            *(frame[0], r"\toprule", header, r"\midrule"),
            *lines[first : first + _ROWS_A_PAGE],
            *(r"\bottomrule", frame[1], r"\end{table*}"),
        ]
        yield "\n".join(table) + "\n"
