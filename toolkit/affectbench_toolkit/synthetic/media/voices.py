"""A buzz with a pitch, a loudness, a brightness and syllables, which stands in for speech."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike

RATE = 16_000
_SYLLABLES_A_SECOND = 4
_TONES = (1200, 2000, 3000, 4300, 6000)


def voice(
    rng: np.random.Generator,
    seconds: float,
    *,
    octaves: ArrayLike = 0,
    decibels: ArrayLike = -20,
    brightness: ArrayLike = 0.5,
    rate: int = RATE,
) -> np.ndarray:
    """Samples. Each trait is a number, or a curve that is spread evenly over the time.

    `octaves` count from 160 Hz, and `brightness` is each harmonic's share of the one below.
    """
    times = np.arange(round(seconds * rate)) / rate
    pitch, level, decay = (
        np.interp(times, np.linspace(0, seconds, np.size(curve)), np.ravel(curve))
        for curve in (octaves, decibels, brightness)
    )
    phase = 2 * np.pi * np.cumsum(160 * 2**pitch) / rate
    # The sum of all harmonics in closed form, at unit power.
    buzz = np.sin(phase) / (1 - 2 * decay * np.cos(phase) + decay**2) * np.sqrt(2 - 2 * decay**2)
    beat = 0.6 + 0.4 * np.sin(2 * np.pi * (_SYLLABLES_A_SECOND * times + rng.random()))
    return (10 ** (level / 20) * beat * buzz + rng.normal(0, 0.001, len(times))).clip(-1, 1)


def speech(rng: np.random.Generator, seconds: float, course: np.ndarray) -> np.ndarray:
    """A voice with these rows of traits: its loudness, pitch and brightness, and five overtones."""
    loud, high, bright, *levels = course.clip(-1.5, 1.5).T
    samples = voice(
        rng, seconds, decibels=8 * loud - 28, octaves=high / 2, brightness=0.4 + bright / 6
    )
    times = np.arange(len(samples)) / RATE
    for hertz, level in zip(_TONES, levels, strict=True):
        gain = np.interp(times, np.linspace(0, seconds, len(level)), 10 ** (level / 2 - 2.2))
        samples += gain * np.sin(2 * np.pi * hertz * times)
    return samples


def write_wav(path: Path, samples: np.ndarray, rate: int = RATE) -> None:
    """Write 16-bit audio."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, "PCM_16")
