"""Synthetic emotions and sentiments of utterances, and Chinese captions made of phrases."""

import numpy as np
import pandas as pd

from affectbench_toolkit.importers.corpora.emotiontalk.release import SEVEN
from affectbench_toolkit.importers.corpora.hooks import DemoData, noisy_classes

FOUR = SEVEN[:4]
MODALITIES = ("text", "audio", "video")
_SHARES = (0.35, 0.17, 0.1, 0.18, 0.08, 0.06, 0.06)
_SENTIMENT = dict(zip(SEVEN, (0, 1.1, -1.1, -1.3, 0.2, -1, -0.9), strict=True))
DIMENSIONS = ("speaker", "style", "emotion", "overall")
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


def utterances(size: int, first: int, per_dialogue: int) -> pd.DataFrame:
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
    return utterances(size, first, 10).assign(
        emotion=emotion,
        sentiment=np.rint(5 * mood.clip(-2, 2)) / 5 + 0.0,
        **{f"{m}_emotion": noisy_classes(emotion, SEVEN, rng, 0.65) for m in MODALITIES},
    )


def _predict_emotions(labels: pd.DataFrame, rng: np.random.Generator, skill: float) -> pd.DataFrame:
    """The three required columns."""
    among_four = labels["emotion"].where(labels["emotion"].isin(FOUR), FOUR[0])
    sign = np.where(labels["sentiment"] > 0, "positive", "negative")
    return labels[["id"]].assign(
        emotion7=noisy_classes(labels["emotion"], SEVEN, rng, skill),
        emotion4=noisy_classes(among_four, FOUR, rng, skill),
        sentiment=noisy_classes(sign, ("positive", "negative"), rng, skill),
    )


EMOTIONS = DemoData(_emotions, _predict_emotions, size=320, real_size=1929)


def _captions(rng: np.random.Generator, size: int, first: int) -> pd.DataFrame:
    """One reference for each aspect, and five for `overall`, as in the corpus."""
    rows = []
    for name, group in utterances(size, first, 2).itertuples(index=False):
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
    captions = first.pivot(index="id", columns="dimension", values="caption")[list(DIMENSIONS)]
    others = captions.to_numpy()[rng.permutation(len(captions))]
    return captions.where(rng.random(captions.shape) < skill, others).reset_index()


CAPTIONS = DemoData(_captions, _predict_captions, size=64, real_size=1929)
