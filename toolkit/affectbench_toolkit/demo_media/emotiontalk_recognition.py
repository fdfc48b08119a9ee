"""Transcripts with a cue word for the text's class, and a voice for the audio's."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectbench_toolkit.demo_media.voices import voice, write_wav

SIZES = 400, 200
_SUBJECTS = ("这件事", "今天的会", "他说的话", "那个消息", "这顿饭", "明天的考试")
# For each class: cue words, then the voice's octaves and decibels.
_CUES = {
    "neutral": (("还行吧", "就那样", "照常进行"), 0.0, -26),
    "happy": (("太棒了", "真让人开心", "特别有意思"), 0.6, -20),
    "sad": (("让我想哭", "真叫人难过", "好可惜"), -0.5, -32),
    "angry": (("气死我了", "太过分了", "简直胡闹"), 0.0, -16),
    "surprised": (("居然是真的", "谁能想到", "怎么可能"), 1.0, -26),
    "disgusted": (("真恶心", "让人反胃", "讨厌得很"), -0.5, -21),
    "fearful": (("吓得我发抖", "好可怕", "我不敢想"), 0.6, -32),
}


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """`transcription.csv`, without the release's label column, and `<dialogue>/<id>.wav`."""
    texts = [
        f"{rng.choice(_SUBJECTS)}{rng.choice(_CUES[emotion][0])}。"
        for emotion in labels["text_emotion"]
    ]
    table = pd.DataFrame({"name": labels["id"], "chinese": texts})
    table.to_csv(folder / "transcription.csv", index=False, lineterminator="\n")
    for name, dialogue, emotion in labels[["id", "group", "audio_emotion"]].to_numpy():
        _, octaves, decibels = _CUES[emotion]
        samples = voice(rng, 0.4, octaves=rng.normal(octaves, 0.1), decibels=rng.normal(decibels))
        write_wav(folder / dialogue / f"{name}.wav", samples)
