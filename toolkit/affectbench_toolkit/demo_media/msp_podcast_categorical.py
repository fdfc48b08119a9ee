"""A voice whose pitch and loudness together tell the class."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.tracks.msp_podcast_categorical import CLASSES
from affectbench_toolkit.demo_media.voices import voice, write_wav

SIZES = 160, 80


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """A WAV file for each row."""
    for name, letter in labels[["FileName", "EmoClass"]].to_numpy():
        pitch, loud = divmod(list(CLASSES).index(letter), 2)
        octaves, decibels = rng.normal(0.4 * pitch - 0.5, 0.12), rng.normal(8 * loud - 28, 2)
        write_wav(folder / name, voice(rng, 0.4, octaves=octaves, decibels=decibels))
