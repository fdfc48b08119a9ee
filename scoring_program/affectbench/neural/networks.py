"""Load transformers' models, and run them on texts in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers

from affectbench.neural.locating import Model

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}[DEVICE]
# Weights that a plain encoder never uses, and that many checkpoints lack.
_UNUSED = ("pooler.", "masked_spec_embed", "mask_token")


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' loading bars and its list of the weights that we leave unused."""
    log: Any = transformers.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()


def load_part(kind: Any, model: Model, **options: Any) -> Any:
    """The part of a model that the transformers class `kind` reads. Its own code is never run."""
    with quietly():
        return kind.from_pretrained(
            model.source, revision=model.revision, trust_remote_code=False, **options
        )


def read_network(kind: Any, model: Model, **config: Any) -> Any:
    """A model of the class `kind`, ready to run."""
    network, report = load_part(
        kind, model, dtype=torch.float32, output_loading_info=True, **config
    )
    # transformers would fill them with random numbers.
    unused = _UNUSED if kind is transformers.AutoModel else ()
    if missing := [key for key in report["missing_keys"] if not any(u in key for u in unused)]:
        raise ValueError(f"it is another kind of model, without weights such as {min(missing)}")
    return network.to(DEVICE).eval()


load_network = cache(read_network)
"""The same, but it stays loaded for the next entry."""


@cache
def load_tokenizer(model: Model) -> Any:
    """The model's tokenizer, limited to the length that the model can read."""
    tokenizer = load_part(transformers.AutoTokenizer, model)
    require_vocabulary(tokenizer)
    config = load_config(model).get_text_config()
    # RoBERTa and its kin number positions from 2.
    unused = 2 if "roberta" in config.model_type or "clap" in config.model_type else 0
    positions = getattr(config, "max_position_embeddings", 512) - unused
    tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
    tokenizer.padding_side = "right"
    return tokenizer


@cache
def load_config(model: Model) -> Any:
    """The model's `config.json`."""
    return load_part(transformers.AutoConfig, model)


def require_vocabulary(tokenizer: Any) -> None:
    """Refuse the tokenizer that transformers makes up for a folder without one."""
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer's files are missing")


def are_cut(tokenizer: Any, texts: Sequence[str]) -> list[bool]:
    """Which texts have more tokens than the model reads."""
    tokens = tokenizer(list(texts), verbose=False)["input_ids"]
    return [len(ids) > tokenizer.model_max_length for ids in tokens]


def run_batches(
    tokenizer: Any, texts: Sequence[str], forward: Callable[[Any], Sequence[Any]]
) -> list[np.ndarray]:
    """What `forward` gives for each text. It gets padded batches, and returns a tensor a text."""
    tokens = tokenizer(list(texts), truncation=True)["input_ids"]
    waiting = sorted(range(len(tokens)), key=lambda at: -len(tokens[at]))
    outputs: dict[int, np.ndarray] = {}
    while waiting:
        size = max(1, _BATCH_TOKENS // max(1, len(tokens[waiting[0]])))
        batch, waiting = waiting[:size], waiting[size:]
        padded = tokenizer.pad({"input_ids": [tokens[at] for at in batch]}, return_tensors="pt")
        with torch.inference_mode():
            rows = forward(padded.to(DEVICE))
        outputs |= {at: row.cpu().numpy() for at, row in zip(batch, rows, strict=True)}
    return [outputs[at] for at in range(len(tokens))]
