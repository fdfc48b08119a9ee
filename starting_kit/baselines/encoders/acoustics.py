"""Acoustic descriptors: loudness, pitch, voicing, the shape of the spectrum, and MFCCs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, irfft, rfft, rfftfreq

from baselines.encoders.cache import cached
from baselines.encoders.encoder import Encoder, Series
from baselines.reading.audio import RATE, Sound

FRAME_RATE = 50
"""Frames a second. Frame i is centred on i / FRAME_RATE seconds."""
DESCRIPTORS = (
    *("loudness", "pitch", "voicing", "centroid", "slope", "flux"),
    *(f"mfcc{number}" for number in range(1, 13)),
)

_WINDOW, _FFT, _BANDS = 640, 1024, 26
_HOP = RATE // FRAME_RATE
_BLOCK_SECONDS = 30
_CONTEXT_SECONDS = (1, 4, 12)
_PERIODS = np.arange(RATE // 500, RATE // 60)
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_HERTZ = rfftfreq(_FFT, 1 / RATE)
_FLOOR = 1e-9


@cache
def _mel_filters() -> np.ndarray:
    edges = 700 * np.expm1(np.linspace(np.log1p(50 / 700), np.log1p(7000 / 700), _BANDS + 2))
    return np.array([np.interp(_HERTZ, edges[at : at + 3], (0, 1, 0)) for at in range(_BANDS)])


def _windows(sound: Sound) -> Iterator[np.ndarray]:
    """Frames of samples, a block at a time, each block led by the frame before it."""
    # A second on each side, so that neither filter nor window sees the block's edge.
    for block in sound.windows(_BLOCK_SECONDS, 1):
        padded = np.pad(block.samples, (block.rate - block.start, block.rate // 10))
        samples = replace(block, samples=padded).resampled()[RATE - _HOP - _WINDOW // 2 :]
        steps = block.steps(FRAME_RATE)
        yield sliding_window_view(samples, _WINDOW)[::_HOP][: steps.stop - steps.start + 1]


def _describe(windows: np.ndarray) -> np.ndarray:
    power = np.abs(rfft((windows - windows.mean(axis=1, keepdims=True)) * _TAPER, _FFT)) ** 2
    total = power.sum(axis=1) + _FLOOR
    bands = power @ _mel_filters().T
    # A floor 60 dB under the frame's level keeps an empty band from weighing much.
    bands = np.log(bands + 1e-6 * total[:, None] + _FLOOR)
    correlation = irfft(power)
    below, at, above = (correlation[:, _PERIODS + step] for step in (-1, 0, 1))
    # Only a peak is a period: a deep voice is still much like itself after 2 ms.
    periodicity = at * ((at > below) & (at >= above)) / (correlation[:, :1] + _FLOOR)
    voicing = periodicity.max(axis=1)
    octaves = np.log2(RATE / _PERIODS[periodicity.argmax(axis=1)] / 160)
    columns = (
        np.log(total + 1e-4),
        np.where(voicing > 0.4, octaves, np.nan),
        voicing,
        power @ _HERTZ / total / 1000,
        np.log(power[:, _HERTZ > 1000].sum(axis=1) / total + 1e-4),
        np.abs(np.diff(bands, axis=0, prepend=bands[:1])).mean(axis=1),
        dct(bands, norm="ortho")[:, 1:13],
    )
    return np.column_stack(columns)[1:].astype(np.float32)


def descriptors(sound: Sound) -> np.ndarray:
    """A row of `DESCRIPTORS` for each frame.

    Pitch is in octaves from 160 Hz, and runs in a straight line through unvoiced frames.
    """
    frames = np.concatenate([_describe(block) for block in _windows(sound)])
    pitch = frames[:, DESCRIPTORS.index("pitch")]
    voiced = np.flatnonzero(~np.isnan(pitch))
    pitch[:] = np.interp(np.arange(len(pitch)), voiced, pitch[voiced]) if len(voiced) else 0
    return frames


def _summary(frames: np.ndarray) -> np.ndarray:
    loudness = frames[:, DESCRIPTORS.index("loudness")]
    # Within 30 dB of the loud frames: pauses would otherwise describe the room.
    active = loudness >= np.percentile(loudness, 95) - np.log(1000)
    speech = frames[active]
    trend = np.linspace(-1, 1, len(speech)) @ (speech - speech.mean(axis=0)) / len(speech)
    timing = active.mean(), np.mean(np.diff(active, prepend=active[0])), np.log(len(frames))
    edges = np.percentile(speech[:, :3], (10, 90), axis=0).ravel()
    return np.concatenate([speech.mean(axis=0), speech.std(axis=0), trend[:3], edges, timing])


class Acoustics(Encoder):
    """The built-in encoder of audio."""

    kind = "acoustics"
    modality = "audio"

    def _frames(self, sounds: Sequence[Sound]) -> Iterator[np.ndarray]:
        return cached("Reading audio", lambda new: map(descriptors, new), sounds)

    def summaries(self, inputs: Sequence[Sound]) -> np.ndarray:
        """Statistics of the descriptors while someone speaks."""
        return np.array(list(map(_summary, self._frames(inputs))))[:, None]

    def series(self, inputs: Sequence[Sound]) -> Iterator[Series]:
        return (Series(frames[:, None], FRAME_RATE) for frames in self._frames(inputs))

    def around(self, series: Series, times: np.ndarray) -> np.ndarray:
        """The mean and the spread of each descriptor, in windows of several lengths."""
        columns = []
        for seconds in _CONTEXT_SECONDS:
            mean, square = (series.means(times, seconds, power) for power in (1, 2))
            columns += [mean, np.sqrt((square - mean**2).clip(0))]
        return np.concatenate(columns, axis=2, dtype=np.float32)
