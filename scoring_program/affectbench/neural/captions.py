"""Score an entry's captions with the metrics in `model_metrics`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np
from tqdm import tqdm

from affectbench.errors import OrganizerError
from affectbench.metrics.metric import ModelMetric
from affectbench.neural import cache
from affectbench.neural.locating import file_hash, find_recordings
from affectbench.neural.settings import CACHE, MEDIA, Scorer, Setup
from affectbench.problems import Findings

_UTTERANCES_AT_ONCE = 64
"""Bounds the memory: the token vectors of a whole test set take gigabytes."""

Captions = Sequence[Sequence[str]]
"""By utterance, then by dimension."""
References = Sequence[Sequence[Sequence[str]]]
"""By utterance, then by dimension, then by reference."""


def model_scores(
    models: Sequence[ModelMetric],
    ids: Sequence[str],
    captions: Captions,
    references: References,
    setup: Setup,
    findings: Findings,
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Each metric's scores, in the shape of `captions`, and the facts for the signature."""
    # Whatever can be missing is looked for before the long part begins.
    listens = any(model.listens for model in models)
    recordings = find_recordings(setup.folder / MEDIA, ids) if listens else []
    scorers = {model.name: _load(model.name, setup) for model in models}
    places = cache.folders(setup.folder / CACHE)
    scores = {name: np.zeros((len(captions), len(captions[0]))) for name in scorers}
    provenance: dict[str, str] = {}
    # In a log, every update stays.
    pause = 0.1 if sys.stderr.isatty() else 30
    for name, scorer in scorers.items():
        provenance |= {name: scorer.encoder, **scorer.provenance}
        starts = range(0, len(captions), _UTTERANCES_AT_ONCE)
        try:
            for start in tqdm(starts, name, unit="block", mininterval=pause, delay=2):
                part = slice(start, start + _UTTERANCES_AT_ONCE)
                truths = _encode_truths(name, scorer, references[part], recordings[part], places)
                scores[name][part] = _compare(scorer, captions[part], truths)
        except (RuntimeError, ValueError, IndexError, TypeError, MemoryError, OSError) as error:
            # Its message might quote a reference.
            raise OrganizerError(
                f"{name} stopped with a {type(error).__name__}. Check that its model is of the "
                "right kind, that its files can be read, and that there is enough memory."
            ) from None
        _warn_of_cuts(name, scorer, ids, captions, references, findings)
    return scores, provenance


def _load(name: str, setup: Setup) -> Scorer:
    try:
        # Each needs other heavy libraries, so only the one that is asked for is imported.
        scorer: Scorer = import_module(f"affectbench.neural.{name}").load(setup)
        return scorer
    except (ImportError, OSError) as error:
        raise OrganizerError(
            f"model_metrics asks for {name}, which cannot run here ({error}). Install the neural "
            'extra: pip install ".[neural]" in affectbench\'s folder. On Codabench, set '
            "docker_image to an image built from its Dockerfile."
        ) from None


def _encode_truths(
    name: str,
    scorer: Scorer,
    references: References,
    recordings: Sequence[Path],
    places: Sequence[Path],
) -> list[list[list[np.ndarray]]]:
    """What each caption is compared with, in the shape of `references`."""
    if listen := scorer.listen:
        content = [name, scorer.encoder, list(map(file_hash, recordings))]
        heard = cache.cached(places, content, lambda: listen(recordings))
        return [[[clip]] * len(row) for clip, row in zip(heard, references, strict=True)]
    texts = _distinct(references)
    arrays = cache.cached(places, [name, scorer.encoder, texts], lambda: scorer.encode(texts))
    encoded = dict(zip(texts, arrays, strict=True))
    return [[[encoded[text] for text in cell] for cell in row] for row in references]


def _distinct(references: References) -> list[str]:
    return sorted({text for row in references for cell in row for text in cell})


def _compare(
    scorer: Scorer, captions: Captions, truths: list[list[list[np.ndarray]]]
) -> list[list[float]]:
    # An empty caption never reaches a model, which would find it somewhat like any text.
    texts = sorted({text for row in captions for text in row if text})
    encoded = dict(zip(texts, scorer.encode(texts) if texts else (), strict=True))
    factors = dict(zip(texts, scorer.weigh(texts) if texts else (), strict=True))
    return [
        [
            scorer.compare(encoded[text], cell) * factors[text] if text else 0.0
            for text, cell in zip(row, cells, strict=True)
        ]
        for row, cells in zip(captions, truths, strict=True)
    ]


def _warn_of_cuts(
    name: str,
    scorer: Scorer,
    ids: Sequence[str],
    captions: Captions,
    references: References,
    findings: Findings,
) -> None:
    for utterance, row in zip(ids, captions, strict=True):
        if count := sum(scorer.are_cut(row)):
            kind = f"A caption is too long for the model of {name}, which reads only its beginning"
            fix = "Shorten it, or say what matters first."
            findings.add(kind, fix, column="id", value=utterance, count=count, warning=True)
    # The report is public, so it says neither which references nor how many.
    if not scorer.listen and any(any(scorer.are_cut(_distinct([row]))) for row in references):
        kind = f"The model of {name} reads only the beginning of some references"
        findings.add(kind, "None needed: this holds for every entry.", warning=True)
