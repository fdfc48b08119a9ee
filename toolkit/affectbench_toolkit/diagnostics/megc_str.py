"""What became of each event and each prediction, on the scorer's own matching."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from affectbench.metrics.spotting import overlap
from affectbench.scoring import ScoredTrack
from affectbench.tracks.megc_str import DATASETS, matches
from affectbench_toolkit.axis import Axis
from affectbench_toolkit.diagnostics.confusion import confusion

MARKS = 15_000
"""How many unmatched predictions the timelines draw in all."""
NEAR_MISSES = 10


@dataclass(frozen=True)
class Mark:
    """An event (`found` or `miss`), or a prediction (`hit`, `near` or `alarm`)."""

    kind: str
    onset: int
    offset: int
    emotion: str
    iou: float = 0.0
    event: "Mark | None" = None
    """What a hit matched, or a near miss came closest to."""


@dataclass(frozen=True)
class Video:
    """One timeline. It is not `scored` if the published protocol leaves it out."""

    dataset: str
    name: str
    events: list[Mark]
    predictions: list[Mark]
    pairs: list[tuple[Mark, Mark]]
    scored: bool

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
        """The frames up to the last mark; the labels do not say how long a video is."""
        marks = [*self.events, *self.predictions]
        last = max([1, *(mark.offset for mark in marks)])
        return Axis(min([0, *(mark.onset for mark in marks)]), max(1.02 * last, 10))


def videos(scored: ScoredTrack) -> list[Video]:
    """A near miss is an unmatched prediction that overlaps a missed event."""
    labels, columns = scored.reference.labels, ["onset", "offset", "emotion"]
    true, given = labels.rows[columns].to_numpy(), scored.predictions[columns].to_numpy()
    names = list(scored.reference.manifest.items[["dataset", "subject", "video"]].to_numpy())
    found = []
    for item, rows, spotted, pairs in matches(scored.predictions, labels):
        taken = {event for event, _ in pairs}
        events = [
            Mark("found" if at in taken else "miss", int(onset), int(offset), emotion)
            for at, (onset, offset, emotion) in enumerate(true[rows])
        ]
        predictions = _predictions(given[spotted], events, pairs)
        dataset, subject, video = names[item]
        counted = scored.tally.sums["spotting"][item].any() or not (events or predictions)
        paired = [(events[event], predictions[prediction]) for event, prediction in pairs]
        found.append(Video(dataset, f"{subject}/{video}", events, predictions, paired, counted))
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
            emotion,
            best[at],
            events[nearest[at]] if best[at] else None,
        )
        for at, (onset, offset, emotion) in enumerate(rows)
    ]


def _outcomes(title: str, of: list[Video]) -> dict[str, Any]:
    """The counts of a dataset, and how far off its hits and near misses typically are."""
    marks = [(m, m.event) for video in of for m in video.predictions if m.event]
    late = [(m.onset + m.offset - e.onset - e.offset) / 2 for m, e in marks]
    long = [(m.offset - m.onset + 1) / (e.offset - e.onset + 1) for m, e in marks]
    return {
        "title": title,
        "counts": sum((video.counts for video in of), Counter[str]()),
        "late": np.median(late) if marks else None,
        "long": np.median(long) if marks else None,
    }


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """Counts by dataset, the closest near misses, the emotions of the hits, and timelines."""
    every = videos(scored)
    counted = [video for video in every if video.scored]
    near = [(v, mark, mark.event) for v in counted for mark in v.predictions if mark.kind == "near"]
    near.sort(key=lambda miss: -miss[1].iou)
    pairs = [pair for video in counted for pair in video.pairs]
    true, given = ([pair[side].emotion for pair in pairs] for side in (0, 1))
    classes = scored.reference.labels.settings["analysis_classes"]
    return {
        "outcomes": [
            _outcomes(DATASETS[name], [video for video in counted if video.dataset == name])
            for name in scored.statistics.datasets
        ],
        "near": [
            (
                video,
                mark,
                event,
                Axis(min(mark.onset, event.onset), 1 + max(mark.offset, event.offset)),
            )
            for video, mark, event in near[:NEAR_MISSES]
            if event
        ],
        "matrix": confusion("The emotions of the hits", true, given, classes, "others"),
        "videos": every,
        "datasets": DATASETS,
        "most": max(MARKS // len(every), 20),
    }
