"""Synthetic questions and answers about micro-expression clips."""

import numpy as np
import pandas as pd

from affectbench_toolkit.corpora.synthetic import DemoData

# Each fine class with its coarse class and a typical action unit.
_CLASSES = {
    "disgust": ("negative", "nose wrinkler"),
    "anger": ("negative", "brow lowerer"),
    "happiness": ("positive", "lip corner puller"),
    "surprise": ("surprise", "outer brow raiser"),
    "fear": ("negative", "lip stretcher"),
    "sadness": ("negative", "lip corner depressor"),
}


def labels(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Five questions a clip."""
    rows = []
    for number in range(first, first + size):
        dataset = "samm" if number % 3 == 2 else "cas"
        clip = f"DEMO-{dataset.upper()}-{number + 1}"
        fine = str(rng.choice(list(_CLASSES), p=(0.25, 0.15, 0.2, 0.2, 0.1, 0.1)))
        coarse, unit = _CLASSES[fine]
        asked = unit if rng.random() < 0.4 else _CLASSES[rng.choice(list(_CLASSES))][1]
        answers = {
            "What is the coarse expression class?": coarse,
            "What is the fine-grained expression class?": fine,
            "Which action unit moves?": unit,
            f"Does the face show the {asked}?": "yes" if asked == unit else "no",
            "Describe the movement and what it expresses.": (
                f"The {unit} moves, which points to {fine}, a {coarse} expression."
            ),
        }
        for at, pair in enumerate(answers.items(), 1):
            rows.append((dataset, f"{clip}_{at}", clip, *pair))
    return pd.DataFrame(rows, columns=["dataset", "video_id", "video", "question", "answer"])


def predict(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The true answer, or another clip's answer to the same question."""
    other = labels.groupby("question")["answer"].transform(lambda a: rng.permutation(a.tolist()))
    return labels.assign(answer=labels["answer"].where(rng.random(len(labels)) < skill, other))


DEMO = DemoData(labels, predict, size=36, real_size=24)
