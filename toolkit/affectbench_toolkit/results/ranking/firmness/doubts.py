"""The items on which the best teams agree against the label. The list holds labels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from affectbench.kinds.ids import names_of
from affectbench.reference import Reference
from affectbench.track import DATASET
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.scoring import Outcome, check

_BEST = 3


def doubtful_items(
    boards: Sequence[Board], outcomes: Sequence[Outcome], references: Mapping[str, Reference]
) -> Iterator[list[str]]:
    """For each: the track, the item, the column, the label, the answers and the teams."""
    for name, reference in references.items():
        own = [board for board in boards if board.track == name]
        # Where teams choose their datasets, each dataset has best teams of its own.
        by_dataset = {b.score.breakdown: b for b in reversed(own) if reference.track.partial}
        deciding = {dataset: board for dataset, board in by_dataset.items() if dataset}
        entries = {
            outcome.entry.team: outcome.entry for outcome in outcomes if name in outcome.tracks
        }
        for dataset, board in sorted(deciding.items()) or [("", board) for board in own[:1]]:
            teams = [row.name for row in board.teams[:_BEST]]
            if teams[1:] and reference.track.kind == "items":
                truth = reference.truth
                truth = truth[truth[DATASET] == dataset] if dataset else truth
                given = [check(entries[team], references).predictions[name] for team in teams]
                for row in _against(reference, truth, given):
                    yield [name, *row, " | ".join(teams)]


def _against(
    reference: Reference, truth: pd.DataFrame, given: Sequence[pd.DataFrame]
) -> Iterator[tuple[str, str, str, str]]:
    track = reference.track
    for name in (c.name for t in track.targets.values() if not t.is_text for c in t.columns):
        if not all(name in rows for rows in (truth, *given)):
            continue
        labels = truth[name].dropna()
        answers = [rows[name].reindex(labels.index) for rows in given]
        if labels.dtype.kind == "f":
            # Half the range makes any wrong answer count where the labels are 0 or 1.
            far = min(2 * labels.std(), (labels.max() - labels.min()) / 2)
            errors = np.subtract(answers, labels.to_numpy())
            doubtful = (errors > far).all(axis=0) | (errors < -far).all(axis=0)
        else:
            first, *others = (column.astype(object) for column in answers)
            wrong = first.notna() & (first != labels.astype(object))
            doubtful = reduce(np.logical_and, (first == other for other in others), wrong)
        items = names_of(truth.loc[labels.index[doubtful]], track.id)
        cells = (map(_text, column[doubtful]) for column in (labels, *answers))
        for item, label, *said in zip(items, *cells, strict=True):
            yield item, name, label, " | ".join(said) if len({*said}) > 1 else said[0]


def _text(cell: str | float | frozenset[str]) -> str:
    if isinstance(cell, frozenset):
        return "; ".join(sorted(cell))
    return cell if isinstance(cell, str) else f"{cell:g}"
