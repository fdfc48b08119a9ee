"""Synthetic micro-expression events, and questions and answers about clips."""

import numpy as np
import pandas as pd

from affectbench_toolkit.importers.corpora.hooks import DemoData, noisy_classes

_CLASSES = ("negative", "positive", "surprise", "others")
# Events a video, and their mean length in frames: CAS is filmed at 30 fps and SAMM at 200.
_STYLE = {"cas": (10.5, 13), "samm": (3.5, 75)}
# Each fine class with its coarse class and a typical action unit.
_FINE = {
    "disgust": ("negative", "nose wrinkler"),
    "anger": ("negative", "brow lowerer"),
    "happiness": ("positive", "lip corner puller"),
    "surprise": ("surprise", "outer brow raiser"),
    "fear": ("negative", "lip stretcher"),
    "sadness": ("negative", "lip corner depressor"),
}


def _events(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Two CAS videos for each SAMM video; some SAMM videos have no events."""
    rows: list[tuple[object, ...]] = []
    for number in range(first, first + size):
        video: tuple[str, int, str]
        if number % 3 == 2:
            video = "samm", number // 3 + 1, f"{number // 3 + 1:03d}_1"
        else:
            place = number - number // 3
            video = "cas", place // 5 + 1, f"v{place % 5 + 1}"
        rate, length = _STYLE[video[0]]
        count = 0 if number % 30 == 14 else rng.poisson(rate)
        onsets = np.cumsum(rng.integers(4 * length, 24 * length, count))
        offsets = onsets + rng.integers(length * 2 // 3, length * 4 // 3, count)
        emotions = rng.choice(_CLASSES, count, p=(0.45, 0.2, 0.2, 0.15))
        events = list(zip(onsets, offsets, emotions, strict=True))
        rows += [(*video, *event) for event in events or [(None, None, None)]]
    frame = pd.DataFrame(
        rows, columns=["dataset", "subject", "video", "onset", "offset", "emotion"]
    )
    return frame.astype({"onset": "Int64", "offset": "Int64"})


def _predict_events(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """Each event, a little off if it is found and far off if it is not."""
    events = labels.dropna(subset=["onset"])
    length = (events["offset"] - events["onset"] + 1).to_numpy(float)
    lost = rng.random(len(events)) >= skill
    drift = np.where(lost, rng.uniform(0.4, 2, len(events)), rng.normal(0, 0.3, len(events)))
    shift = np.rint(length * drift * np.where(lost, 1, 1 - skill)).astype(int)
    return events.assign(
        onset=events["onset"] + shift,
        offset=events["offset"] + shift,
        emotion=noisy_classes(events["emotion"], _CLASSES, rng, skill),
    )


EVENTS = DemoData(_events, _predict_events, size=30, real_size=30)


def _answers(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Five questions a clip."""
    rows = []
    for number in range(first, first + size):
        dataset = "samm" if number % 3 == 2 else "cas"
        clip = f"DEMO-{dataset.upper()}-{number + 1}"
        fine = str(rng.choice(list(_FINE), p=(0.25, 0.15, 0.2, 0.2, 0.1, 0.1)))
        coarse, unit = _FINE[fine]
        asked = unit if rng.random() < 0.4 else _FINE[rng.choice(list(_FINE))][1]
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


def _predict_answers(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The true answer, or another clip's answer to the same question."""
    other = labels.groupby("question")["answer"].transform(lambda a: rng.permutation(a.tolist()))
    return labels.assign(answer=labels["answer"].where(rng.random(len(labels)) < skill, other))


ANSWERS = DemoData(_answers, _predict_answers, size=36, real_size=24)
