"""A voice that is louder with arousal, higher with valence and brighter with dominance."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.tracks.msp_podcast_attributes import ATTRIBUTES
from affectbench_toolkit.demo_media.voices import voice, write_wav

SIZES = 160, 80


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """A WAV file for each row."""
    heard = (rng.normal(labels[list(ATTRIBUTES)], 0.4) - 4).clip(-3, 3)
    for name, (arousal, valence, dominance) in zip(labels["FileName"], heard, strict=True):
        traits = {"decibels": 4 * arousal - 28, "brightness": 0.5 + dominance / 10}
        write_wav(folder / name, voice(rng, 0.4, octaves=valence / 3, **traits))
