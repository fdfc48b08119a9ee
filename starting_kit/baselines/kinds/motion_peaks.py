"""Intervals in a video of a face: spot peaks of optical flow, then classify the motion at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from baselines.console import InputError, note
from baselines.data import Data
from baselines.encoders.encoder import Encoder
from baselines.encoders.face_motion import activity, expression_features, flows, sampling
from baselines.heads import heads_to_train, trained_heads
from baselines.kinds.events import (
    entry_rows,
    first_frame,
    frames_of,
    half_event,
    is_learned,
    spotted_rows,
)
from baselines.model_file import Parameters
from baselines.reading.inputs import videos

_THRESHOLD = 0.55


@dataclass(frozen=True)
class _Motion:
    """A video's flow, with frames counted as in the labels."""

    flow: np.ndarray
    stride: int
    lag: int
    rate: float
    first: int

    @property
    def times(self) -> np.ndarray:
        """The frame midway between the two of each step."""
        return self.first + self.stride * (np.arange(len(self.flow)) + self.lag / 2)

    def features(self, onset: float, offset: float) -> np.ndarray | None:
        """The expression in an interval; None if that lies outside the video."""
        near = (self.times >= onset - self.stride / 2) & (self.times <= offset + self.stride / 2)
        return expression_features(self.flow[near].cumsum(axis=0)) if near.any() else None

    def spot(self, half_seconds: float) -> tuple[list[tuple[int, int]], np.ndarray]:
        """Peak ± half an event for each high peak of activity, joined, and how high each is."""
        if not len(self.flow):
            return [], np.zeros(0)
        half = max(1, round(half_seconds * self.rate))
        steps = max(1, round(half / self.stride))
        last = self.first + self.stride * (len(self.flow) + self.lag - 1)
        curve = uniform_filter1d(activity(self.flow), 2 * steps + 1, mode="nearest")
        height = curve.mean() + _THRESHOLD * (curve.max() - curve.mean())
        spans: list[tuple[int, int]] = []
        for peak in self.times[find_peaks(curve, height, distance=steps)[0]].astype(int):
            onset, offset = max(peak - half, self.first), min(peak + half, last)
            spans.append((spans.pop()[0] if spans and onset <= spans[-1][1] else onset, offset))
        return spans, np.array(
            [curve[(self.times >= a) & (self.times <= b + 1)].max() for a, b in spans]
        )


def _motions(data: Data) -> Iterator[_Motion]:
    found = videos(data)
    for video, flow in zip(found, flows(found), strict=True):
        yield _Motion(flow, *sampling(video), video.rate, first_frame(data))


def train(data: Data, encoders: Sequence[Encoder]) -> Parameters:
    """Measure how long events are, and fit a classifier on the true intervals."""
    models, half = {}, half_event(data)
    for head in heads_to_train(data.track, data.rows):
        events = Data(data.track, data.rows[is_learned(data, head)], data.media)
        features: dict[int, np.ndarray] = {}
        for recording, motion in zip(events.recordings, _motions(events), strict=True):
            spans = frames_of(events, recording.rows, motion.rate)
            found = zip(recording.rows, starmap(motion.features, spans), strict=True)
            features |= {row: shape for row, shape in found if shape is not None}
        if not features:
            raise InputError(f"No event with a scored {head.target.name} lies within its video.")
        if lost := len(events.rows) - len(features):
            note(
                f"Left out {lost:,} of {len(events.rows):,} events, which lie outside their videos."
            )
        shapes = np.array(list(features.values()))[:, None]
        models[head.target.name], _ = head.fit([shapes], events.rows.iloc[list(features)])
    return {"half_event": half, "heads": models}


def predict(data: Data, encoders: Sequence[Encoder], parameters: Parameters) -> pd.DataFrame:
    """A row for each spotted interval."""
    heads, found = trained_heads(data.track, parameters.get("heads", {})), []
    for motion in _motions(data):
        spans, heights = motion.spot(float(parameters["half_event"]))
        columns: dict[str, Any] = {}
        for head, model in heads if spans else ():
            shapes = np.array([motion.features(*span) for span in spans])[:, None]
            columns |= head.columns(model, head.outputs(model, [shapes]))
        found.append(spotted_rows(data, spans, motion.rate, heights).assign(**columns))
    return entry_rows(data, found)
