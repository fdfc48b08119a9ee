"""BERTScore (Zhang et al., 2020) as bert-score computes it, without IDF or rescaling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from affectbench.errors import OrganizerError
from affectbench.metrics.arrays import ratio
from affectbench.neural import networks
from affectbench.neural.locating import loading
from affectbench.neural.settings import Scorer, Setup


def load(setup: Setup) -> Scorer:
    """The encoder, without the layers above the one that is compared."""
    layer = setup.settings["bertscore_layer"]
    with loading("bertscore_model", setup) as model:
        if layer > (layers := networks.load_config(model).num_hidden_layers):
            raise OrganizerError(f"bertscore_layer is {layer}, but the model has {layers} layers.")
        network = networks.load_network(AutoModel, model, num_hidden_layers=layer)
        tokenizer = networks.load_tokenizer(model)
    # These tokenizers count the space before a word, so bert-score gives the first word one too.
    prefix = " " * (network.config.model_type in ("roberta", "gpt2"))

    def spaced(texts: Sequence[str]) -> list[str]:
        return [prefix + text.strip() for text in texts]

    return Scorer(
        encoder=f"{model.signature},layer{layer}" + ",prefix-space" * len(prefix),
        encode=lambda texts: _encode(network, tokenizer, spaced(texts)),
        compare=_best_f1,
        are_cut=lambda texts: networks.are_cut(tokenizer, spaced(texts)),
    )


def _encode(network: Any, tokenizer: Any, texts: Sequence[str]) -> list[np.ndarray]:
    """A row a token: its weight, then its vector."""

    def forward(batch: Any) -> list[Any]:
        vectors = torch.nn.functional.normalize(network(**batch).last_hidden_state, dim=-1)
        # The marks at both ends can be matched, but do not count themselves.
        ids = batch["input_ids"]
        weights = (ids != tokenizer.cls_token_id) & (ids != tokenizer.sep_token_id)
        rows = torch.cat([weights[..., None], vectors], dim=-1)
        return [row[mask] for row, mask in zip(rows, batch["attention_mask"].bool(), strict=True)]

    return networks.run_batches(tokenizer, texts, forward)


def _f1(caption: np.ndarray, truth: np.ndarray) -> float:
    # In torch, because numpy's threads would compete with torch's for the cores.
    cosines = (torch.from_numpy(caption[:, 1:]) @ torch.from_numpy(truth[:, 1:]).T).numpy()
    precision = ratio(cosines.max(axis=1) @ caption[:, 0], caption[:, 0].sum())
    recall = ratio(cosines.max(axis=0) @ truth[:, 0], truth[:, 0].sum())
    return float(ratio(2 * precision * recall, precision + recall))


def _best_f1(caption: np.ndarray, references: list[np.ndarray]) -> float:
    return min(1.0, max(_f1(caption, truth) for truth in references))
