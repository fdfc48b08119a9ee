"""What both spotters of intervals share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affectbench.kinds.intervals import outcome_columns
from baselines.console import InputError
from baselines.data import FOLD, Data, trained_on
from baselines.heads.head import Head


def first_frame(data: Data) -> int:
    """The number that the labels give to a recording's first frame."""
    return data.track.settings["first_frame"] or 0


def frames_of(data: Data, rows: np.ndarray, rate: float) -> np.ndarray:
    """These rows' onsets and offsets, as frames."""
    spans: np.ndarray = data.rows[["onset", "offset"]].iloc[rows].to_numpy()
    return spans * rate if data.track.in_seconds else spans


def spotted_rows(data: Data, frames: ArrayLike, rate: float, strength: ArrayLike) -> pd.DataFrame:
    """One recording's intervals in the track's unit, with their `strength` as any confidence."""
    spans = np.reshape(frames, (-1, 2))
    spans = (np.add(spans, (0, 1)) / rate).round(6) if data.track.in_seconds else spans
    sure = {data.track.confidence: strength} if data.track.confidence else {}
    return pd.DataFrame(spans, columns=["onset", "offset"]).assign(**sure)


def half_event(data: Data) -> float:
    """Half the length of the median training event, in seconds."""
    rates = np.array([recording.frame_rate for recording in data.recordings])
    length = data.rows["offset"] - data.rows["onset"]
    seconds = length if data.track.in_seconds else length / rates[data.recording_of_row]
    if np.isnan(median := seconds[trained_on(data.rows[FOLD].to_numpy())].median()):
        raise InputError("The training labels have no event.")
    return float(median) / 2


def is_learned(data: Data, head: Head) -> np.ndarray:
    """Which rows are events of a class that the scores look at."""
    analysed = [name for score in data.track.scores for name in score.classes]
    return data.rows[head.target.name].isin(analysed or head.target.scored_classes).to_numpy()


def entry_rows(data: Data, spotted: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each recording's intervals beside its id. One without any gets a row of blanks."""
    items = [recording.rows[0] for recording in data.recordings]
    intervals = pd.concat(dict(zip(items, spotted, strict=True))).droplevel(1)
    columns = ["onset", "offset", *outcome_columns(data.track)]
    rows = data.rows.reset_index(drop=True).join(intervals.reindex(columns=columns))
    return rows if data.track.in_seconds else rows.astype({"onset": "Int64", "offset": "Int64"})
