"""Synthetic labels in the shape of each corpus's own, and a simulated system for them.

The first releases noted no fingerprints, so their files are known by drawing them again. Every
draw here must therefore stay as it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affectbench_toolkit.importers.corpora.emotiontalk.release import SEVEN

_FOUR, _MODALITIES = SEVEN[:4], ("text", "audio", "video")
_SHARES = (0.35, 0.17, 0.1, 0.18, 0.08, 0.06, 0.06)
_SENTIMENT = dict(zip(SEVEN, (0, 1.1, -1.1, -1.3, 0.2, -1, -0.9), strict=True))
_DIMENSIONS = ["speaker", "style", "emotion", "overall"]
_PHRASES = {
    "speaker": (
        ("讲话的是个小伙子", "讲话的是个姑娘", "开口的是位老先生", "开口的是位中年妇女"),
        ("声线浑厚", "声线尖细", "声音有点发闷", "声音圆润饱满", "鼻音比较重"),
        ("普通话很标准", "带一点南方口音", "带一点北方口音"),
    ),
    "style": (
        ("话说得飞快", "话说得慢条斯理", "节奏不紧不慢", "节奏忽快忽慢"),
        ("调门越来越高", "调门一直压得很低", "句末轻轻上扬", "语调几乎没有起伏"),
        ("中间顿了好几次", "一口气说到底", "个别字咬得很重"),
    ),
    "emotion": (
        ("语气里透着", "话里藏不住", "能感到一丝", "字里行间满是"),
        ("喜悦", "委屈", "火气", "诧异", "嫌弃", "不安", "淡然"),
        ("似乎想说服对方", "好像在自言自语", "仿佛在等一个回答"),
    ),
}
_COARSE = ("negative", "positive", "surprise", "others")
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
_PART, _TIME, _TRACES = "Conversation_part", "Central_Time", ("Arousal", "Valence", "Dominance")
_DEMO_FRAMES, _REAL_FRAMES, _REAL_PARTS = 80, 3019, 108
_LETTERS, _RATED = tuple("ASHUFDCN"), ("EmoAct", "EmoVal", "EmoDom")


@dataclass(frozen=True)
class DemoData:
    """How to make up a track's labels, and the predictions of a simulated system.

    A size counts the videos, clips, parts or utterances of a phase.
    """

    labels: Callable[[np.random.Generator, int, int], pd.DataFrame]
    """Takes a size and the first item's number. Gives the rows of `labels.csv`."""
    predict: Callable[[pd.DataFrame, np.random.Generator, float], pd.DataFrame]
    """Takes labels and a skill, from guesswork (0) to the truth (1). Gives an entry's rows."""
    size: int
    real_size: int
    """Of the corpus's test set, for benchmarks."""


def _noisy_classes(
    truth: ArrayLike, classes: Sequence[str], rng: np.random.Generator, skill: float
) -> np.ndarray:
    """The truth with probability `skill`, else any of `classes`."""
    true = np.asarray(truth, dtype=object)
    return np.where(rng.random(len(true)) < skill, true, rng.choice(classes, len(true)))


def _utterances(size: int, first: int, per_dialogue: int) -> pd.DataFrame:
    """Ids in the corpus's pattern (group, dialogue, speaker, turn), with their dialogue."""
    rows = []
    for number in range(size):
        dialogue = f"DEMO{first}_{number // per_dialogue + 1:02d}"
        rows.append(
            (f"{dialogue}_{first + number % 2 + 1:02d}_{number % per_dialogue:03d}", dialogue)
        )
    return pd.DataFrame(rows, columns=["id", "group"])


def _emotions(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Each modality agrees with the multimodal class more often than not."""
    emotion = rng.choice(SEVEN, size, p=_SHARES)
    mood = np.array([_SENTIMENT[name] for name in emotion]) + rng.normal(0, 0.4, size)
    return _utterances(size, first, 10).assign(
        emotion=emotion,
        sentiment=np.rint(5 * mood.clip(-2, 2)) / 5 + 0.0,
        **{f"{m}_emotion": _noisy_classes(emotion, SEVEN, rng, 0.65) for m in _MODALITIES},
    )


def _predict_emotions(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The three required columns."""
    among_four = labels["emotion"].where(labels["emotion"].isin(_FOUR), _FOUR[0])
    sign = np.where(labels["sentiment"] > 0, "positive", "negative")
    return labels[["id"]].assign(
        emotion7=_noisy_classes(labels["emotion"], SEVEN, rng, skill),
        emotion4=_noisy_classes(among_four, _FOUR, rng, skill),
        sentiment=_noisy_classes(sign, ("positive", "negative"), rng, skill),
    )


def _captions(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """One reference for each aspect, and five for `overall`, as in the corpus."""
    rows = []
    for name, group in _utterances(size, first, 2).itertuples(index=False):
        clauses = {}
        for aspect, slots in _PHRASES.items():
            lead, middle, end = (options[rng.integers(len(options))] for options in slots)
            clauses[aspect] = [lead + middle, end] if aspect == "emotion" else [lead, middle, end]
            rows.append((name, aspect, "，".join(clauses[aspect]) + "。", group))
        for _ in range(5):
            kept = (clauses[a][: rng.integers(2, 4)] for a in rng.permutation(list(clauses)))
            rows.append((name, "overall", "；".join(map("，".join, kept)) + "。", group))
    return pd.DataFrame(rows, columns=["id", "dimension", "caption", "group"])


def _predict_captions(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """A reference caption, or that of another utterance."""
    first = labels.drop_duplicates(["id", "dimension"])
    captions = first.pivot(index="id", columns="dimension", values="caption")[_DIMENSIONS]
    others = captions.to_numpy()[rng.permutation(len(captions))]
    return captions.where(rng.random(captions.shape) < skill, others).reset_index()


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
        emotions = rng.choice(_COARSE, count, p=(0.45, 0.2, 0.2, 0.15))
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
        emotion=_noisy_classes(events["emotion"], _COARSE, rng, skill),
    )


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


def _wander(rng: np.random.Generator, parts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A level for each part, and slow waves around it."""
    count = parts.max() + 1
    values = rng.normal(0, 16, count)[parts]
    for period in (4.3, 11.0, 37.0):
        values += 9 * np.sin(2 * np.pi * (times / period + rng.random(count)[parts]))
    return values


def _traces(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Parts of 8 s in the demo, and of five minutes from the real size on."""
    length = _REAL_FRAMES if size >= _REAL_PARTS else _DEMO_FRAMES
    parts, times = np.repeat(np.arange(size), length), np.tile(np.arange(length) / 10, size)
    names = [f"DEMO-Conversation_{number + 1:04d}_1" for number in range(first, first + size)]
    traces = {a: (15 + _wander(rng, parts, times)).clip(-100, 100).round(4) for a in _TRACES}
    return pd.DataFrame({_PART: pd.Categorical.from_codes(parts, names), _TIME: times, **traces})


def _predict_traces(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The truth, blended with an unrelated trace."""
    parts, times = pd.factorize(labels[_PART])[0], labels[_TIME].to_numpy()
    blend = {
        name: skill * labels[name] + (1 - skill) * (15 + 1.5 * _wander(rng, parts, times))
        for name in _TRACES
    }
    return labels[[_PART, _TIME]].join(pd.DataFrame(blend).clip(-100, 100).round(4))


def _turns(size: int, first: int) -> pd.DataFrame:
    """File names in the corpus's pattern."""
    names = [f"DEMO-PODCAST_{number + 1:04d}.wav" for number in range(first, first + size)]
    return pd.DataFrame({"FileName": names})


def _classes(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """The classes are equally likely."""
    return _turns(size, first).assign(EmoClass=rng.choice(_LETTERS, size))


def _predict_classes(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The true class, or any."""
    classes = _noisy_classes(labels["EmoClass"], _LETTERS, rng, skill)
    return labels[["FileName"]].assign(EmoClass=classes)


def _ratings(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(4.2, 1, size).clip(1, 7)


def _attributes(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """Values around the middle of the scale."""
    return _turns(size, first).assign(**{c: _ratings(rng, size).round(1) for c in _RATED})


def _predict_attributes(
    labels: pd.DataFrame, rng: np.random.Generator, skill: float
) -> pd.DataFrame:
    """The truth, blended with unrelated values."""
    blend = {c: skill * labels[c] + (1 - skill) * _ratings(rng, len(labels)) for c in _RATED}
    return labels[["FileName"]].assign(**blend).round(3)


DEMOS = {
    "emotiontalk-recognition": DemoData(_emotions, _predict_emotions, size=320, real_size=1929),
    "emotiontalk-caption": DemoData(_captions, _predict_captions, size=64, real_size=1929),
    "megc-str": DemoData(_events, _predict_events, size=30, real_size=30),
    "megc-vqa": DemoData(_answers, _predict_answers, size=36, real_size=24),
    "msp-conversation": DemoData(_traces, _predict_traces, size=32, real_size=_REAL_PARTS),
    "msp-podcast-categorical": DemoData(_classes, _predict_classes, size=240, real_size=3200),
    "msp-podcast-attributes": DemoData(_attributes, _predict_attributes, size=240, real_size=3200),
}
