"""Clips in which the face makes the movement of the clip's fine-grained class."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.tracks.megc_vqa import QUESTIONS
from affectbench_toolkit.demo_media.faces import FPS, film, write_frames, write_video

SIZES = 48, 24


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """`<dataset>/<video>`, from onset to offset: CAS as frame folders, SAMM as files."""
    clips = labels[labels["question"] == QUESTIONS["fine"]]
    for dataset, video, fine in clips[["dataset", "video", "answer"]].to_numpy():
        length = round(rng.uniform(0.25, 0.45) * FPS[dataset])
        frames = film(rng, length, [(0, length, fine)], FPS[dataset])
        if dataset == "cas":
            write_frames(folder / dataset / video, frames)
        else:
            write_video(folder / dataset / f"{video}.mp4", frames, FPS[dataset])
