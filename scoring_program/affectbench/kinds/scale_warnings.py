"""Warn of numbers that are within their range, but look like another scale."""

import pandas as pd

from affectbench.problems import Findings
from affectbench.targets import NumberTarget
from affectbench.track import Track

_SMALL_SHARE = 0.1
"""Values within this share of the range look like 0 to 1, or 1 to 7, on a scale to 100."""
_HIGH_SHARE = 0.35
"""Values from 0 to 100 have their mean near 50. Ratings from -100 to 100 have it lower."""
_FEW_ROWS, _TOO_FEW_ROWS = 30, 10


def warn_of_scale(track: Track, predictions: pd.DataFrame, files: str, findings: Findings) -> None:
    """Compare each number's spread with its range."""
    is_short = len(predictions) < _FEW_ROWS
    if len(predictions) < _TOO_FEW_ROWS and track.kind == "items":
        return
    targets = [
        target
        for target in track.answered
        if isinstance(target, NumberTarget) and target.bounded and target.name in predictions
    ]
    values = {target.name: predictions[target.name].to_numpy() for target in targets}
    spans = {name: (column.min(), column.max()) for name, column in values.items()}
    signed = [target for target in targets if target.low < 0 < target.high]
    # One attribute, such as arousal, may well stay above 0. All of them together hardly do.
    is_shifted = not is_short and all(
        spans[t.name][0] >= 0 and values[t.name].mean() >= _HIGH_SHARE * t.high for t in signed
    )
    for target in targets:
        low, high = spans[target.name]
        reach, top = max(-low, high), max(-target.low, target.high)
        # 0 to 1 is what a sigmoid gives, and -1 to 1 a tanh.
        is_small = reach <= _SMALL_SHARE * top or (reach <= 1 and top >= 2)
        if low < high and (is_small or (is_shifted and target in signed)):
            fix = (
                f"They lie from {low:.3g} to {high:.3g}. Map them to "
                f"{target.low:g}..{target.high:g}: scores such as CCC punish a wrong scale. "
                "write_entry does that with rescale=."
            )
            kind = "The values look like another scale"
            findings.add(kind, fix, file=files, column=target.name, warning=True)
