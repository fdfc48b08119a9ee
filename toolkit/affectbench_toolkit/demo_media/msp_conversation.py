"""A voice whose loudness follows arousal, pitch valence, and brightness dominance."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.tracks.frames import STEP
from affectbench.tracks.msp_conversation import ATTRIBUTES, PART
from affectbench_toolkit.demo_media.voices import voice, write_wav

SIZES = 24, 12
_TAIL_FRAMES = 30


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """`<part>.wav`, which goes on for 3 s after the last frame, as in the corpus."""
    for part, rows in labels.groupby(PART, observed=True):
        traces = np.pad(rows[list(ATTRIBUTES)].to_numpy(), ((0, _TAIL_FRAMES), (0, 0)), "edge")
        # Each speaker has habits of their own, which no model can tell from emotion.
        arousal, valence, dominance = ((traces + rng.normal(0, 8, 3)) / 100).clip(-1, 1).T
        samples = voice(
            rng,
            (len(traces) - 1) * STEP,
            decibels=-28 + 14 * arousal,
            octaves=valence,
            brightness=0.5 + 0.3 * dominance,
        )
        write_wav(folder / f"{part}.wav", samples)
