"""A row an item: summarize its recording or text, then apply a head for each target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from baselines.data import FOLD, Data, trained_on
from baselines.encoders.encoder import Encoder, Features
from baselines.heads import heads_to_train, questions, retrieval, trained_heads
from baselines.heads.head import Head
from baselines.heads.linear import ClassHead
from baselines.model_file import Parameters


def _sources(data: Data, encoders: Sequence[Encoder], *, training: bool) -> list[Features]:
    """Each encoder's features, a row for each of the data's rows."""
    # All files are looked for before any is read.
    found, sources = [encoder.inputs(data) for encoder in encoders], []
    for encoder, (inputs, of_row) in zip(encoders, found, strict=True):
        if training:
            kept = np.unique(of_row[trained_on(data.rows[FOLD].to_numpy())])
            encoder.fit([inputs[at] for at in kept])
        sources.append(encoder.summaries(inputs)[of_row])
    return sources


def _covers(head: Head, other: Head) -> bool:
    """Whether one classifier serves both, as for seven classes and four of them."""
    return (
        isinstance(head, ClassHead)
        and isinstance(other, ClassHead)
        and head.target.truth == other.target.truth
        and set(head.target.scored_classes) >= set(other.target.scored_classes)
    )


def train(data: Data, encoders: Sequence[Encoder]) -> Parameters:
    """Fit a head for each target that the rows have labels for."""
    sources, heads = _sources(data, encoders, training=True), heads_to_train(data.track, data.rows)
    models: Parameters = {}
    for at, head in enumerate(heads):
        same = next((models[h.target.name] for h in heads[:at] if _covers(h, head)), None)
        models[head.target.name] = same or head.fit(sources, data.rows)[0]
    texts = [t.name for t in data.track.answered if t.is_text and t.name in data.rows]
    if texts and questions.asked_classes(data.track):
        return {"heads": models, "questions": questions.fit(texts, sources, data)}
    if texts:
        return {"heads": models, "retrieval": retrieval.fit(texts, sources, data.rows)}
    return {"heads": models}


def predict(data: Data, encoders: Sequence[Encoder], parameters: Parameters) -> pd.DataFrame:
    """The manifest's rows, with a prediction in each column of the entry."""
    heads = trained_heads(data.track, parameters.get("heads", {}))
    sources = _sources(data, encoders, training=False)
    columns: dict[str, Any] = {}
    for head, model in heads:
        columns |= head.predictions(model, head.outputs(model, sources))
    if "questions" in parameters:
        columns |= questions.predict(parameters["questions"], sources, data)
    if "retrieval" in parameters:
        columns |= retrieval.predict(parameters["retrieval"], sources, data.rows)
    return data.rows.assign(**columns)
