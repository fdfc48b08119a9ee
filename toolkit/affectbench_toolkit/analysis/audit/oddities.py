"""What looks wrong in the labels, by kind of track and type of target."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from affectbench.kinds.ids import names_of, own_ids
from affectbench.kinds.intervals import INTERVAL, overlapping
from affectbench.kinds.traces import recording_of
from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench.targets import NumberTarget
from affectbench.targets.target import QUESTION
from affectbench.track import DATASET, OFFSET, ONSET, Track
from affectbench_toolkit.showing.sentences import listed

_SMALL_SHARE_OF_RANGE = 0.1


def oddities(reference: Reference) -> Iterator[str]:
    """Sentences on what the organizer should look at."""
    track = reference.track
    if track.kind == "intervals":
        yield from _of_events(reference)
        return
    yield from _of_numbers(reference)
    if any(target.is_text for target in track.answered):
        yield from _of_questions(reference) if QUESTION in reference.truth else _of_texts(reference)


def _names(track: Track, rows: pd.DataFrame) -> list[str]:
    names = names_of(rows, own_ids(track))
    return (
        [f"{d} {n}" for d, n in zip(rows[DATASET], names, strict=True)] if track.datasets else names
    )


def _of_events(reference: Reference) -> Iterator[str]:
    track, events = reference.track, reference.labels.rows.dropna(subset=INTERVAL)
    if (first_frame := track.settings["first_frame"]) is None:
        yield "The setting first_frame is not stated, so participants cannot know it."
    for what, where in {
        "last a single frame": events[ONSET.name] == events[OFFSET.name],
        "overlap an earlier one": overlapping(events, events.index.to_numpy()),
        "start before the first frame": events[ONSET.name] < (first_frame or 0),
    }.items():
        if len(odd := events[where]):
            places = map("{} at {:.0f}".format, _names(track, odd), odd[ONSET.name])
            yield f"Events that {what}: {listed(places)}."


def _of_numbers(reference: Reference) -> Iterator[str]:
    track, truth = reference.track, reference.truth
    for target in track.answered:
        if not isinstance(target, NumberTarget) or target.name not in truth:
            continue
        values, reach = truth[target.name], _SMALL_SHARE_OF_RANGE * max(-target.low, target.high)
        if target.bounded and values.abs().max() <= reach:
            told = f"{target.low:g} to {target.high:g}"
            yield f"{target.name} stays within ±{reach:g}; participants are told {told}."
        if track.time:
            recordings = values.groupby(recording_of(track, truth))
            is_flat = (recordings.max() == recordings.min()).to_numpy()
            if is_flat.any():
                flat = _names(track, truth.loc[recordings.head(1).index[is_flat]])
                yield f"{target.name} never changes in {listed(flat)}, so no trace can follow it."


def _of_questions(reference: Reference) -> Iterator[str]:
    track, truth = reference.track, reference.truth
    for target in (target for target in track.targets.values() if target.reading):
        for dataset in track.datasets_in(truth):
            if truth[target.name][truth[DATASET] == dataset].isna().all():
                yield f"No {dataset} item has the {target.name} question, so none is scored on it."
    twice = truth[truth.duplicated(list(dict.fromkeys([*track.unit, QUESTION])))]
    if len(twice):
        yield f"A question is asked twice about {listed(twice[track.unit[-1]].unique())}."


def _of_texts(reference: Reference) -> Iterator[str]:
    track, truth, words = reference.track, reference.truth, cache(lambda t: " ".join(tokenize(t)))
    for name in (t.name for t in track.answered if t.is_text and t.name in truth):
        items = truth[name].dropna()
        if repeats := sum(len(texts) - len(set(map(words, texts))) for texts in items):
            yield f"References of {name} that repeat another of their item: {repeats:,}."
