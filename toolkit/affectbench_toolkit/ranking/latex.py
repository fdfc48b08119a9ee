"""The results as LaTeX tables, to `\\input` into a paper."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence

from affectbench.tracks.declaration import Score
from affectbench_toolkit.ranking.boards import Board, Standing

_ROWS_A_PAGE = 30
_SCORES_A_TABLE = 5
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


def render(boards: Sequence[Board], resamples: int, seed: int) -> str:
    """For each track, the ranking and then its other main scores."""
    parts = [_PREAMBLE]
    for board in boards:
        signature = " ".join(board.signature.split())
        parts.append(f"% {signature} | resamples={resamples} seed={seed}")
        parts += _ranking(board, resamples)
        scores = board.main_scores
        count = math.ceil(len(scores) / _SCORES_A_TABLE)
        for at in range(count):
            share = scores[len(scores) * at // count : len(scores) * (at + 1) // count]
            parts += _other_scores(board, share, f"scores-{at + 1}")
    return "\n".join(parts)


def _number(value: float | None, decimals: int = 4) -> str:
    return "--" if value is None else f"${value:z.{decimals}f}$"


def _ranks(row: Standing) -> str:
    return "--".join(map(str, dict.fromkeys([row.rank_low, row.rank_high])))


def _ranking(board: Board, resamples: int) -> Iterator[str]:
    rows = [
        [
            _number(row.score, board.decimals),
            "$[{:z.4f}, {:z.4f}]$".format(*row.interval) if row.interval else "--",
            _ranks(row),
        ]
        for row in board.standings
    ]
    about = (
        f"Intervals and paired tests rest on {resamples:,} bootstrap resamples of {board.groups:,} "
        "groups. A team's plausible ranks are those that Holm-corrected tests of all pairs do not "
        "rule out at the 5% level."
    )
    titles = [board.track.headline.title, "95% interval", "Plausible ranks"]
    return _tables(board, "ranking", " ".join([about, *board.warnings]), titles, rows)


def _other_scores(board: Board, scores: Sequence[Score], label: str) -> Iterator[str]:
    rows = [[_number(row.scores.get(score.key)) for score in scores] for row in board.standings]
    about = "Further scores, which do not decide the rank."
    return _tables(board, label, about, [score.title for score in scores], rows)


def _heading(title: str) -> str:
    lines = textwrap.wrap(title, 9, break_long_words=False, break_on_hyphens=False)
    stacked = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _tables(
    board: Board, label: str, about: str, titles: Sequence[str], cells: Sequence[Sequence[str]]
) -> Iterator[str]:
    """One table, or several if a page would not hold it."""
    demo = "DEMO: synthetic labels, not real results. " * board.demo
    rows = [
        [str(row.rank), escape(row.team), *own]
        for row, own in zip(board.standings, cells, strict=True)
    ]
    for page, first in enumerate(range(0, len(rows), _ROWS_A_PAGE)):
        caption = f"{demo}{board.track.title}{', continued.' if page else f'. {about}'}"
        lines = [
            r"\begin{table*}[tp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{4pt}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{board.track.name}-{label}{f'-page-{page + 1}' if page else ''}}}",
            r"\begin{tabularx}{\linewidth}{@{}r>{\raggedright\arraybackslash}X"
            + "c" * len(titles)
            + "@{}}",
            r"\toprule",
            " & ".join(["Rank", "Team", *map(_heading, titles)]) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in rows[first : first + _ROWS_A_PAGE]),
            r"\bottomrule",
            r"\end{tabularx}",
            r"\end{table*}",
        ]
        yield "\n".join(lines) + "\n"
