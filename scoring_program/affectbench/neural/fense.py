"""FENSE (Zhou et al., 2022) with a multilingual encoder, and the organizer's own detector."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification

from affectbench.errors import OrganizerError
from affectbench.neural import networks
from affectbench.neural.locating import Model, loading
from affectbench.neural.settings import Scorer, Setup, mean_cosine

_THRESHOLD, _PENALTY = 0.9, 0.1


def load(setup: Setup) -> Scorer:
    """The sentence encoder and, if one is named, the detector."""
    with loading("fense_model", setup) as model:
        encoder = _load_encoder(model)
    scorer = Scorer(
        encoder=model.signature,
        encode=lambda texts: list(
            encoder.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        ),
        compare=mean_cosine,
        are_cut=partial(networks.are_cut, encoder.tokenizer),
        provenance={"fense_detector": "none"},
    )
    if setup.settings["fense_detector"] is None:
        return scorer
    with loading("fense_detector", setup) as model:
        detector = networks.load_network(AutoModelForSequenceClassification, model)
        tokenizer = networks.load_tokenizer(model)
    output = _disfluent_output(detector.config.id2label, setup.settings["fense_detector_label"])
    return replace(
        scorer,
        weigh=partial(_penalties, detector, tokenizer, output),
        provenance={"fense_detector": f"{model.signature},output{output}"},
    )


@cache
def _load_encoder(model: Model) -> Any:
    with networks.quietly():
        encoder: Any = SentenceTransformer(
            model.source, revision=model.revision, device=networks.DEVICE
        )
    networks.require_vocabulary(encoder.tokenizer)
    encoder.tokenizer.model_max_length = encoder.max_seq_length
    return encoder.float()


def _disfluent_output(names: dict[int, str], label: str | None) -> int:
    """Classifiers disagree on which label is the bad one, so it is never guessed."""
    if label is None and len(names) == 1:
        return 0
    for output, name in names.items():
        if label is not None and name.casefold() == label.casefold():
            return output
    raise OrganizerError(
        "fense_detector_label: name the detector's label that means disfluent, "
        f"one of {', '.join(names.values())}."
    )


def _penalties(detector: Any, tokenizer: Any, output: int, texts: Sequence[str]) -> np.ndarray:
    config = detector.config
    independent = config.num_labels == 1 or config.problem_type == "multi_label_classification"

    def forward(batch: Any) -> Any:
        logits = detector(**batch).logits
        return (logits.sigmoid() if independent else logits.softmax(dim=-1))[:, output]

    disfluent = np.array(networks.run_batches(tokenizer, texts, forward)) > _THRESHOLD
    return np.where(disfluent, _PENALTY, 1.0)
