"""The items that an entry gets wrong. They show labels, so nothing public may hold them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from affectbench.api.loading import AnyReference, TrackName
from affectbench.api.scoring import prepared
from affectbench.api.writing.options import Keywords
from affectbench.kinds.ids import names_of
from affectbench.kinds.intervals import INTERVAL, matches
from affectbench.reference import Reference
from affectbench.reference.selection import values_of
from affectbench.stats.tally.intervals import interval_counts
from affectbench.targets import Target
from affectbench.track import DATASET, Score, Track

COLUMNS = ["group", "target", "truth", "prediction", "error"]
"""Those after the track and its ids."""


def mistakes(
    entry: Any,
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    targets: Sequence[str] | None = None,
    subset: bool = False,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """A row for each item and target that the entry gets wrong, worst first.

    The columns are `track`, its ids, `group`, `target`, `truth`, `prediction`, and `error`, which
    is above 0 and at most 1. The arguments are those of `score`.
    """
    ready = prepared(entry, reference, track, phase, settings, targets, subset, keywords)
    return listed([(ready.references[n], rows) for n, rows in ready.entry.predictions.items()])


def listed(tracks: Sequence[tuple[Reference, pd.DataFrame]]) -> pd.DataFrame:
    """The mistakes in each track's checked predictions. Equal ones are in the manifest's order."""
    tables = []
    for reference, predictions in tracks:
        track, truth = reference.track, reference.truth
        find = _of_intervals if track.kind == "intervals" else _of_targets
        pieces = list(find(reference, predictions)) or [pd.DataFrame(columns=COLUMNS[1:])]
        found = pd.concat(pieces).sort_index(kind="stable")
        at = truth.index.get_indexer(found.index)
        ids = {
            f"{name}_id" if name in ("track", *COLUMNS) else name: np.asarray(truth[name])[at]
            for name in track.key
        }
        named = {"track": track.name, **ids, "group": group_names(reference)[reference.groups[at]]}
        tables.append(pd.DataFrame(named).join(found.reset_index(drop=True)))
    table = pd.concat(tables, ignore_index=True).astype({"error": float})
    table = table[[*table.columns.drop(COLUMNS), *COLUMNS]]
    return table.sort_values("error", ascending=False, kind="stable", ignore_index=True)


def group_names(reference: Reference) -> np.ndarray:
    """What each group is called. Where no column names it, it goes by its ids."""
    track, first = reference.track, np.unique(reference.groups, return_index=True)[1]
    rows = reference.truth.iloc[first]
    units = np.array(names_of(rows, track.unit), object)
    if reference.people is not None:
        names = np.asarray(reference.people[first], object)
    elif reference.grouped_by in rows:
        names = np.asarray(values_of(track, rows, reference.grouped_by), object)
    else:
        return units
    if track.datasets:
        names = np.where(names == "", "", np.asarray(rows[DATASET], object) + "/" + names)
    return np.where(names == "", units, names)


def compared(
    reference: Reference, predictions: pd.DataFrame, fits: Callable[[Target], bool]
) -> Iterator[tuple[Target, pd.DataFrame, pd.DataFrame]]:
    """Each target that `fits`, with its scored rows of the truth and of the entry."""
    truth = reference.truth
    for target in reference.track.targets.values():
        names = [column.name for column in target.columns]
        if fits(target) and names[0] in truth and names[0] in predictions:
            true = truth[target.is_scored(truth) & truth.index.isin(predictions.index)]
            if len(true):
                yield target, true, predictions.loc[true.index, names]


def _of_targets(reference: Reference, predictions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    scored = {name for score in reference.scores for name in score.targets}
    for target, true, given in compared(reference, predictions, lambda t: t.name in scored):
        # A cell that is not scored is not wrong.
        given = given.where(true[list(given)].notna()) if target.is_wide else given
        errors = np.minimum(target.errors(true, given), 1)
        wrong = errors > 1e-9
        sides = (pd.Series(target.shown(side[wrong]), dtype=object) for side in (true, given))
        cells = dict(zip(COLUMNS[1:], (target.name, *sides, errors[wrong]), strict=True))
        yield pd.DataFrame(cells).set_axis(true.index[wrong])


def matching(track: Track) -> Score:
    """The headline, or else the first score that matches intervals."""
    keys = [track.headline.key, *track.headline.parts]
    scores = sorted(track.all_scores(), key=lambda score: score.key not in keys)
    return next(score for score in scores if score.metric)


def _of_intervals(reference: Reference, predictions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """An event that is missed or a false alarm counts 1, and a hit of the wrong class half."""
    track, labels, score = reference.track, reference.labels.rows, matching(reference.track)
    name, classes = next(iter(track.targets), None), {c for s in track.scores for c in s.classes}

    def described(rows: pd.DataFrame) -> tuple[list[str], list[str]]:
        kinds = list(rows[name].astype(object).fillna("")) if name else [""] * len(rows)
        spans = zip(rows[INTERVAL].to_numpy(float).tolist(), kinds, strict=True)
        return [f"{a:.12g} to {b:.12g} {kind}".strip() for (a, b), kind in spans], kinds

    (true, due), (given, said) = described(labels), described(predictions)
    is_counted = interval_counts(reference, predictions, score).sum(axis=1) > 0
    found: list[tuple[int, str, str | None, str | None, float]] = []
    for at, (item, events, spotted, pairs) in enumerate(matches(track, predictions, labels, score)):
        if is_counted[at]:
            hits = {(events[event], spotted[other]) for event, other in pairs}
            missed, false = {*events} - {a for a, _ in hits}, {*spotted} - {b for _, b in hits}
            found += [(item, "interval", true[a], None, 1) for a in sorted(missed)]
            found += [(item, "interval", None, given[b], 1) for b in sorted(false)]
            found += [
                (item, str(name), true[a], given[b], 0.5)
                for a, b in sorted(hits)
                if due[a] in classes and due[a] != said[b]
            ]
    yield pd.DataFrame(found, columns=["item", *COLUMNS[1:]]).set_index("item")
