"""Score 100,000 items as a training loop does, beside scikit-learn. Prints each pair of times."""

import json
import math
import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score

import affectbench

ITEMS, ROUNDS, CLASSES = 100_000, 9, list("ASHUFDCN")


def timed(ours: Callable[[], list[float]], theirs: Callable[[], list[float]]) -> list[float]:
    """Each side's least processor time, once their scores agree."""
    if not all(map(math.isclose, ours(), theirs())):
        sys.exit(f"we give {ours()}, but scikit-learn gives {theirs()}")
    rounds = [
        [timeit.timeit(side, timer=time.process_time, number=1) for side in (ours, theirs)]
        for _ in range(ROUNDS)
    ]
    return np.min(rounds, axis=0).tolist()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    ids = [f"turn{number}.wav" for number in rng.permutation(ITEMS)]
    indices, logits = rng.integers(8, size=ITEMS), rng.standard_normal((ITEMS, 8), np.float32)
    truth, entry = (
        pd.DataFrame({"FileName": ids, "EmoClass": np.take(CLASSES, at)})
        for at in (indices, logits.argmax(1))
    )
    reference = affectbench.load(truth, track="msp-podcast-categorical")

    def ours(given: object, **keywords: object) -> list[float]:
        scores = affectbench.score(given, reference, intervals=False, **keywords).scores
        return [scores["pod_f1"], scores["pod_acc"]]

    pair = truth["EmoClass"], entry["EmoClass"]
    times = {
        "classes": timed(
            lambda: ours(entry), lambda: [f1_score(*pair, average="macro"), accuracy_score(*pair)]
        ),
        "rows of logits": timed(
            lambda: ours(logits, ids=truth["FileName"], classes=CLASSES),
            lambda: [f1_score(indices, logits.argmax(1), average="macro")],
        ),
    }
    print(json.dumps(times))
