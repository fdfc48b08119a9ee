"""What became of each event and each prediction, on the scorer's own matching."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import names_of, own_ids
from affectbench.kinds.intervals import INTERVAL, matches
from affectbench.metrics.spotting import overlap
from affectbench.reading.table import to_number
from affectbench.stats.tally.intervals import interval_counts
from affectbench.targets import ClassTarget
from affectbench.track import DATASET, TOTAL_FRAMES, Track
from affectbench_toolkit.analysis.diagnostics.classes import Confusion, confusion
from affectbench_toolkit.showing.axis import Axis

MARKS = 15_000
"""How many unmatched predictions the timelines draw in all."""
NEAR_MISSES, TIMELINES = 10, 500


@dataclass(frozen=True)
class Mark:
    """An event (`found` or `miss`), or a prediction (`hit`, `near` or `alarm`)."""

    kind: str
    onset: int
    offset: int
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
    frames: int
    """Its length; 0 if the labels do not state it."""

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
        """All its frames, or else those up to the last mark."""
        marks = [*self.events, *self.predictions]
        last = max([self.frames, *(mark.offset for mark in marks)])
        return Axis(min([0, *(mark.onset for mark in marks)]), max(1.02 * last, 10))


def _threshold(track: Track) -> float:
    """The IoU at which the headline, or else the first score that has one, matches."""
    keys = [track.headline.key, *track.headline.parts]
    scores = sorted(track.all_scores(), key=lambda score: score.key not in keys)
    return next((score.iou for score in scores if score.metric), track.headline.iou)


def _cells(track: Track, rows: pd.DataFrame) -> np.ndarray:
    """Each row's onset, offset and class."""
    label = next((rows[name].astype(object).fillna("") for name in track.targets), "")
    return np.asarray(rows[INTERVAL].assign(label=label).to_numpy(object))


def _timelines(scored: ScoredTrack) -> list[Timeline]:
    """A near miss is an unmatched prediction that overlaps a missed event."""
    reference, track = scored.reference, scored.reference.track
    labels, truth, iou = reference.labels.rows, reference.truth, _threshold(track)
    true, given = _cells(track, labels), _cells(track, scored.predictions)
    names = names_of(truth, own_ids(track))
    datasets = (
        [track.dataset(d).title for d in truth[DATASET]] if track.datasets else [""] * len(truth)
    )
    lengths = reference.manifest.items.reindex(index=truth.index, columns=[TOTAL_FRAMES.name])
    frames = np.nan_to_num([to_number(str(cell)) for cell in lengths[TOTAL_FRAMES.name]])
    is_counted = interval_counts(reference, scored.predictions, iou).sum(axis=1) > 0
    found = []
    for at, (_, rows, spotted, pairs) in enumerate(matches(track, scored.predictions, labels, iou)):
        taken = {event for event, _ in pairs}
        events = [
            Mark("found" if event in taken else "miss", int(onset), int(offset), label)
            for event, (onset, offset, label) in enumerate(true[rows])
        ]
        predictions = _predictions(given[spotted], events, pairs)
        paired = [(events[event], predictions[prediction]) for event, prediction in pairs]
        counted = is_counted[at] or not (events or predictions)
        found.append(
            Timeline(datasets[at], names[at], events, predictions, paired, counted, int(frames[at]))
        )
    return found


def _predictions(rows: np.ndarray, events: list[Mark], pairs: list[tuple[int, int]]) -> list[Mark]:
    frames = rows[:, :2].astype(np.int64)
    best, nearest = np.zeros(len(rows)), np.zeros(len(rows), int)
    hits = {prediction: event for event, prediction in pairs}
    for at, event in enumerate(events):
        iou = np.divide(*overlap(np.array([event.onset, event.offset]), frames))
        closer = (iou > best) & (event.kind == "miss")
        closer[list(hits)] = [matched == at for matched in hits.values()]
        best[closer], nearest[closer] = iou[closer], at
    return [
        Mark(
            "hit" if at in hits else "near" if best[at] else "alarm",
            int(onset),
            int(offset),
            label,
            best[at],
            events[nearest[at]] if best[at] else None,
        )
        for at, (onset, offset, label) in enumerate(rows)
    ]


def _outcomes(title: str, of: list[Timeline]) -> dict[str, Any]:
    """The counts of a dataset, and how far off its hits and near misses typically are."""
    marks = [(m, m.event) for recording in of for m in recording.predictions if m.event]
    late = [(m.onset + m.offset - e.onset - e.offset) / 2 for m, e in marks]
    long = [(m.offset - m.onset + 1) / (e.offset - e.onset + 1) for m, e in marks]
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


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """Counts by dataset, the closest near misses, the classes of the hits, and timelines."""
    track, every = scored.reference.track, _timelines(scored)
    counted = [recording for recording in every if recording.scored]
    near = [(r, m, m.event) for r in counted for m in r.predictions if m.kind == "near" and m.event]
    near.sort(key=lambda miss: -miss[1].iou)
    drawn = every[:: -(-len(every) // TIMELINES)]
    return {
        "iou": _threshold(track),
        "outcomes": [
            _outcomes(title or "All", [of for of in counted if of.dataset == title])
            for title in dict.fromkeys(recording.dataset for recording in every)
        ],
        "near": [
            (
                of,
                mark,
                event,
                Axis(min(mark.onset, event.onset), 1 + max(mark.offset, event.offset)),
            )
            for of, mark, event in near[:NEAR_MISSES]
        ],
        "matrix": _classes_of_hits(track, counted),
        "recordings": drawn,
        "count": len(every),
        "most": max(MARKS // len(drawn), 20),
    }
