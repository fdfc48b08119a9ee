"""A row a time step or a numbered frame: a head on the features around it, then smoothing."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from baselines.console import InputError, note
from baselines.data import Data
from baselines.encoders.encoder import Encoder, Features, all_series
from baselines.heads import heads_to_train, trained_heads
from baselines.heads.head import Head
from baselines.model_file import Parameters

MOST_TRAINING_ROWS = 100_000
"""Neighbouring rows say much the same, so a larger corpus is thinned evenly to save memory."""
_SMOOTHING_SECONDS = (0, 0.5, 1, 2, 4, 8, 16)
_SLACK_SECONDS = 1


def smooth(values: np.ndarray, seconds: float, times: np.ndarray) -> np.ndarray:
    """A moving average over the rows of one recording, which are at these times."""
    # Items that share a recording, such as two speakers, have a row each at one time.
    distinct = np.unique(times)
    step = np.median(np.diff(distinct)).round(9) if len(distinct) > 1 else 1
    rows = seconds / step * (len(times) / len(distinct))
    return uniform_filter1d(values, 2 * round(rows / 2) + 1, axis=0, mode="nearest")


def _recordings(
    data: Data, encoders: Sequence[Encoder], stride: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray, list[Features]]]:
    """For each recording: every `stride`-th of its rows, their times, and their features."""
    times = data.times()
    for recording, each in zip(data.recordings, all_series(data, encoders), strict=True):
        rows = recording.rows[np.argsort(times[recording.rows], kind="stable")]
        last, seconds = times[rows[-1]], min(series.seconds for series in each)
        if seconds <= last - _SLACK_SECONDS:
            raise InputError(
                f"There are {seconds:.1f} s of {recording}, whose frames go on to {last:.1f} s. "
                "Copy it again from the corpus, or check its rate."
            )
        rows = rows[::stride]
        pairs = zip(encoders, each, strict=True)
        yield rows, times[rows], [encoder.around(series, times[rows]) for encoder, series in pairs]


def _fit(
    head: Head, sources: Sequence[Features], rows: pd.DataFrame, times: Sequence[np.ndarray]
) -> Parameters:
    """Tune the head, then the smoothing of its outputs."""
    model, outputs = head.fit(sources, rows)
    truth = head.truth(rows, model["names"])
    held = ~np.isnan(outputs[:, 0])
    if not held.any():
        return model | {"smoothing": 0}
    ends = np.cumsum(list(map(len, times)))[:-1]
    # A row without a label has no output, so it takes its neighbours' for the smoothing.
    traces = [pd.DataFrame(t).ffill().bfill().to_numpy() for t in np.split(outputs, ends)]

    def smoothed(seconds: float) -> np.ndarray:
        return np.concatenate([smooth(t, seconds, at) for t, at in zip(traces, times, strict=True)])

    seconds = min(_SMOOTHING_SECONDS, key=lambda s: head.loss(smoothed(s)[held], truth[held]))
    note(f"{head.target.name}: smoothing over {seconds} s.")
    return model | head.decision(smoothed(seconds), truth) | {"smoothing": seconds}


def train(data: Data, encoders: Sequence[Encoder]) -> Parameters:
    """Fit a head and its smoothing for each target."""
    stride = ceil(len(data.rows) / MOST_TRAINING_ROWS)
    positions, times, features = zip(*_recordings(data, encoders, stride), strict=True)
    sources = list(map(np.concatenate, zip(*features, strict=True)))
    del features
    rows = data.rows.iloc[np.concatenate(positions)]
    heads = heads_to_train(data.track, rows)
    return {"heads": {head.target.name: _fit(head, sources, rows, times) for head in heads}}


def predict(data: Data, encoders: Sequence[Encoder], parameters: Parameters) -> pd.DataFrame:
    """The manifest's rows, with a prediction in each column of the entry."""
    heads, pieces = trained_heads(data.track, parameters.get("heads", {})), []
    for rows, times, sources in _recordings(data, encoders):
        columns: dict[str, Any] = {}
        for head, model in heads:
            outputs = smooth(head.outputs(model, sources), float(model["smoothing"]), times)
            columns |= head.predictions(model, outputs)
        pieces.append(data.rows.iloc[rows].assign(**columns))
    return pd.concat(pieces).sort_index()
