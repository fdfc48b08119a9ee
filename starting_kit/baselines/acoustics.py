"""Acoustic features of a recording of any rate, channel count and length."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, irfft, rfft, rfftfreq
from scipy.signal import resample_poly

from affectbench.reading.columns import media_stem
from baselines.console import InputError, progress
from baselines.media import AUDIO, Media

FRAME_RATE = 50
"""Frames a second. Frame i is centred on i / FRAME_RATE seconds."""
DESCRIPTORS = (
    *("loudness", "pitch", "voicing", "centroid", "slope", "flux"),
    *(f"mfcc{number}" for number in range(1, 13)),
)

_RATE, _WINDOW, _FFT, _BANDS = 16_000, 640, 1024, 26
_HOP = _RATE // FRAME_RATE
_BLOCK_SECONDS = 30
_PERIODS = np.arange(_RATE // 500, _RATE // 60)
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_HERTZ = rfftfreq(_FFT, 1 / _RATE)
_FLOOR = 1e-9


@cache
def _mel_filters() -> np.ndarray:
    edges = 700 * np.expm1(np.linspace(np.log1p(50 / 700), np.log1p(7000 / 700), _BANDS + 2))
    return np.array([np.interp(_HERTZ, edges[at : at + 3], (0, 1, 0)) for at in range(_BANDS)])


def _open(path: Path) -> soundfile.SoundFile:
    try:
        sound = soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} cannot be read as audio: {error.error_string}") from None
    if not sound.frames:
        sound.close()
        raise InputError(f"{path} holds no sound. Copy it again from the corpus.")
    return sound


def duration(path: Path) -> float:
    """A recording's length in seconds."""
    with _open(path) as sound:
        return sound.frames / sound.samplerate


def _windows(path: Path, start: float, end: float | None) -> Iterator[np.ndarray]:
    """Frames of mono sound at 16 kHz, a block at a time, each block led by the frame before it."""
    with _open(path) as sound:
        rate = sound.samplerate
        first = round(start * rate)
        last = sound.frames if end is None else min(round(end * rate), sound.frames)
        for at in range(first, last, _BLOCK_SECONDS * rate):
            length = min(_BLOCK_SECONDS * rate, last - at)
            # A second on each side, so that neither filter nor window sees the block's edge.
            before, after = min(rate, at - first), min(rate, last - at - length)
            try:
                sound.seek(at - before)
                channels = sound.read(before + length + after, dtype="float32", always_2d=True)
            except soundfile.LibsndfileError as error:
                raise InputError(f"{path} is damaged: {error.error_string}") from None
            if not np.isfinite(channels).all():
                raise InputError(f"{path} holds samples that are not finite numbers.")
            mono = np.pad(channels.mean(axis=1), (rate - before, rate // 10))
            samples = resample_poly(mono, _RATE, rate)[_RATE - _HOP - _WINDOW // 2 :]
            count = -(-length * FRAME_RATE // rate)
            yield sliding_window_view(samples, _WINDOW)[::_HOP][: count + 1]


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
    octaves = np.log2(_RATE / _PERIODS[periodicity.argmax(axis=1)] / 160)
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


def descriptors(path: Path, start: float = 0, end: float | None = None) -> np.ndarray:
    """A row of `DESCRIPTORS` for each frame from `start` to `end` seconds.

    Pitch is in octaves from 160 Hz, and runs in a straight line through unvoiced frames.
    """
    frames = np.concatenate([_describe(block) for block in _windows(path, start, end)])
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


def utterance_features(media: Media, names: Iterable[str]) -> np.ndarray:
    """A row of statistics for each utterance, from the audio file that is named after it."""
    names, files = list(names), media.files(AUDIO)
    paths = media.one_each(names, [files.get(media_stem(n), []) for n in names], "WAV file")
    return np.array([_summary(descriptors(path)) for path in progress(paths, "Reading audio")])
