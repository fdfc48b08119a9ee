"""Run a frozen transformers model on speech, text or images.

Each layer's output is normalized, and the layers are averaged in three bands: low, middle and top.
The heads choose among the bands, since a model's last layer is often not its best for emotion.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from affectbench.neural.locating import Model
from affectbench.neural.networks import DEVICE, load_config, load_tokenizer, quietly, run_batches
from baselines import hub
from baselines.reading.audio import RATE

_BANDS = 3
# What one batch may hold.
_SAMPLES = {"cpu": 24, "cuda": 480}[DEVICE] * RATE
_IMAGES = {"cpu": 8, "cuda": 128}[DEVICE]
# Weights that no frozen encoder uses, and that many checkpoints lack.
_UNUSED = ("pooler.", "masked_spec_embed", "mask_token")


def _bands(layers: Sequence[torch.Tensor]) -> torch.Tensor:
    """From tensors of (item, step, width) to one of (item, step, band, width)."""
    normal = [functional.layer_norm(layer, layer.shape[-1:]) for layer in layers]
    bands = np.array_split(np.arange(len(layers)), min(_BANDS, len(layers)))
    return torch.stack([sum(normal[at] for at in band) / len(band) for band in bands], dim=2)


class Network:
    """A model and its preprocessor, loaded when first used."""

    modality: str

    def __init__(self, model: Model) -> None:
        self.model = model

    def _weights(self, kind: Any, **options: Any) -> Any:
        module, report = hub.load(
            self.model, kind, dtype=torch.float32, output_loading_info=True, **options
        )
        # transformers would fill them with random numbers.
        if missing := [k for k in report["missing_keys"] if not any(u in k for u in _UNUSED)]:
            raise ValueError(f"it lacks weights such as {min(missing)}")
        return module.to(DEVICE).eval()

    @cached_property
    def module(self) -> Any:
        return self._weights(transformers.AutoModel)

    @cached_property
    def preprocessor(self) -> Any:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write what is needed to load this network with no connection."""
        with quietly():
            self.module.save_pretrained(folder, save_original_format=False)
            self.preprocessor.save_pretrained(folder)


class SpeechNetwork(Network):
    """wav2vec 2.0, HuBERT, WavLM and others that read the waveform."""

    modality = "audio"
    STEPS_A_SECOND = 50
    WINDOWS_AT_ONCE = {"cpu": 12, "cuda": 64}[DEVICE]

    @cached_property
    def preprocessor(self) -> Any:
        return hub.load(self.model, transformers.AutoFeatureExtractor)

    def _layers(self, inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        return self.module(inputs, output_hidden_states=True).hidden_states[1:]

    def encode(self, sounds: Sequence[np.ndarray]) -> list[np.ndarray]:
        """An array of (step, band, width) for each sound, which is at most 30 s long.

        A sound is padded to the next half second and batched only with others of that length.
        So no mask is needed, and its features do not depend on what else is in the batch.
        """
        by_length = defaultdict(list)
        encoded: dict[int, np.ndarray] = {}
        for at, sound in enumerate(sounds):
            # The margin lets a convolution without padding give the last step too.
            by_length[-(-(len(sound) + RATE // 40) // (RATE // 2)) * (RATE // 2)].append(at)
        for length, waiting in by_length.items():
            for batch in np.array_split(waiting, -(-len(waiting) // max(1, _SAMPLES // length))):
                prepared = self.preprocessor(
                    [sounds[at] for at in batch],
                    sampling_rate=RATE,
                    padding="max_length",
                    max_length=length,
                    return_attention_mask=True,
                    return_tensors="pt",
                )
                with torch.inference_mode():
                    inputs = prepared[self.module.main_input_name].to(DEVICE)
                    encoded |= zip(batch, _bands(self._layers(inputs)).cpu().numpy(), strict=True)
        return [encoded[at] for at in range(len(sounds))]


class WhisperNetwork(SpeechNetwork):
    """Whisper's encoder. Its decoder is never loaded."""

    @cached_property
    def module(self) -> Any:
        return self._weights(WhisperEncoder, key_mapping={r"^(model\.)?encoder\.": ""})

    def _layers(self, inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        # The module's own `forward` insists on 30 s, which is eight times the work for a 4 s clip.
        encoder, layers = self.module, []
        hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(inputs)))).mT
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            layers.append(hidden := layer(hidden, None))
        return [*layers[:-1], encoder.layer_norm(hidden)]


class TextNetwork(Network):
    """BERT and its kin, sentence encoders, and language models."""

    modality = "text"

    @cached_property
    def preprocessor(self) -> Any:
        tokenizer = load_tokenizer(self.model)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        """An array of (band, width) for each text: the mean over its tokens."""
        module = self.module.get_encoder() if self.module.config.is_encoder_decoder else self.module

        def forward(batch: Any) -> torch.Tensor:
            bands = _bands(module(**batch, output_hidden_states=True).hidden_states[1:])
            mask = batch["attention_mask"][..., None, None]
            return (bands * mask).sum(dim=1) / mask.sum(dim=1)

        # Some tokenizers give no token at all for an empty text.
        return run_batches(self.preprocessor, [text or "." for text in texts], forward)


class ImageNetwork(Network):
    """Vision transformers, convolutional networks, and the image half of CLIP and its kin."""

    modality = "video"

    @cached_property
    def preprocessor(self) -> Any:
        return hub.load(self.model, transformers.AutoImageProcessor)

    def encode(self, images: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """An array of (band, width) for each RGB image: the mean over its patches."""
        module, waiting = getattr(self.module, "vision_model", self.module), iter(images)
        while batch := list(islice(waiting, _IMAGES)):
            prepared = self.preprocessor(
                batch, return_tensors="pt", input_data_format="channels_last"
            )
            with torch.inference_mode():
                output = module(prepared["pixel_values"].to(DEVICE), output_hidden_states=True)
                # Where the layers narrow in stages, only the last stage's are of one shape.
                shape = output.hidden_states[-1].shape
                layers = [layer for layer in output.hidden_states[1:] if layer.shape == shape]
                if len(shape) == 4:
                    layers = [layer.flatten(2).mT for layer in layers]
                means = _bands(layers).mean(dim=1).cpu().numpy()
            yield from means


def network_for(model: Model) -> Network:
    """The network that suits a model, judged by its `config.json`."""
    config = load_config(model)
    if config.model_type == "whisper":
        return WhisperNetwork(model)
    if "conv_stride" in config:
        if np.prod(config.conv_stride) * SpeechNetwork.STEPS_A_SECOND != RATE:
            raise ValueError("its steps are not 20 ms long")
        return SpeechNetwork(model)
    if "vision_config" in config or "num_channels" in config:
        return ImageNetwork(model)
    if transformers.MODEL_MAPPING[type(config)].main_input_name == "input_ids":
        return TextNetwork(model)
    raise ValueError("it is not Whisper, a wav2vec 2.0, HuBERT or WavLM, a text or an image model")
