"""Ridge regression on acoustic statistics around each frame, then smoothing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from affectbench.problems import Findings
from affectbench.reading.columns import media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import to_number
from affectbench.reading.text import read_text
from affectbench.tracks.frames import STEP
from affectbench.tracks.msp_conversation import ATTRIBUTES, PART, TIME
from baselines.acoustics import FRAME_RATE, descriptors, duration
from baselines.console import InputError, note, progress
from baselines.corpus import FOLD, Corpus
from baselines.media import AUDIO, Media
from baselines.parameters import Parameters
from baselines.ridge import fit_ridge, mean_ccc, regress

_WINDOW_SECONDS = (1, 4, 12)
_SMOOTHING_SECONDS = (1, 2, 4, 8, 16)
# Neighbouring frames say much the same. One a second keeps the whole corpus within 1 GB.
_TRAINING_STRIDE = 10
_SLACK_SECONDS = 1
_PARTS_FILE = "conversation_parts"


def _conversation(part: str) -> str:
    return part.rpartition("_")[0]


def _part_times(media: Media) -> dict[str, tuple[float, float]]:
    """Each part's start and end in the podcast, from the corpus's `conversation_parts.txt`."""
    times = {}
    for path in media.files([".txt"]).get(_PARTS_FILE, []):
        text = read_text(Source.at(path), Findings()) or ""
        separator = next((mark for mark in ";\t" if mark in text), ",")
        for number, line in enumerate(text.split("\n"), 1):
            name, *cells = (cell.strip(' \t"') for cell in line.rstrip(";, \t").split(separator))
            span = list(map(to_number, cells))
            if len(span) == 2 and 0 <= span[0] < span[1]:
                times[media_stem(name)] = span[0], span[1]
            # A line without a digit is blank or a header.
            elif any(map(str.isdigit, line)):
                raise InputError(f"{path}, line {number}: write part;start;end, in seconds.")
    return times


def _stretches(media: Media, parts: list[str]) -> list[tuple[Path, float, float]]:
    """Each part's file, start and end: its own file, or else its stretch of the conversation's."""
    files, stems = media.files(AUDIO), list(map(media_stem, parts))
    times = {} if files.keys() >= set(stems) else _part_times(media)
    found = [files.get(_conversation(s) if s in times and s not in files else s, []) for s in stems]
    paths = media.one_each(parts, found, f"WAV file (nor a conversation's and {_PARTS_FILE}.txt)")
    stretches = []
    for stem, path in zip(stems, paths, strict=True):
        start, end = 0.0, duration(path)
        if stem not in files:
            whole = np.array([times[s] for s in times if _conversation(s) == _conversation(stem)])
            if abs(end - np.ptp(whole)) > _SLACK_SECONDS:
                raise InputError(
                    f"{path} lasts {end:.1f} s, but its parts span {np.ptp(whole):.1f} s in "
                    f"{_PARTS_FILE}.txt. Cut it into a file for each part, named after the part."
                )
            start, end = times[stem][0] - whole.min(), min(end, times[stem][1] - whole.min())
        stretches.append((path, start, end))
    return stretches


def _features(frames: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The mean and spread of each descriptor, in windows of several lengths around each time."""
    at = np.rint(times * FRAME_RATE).astype(int).clip(0, len(frames) - 1)
    frames, columns = frames.astype(float), []
    for seconds in _WINDOW_SECONDS:
        mean, square = (
            uniform_filter1d(values, seconds * FRAME_RATE + 1, axis=0)[at]
            for values in (frames, frames**2)
        )
        columns += [mean, np.sqrt((square - mean**2).clip(0))]
    return np.hstack(columns).astype(np.float32)


def _parts(corpus: Corpus, stride: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each part, every `stride`-th of its rows and their features.

    The raters' lag is already taken out of the traces, so a frame is at its own time in the sound.
    The sound goes on for 3 s after the last frame: that tail is context, and gets no row.
    """
    parts = corpus.rows.groupby(PART, observed=True, sort=False).indices
    times = corpus.rows[TIME].to_numpy()
    stretches = dict(zip(parts, _stretches(corpus.media, list(parts)), strict=True))
    for part, (path, start, end) in stretches.items():
        if end - start <= max((last := times[parts[part]].max()) - _SLACK_SECONDS, 0):
            raise InputError(
                f"{path} has {end - start:.1f} s of {part}, whose frames go on to {last:.1f} s. "
                "Copy it again from the corpus."
            )
    for part in progress(parts, "Reading audio"):
        rows = parts[part][::stride]
        yield rows, _features(descriptors(*stretches[part]), times[rows])


def _smooth(values: np.ndarray, seconds: float, step: float) -> np.ndarray:
    return uniform_filter1d(values, 2 * round(seconds / step / 2) + 1, axis=0, mode="nearest")


def train(corpus: Corpus) -> Parameters:
    """Choose the penalty, then the smoothing, by held-out CCC."""
    by_part, features = zip(*_parts(corpus, _TRAINING_STRIDE), strict=True)
    rows = corpus.rows.iloc[np.concatenate(by_part)]
    targets = rows[list(ATTRIBUTES)].to_numpy()
    ridge, given = fit_ridge(np.concatenate(features), targets, rows[FOLD])
    traces = np.split(given, np.cumsum([len(part) for part in by_part])[:-1])
    held = ~np.isnan(given[:, 0])

    def score(seconds: float) -> float:
        smooth = [_smooth(trace, seconds, _TRAINING_STRIDE * STEP) for trace in traces]
        return mean_ccc(targets[held], np.concatenate(smooth)[held])

    seconds = max(_SMOOTHING_SECONDS, key=score) if held.any() else _SMOOTHING_SECONDS[0]
    note(f"Smoothing: {seconds} s.")
    return {"ridge": ridge, "smoothing": seconds}


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """A row for each frame of the manifest."""
    values = np.empty((len(corpus.rows), len(ATTRIBUTES)))
    for rows, features in _parts(corpus, 1):
        trace = regress(parameters["ridge"], features)
        values[rows] = _smooth(trace, float(parameters["smoothing"]), STEP)
    return corpus.rows.assign(
        **dict(zip(ATTRIBUTES, values.clip(-100, 100).round(3).T, strict=True))
    )
