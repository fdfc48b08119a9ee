"""Find what an encoder reads, for each modality."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from affectbench_toolkit.recordings import Recording, text_column
from baselines.console import InputError
from baselines.data import Data
from baselines.folders import AUDIO, VIDEO
from baselines.reading.libraries import cv2
from baselines.reading.transcripts import TRANSCRIPTS
from baselines.reading.videos import Video, file_property

Inputs = tuple[Sequence[Any], np.ndarray]
"""Sounds, videos or texts, and each row's position among them."""
_NO_RATE = "Give the track the setting frame_rate"


def require_frame_rate(data: Data, doing: str) -> None:
    """Frame numbers meet seconds only through the true rate, so a guess will not do."""
    counts_frames = data.track.kind == "intervals" or data.first_frame is not None
    counts_frames &= not data.track.in_seconds
    if counts_frames and not all(recording.stated_rate for recording in data.recordings):
        raise InputError(f"{_NO_RATE}: without it, {doing} cannot be matched to frame numbers.")


def _has_stills(data: Data) -> bool:
    """Whether each recording is one image. Images are listed only if no video fits."""
    media, recordings = data.media, data.recordings
    moving = media.candidates(recordings, [*media.frame_folders, *media.files(VIDEO)])
    return not any(moving) and any(media.candidates(recordings, media.images))


def videos(data: Data) -> list[Video]:
    """Each recording's video file, frame folder or still image."""
    media = data.media
    paths = media.images if _has_stills(data) else [*media.frame_folders, *media.files(VIDEO)]
    found = media.find(data.recordings, paths, "video file, frame folder or image")

    def video(recording: Recording, path: Path) -> Video:
        # What a file says is often a playback rate, so the track's setting comes first.
        if not (data.track.time or data.track.in_seconds) or recording.stated_rate:
            return Video(path, recording.frame_rate, data.first_frame, data.frontal)
        if path.is_dir() or not (rate := file_property(path, cv2.CAP_PROP_FPS)):
            raise InputError(f"{_NO_RATE}: {path} does not tell its rate.")
        return Video(path, rate, frontal=data.frontal)

    return list(map(video, data.recordings, found))


def main_modality(data: Data) -> str:
    """The first that the track declares. If it declares none, the first that the data has."""
    if data.track.modalities:
        return data.track.modalities[0]
    if text_column(data.track, data.rows):
        return "text"
    media = data.media
    if media.files(AUDIO):
        return "audio"
    if media.files(VIDEO) or media.frame_folders:
        return "image" if _has_stills(data) else "video"
    if any(path.name.lower() == TRANSCRIPTS for path in media.files([".csv"])):
        return "text"
    raise InputError(f"{media} holds no audio, video, images or {TRANSCRIPTS}. Give --media.")
