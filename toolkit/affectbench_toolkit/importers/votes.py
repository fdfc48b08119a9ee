"""Labels from votes: the shares for a distribution, the plurality for a class, else the mean."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column, plain
from affectbench.reading.table import Table, fold
from affectbench.targets import ClassTarget, DistributionTarget, NumberTarget, Target
from affectbench.targets.numbers import LARGEST
from affectbench.targets.words import spelling
from affectbench.track import DATASET, SCORED, Track
from affectbench_toolkit.agreement import VOTES, Votes
from affectbench_toolkit.importers.log import ImportLog

_MOST_STEPS = 100


def voted_targets(track: Track) -> list[Target]:
    """Those that votes can settle. Of several with one column, the one that ignores least."""
    able = [t for t in track.answered if t.is_single or isinstance(t, DistributionTarget)]
    return list({t.truth: t for t in sorted(able, key=lambda t: -len(t.ignore))}.values())


def count_columns(target: Target) -> list[Column]:
    """A column for each class, or for each whole number of a short range."""
    if isinstance(target, NumberTarget) and target.high - target.low <= _MOST_STEPS:
        steps = range(int(np.ceil(target.low)), int(np.floor(target.high)) + 1)
        return [Column(str(step), optional=True) for step in steps]
    names = target.vocabulary.names if isinstance(target, ClassTarget | DistributionTarget) else {}
    taken = set(map(plain, target.classes))
    aliases = [(alias, meant) for alias, meant in names.items() if plain(alias) not in taken]
    return [
        Column(name, optional=True, aliases=tuple(a for a, meant in aliases if meant == name))
        for name in target.classes
    ]


def counts_in(table: Table, names: Sequence[str]) -> np.ndarray:
    """These columns of a table. An empty cell is no vote."""
    counts = np.zeros((len(table), len(names)))
    for at, name in enumerate(names):
        filled = table.text(name) != ""
        counts[filled, at] = table.only(name).take(filled).numbers(name, 0, LARGEST)
    return counts


def single_votes(target: Target, table: Table) -> np.ndarray:
    """Each row's class or number, from the target's column. Missing where it gives none."""
    if isinstance(target, DistributionTarget):
        target = ClassTarget(name=target.name, truth=target.truth, vocabulary=target.vocabulary)
    filled = table.text(target.truth) != ""
    cells = table.only(target.truth).take(filled)
    read = np.asarray(target.read_truth(cells)[target.name])
    if isinstance(target, ClassTarget):
        # A value that is ignored can win, and its item is then not scored.
        names = {spelling(name): meant for name, meant in target.vocabulary.names.items()}
        written = cells.map(target.truth, lambda text: names.get(spelling(text), spelling(text)))
        read = np.where(pd.isna(read), written, read)
    votes = np.full(len(table), np.nan, read.dtype)
    votes[filled] = read
    return votes


def settled(
    rows: pd.DataFrame, track: Track, voted: Mapping[str, Votes], log: ImportLog
) -> pd.DataFrame:
    """The rows with the labels of these targets, and with the votes that lie behind them."""
    spelled = {DATASET: rows[DATASET].map(fold)} if track.lacked else {}
    by_columns = track.by_columns(rows.assign(**spelled))
    for name, votes in voted.items():
        target, items = track.targets[name], votes.item[votes.starts]
        if target.optional and not len(items):
            continue
        labels = np.full((len(target.label_columns), len(rows)), "", object)
        if isinstance(target, DistributionTarget):
            labels[:, items] = "0"
            labels[pd.Index(target.names).get_indexer(votes.value), votes.item] = _text(votes.count)
        elif target.is_continuous:
            means = votes.by_item(votes.count * votes.value) / votes.by_item(votes.count)
            labels[0, items] = _text(means)
        else:
            tops = votes.tops(votes.count)
            wins = tops & (votes.spread(votes.by_item(tops * 1)) == 1)
            labels[0, votes.item[wins]] = votes.value[wins]
        cells = {c.name: row for c, row in zip(target.label_columns, labels, strict=True)}
        if target.is_single and votes.are_counts:
            cells[VOTES.format(target.truth)] = votes.cells(len(rows))
        is_due = np.zeros(len(rows), bool)
        for own, at in by_columns:
            is_due[at] = name in own.targets
        blank, has_votes = is_due & (labels[0] == ""), np.isin(np.arange(len(rows)), items)
        outcome = "it is not scored for that"
        if not all("" in t.ignore for t in track.answered if t.truth == target.truth):
            cells[SCORED.name] = np.where(blank, "no", rows.get(SCORED.name, ""))
            outcome = "it is not scored"
            if len(voted_targets(track)) > 1:
                outcome += f' at all. To score its other labels, give {name} `ignore: [""]`'
            if is_due.any() and not len(items):
                fix = "Give the votes, or leave out the file."
                log.findings.add(f"No row has a vote for {name}", fix, file=rows["_file"].iloc[0])
        log.doubt(rows, blank & has_votes, f"An item's votes for {name} tie, so {outcome}")
        log.doubt(rows, blank & ~has_votes, f"An item has no vote for {name}, so {outcome}")
        rows = rows.assign(**cells)
    return rows


def _text(numbers: np.ndarray) -> list[str]:
    return [f"{number:z.15g}" for number in numbers.tolist()]
