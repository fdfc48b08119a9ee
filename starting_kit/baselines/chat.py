"""Generate replies with a transformers vision-language or chat model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from affectbench.neural.locating import Model
from affectbench.neural.networks import DEVICE, load_config, load_part, quietly

_IMAGE_SIZE = 448, 448


class Chat:
    """A model that is loaded when first asked. It decodes greedily, so replies repeat."""

    BATCH = {"cpu": 1, "cuda": 8}[DEVICE]

    def __init__(self, model: Model) -> None:
        self.model = model
        self.sees = "vision_config" in load_config(model)

    @cached_property
    def _processor(self) -> Any:
        kind = transformers.AutoProcessor if self.sees else transformers.AutoTokenizer
        processor = load_part(kind, self.model)
        if not processor.chat_template:
            raise ValueError("it has no chat template, so it is no chat model")
        tokenizer = processor.tokenizer if self.sees else processor
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        if self.sees:
            # Some would enlarge a face and cut it into 17 tiles.
            processor.image_processor.do_image_splitting = False
        return processor

    @cached_property
    def _module(self) -> Any:
        kind = (
            transformers.AutoModelForImageTextToText
            if self.sees
            else transformers.AutoModelForCausalLM
        )
        dtype = "auto" if DEVICE == "cuda" else torch.float32
        return load_part(kind, self.model, dtype=dtype).to(DEVICE).eval()

    def _content(self, prompt: str, frames: Sequence[np.ndarray]) -> Any:
        images = list(map(Image.fromarray, frames))
        for image in images:
            image.thumbnail(_IMAGE_SIZE)
        parts = [*({"type": "image", "image": i} for i in images), {"type": "text", "text": prompt}]
        return parts if self.sees else prompt

    def reply(self, asked: Sequence[tuple[str, Sequence[np.ndarray]]], tokens: int) -> list[str]:
        """A reply of at most `tokens` to each prompt and its RGB frames."""
        padding = {"processor_kwargs": {"padding": True}} if self.sees else {"padding": True}
        inputs = self._processor.apply_chat_template(
            [[{"role": "user", "content": self._content(*one)}] for one in asked],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **padding,
        ).to(DEVICE)
        with torch.inference_mode(), quietly():
            generated = self._module.generate(**inputs, max_new_tokens=tokens, do_sample=False)
        new = generated[:, inputs["input_ids"].shape[1] :]
        return [
            text.strip() for text in self._processor.batch_decode(new, skip_special_tokens=True)
        ]
