"""EmotionTalk captioning: describe how a Chinese utterance is spoken."""

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.metrics.cider import cider_d
from affectbench.metrics.overlap import bleu, meteor, rouge_l
from affectbench.metrics.ratios import ratio
from affectbench.metrics.synonyms import Thesaurus
from affectbench.metrics.tokens import TOKENIZER, tokenize
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import media_stem, one_row_each
from affectbench.reading.synonyms import read_synonyms
from affectbench.reading.table import Table
from affectbench.tracks import caption_models
from affectbench.tracks.declaration import Arrays, EntryFile, Labels, Score, Settings, Tally, Track
from affectbench.tracks.emotiontalk_recognition import ID
from affectbench.tracks.texts import read_references, read_texts

MAX_CAPTION_LENGTH = 2_000
_CAPTIONS = (
    Column("speaker", "Who seems to speak: age, sex, voice.", ("一位青年在讲话，声音自然。",)),
    Column("style", "How they speak: pace, pitch, pauses.", ("讲话不快不慢，语调没有起伏。",)),
    Column("emotion", "What they seem to feel.", ("情绪显得比较平静。",)),
    Column("overall", "All three in one description.", ("一位青年不快不慢地讲话，情绪平静。",)),
)
DIMENSIONS = tuple(column.name for column in _CAPTIONS)
_HEADLINE_METRICS = ("bleu4", "rouge_l", "meteor")


def references(labels: Labels, dimension: str) -> list[list[str]]:
    """Each utterance's reference captions, in the manifest's order."""
    rows = labels.rows[labels.rows["dimension"] == dimension]
    starts = np.flatnonzero(np.diff(rows["item"])) + 1
    return [list(texts) for texts in np.split(rows["caption"].to_numpy(), starts)]


def _read_labels(table: Table, items: pd.DataFrame, settings: Settings) -> Arrays:
    dimension = table.choices("dimension", {name: name for name in DIMENSIONS})
    ids = items["id"]
    for name in DIMENSIONS:
        lacks = ~ids.isin(ids[dimension == name]) & ~ids.duplicated()
        fix = "Give every id at least one caption in each dimension."
        table.flag(lacks.to_numpy(), f"An utterance has no {name} caption", fix)
    return {"dimension": dimension, "caption": read_references(table, "caption")}


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    table = one_row_each(tables[0][1], "id", list(manifest["id"]), media_stem)
    return read_texts(table, DIMENSIONS, MAX_CAPTION_LENGTH)


def _text_scores(truths: list[list[str]], captions: list[str]) -> Arrays:
    true = [[tokenize(text) for text in texts] for texts in truths]
    given = [tokenize(text) for text in captions]
    metrics = {"bleu4": bleu, "rouge_l": rouge_l, "meteor": meteor}
    scores = {name: np.array(list(map(metric, true, given))) for name, metric in metrics.items()}
    return {**scores, "cider_d": cider_d(true, given)}


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    truths = [references(labels, name) for name in DIMENSIONS]
    captions = [list(predictions[name]) for name in DIMENSIONS]
    scores = list(map(_text_scores, truths, captions))
    provenance = {"tokenizer": TOKENIZER}
    if name := labels.settings["synonyms"]:
        thesaurus = Thesaurus(read_synonyms(labels.folder / name))
        provenance["synonyms"] = thesaurus.fingerprint
        for of, true, given in zip(scores, truths, captions, strict=True):
            of["meteor"] = np.array(list(map(thesaurus.meteor, true, given)))
    # Each metric's sums have one column for each dimension.
    sums = {name: np.stack([of[name] for of in scores], axis=1) for name in scores[0]}
    if labels.settings["model_metrics"]:
        from affectbench.neural.captions import model_scores

        by_utterance = list(zip(*captions, strict=True)), list(zip(*truths, strict=True))
        found, models = model_scores(*by_utterance, labels, findings)
        sums, provenance = sums | found, provenance | models
        if "spider" in found:
            # The parser gives only one half.
            sums |= {"spice": found["spider"], "spider": (sums["cider_d"] + found["spider"]) / 2}
    sums["utterances"] = np.ones((len(predictions), 1))
    return Tally(np.arange(len(predictions)), sums, provenance)


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    scores = {}
    for metric in sums.keys() - {"utterances"}:
        means = ratio(sums[metric], sums["utterances"])
        scores[f"cap_{metric}"] = means.mean(axis=1)
        scores |= {f"cap_{metric}_{name}": means[:, at] for at, name in enumerate(DIMENSIONS)}
    scores["cap_score"] = np.mean([scores[f"cap_{name}"] for name in _HEADLINE_METRICS], axis=0)
    return scores


def _scores(settings: Settings) -> list[Score]:
    matches = "exact, stem and synonym" if settings["synonyms"] else "exact and stem"
    metrics = [
        Score("cap_bleu4", "BLEU-4", "Mean sentence BLEU-4."),
        Score("cap_rouge_l", "ROUGE-L", "Mean F1 of the longest common subsequence."),
        Score("cap_meteor", "METEOR", f"Mean METEOR, by {matches} matches."),
        Score("cap_cider_d", "CIDEr-D", "Mean CIDEr-D, from 0 to 10.", high=10),
        *caption_models.scores(settings),
    ]
    about = "The mean of BLEU-4, ROUGE-L and METEOR (our choice)."
    return [
        Score("cap_score", "Caption score", about),
        *metrics,
        *(
            Score(
                f"{m.key}_{name}",
                f"{m.title} {name}",
                f"The {name} captions only.",
                m.low,
                m.high,
                partial=True,
            )
            for m in metrics
            for name in DIMENSIONS
        ),
    ]


TRACK = Track(
    name="emotiontalk-caption",
    title="EmotionTalk speaking-style captioning",
    position=50,
    files=(
        EntryFile("emotiontalk_caption_pred.jsonl", (ID, *_CAPTIONS), max_rows=limits.JSON_RECORDS),
    ),
    manifest_columns=(ID,),
    label_columns=(
        Column("dimension", f"One of {', '.join(DIMENSIONS)}."),
        Column("caption", "A reference; give a row for each."),
    ),
    key=("id",),
    unit=("id",),
    one_label_row=False,
    libraries=("nltk", "rapidfuzz"),
    free_text=("caption",),
    read_items=lambda table: {"id": table.names("id")},
    read_labels=_read_labels,
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=_scores,
    settings=caption_models.SETTINGS,
    worker_needs=caption_models.worker_needs,
    reference_files=caption_models.reference_files,
)
