"""The worst captions of each dimension, and whether captions are too short or all alike."""

from typing import Any

import numpy as np

from affectbench.metrics.tokens import tokenize
from affectbench.scoring import ScoredTrack
from affectbench.tracks.emotiontalk_caption import DIMENSIONS, references

SHOWN = 5
_HEADLINE = ("bleu4", "rouge_l", "meteor")


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """A caption's score is the mean of its BLEU-4, ROUGE-L and METEOR, like the headline."""
    manifest = scored.reference.manifest
    each = manifest.track.finish(scored.tally.sums, manifest.settings)
    dimensions = []
    for name in DIMENSIONS:
        scores = np.mean([each[f"cap_{metric}_{name}"] for metric in _HEADLINE], axis=0)
        truths, captions = references(scored.reference.labels, name), scored.predictions[name]
        worst = [
            {
                "id": manifest.items["id"].iloc[item],
                "score": scores[item],
                "caption": captions.iloc[item],
                "references": truths[item],
            }
            for item in np.argsort(scores, kind="stable")[:SHOWN]
        ]
        dimensions.append(
            {
                "name": name,
                "score": scores.mean(),
                "distinct": captions.nunique(),
                "length": np.mean([len(tokenize(caption)) for caption in captions]),
                "true_length": np.mean([len(tokenize(text)) for of in truths for text in of]),
                "worst": worst,
            }
        )
    return {"dimensions": dimensions, "utterances": len(manifest.items)}
