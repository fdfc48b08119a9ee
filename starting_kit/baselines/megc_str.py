"""Spot peaks of optical flow in brows and mouth, then classify the motion at each peak."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from baselines.classifier import classify, fit_classifier
from baselines.console import InputError, note, progress
from baselines.corpus import FOLD, Corpus
from baselines.face_motion import activity, expression_features, motion_series, note_faceless
from baselines.parameters import Parameters
from baselines.videos import find_videos, frames

# What a file says about its rate is often the playback rate, so the dataset decides.
FPS = {"cas": 30, "samm": 200}
_HALF_EVENT_SECONDS, _LAG_SECONDS, _FACE_SECONDS = 0.185, 0.1, 2
_THRESHOLD = 0.55
_MOST_SAMPLES_A_SECOND = 50
_VIDEO = ["dataset", "subject", "video"]


@dataclass(frozen=True)
class _Motion:
    series: np.ndarray
    times: np.ndarray
    """The frame midway between the two of each step, counted as in the labels."""
    stride: int
    half_event: int
    first: int
    last: int

    def features(self, onset: float, offset: float) -> np.ndarray | None:
        """The expression in an interval; None if that lies outside the video."""
        near = (self.times >= onset - self.stride / 2) & (self.times <= offset + self.stride / 2)
        return expression_features(self.series[near].cumsum(axis=0)) if near.any() else None

    def spot(self) -> Iterator[tuple[int, int]]:
        """Peak ± k for each high peak of activity, k being half a mean event."""
        if not len(self.series):
            return
        k = round(self.half_event / self.stride)
        curve = uniform_filter1d(activity(self.series), 2 * k + 1, mode="nearest")
        height = curve.mean() + _THRESHOLD * (curve.max() - curve.mean())
        for peak in self.times[find_peaks(curve, height, distance=k)[0]].astype(int):
            yield max(peak - self.half_event, self.first), min(peak + self.half_event, self.last)


def _motions(corpus: Corpus, videos: list[tuple[str, str, str]]) -> Iterator[_Motion]:
    first, faces = corpus.settings["first_frame"] or 0, []
    paths = find_videos(corpus.media, videos)
    for at in progress(range(len(paths)), "Reading videos"):
        fps = FPS[videos[at][0]]
        stride = max(1, fps // _MOST_SAMPLES_A_SECOND)
        lag = round(_LAG_SECONDS * fps / stride)
        images = frames(paths[at], stride)
        series, has_face = motion_series(images, lag, _FACE_SECONDS * fps // stride)
        faces.append(has_face)
        times = first + stride * (np.arange(len(series)) + lag / 2)
        last = first + stride * (len(series) + lag - 1)
        yield _Motion(series, times, stride, round(_HALF_EVENT_SECONDS * fps), first, last)
    note_faceless(faces)


def train(corpus: Corpus) -> Parameters:
    """Fit the classifier on the true intervals. The spotter has nothing to learn."""
    events = corpus.rows[corpus.rows["emotion"].isin(corpus.settings["analysis_classes"])]
    by_video = dict(list(events.groupby(_VIDEO, observed=True, sort=False)))
    examples = []
    for motion, rows in zip(_motions(corpus, list(by_video)), by_video.values(), strict=True):
        for onset, offset, emotion, fold in rows[["onset", "offset", "emotion", FOLD]].to_numpy():
            if (features := motion.features(onset, offset)) is not None:
                examples.append((features, emotion, fold))
    if not examples:
        raise InputError("No event of the analysis classes lies within its video.")
    if lost := len(events) - len(examples):
        note(f"Left out {lost:,} of {len(events):,} events, which lie outside their videos.")
    shapes, emotions, folds = map(np.array, zip(*examples, strict=True))
    return {"emotion": fit_classifier(shapes, emotions, folds, "emotion", balanced=True)[0]}


def predict(corpus: Corpus, parameters: Parameters) -> pd.DataFrame:
    """A row for each spotted interval, and an empty one for a video without any."""
    videos = list(corpus.rows[_VIDEO].itertuples(index=False, name=None))
    legal = corpus.settings["analysis_classes"]
    rows: list[tuple[object, ...]] = []
    for motion, video in zip(_motions(corpus, videos), videos, strict=True):
        spotted: list[tuple[object, ...]] = []
        for onset, offset in _apart(list(motion.spot())):
            emotion = classify(parameters["emotion"], np.array([motion.features(onset, offset)]))[0]
            spotted.append((onset, offset, emotion if emotion in legal else "others"))
        rows += [(*video, *event) for event in spotted or [(None, None, None)]]
    table = pd.DataFrame(rows, columns=[*_VIDEO, "onset", "offset", "emotion"])
    return table.astype({"onset": "Int64", "offset": "Int64"})


def _apart(intervals: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join intervals that overlap, as the challenge asks: an event takes one prediction."""
    joined = intervals[:1]
    for onset, offset in intervals[1:]:
        if onset <= joined[-1][1]:
            joined[-1] = joined[-1][0], offset
        else:
            joined.append((onset, offset))
    return joined
