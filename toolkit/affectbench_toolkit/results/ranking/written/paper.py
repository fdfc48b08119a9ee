"""What an overview paper takes as it is: the main table, and a paragraph on the method."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from affectbench import __version__
from affectbench.reference import Reference
from affectbench.track import GROUP, OVERALL, Score
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.written import latex
from affectbench_toolkit.showing.sentences import counted

_COLUMNS_A_TABLE, _LONG_NAME = 14, 24
_PREAMBLE = "% Needs \\usepackage{booktabs,graphicx}.\n"
_SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{"


@dataclass(frozen=True)
class Style:
    """How the table writes its numbers."""

    percent: bool
    decimals: int | None

    def is_percent(self, score: Score) -> bool:
        """An error in the labels' unit, or a rank, stays as it is."""
        return self.percent and score.low >= -1 and score.high <= 1

    def number(self, score: Score, value: float) -> str:
        """Without math mode."""
        factor, decimals = (100, 1) if self.is_percent(score) else (1, 3)
        return f"{factor * value:z.{decimals if self.decimals is None else self.decimals}f}"


def tables(boards: Sequence[Board], style: Style) -> str:
    """For each ranking of a whole test set: the teams by its parts, or else by the main scores."""
    parts = [_PREAMBLE]
    for board in (board for board in boards if not board.is_part):
        parts.append(latex.signature(board))
        shares = latex.evenly(board.part_scores or board.main_scores, _COLUMNS_A_TABLE) or [[]]
        for at, share in enumerate(shares):
            parts += _table(board, [*share, board.score], style, f"table-{at + 1}")
    return "\n".join(parts)


def _table(board: Board, scores: Sequence[Score], style: Style, label: str) -> Iterator[str]:
    best = {score.key: board.best(score) for score in scores}

    def cell(team: str, score: Score) -> str:
        if score.key not in board.values[team]:
            return "--"
        number = style.number(score, board.values[team][score.key])
        return rf"$\mathbf{{{number}}}$" if team in best[score.key] else f"${number}$"

    def name(team: str) -> str:
        text = latex.escape(team)
        return rf"\parbox[t]{{12em}}{{\raggedright {text}\strut}}" if team[_LONG_NAME:] else text

    headings = [latex.score_heading(s, board.parts.get(s.key, ""), 12) for s in scores]
    rows = [
        [str(row.rank or "--"), name(row.name), *(cell(row.name, score) for score in scores)]
        for row in board.standings
    ]
    columns = "@{}rl" + "r" * (len(scores) - 1) + r"@{\quad}r@{}"
    frame = rf"{_SHRUNK_TO_FIT}\begin{{tabular}}{{{columns}}}", r"\end{tabular}}"
    about = " ".join(_caption(board, scores, style))
    return latex.floats(board, label, about, frame, [["", "Team", *headings], *rows])


def _caption(board: Board, scores: Sequence[Score], style: Style) -> Iterator[str]:
    rows = " on the private part of the test set" * board.is_private
    yield f"The last column decides the rank{rows}: {_about(board.score)}"
    if any(percents := [style.is_percent(score) for score in scores]):
        yield f"Scores {'' if all(percents) else 'that cannot exceed 1 '}are in percent."
    yield "The best team in each column, before rounding, is in bold."
    if any(score.better == "lower" for score in scores):
        yield "An arrow marks a score that is better when lower."
    if any(score.key not in of for score in scores for of in board.values.values()):
        yield "A dash in place of a score means that it was not entered."
    if len(board.teams) < len(board.standings):
        yield "Baselines have no rank."
    titles = (
        (board.parts[score.key], score.title.removeprefix(f"{board.score.title} "))
        for score in scores
        if score.key in board.parts
    )
    if legend := [f"{short}: {title}" for short, title in titles if short != title]:
        yield "; ".join(legend) + "."


def _about(score: Score) -> str:
    """To follow a colon."""
    return re.sub("^The ", "the ", score.about.replace("`", ""))


def methods(boards: Sequence[Board], references: Mapping[str, Reference], seed: int) -> list[str]:
    """Paragraphs of plain text: one for each track, then one on the intervals and tests."""
    paragraphs = [
        " ".join(_of_track(own, reference))
        for name, reference in references.items()
        if (own := [board for board in boards if board.track == name])
    ]
    paragraphs += [
        f"Across the tracks, teams were ranked by their {board.score.title.lower()}. "
        + board.score.about
        for board in boards
        if board.track == OVERALL
    ]
    last = f"Scores were computed with affectbench {__version__}."
    if any(row.interval for board in boards for row in board.standings):
        last += (
            f" All teams got the same resamples (seed {seed}). The 95% intervals are percentile "
            "intervals, widened by the jackknife and Student's t for few or uneven groups. Each "
            "pair of teams was compared by a two-sided paired t-test with a resampled standard "
            "error, at the 5% level with Holm's correction over all pairs of a table. The "
            "intervals cover the choice of test items, not the luck of a training run."
        )
    return [*paragraphs, last]


def _of_track(boards: Sequence[Board], reference: Reference) -> Iterator[str]:
    track, first = reference.track, boards[0]
    truth, datasets = reference.truth, track.datasets_in(reference.truth)
    items = len(truth.drop_duplicates(list(track.id)) if track.time else truth)
    yield (
        f"For {track.title}, the {'private ' * first.is_private}test set has "
        f"{counted(items, track.item_name)}{f' ({len(truth):,} frames)' * bool(track.time)}"
        f"{f' in {len(datasets)} datasets' * (len(datasets) > 1)}."
    )
    for board in (board for board in boards if not board.is_part):
        yield (
            f"We ranked {counted(len(board.teams), 'team')} by {board.score.title} "
            f"({board.score.better} is better): {_about(board.score)}"
        )
    if track.partial and any(board.is_part for board in boards):
        yield "Each dataset was also ranked by itself, among the teams that entered it."
    if not any(row.interval for row in first.standings):
        yield "There are too few groups for intervals and tests."
        return
    units = f"{track.item_name}s"
    if reference.group_count < items:
        units = f"{reference.group_count:,} whole groups"
        units += f" (by {reference.grouped_by})" * (reference.grouped_by != GROUP.name)
    within = ", within each dataset" * (len(datasets) > 1)
    yield f"We drew {first.resamples:,} bootstrap resamples of the {units}{within}."


def methods_in_latex(boards: Sequence[Board], paragraphs: Sequence[str]) -> str:
    """The same paragraphs, to paste or `\\input`."""
    signatures = dict.fromkeys(map(latex.signature, boards))
    demo = ["DEMO: synthetic labels, not real results."] * any(board.demo for board in boards)
    # After a letter, an apostrophe should look like the paper's own.
    pieces = (re.split(r"(?<=\w)'", text) for text in [*demo, *paragraphs])
    texts = ("'".join(map(latex.escape, each)) for each in pieces)
    return "\n".join(signatures) + "\n" + "\n\n".join(texts) + "\n"
