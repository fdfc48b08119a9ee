"""MEGC visual question answering: answer questions about micro-expression clips."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.metrics.classes import class_counts, uar_of_counts, uf1_of_counts
from affectbench.metrics.overlap import bleu, rouge_1
from affectbench.metrics.ratios import ratio
from affectbench.metrics.tokens import TOKENIZER, tokenize
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import one_row_each
from affectbench.reading.table import Table
from affectbench.tracks.declaration import (
    Arrays,
    EntryFile,
    Labels,
    Score,
    Setting,
    Settings,
    Tally,
    Track,
    class_names,
)
from affectbench.tracks.megc_str import DATASET, DATASETS, read_dataset
from affectbench.tracks.texts import read_references, read_texts

MAX_ANSWER_LENGTH = 10_000
QUESTIONS = {
    "coarse": "What is the coarse expression class?",
    "fine": "What is the fine-grained expression class?",
}
_STATED = {
    level: re.compile(rf"(?<!\S){words} (?:expression )?class (?:is )?(?=(\S+))")
    for level, words in {"coarse": "coarse", "fine": "fine grained"}.items()
}

_ID = Column("video_id", "The question's id, as in the manifest; one line for each.", is_id=True)
_ANSWER = Column("answer", "Your answer, as text.", ("It looks negative: disgust.",))


def answer_class(answer: str, level: str, classes: Sequence[str]) -> str:
    """The one class that an answer names, or the empty string.

    Words that follow "coarse class is" or the like outrank class words elsewhere.
    """
    tokens = tokenize(answer)
    stated = set(_STATED[level].findall(" ".join(tokens))).intersection(classes)
    named = stated or set(tokens).intersection(classes)
    return named.pop() if len(named) == 1 else ""


def classes_named(
    questions: pd.Series, answers: Sequence[str], level: str, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows ask the level's direct question, and the class that each of those names."""
    direct = tokenize(QUESTIONS[level])
    asks = np.array([tokenize(question) == direct for question in questions], dtype=bool)
    classes = settings[f"{level}_classes"]
    pairs = zip(answers, asks, strict=True)
    named = [answer_class(answer, level, classes) if ask else "" for answer, ask in pairs]
    return asks, np.array(named, dtype=object)


def _class_words(value: object) -> list[str]:
    names = class_names(value)
    if any(tokenize(name) != [name] for name in names):
        raise ValueError("each class must be a single word")
    return names


def _read_items(table: Table) -> Arrays:
    names = {column: table.names(column) for column in ("video_id", "video", "question")}
    return {"dataset": read_dataset(table), **names}


def _read_labels(table: Table, items: pd.DataFrame, settings: Settings) -> Arrays:
    answers = read_references(table, "answer")
    for level in QUESTIONS:
        asks, named = classes_named(items["question"], list(answers), level, settings)
        kind = f"An answer to the {level} question does not name exactly one class"
        fix = f"Correct it, or add its class to the setting {level}_classes."
        table.flag(asks & (named == ""), kind, fix, "answer")
    return {"answer": answers}


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    answers = np.full(len(manifest), "", dtype=object)
    for file, unordered in tables:
        asked = manifest[manifest["dataset"] == file.dataset]
        table = one_row_each(unordered, "video_id", list(asked["video_id"]))
        texts = read_texts(table, ["answer"], MAX_ANSWER_LENGTH)["answer"]
        if table.findings.problems:
            continue
        answers[asked.index] = texts
        for level in QUESTIONS:
            asks, named = classes_named(asked["question"], list(texts), level, settings)
            kind = f"An answer to the {level} question names no class or several, and is wrong"
            fix = f"Name exactly one of: {', '.join(settings[f'{level}_classes'])}."
            table.flag(asks & (named == "") & (texts != ""), kind, fix, "answer", warning=True)
    return {"answer": answers}


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    true, given = list(labels.rows["answer"]), list(predictions["answer"])
    sums: Arrays = {"answers": np.ones(len(true))}
    for name, metric in {"bleu": bleu, "rouge1": rouge_1}.items():
        # Short answers repeat a lot.
        sums[name] = np.array(list(map(cache(metric), true, given)))
    for level in QUESTIONS:
        truth, guess = (
            classes_named(labels.rows["question"], answers, level, labels.settings)[1]
            for answers in (true, given)
        )
        sums[level] = class_counts(truth, guess, labels.settings[f"{level}_classes"])
    return Tally(np.arange(len(true)), sums, {"tokenizer": TOKENIZER})


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    scores = {f"vqa_{name}": ratio(sums[name], sums["answers"]) for name in ("bleu", "rouge1")}
    for level in QUESTIONS:
        scores[f"vqa_uf1_{level}"] = uf1_of_counts(sums[level])
        scores[f"vqa_uar_{level}"] = uar_of_counts(sums[level])
    return {"vqa_score": np.mean(list(scores.values()), axis=0), **scores}


TRACK = Track(
    name="megc-vqa",
    title="MEGC2025 visual question answering",
    position=20,
    datasets=DATASETS,
    files=tuple(
        EntryFile(
            f"me_vqa_{corpus}_test_pred.jsonl",
            (_ID, _ANSWER),
            max_rows=limits.JSON_RECORDS,
            dataset=dataset,
            template_name=f"me_vqa_{corpus}_test_to_answer.jsonl",
        )
        for dataset, corpus in {"cas": "casme3", "samm": "samm"}.items()
    ),
    manifest_columns=(
        DATASET,
        _ID,
        Column("video", "The clip that the question is about."),
        Column("question", "The question."),
    ),
    label_columns=(Column("answer", "The true answer."),),
    key=("dataset", "video_id"),
    unit=("dataset", "video"),
    settings=(
        Setting(
            "coarse_classes",
            ["negative", "positive", "surprise"],
            "The classes of the coarse question, one word each.",
            _class_words,
        ),
        Setting(
            "fine_classes",
            [
                *("anger", "contempt", "disgust", "fear"),
                *("happiness", "repression", "sadness", "surprise"),
            ],
            "The classes of the fine-grained question, one word each.",
            _class_words,
        ),
    ),
    libraries=("nltk", "rouge-score"),
    read_items=_read_items,
    read_labels=_read_labels,
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=lambda settings: (
        Score("vqa_score", "VQA score", "The mean of the other six scores (our choice)."),
        Score("vqa_uf1_coarse", "Coarse UF1", "Macro F1 on the coarse question."),
        Score("vqa_uar_coarse", "Coarse UAR", "Macro recall on the coarse question."),
        Score("vqa_uf1_fine", "Fine UF1", "Macro F1 on the fine-grained question."),
        Score("vqa_uar_fine", "Fine UAR", "Macro recall on the fine-grained question."),
        Score("vqa_bleu", "BLEU", "Mean sentence BLEU-4 of all answers (our variant)."),
        Score("vqa_rouge1", "ROUGE-1", "Mean unigram F1 of all answers."),
    ),
)
