"""The cosine of a caption and its references in the space of CLAP (Wu et al., 2023)."""

from functools import partial
from typing import Any

import torch
from transformers import ClapModel

from affectbench.neural import networks
from affectbench.neural.locating import loading
from affectbench.neural.settings import Scorer, Setup, mean_cosine


def load(setup: Setup) -> Scorer:
    """CLAP's text side."""
    with loading("clap_model", setup) as model:
        if (kind := networks.load_config(model).model_type) != "clap":
            raise ValueError(f"it is a {kind} model, not a ClapModel")
        clap = networks.load_network(ClapModel, model)
        tokenizer = networks.load_tokenizer(model)

    def forward(batch: Any) -> Any:
        vectors = clap.text_projection(clap.text_model(**batch).pooler_output)
        return torch.nn.functional.normalize(vectors, dim=-1)

    return Scorer(
        encoder=model.signature,
        encode=partial(networks.run_batches, tokenizer, forward=forward),
        compare=mean_cosine,
        are_cut=partial(networks.are_cut, tokenizer),
    )
