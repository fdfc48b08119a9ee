"""Score 100,000 classes as a training loop does, beside scikit-learn. Prints both times."""

import json
import math
import sys
import timeit

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score

import affectbench

ITEMS, ROUNDS = 100_000, 5

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    ids = [f"turn{number}.wav" for number in rng.permutation(ITEMS)]
    truth, entry = (
        pd.DataFrame({"FileName": ids, "EmoClass": rng.choice(list("ASHUFDCN"), ITEMS)})
        for _ in range(2)
    )
    reference = affectbench.load(truth, track="msp-podcast-categorical")

    def ours() -> tuple[float, float]:
        scores = affectbench.score(entry, reference, intervals=False).scores
        return scores["pod_f1"], scores["pod_acc"]

    def theirs() -> tuple[float, float]:
        pair = truth["EmoClass"], entry["EmoClass"]
        return f1_score(*pair, average="macro"), accuracy_score(*pair)

    if not all(map(math.isclose, ours(), theirs())):
        sys.exit(f"we give {ours()}, but scikit-learn gives {theirs()}")
    rounds = [[timeit.timeit(side, number=1) for side in (ours, theirs)] for _ in range(ROUNDS)]
    print(json.dumps(np.min(rounds, axis=0).tolist()))
