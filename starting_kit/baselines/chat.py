"""Generate replies with a transformers vision-language or chat model."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from PIL import Image

from affectbench.neural.locating import locate
from affectbench.neural.networks import DEVICE, load_config, load_part, quietly
from affectbench.targets.reasoning import final_text
from baselines.console import using


class Chat:
    """A model that is loaded when first asked. It decodes greedily, so replies repeat."""

    BATCH = {"cpu": 1, "cuda": 8}[DEVICE]

    def __init__(self, name: str, tokens: int) -> None:
        self.name, self.model, self.tokens = name, locate(name), tokens
        self.sees = "vision_config" in load_config(self.model)
        self.recipe = self.model.signature, str(tokens)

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

    def _content(self, prompt: str, images: Sequence[Image.Image]) -> Any:
        parts = [*({"type": "image", "image": i} for i in images), {"type": "text", "text": prompt}]
        return parts if self.sees else prompt

    def _answer(self, prompt: Any, reply: Any) -> str:
        """The reply without its reasoning, whose marks may be special tokens."""
        tokenizer = self._processor.tokenizer if self.sees else self._processor
        last_mark = re.split(r"(?=[<\[◁])", tokenizer.decode(prompt))[-1]
        # A template may open the thought, so that all that follows is reasoning.
        opening = "" if final_text(f"{last_mark} word") else "<think>"
        text = final_text(opening + tokenizer.decode(reply))
        for token in tokenizer.all_special_tokens:
            text = text.replace(token, "")
        return text.strip()

    def reply(self, asked: Sequence[tuple[str, Sequence[Image.Image]]]) -> list[str]:
        """The answer to each prompt and its images."""
        padding = {"processor_kwargs": {"padding": True}} if self.sees else {"padding": True}
        with using(self.name), torch.inference_mode(), quietly():
            inputs = self._processor.apply_chat_template(
                [[{"role": "user", "content": self._content(*one)}] for one in asked],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                **padding,
            ).to(DEVICE)
            generated = self._module.generate(**inputs, max_new_tokens=self.tokens, do_sample=False)
        length = inputs["input_ids"].shape[1]
        return [self._answer(ids[:length], ids[length:]) for ids in generated]
