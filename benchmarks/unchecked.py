"""The scripts that people write for themselves: no checks, no intervals, no report.

Usage: unchecked.py FOLDER [arrays]. The folder has its track's name. Prints the scores as JSON.
"""

import json
import sys
from pathlib import Path
from typing import Any


def msp_conversation(labels: Path, entry: Path) -> dict[str, float]:
    """pandas reads and merges; audmetric scores."""
    import audmetric
    import pandas as pd

    rows = pd.read_csv(labels).merge(
        pd.read_csv(entry / "msp_conversation_pred.csv"), on=["Conversation_part", "Central_Time"]
    )
    return {
        f"msp_ccc_{name.lower()}": audmetric.concordance_cc(rows[f"{name}_x"], rows[f"{name}_y"])
        for name in ("Arousal", "Valence", "Dominance")
    }


def abaw_frames(labels: Path, entry: Path, *, arrays: bool = False) -> dict[str, float]:
    """pandas reads and merges; audmetric and scikit-learn score. Both are faster on `arrays`."""
    from statistics import fmean

    import audmetric
    import pandas as pd
    from sklearn.metrics import f1_score

    rows = pd.read_csv(labels).merge(
        pd.read_csv(entry / "abaw-frames_pred.csv"), on=["video", "frame"]
    )

    # scikit-learn is many times slower on names than on their numbers.
    names = pd.Index(rows["expression_y"].unique())
    for column in ("expression_x", "expression_y"):
        rows[column] = names.get_indexer(rows[column])

    def pair(name: str, ignored: int) -> tuple[Any, Any]:
        true, given = rows[f"{name}_x"], rows[f"{name}_y"]
        true, given = (true.to_numpy(), given.to_numpy()) if arrays else (true, given)
        scored = true != ignored
        return true[scored], given[scored]

    units = [name[:-2] for name in rows if name.startswith("AU") and name.endswith("_x")]
    return {
        "abaw_ccc": fmean(audmetric.concordance_cc(*pair(n, -5)) for n in ("valence", "arousal")),
        "abaw_expression_f1": f1_score(*pair("expression", -1), average="macro"),
        "abaw_units_f1": fmean(f1_score(*pair(name, -1)) for name in units),
    }


def emotiontalk_caption(labels: Path, entry: Path) -> dict[str, float]:
    """Plain loops over nltk, rouge-score and pycocoevalcap."""
    import csv
    import re
    import warnings
    from collections import defaultdict
    from statistics import fmean
    from types import SimpleNamespace

    from nltk.translate.bleu_score import sentence_bleu
    from nltk.translate.meteor_score import meteor_score
    from pycocoevalcap.cider.cider import Cider
    from rouge_score.rouge_scorer import RougeScorer

    warnings.simplefilter("ignore")
    tokenize = re.compile(r"[\u4e00-\u9fff]|[a-z0-9]+").findall
    rouge = RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=tokenize))
    no_synonyms = SimpleNamespace(synsets=lambda word: [])
    references = defaultdict(list)
    with labels.open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            references[row["id"], row["dimension"]].append(row["caption"])
    with (entry / "emotiontalk_caption_pred.jsonl").open(encoding="utf-8") as stream:
        records = [json.loads(line) for line in stream]

    scores = defaultdict(list)
    for dimension in ("speaker", "style", "emotion", "overall"):
        truths, captions = {}, {}
        for record in records:
            texts = references[record["id"], dimension]
            true, given = [tokenize(text) for text in texts], tokenize(record[dimension])
            scores["cap_bleu4"].append(sentence_bleu(true, given, auto_reweigh=True))
            scores["cap_meteor"].append(meteor_score(true, given, wordnet=no_synonyms))
            best = rouge.score_multi(texts, record[dimension])["rougeL"]
            scores["cap_rouge_l"].append(best.fmeasure)
            truths[record["id"]] = [" ".join(tokens) for tokens in true]
            captions[record["id"]] = [" ".join(given)]
        scores["cap_cider_d"].append(Cider().compute_score(truths, captions)[0])
    return {key: fmean(values) for key, values in scores.items()}


def micro_actions(labels: Path, entry: Path) -> dict[str, float]:
    """Plain loops over classes, IoUs and predictions."""
    import numpy as np
    import pandas as pd

    truth = pd.read_csv(labels)
    rows = pd.read_csv(entry / "prediction.csv").sort_values("score", ascending=False)
    columns, values = ["video_id", "onset", "offset"], []
    for name, events in truth.groupby("class"):
        spotted = rows.loc[rows["class"] == name, columns].to_numpy().tolist()
        for least in np.arange(1, 10) / 10:
            free: dict[str, list[list[float]]] = {}
            for video, *span in events[columns].to_numpy().tolist():
                free.setdefault(video, []).append(span)
            hits = np.zeros(len(spotted))
            for at, (video, start, end) in enumerate(spotted):
                own = free.get(video, [])
                ious = [
                    (min(end, b) - max(start, a)) / (max(end, b) - min(start, a)) for a, b in own
                ]
                if ious and max(ious) >= least:
                    hits[at] = 1
                    own.pop(ious.index(max(ious)))
            precision = hits.cumsum() / np.arange(1, len(hits) + 1)
            values.append(hits @ np.maximum.accumulate(precision[::-1])[::-1] / len(events))
    return {"mad_map": float(np.mean(values))}


if __name__ == "__main__":
    folder, options = Path(sys.argv[1]), dict.fromkeys(sys.argv[2:], True)
    script = {
        "abaw-frames": abaw_frames,
        "micro-actions": micro_actions,
        "msp-conversation": msp_conversation,
        "emotiontalk-caption": emotiontalk_caption,
    }[folder.name]
    labels = folder / "reference" / folder.name / "labels.csv"
    print(json.dumps(script(labels, folder / "entry", **options)))
