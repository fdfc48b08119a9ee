"""What looks wrong in the labels, by kind of track and type of target."""

from collections.abc import Iterator
from functools import cache

from affectbench.kinds.intervals import INTERVAL, overlapping
from affectbench.kinds.traces import recording_of
from affectbench.metrics.registry import METRICS
from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench.targets import NumberTarget
from affectbench.targets.target import QUESTION
from affectbench.track import DATASET, OFFSET, ONSET
from affectbench_toolkit.analysis.audit.entries import item_names
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_SMALL_SHARE_OF_RANGE = 0.1


def oddities(reference: Reference) -> Iterator[Alert]:
    """What the organizer should look at."""
    track = reference.track
    if track.kind == "intervals":
        yield from _of_events(reference)
        return
    yield from _of_headline(reference)
    yield from _of_numbers(reference)
    if any(target.is_text for target in track.answered):
        yield from _of_questions(reference) if QUESTION in reference.truth else _of_texts(reference)


def _of_headline(reference: Reference) -> Iterator[Alert]:
    track, honest = reference.track, [m for m in METRICS.values() if m.rewards_honesty]
    for score in reference.behind([track.headline.key]):
        types = [track.targets[name].type for name in score.targets]
        others = [metric.name for metric in honest if metric.type_for(*types, is_mapped=False)]
        if others and score.metric and not score.definition.rewards_honesty:
            yield Alert(
                Severity.WEAKNESS,
                "The headline invites overconfidence",
                f"The headline rests on {score.metric}, which does not reward honest "
                "probabilities.",
                why="An entry that claims to be surer than it is can do as well, or better.",
                action=f"Rank by one of: {', '.join(others)}.",
            )


def _of_events(reference: Reference) -> Iterator[Alert]:
    track, events = reference.track, reference.labels.rows.dropna(subset=INTERVAL)
    if (first_frame := track.settings["first_frame"]) is None and not track.in_seconds:
        yield Alert(
            Severity.WEAKNESS,
            "Frame numbers are ambiguous",
            "The setting first_frame is not stated.",
            why="Participants cannot know whether frames count from 0 or 1, and one frame off can "
            "miss a short event.",
            action="Write `first_frame: 0` or `first_frame: 1` in the track's settings.",
        )
    for what, where in {
        "last a single frame": events[ONSET.name] == events[OFFSET.name],
        "overlap an earlier one": overlapping(track, events),
        "start before the first frame": events[ONSET.name] < (first_frame or 0),
    }.items():
        if len(odd := events[where]):
            places = map("{} at {:.12g}".format, item_names(track, odd), odd[ONSET.name])
            yield Alert(
                Severity.WEAKNESS,
                "Odd events",
                f"Events that {what}: {listed(places)}.",
                why="These are often slips in the labels, and then count as misses for every team.",
                action="Check them against the recordings, and correct their onset and offset.",
            )


def _of_numbers(reference: Reference) -> Iterator[Alert]:
    track, truth = reference.track, reference.truth
    for target in track.answered:
        if not isinstance(target, NumberTarget) or target.name not in truth:
            continue
        values, reach = truth[target.name], _SMALL_SHARE_OF_RANGE * max(-target.low, target.high)
        if target.bounded and values.abs().max() <= reach:
            told = f"{target.low:g} to {target.high:g}"
            yield Alert(
                Severity.FAULT,
                "The labels seem to be on another scale",
                f"{target.name} stays within ±{reach:g}; participants are told {told}.",
                why="An entry on the stated scale would score badly, however well it follows them.",
                action="Rescale the labels, or declare the `range` that they really have.",
            )
        if track.time:
            recordings = values.groupby(recording_of(track, truth))
            is_flat = (recordings.max() == recordings.min()).to_numpy()
            if is_flat.any():
                flat = item_names(track, truth.loc[recordings.head(1).index[is_flat]])
                yield Alert(
                    Severity.WEAKNESS,
                    "Flat traces",
                    f"{target.name} never changes in {listed(flat)}.",
                    why="No entry can follow a trace that is flat. Often its ratings are missing.",
                    action="Check their ratings, or write `no` in their column `scored`.",
                )


def _of_questions(reference: Reference) -> Iterator[Alert]:
    track, truth = reference.track, reference.truth
    for target in (target for target in track.targets.values() if target.reading):
        for dataset in track.datasets_in(truth):
            if truth[target.name][truth[DATASET] == dataset].isna().all():
                yield Alert(
                    Severity.WEAKNESS,
                    "A dataset lacks a question",
                    f"No {dataset} item has the {target.name} question.",
                    why="The scores of that question say nothing about this dataset.",
                    action="Add the question in its declared wording, or tell participants of the "
                    "gap.",
                )
    twice = truth[truth.duplicated(list(dict.fromkeys([*track.unit, QUESTION])))]
    if len(twice):
        yield Alert(
            Severity.WEAKNESS,
            "Repeated questions",
            f"A question is asked twice about {listed(twice[track.unit[-1]].unique())}.",
            why="It counts twice, and if the answers differ, no system can get both right.",
            action="Keep one row of each.",
        )


def _of_texts(reference: Reference) -> Iterator[Alert]:
    track, truth, words = reference.track, reference.truth, cache(lambda t: " ".join(tokenize(t)))
    for name in (t.name for t in track.answered if t.is_text and t.name in truth):
        items = truth[name].dropna()
        repeats = items.map(lambda texts: len(texts) - len(set(map(words, texts))))
        if repeats.any():
            yield Alert(
                Severity.NOTE,
                "Repeated references",
                f"References of {name} that repeat another of their item: {repeats.sum():,}.",
                why="A score that averages over references counts that wording twice.",
                action="Delete the repeats, unless several people really wrote the same.",
                example=item_names(track, truth.loc[[repeats.idxmax()]])[0],
            )
