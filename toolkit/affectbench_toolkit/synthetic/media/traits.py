"""The planted signal: a few traits for each row, which follow from its labels."""

import zlib
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.targets import NumberTarget, Target, WideTarget
from affectbench.track import Track

TRAITS = 8


@cache
def _pattern(*cue: str) -> np.ndarray:
    """The traits that stand for a class, a word or a number. They are the same in every set."""
    return np.random.default_rng(zlib.crc32(repr(cue).encode())).normal(size=TRAITS)


def _cues(value: object) -> Iterable[str]:
    if isinstance(value, tuple):
        return {" ".join(pair) for text in value for pair in pairwise(["", *tokenize(text)])}
    if isinstance(value, str):
        return [value]
    return value if isinstance(value, frozenset) else []


def _of_target(target: Target, rows: pd.DataFrame) -> np.ndarray:
    if isinstance(target, WideTarget):
        patterns = np.array([_pattern(name) for name in target.names])
        return np.nan_to_num(rows[list(target.names)].to_numpy(float)) @ patterns
    if isinstance(target, NumberTarget):
        low, high = (target.low, target.high) if target.bounded else (-4, 4)
        values = np.nan_to_num((rows[target.name].to_numpy(float) - low) / (high - low) * 4 - 2)
        return np.outer(values, _pattern(target.name))
    traits = np.zeros((len(rows), TRAITS))
    for at, value in enumerate(rows[target.name]):
        cues = sorted(_cues(value))
        traits[at] = sum(_pattern(target.truth, cue) for cue in cues) / max(len(cues), 1) ** 0.5
    return traits


def planted(track: Track, rows: pd.DataFrame) -> np.ndarray:
    """An array of (row, trait), mostly from -1 to 1. Where answers name a class, that sets it."""
    asked = [t for t in track.targets.values() if t.reading and t.is_single and t.classes]
    targets = asked or [target for target in track.answered if not target.optional]
    traits = sum((_of_target(target, rows) for target in targets), np.zeros((len(rows), TRAITS)))
    # An event without a class still has to show.
    return traits / (2 * len(targets) ** 0.5) if targets else traits + 0.5
