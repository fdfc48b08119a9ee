"""Synthetic emotion and sentiment labels of utterances in dialogues."""

import numpy as np
import pandas as pd

from affectbench_toolkit.corpora.emotiontalk.release import SEVEN
from affectbench_toolkit.corpora.synthetic import DemoData, noisy_classes

FOUR = SEVEN[:4]
MODALITIES = ("text", "audio", "video")
_SHARES = (0.35, 0.17, 0.1, 0.18, 0.08, 0.06, 0.06)
_SENTIMENT = dict(zip(SEVEN, (0, 1.1, -1.1, -1.3, 0.2, -1, -0.9), strict=True))


def utterances(size: int, first: int, per_dialogue: int) -> pd.DataFrame:
    """Ids in the corpus's pattern (group, dialogue, speaker, turn), with their dialogue."""
    rows = []
    for number in range(size):
        dialogue = f"DEMO{first}_{number // per_dialogue + 1:02d}"
        rows.append(
            (f"{dialogue}_{first + number % 2 + 1:02d}_{number % per_dialogue:03d}", dialogue)
        )
    return pd.DataFrame(rows, columns=["id", "group"])


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Each modality agrees with the multimodal class more often than not."""
    emotion = rng.choice(SEVEN, size, p=_SHARES)
    mood = np.array([_SENTIMENT[name] for name in emotion]) + rng.normal(0, 0.4, size)
    return utterances(size, first, 10).assign(
        emotion=emotion,
        sentiment=np.rint(5 * mood.clip(-2, 2)) / 5 + 0.0,
        **{f"{m}_emotion": noisy_classes(emotion, SEVEN, rng, 0.65) for m in MODALITIES},
    )


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The three required columns."""
    among_four = labels["emotion"].where(labels["emotion"].isin(FOUR), FOUR[0])
    sign = np.where(labels["sentiment"] > 0, "positive", "negative")
    return labels[["id"]].assign(
        emotion7=noisy_classes(labels["emotion"], SEVEN, rng, skill),
        emotion4=noisy_classes(among_four, FOUR, rng, skill),
        sentiment=noisy_classes(sign, ("positive", "negative"), rng, skill),
    )


DEMO = DemoData(labels, predict, size=320, real_size=1929)
