"""A confusion matrix for each column that was scored."""

from typing import Any

import numpy as np
import pandas as pd

from affectbench.scoring import ScoredTrack
from affectbench.tracks.emotiontalk_recognition import EMOTION_COLUMNS
from affectbench_toolkit.diagnostics.confusion import confusion


def _signs(rows: pd.DataFrame) -> np.ndarray:
    values = rows["sentiment"].to_numpy()
    return np.select([values < 0, values > 0], ["negative", "positive"], "")


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """The required columns come first."""
    truth, given = scored.reference.labels.rows, scored.predictions
    matrices = [
        confusion(column, truth[label], given[column], classes)
        for column, (label, classes) in EMOTION_COLUMNS.items()
        if column in scored.tally.sums
    ]
    signs = confusion("sentiment", _signs(truth), _signs(given), ("negative", "positive"), "zero")
    return {"matrices": [*matrices[:2], signs, *matrices[2:]]}
