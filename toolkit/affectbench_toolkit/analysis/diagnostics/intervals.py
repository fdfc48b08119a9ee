"""What became of each event and each prediction, on the scorer's own matching."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from affectbench.api.mistakes import matching
from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import names_of, own_ids
from affectbench.kinds.intervals import INTERVAL, as_frames, matches
from affectbench.metrics.counting import Bins
from affectbench.metrics.detection import precisions
from affectbench.metrics.spotting import overlap
from affectbench.reading.table import to_number
from affectbench.stats.tally.intervals import interval_counts, ranking_of
from affectbench.targets import ClassTarget
from affectbench.track import DATASET, TOTAL_FRAMES, Score, Track
from affectbench_toolkit.analysis.diagnostics.classes import Confusion, confusion
from affectbench_toolkit.showing.axis import Axis

MARKS = 15_000
"""How many unmatched predictions the timelines draw in all."""
NEAR_MISSES, TIMELINES = 10, 500


@dataclass(frozen=True)
class Mark:
    """An event (`found` or `miss`), or a prediction (`hit`, `near` or `alarm`)."""

    kind: str
    onset: float
    offset: float
    label: str
    """Its class; empty if the track has none."""
    iou: float = 0.0
    event: "Mark | None" = None
    """What a hit matched, or a near miss came closest to."""


@dataclass(frozen=True)
class Timeline:
    """One recording's marks. It is not `scored` if the published protocol leaves it out."""

    dataset: str
    """Its title; empty if the track has no datasets."""
    name: str
    events: list[Mark]
    predictions: list[Mark]
    pairs: list[tuple[Mark, Mark]]
    scored: bool
    length: float
    """0 if the labels do not state it."""

    @property
    def counts(self) -> Counter[str]:
        """The marks of each kind."""
        return Counter(mark.kind for mark in (*self.events, *self.predictions))

    def drawn(self, most: int) -> list[Mark]:
        """Every hit, and an even sample of the other predictions if there are too many."""
        others = sorted((m for m in self.predictions if m.kind != "hit"), key=lambda m: m.onset)
        hits = [mark for mark in self.predictions if mark.kind == "hit"]
        return others[:: len(others) // most + 1] + hits

    @property
    def axis(self) -> Axis:
        """Its whole length, or else those up to the last mark."""
        marks = [*self.events, *self.predictions]
        last = max([self.length, *(mark.offset for mark in marks)])
        return Axis(min([0, *(mark.onset for mark in marks)]), max(1.02 * last, 10))


def _cells(track: Track, rows: pd.DataFrame) -> np.ndarray:
    """Each row's onset, offset and class."""
    label = next((rows[name].astype(object).fillna("") for name in track.targets), "")
    spans = rows[INTERVAL] if track.in_seconds else rows[INTERVAL].astype("Int64")
    return np.asarray(spans.assign(label=label).to_numpy(object))


def _timelines(scored: ScoredTrack) -> list[Timeline]:
    """A near miss is an unmatched prediction that overlaps a missed event."""
    reference, track = scored.reference, scored.reference.track
    labels, truth, score = reference.labels.rows, reference.truth, matching(track)
    true, given = _cells(track, labels), _cells(track, scored.predictions)
    names = names_of(truth, own_ids(track))
    datasets = (
        [track.dataset(d).title for d in truth[DATASET]] if track.datasets else [""] * len(truth)
    )
    lengths = reference.manifest.items.reindex(index=truth.index, columns=[TOTAL_FRAMES.name])
    frames = np.nan_to_num([to_number(str(cell)) for cell in lengths[TOTAL_FRAMES.name]])
    frames *= not track.in_seconds
    is_counted = interval_counts(reference, scored.predictions, score).sum(axis=1) > 0
    found = []
    for at, (_, rows, spotted, pairs) in enumerate(
        matches(track, scored.predictions, labels, score)
    ):
        taken = {event for event, _ in pairs}
        events = [
            Mark("found" if event in taken else "miss", *cells)
            for event, cells in enumerate(true[rows])
        ]
        predictions = _predictions(track, score, given[spotted], events, pairs)
        paired = [(events[event], predictions[prediction]) for event, prediction in pairs]
        counted = is_counted[at] or not (events or predictions)
        found.append(
            Timeline(datasets[at], names[at], events, predictions, paired, counted, frames[at])
        )
    return found


def _predictions(
    track: Track, score: Score, rows: np.ndarray, events: list[Mark], pairs: list[tuple[int, int]]
) -> list[Mark]:
    frames = as_frames(track, rows[:, :2].astype(float))
    best, nearest = np.zeros(len(rows)), np.zeros(len(rows), int)
    hits = {prediction: event for event, prediction in pairs}
    for at, event in enumerate(events):
        iou = np.divide(
            *overlap(as_frames(track, np.array([[event.onset, event.offset]]))[0], frames)
        )
        closer = (iou > best) & (event.kind == "miss")
        closer &= rows[:, 2] == event.label if score.same_class else True
        closer[list(hits)] = [matched == at for matched in hits.values()]
        best[closer], nearest[closer] = iou[closer], at
    return [
        Mark(
            "hit" if at in hits else "near" if best[at] else "alarm",
            onset,
            offset,
            label,
            best[at],
            events[nearest[at]] if best[at] else None,
        )
        for at, (onset, offset, label) in enumerate(rows)
    ]


def _outcomes(title: str, of: list[Timeline], last: int) -> dict[str, Any]:
    """The counts of a dataset, and how far off its hits and near misses typically are."""
    marks = [(m, m.event) for recording in of for m in recording.predictions if m.event]
    late = [(m.onset + m.offset - e.onset - e.offset) / 2 for m, e in marks]
    long = [(m.offset - m.onset + last) / (e.offset - e.onset + last) for m, e in marks]
    return {
        "title": title,
        "counts": sum((recording.counts for recording in of), Counter[str]()),
        "late": np.median(late) if marks else None,
        "long": np.median(long) if marks else None,
    }


def _classes_of_hits(track: Track, of: list[Timeline]) -> Confusion | None:
    """Over the classes that the analysis F1 averages."""
    if not isinstance(target := next(iter(track.answered), None), ClassTarget):
        return None
    pairs = [pair for recording in of for pair in recording.pairs]
    true, given = (
        pd.Series(
            [pair[side].label or None for pair in pairs], dtype=pd.CategoricalDtype(target.classes)
        )
        for side in (0, 1)
    )
    classes = next((s.classes for s in track.scores if s.classes), target.scored_classes)
    return confusion(f"The {target.name} of the hits", target, true, given, classes)


def _by_class(scored: ScoredTrack, of: list[Timeline]) -> list[tuple[str, Counter[str], Any]]:
    """Where classes pair apart: the marks of each, and its average precision or None."""
    reference, score = scored.reference, matching(scored.reference.track)
    classes = reference.track.answered[0].classes
    counts = {name: Counter[str]() for name in classes}
    for mark in (mark for recording in of for mark in (*recording.events, *recording.predictions)):
        counts[mark.label][mark.kind] += 1
    values = [None] * len(classes)
    if score.ious:
        whole = Bins.single(len(reference.truth))
        ranking = ranking_of(reference, scored.predictions, score, slice(None), whole)
        [average], [events] = precisions(ranking)(None)
        values = np.where(events, average.astype(object), np.array(None)).tolist()
    return [row for row in zip(classes, counts.values(), values, strict=True) if row[1]]


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """Counts by dataset, the closest near misses, the classes of the hits, and timelines."""
    track, every = scored.reference.track, _timelines(scored)
    counted = [recording for recording in every if recording.scored]
    near = [(r, m, m.event) for r in counted for m in r.predictions if m.kind == "near" and m.event]
    near.sort(key=lambda miss: -miss[1].iou)
    drawn = every[:: -(-len(every) // TIMELINES)]
    score, last = matching(track), track.last_frame
    return {
        "score": score,
        "outcomes": [
            _outcomes(title or "All", [of for of in counted if of.dataset == title], last)
            for title in dict.fromkeys(recording.dataset for recording in every)
        ],
        "near": [
            (
                of,
                mark,
                event,
                Axis(min(mark.onset, event.onset), last + max(mark.offset, event.offset)),
            )
            for of, mark, event in near[:NEAR_MISSES]
        ],
        "matrix": None if score.same_class else _classes_of_hits(track, counted),
        "classes": _by_class(scored, counted) if score.same_class else [],
        "recordings": drawn,
        "count": len(every),
        "most": max(MARKS // len(drawn), 20),
    }
