"""A voice with the pitch, pace and loudness that its captions describe."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from affectbench_toolkit.demo_media.voices import voice, write_wav

SIZES = 240, 48
# For each trait of the voice, words of the demo captions and the value that they stand for.
_TRAITS: dict[str, dict[str, float]] = {
    "octaves": {"老先生": -0.8, "小伙子": -0.3, "中年妇女": 0.3, "姑娘": 0.9},
    "syllables": {"慢条斯理": 2, "不紧不慢": 4, "忽快忽慢": 6, "飞快": 9},
    "decibels": {"淡然": -40, "委屈": -36, "不安": -32, "嫌弃": -28, "诧异": -24, "火气": -16},
    "brightness": {"发闷": 0.2, "浑厚": 0.35, "鼻音": 0.65, "尖细": 0.8},
}


def write(labels: pd.DataFrame, folder: Path, rng: np.random.Generator) -> None:
    """`<id>.wav`. A trait that the captions do not name keeps its usual value."""
    for name, captions in labels.groupby("id", observed=True)["caption"]:
        said = "".join(captions)
        traits: dict[str, Any] = {
            trait: value * rng.normal(1, 0.02)
            for trait, words in _TRAITS.items()
            for word, value in words.items()
            if word in said
        }
        write_wav(folder / f"{name}.wav", voice(rng, 1, **traits))
