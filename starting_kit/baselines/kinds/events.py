"""What both spotters of intervals share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from baselines.console import InputError
from baselines.data import FOLD, Data, trained_on
from baselines.heads.head import Head


def first_frame(data: Data) -> int:
    """The number that the labels give to a recording's first frame."""
    return data.track.settings["first_frame"] or 0


def half_event(data: Data) -> float:
    """Half the length of the median training event, in seconds."""
    rates = np.array([recording.frame_rate for recording in data.recordings])
    seconds = (data.rows["offset"] - data.rows["onset"]) / rates[data.recording_of_row]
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
    columns = ["onset", "offset", *data.track.targets]
    rows = data.rows.reset_index(drop=True).join(intervals.reindex(columns=columns))
    return rows.astype({"onset": "Int64", "offset": "Int64"})
