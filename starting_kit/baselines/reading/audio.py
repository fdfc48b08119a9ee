"""Decode audio of any rate, channel count and length, a window at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

from affectbench.reading.sound import open_sound
from baselines.console import InputError

RATE = 16_000
"""Samples a second, after decoding."""


@contextmanager
def _open(path: Path) -> Iterator[tuple[soundfile.SoundFile, int]]:
    try:
        with open_sound(path) as (file, frames):
            if not frames:
                raise InputError(f"{path} holds no sound. Copy it again from the corpus.")
            yield file, frames
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} cannot be read as audio: {error.error_string}") from None


@dataclass(frozen=True)
class Window:
    """A piece of a sound, with some of what comes before and after it."""

    samples: np.ndarray
    """Mono, at `rate`, with the context."""
    rate: int
    start: int
    """Where the piece itself starts among the samples."""
    length: int

    def resampled(self) -> np.ndarray:
        """The samples at `RATE`."""
        return resample_poly(self.samples, RATE, self.rate)

    def steps(self, per_second: int) -> slice:
        """Which steps of a series over all the samples belong to the piece itself."""
        first = self.start * per_second // self.rate
        return slice(first, first - (-self.length * per_second // self.rate))


@dataclass(frozen=True)
class Sound:
    """An audio file, or its stretch from `start` to `end` seconds."""

    path: Path
    start: float = 0
    end: float | None = None

    def seconds(self) -> float:
        """How long it is."""
        with _open(self.path) as (file, frames):
            whole = frames / file.samplerate
        return (whole if self.end is None else min(self.end, whole)) - self.start

    def windows(self, seconds: int, context: int) -> Iterator[Window]:
        """Consecutive pieces of `seconds`, each with up to `context` seconds on both sides."""
        with _open(self.path) as (file, frames):
            rate = file.samplerate
            first = round(self.start * rate)
            last = frames if self.end is None else min(round(self.end * rate), frames)
            for at in range(first, last, seconds * rate):
                length = min(seconds * rate, last - at)
                before = min(context * rate, at - first)
                after = min(context * rate, last - at - length)
                file.seek(at - before)
                channels = file.read(before + length + after, dtype="float32", always_2d=True)
                if not np.isfinite(channels).all():
                    raise InputError(f"{self.path} holds samples that are not finite numbers.")
                yield Window(channels.mean(axis=1), rate, before, length)
