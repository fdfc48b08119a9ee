"""Intervals from any encoder: learn which moments lie inside an event, and join them in runs."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from affectbench.targets import MultiLabelTarget
from affectbench_toolkit.recordings import Recording
from baselines.data import FOLD, Data
from baselines.encoders.encoder import Encoder, Features, all_series
from baselines.heads import heads_to_train, trained_heads
from baselines.heads.linear import MultiLabelHead
from baselines.kinds.events import (
    entry_rows,
    first_frame,
    frames_of,
    half_event,
    is_learned,
    spotted_rows,
)
from baselines.kinds.traces import MOST_TRAINING_ROWS, smooth
from baselines.model_file import Parameters

_INSIDE = MultiLabelHead(MultiLabelTarget(name="events", truth="<inside>", names=("<inside>",)))
_MOMENTS_AN_EVENT = 10


def _moments(
    data: Data, encoders: Sequence[Encoder], half: float
) -> Iterator[tuple[Recording, np.ndarray, list[Features]]]:
    """For each recording: frames that are spread evenly over it, from 0, and their features."""
    for recording, each in zip(data.recordings, all_series(data, encoders), strict=True):
        rate = recording.frame_rate
        length = max(1, round(min(series.seconds for series in each) * rate))
        frames = np.arange(0, length, max(1, round(2 * half * rate / _MOMENTS_AN_EVENT)))
        pairs = zip(encoders, each, strict=True)
        yield (
            recording,
            frames,
            [encoder.around(series, frames / rate) for encoder, series in pairs],
        )


def train(data: Data, encoders: Sequence[Encoder]) -> Parameters:
    """Fit a head for being inside an event, and one for its class."""
    half, heads = half_event(data), heads_to_train(data.track, data.rows)
    classes = {h.target.name: data.rows[h.target.name].where(is_learned(data, h)) for h in heads}
    labels, pieces, features = pd.DataFrame(classes | {FOLD: data.rows[FOLD]}), [], []
    for recording, frames, sources in _moments(data, encoders, half):
        stride = ceil(len(frames) * len(data.recordings) / MOST_TRAINING_ROWS)
        spans = frames_of(data, recording.rows, recording.frame_rate) - first_frame(data)
        onsets, offsets = spans.T[..., None]
        within = (frames[::stride] >= onsets) & (frames[::stride] <= offsets)
        inside = within.any(axis=0)
        piece = labels.iloc[recording.rows[within.argmax(axis=0)]].reset_index(drop=True)
        piece.loc[~inside, list(classes)] = np.nan
        pieces.append(piece.assign(**{_INSIDE.target.truth: inside.astype(float)}))
        features.append([source[::stride].copy() for source in sources])
    rows, sources = pd.concat(pieces), list(map(np.concatenate, zip(*features, strict=True)))
    return {
        "half_event": half,
        "inside": _INSIDE.fit(sources, rows)[0],
        "heads": {head.target.name: head.fit(sources, rows)[0] for head in heads},
    }


def predict(data: Data, encoders: Sequence[Encoder], parameters: Parameters) -> pd.DataFrame:
    """A row for each run of moments that seem inside an event."""
    heads, found = trained_heads(data.track, parameters.get("heads", {})), []
    half, inside = float(parameters["half_event"]), parameters["inside"]
    for recording, frames, sources in _moments(data, encoders, half):
        curve = smooth(_INSIDE.outputs(inside, sources), half, frames / recording.frame_rate)
        edges = np.diff(curve[:, 0] > inside["threshold"], prepend=False, append=False)
        runs = np.flatnonzero(edges).reshape(-1, 2)
        columns: dict[str, Any] = {}
        for head, model in heads if len(runs) else ():
            outputs = head.outputs(model, sources)
            columns |= head.columns(model, np.array([outputs[a:b].mean(axis=0) for a, b in runs]))
        spans = frames[runs - (0, 1)] + first_frame(data)
        strength = [curve[a:b].mean() for a, b in runs]
        found.append(spotted_rows(data, spans, recording.frame_rate, strength).assign(**columns))
    return entry_rows(data, found)
