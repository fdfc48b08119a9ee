"""Videos in which brows or mouth twitch at each event: CAS as frame folders, SAMM as files."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench_toolkit.demo_media.faces import FPS, film, write_frames, write_video

SIZES = 6, 6
_EVENTS = 4
_MOVES = {
    "negative": "anger",
    "positive": "happiness",
    "surprise": "surprise",
    "others": "repression",
}


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Videos of some six seconds, where the track's demo labels would need minutes."""
    rows = []
    for number in range(first, first + size):
        video = ("cas", number // 3, f"v{number % 3 + 1}")
        if number % 3 == 2:
            video = ("samm", number // 3, f"{number // 3}_1")
        starts = np.cumsum(rng.uniform(1.1, 1.6, _EVENTS)) - 0.5
        times = np.column_stack([starts, starts + rng.uniform(0.3, 0.48, _EVENTS)])
        emotions = rng.choice(list(_MOVES), _EVENTS, p=(0.35, 0.3, 0.3, 0.05))
        intervals = np.rint(times * FPS[video[0]]).astype(int)
        rows += [(*video, *span, name) for span, name in zip(intervals, emotions, strict=True)]
    return pd.DataFrame(rows, columns=["dataset", "subject", "video", "onset", "offset", "emotion"])


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """`<dataset>/<subject>/<video>`, ending a second after its last event."""
    videos = labels.groupby(["dataset", "subject", "video"], observed=True)
    for (dataset, subject, video), rows in videos:
        events = rows[["onset", "offset", "emotion"]].dropna().to_numpy()
        moves = [(int(onset), int(offset), _MOVES[emotion]) for onset, offset, emotion in events]
        fps, place = FPS[dataset], folder / dataset / subject
        frames = film(rng, max((offset for _, offset, _ in moves), default=0) + fps, moves, fps)
        if dataset == "cas":
            write_frames(place / video, frames)
        else:
            write_video(place / f"{video}.mp4", frames, fps)
