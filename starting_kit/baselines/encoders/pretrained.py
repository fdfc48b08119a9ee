"""A frozen transformers model as an encoder of speech, text or images.

Each layer's output is normalized, and the layers are averaged in three bands: low, middle and top.
The heads choose among the bands, since a model's last layer is often not its best for emotion.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from affectbench.neural import networks
from affectbench.neural.locating import Model, locate
from affectbench.neural.networks import DEVICE
from baselines.console import using
from baselines.encoders.cache import Compute, cached, with_face
from baselines.encoders.encoder import Encoder, Series
from baselines.model_file import Parameters
from baselines.reading.audio import RATE, Sound
from baselines.reading.faces import CLIP_FRAMES, face_crops
from baselines.reading.videos import Video

_BANDS = 3
_WINDOW_SECONDS, _CONTEXT_SECONDS = 20, 2
_MODEL_STEPS_A_SECOND, _KEPT_STEPS_A_SECOND = 50, 10
# What one batch may hold.
_SAMPLES = {"cpu": 24, "cuda": 480}[DEVICE] * RATE
_WINDOWS = {"cpu": 12, "cuda": 64}[DEVICE]
_IMAGES = {"cpu": 8, "cuda": 128}[DEVICE]
_TEXTS = 512
_WHISPERS_ENCODER = {r"^(model\.)?encoder\.": ""}


def _bands(layers: Sequence[torch.Tensor]) -> torch.Tensor:
    """From tensors of (item, step, width) to one of (item, step, band, width)."""
    normal = [functional.layer_norm(layer, layer.shape[-1:]) for layer in layers]
    bands = np.array_split(np.arange(len(layers)), min(_BANDS, len(layers)))
    return torch.stack([sum(normal[at] for at in band) / len(band) for band in bands], dim=2)


class Pretrained(Encoder):
    """A model and its preprocessor, which are loaded only if the cache lacks some features."""

    kind = "pretrained"
    reader: Any
    """The transformers class that loads its preprocessor."""

    def __init__(self, name: str, model: Model) -> None:
        self.name, self.model = name, model

    def parameters(self) -> Parameters:
        if self.model.revision:
            return {"name": f"{self.model.source}@{self.model.revision}"}
        return {"folder": self.model.source, "signature": self.model.signature}

    @cached_property
    def module(self) -> Any:
        return networks.read_network(transformers.AutoModel, self.model)

    @cached_property
    def preprocessor(self) -> Any:
        return networks.load_part(self.reader, self.model)

    def packed(self, folder: Path) -> Parameters:
        # Tracks that use one model share its folder.
        weights = folder / f"encoder-{self.model.signature[-12:]}"
        with using(self.name), networks.quietly():
            self.module.save_pretrained(weights, save_original_format=False)
            self.preprocessor.save_pretrained(weights)
        return {"folder": weights.name, "signature": locate(str(weights)).signature}

    def _cached(self, inputs: Sequence[Any], compute: Compute) -> Iterator[np.ndarray]:
        def guarded(missing: Sequence[Any]) -> Iterator[tuple[np.ndarray, bool]]:
            with using(self.name):
                for array, has_face in map(with_face, compute(missing)):
                    yield array.astype(np.float16), has_face

        return cached(self.name, guarded, inputs, self.model.signature, compute.__name__)


class Speech(Pretrained):
    """wav2vec 2.0, HuBERT and WavLM. Reads windows of 20 s, with 2 s of context on both sides."""

    modality = "audio"
    reader = transformers.AutoFeatureExtractor

    def _layers(self, inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        return self.module(inputs, output_hidden_states=True).hidden_states[1:]

    def _encode(self, sounds: Sequence[np.ndarray]) -> list[np.ndarray]:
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

    def _pieces(self, sounds: Sequence[Sound]) -> Iterator[Iterator[np.ndarray]]:
        """For each sound, the network's steps in each of its windows."""
        windows = (
            (at, window)
            for at, sound in enumerate(sounds)
            for window in sound.windows(_WINDOW_SECONDS, _CONTEXT_SECONDS)
        )

        def encoded() -> Iterator[tuple[int, np.ndarray]]:
            while batch := list(islice(windows, _WINDOWS)):
                arrays = self._encode([window.resampled() for _, window in batch])
                for (at, window), steps in zip(batch, arrays, strict=True):
                    yield at, steps[window.steps(_MODEL_STEPS_A_SECOND)]

        for _, pieces in groupby(encoded(), itemgetter(0)):
            yield (piece for _, piece in pieces)

    def _means_and_spreads(self, sounds: Sequence[Sound]) -> Iterator[np.ndarray]:
        for pieces in self._pieces(sounds):
            sums = [(len(p), p.sum(0, float), np.square(p).sum(0, float)) for p in pieces]
            count, total, squares = map(sum, zip(*sums, strict=True))
            mean = total / count
            yield np.hstack([mean, np.sqrt(np.maximum(squares / count - mean**2, 0))])

    def _steps(self, sounds: Sequence[Sound]) -> Iterator[np.ndarray]:
        size = _MODEL_STEPS_A_SECOND // _KEPT_STEPS_A_SECOND
        for pieces in self._pieces(sounds):
            yield np.array(
                [p[at : at + size].mean(0) for p in pieces for at in range(0, len(p), size)]
            )

    def summaries(self, inputs: Sequence[Sound]) -> np.ndarray:
        """The mean and the standard deviation over time."""
        return np.array(list(self._cached(inputs, self._means_and_spreads)))

    def series(self, inputs: Sequence[Sound]) -> Iterator[Series]:
        """The mean of each 0.1 s."""
        for values in self._cached(inputs, self._steps):
            yield Series(values, _KEPT_STEPS_A_SECOND, 0.5 / _KEPT_STEPS_A_SECOND)


class Whisper(Speech):
    """Whisper's encoder. Its decoder is never loaded."""

    @cached_property
    def module(self) -> Any:
        return networks.read_network(WhisperEncoder, self.model, key_mapping=_WHISPERS_ENCODER)

    def _layers(self, inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        # The module's own `forward` insists on 30 s, which is eight times the work for a 4 s clip.
        encoder, layers = self.module, []
        hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(inputs)))).mT
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            layers.append(hidden := layer(hidden, None))
        return [*layers[:-1], encoder.layer_norm(hidden)]


class Text(Pretrained):
    """BERT and its kin, sentence encoders, and language models. A long text is cut."""

    modality = "text"

    @cached_property
    def preprocessor(self) -> Any:
        tokenizer = networks.load_tokenizer(self.model)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def _means(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        module = self.module.get_encoder() if self.module.config.is_encoder_decoder else self.module

        def forward(batch: Any) -> torch.Tensor:
            bands = _bands(module(**batch, output_hidden_states=True).hidden_states[1:])
            mask = batch["attention_mask"][..., None, None]
            return (bands * mask).sum(dim=1) / mask.sum(dim=1)

        for at in range(0, len(texts), _TEXTS):
            # Some tokenizers give no token at all for an empty text.
            some = [text or "." for text in texts[at : at + _TEXTS]]
            yield from networks.run_batches(self.preprocessor, some, forward)

    def summaries(self, inputs: Sequence[str]) -> np.ndarray:
        """The mean over tokens."""
        return np.array(list(self._cached(inputs, self._means)))


class Images(Pretrained):
    """Vision transformers, convolutional networks, and CLIP's image half, on face crops."""

    modality = "video"
    reader = transformers.AutoImageProcessor

    def _encode(self, images: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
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

    def _clips(self, videos: Sequence[Video]) -> Iterator[tuple[np.ndarray, bool]]:
        found: deque[bool] = deque()

        def crops() -> Iterator[np.ndarray]:
            for faces, has_face in (face_crops(video, CLIP_FRAMES) for video in videos):
                found.append(has_face)
                yield from faces

        encoded = self._encode(crops())
        while frames := list(islice(encoded, CLIP_FRAMES)):
            change = frames[CLIP_FRAMES // 2] - frames[0]
            yield np.hstack([np.mean(frames, axis=0), change]), found.popleft()

    def _steps(self, videos: Sequence[Video]) -> Iterator[tuple[np.ndarray, bool]]:
        for crops, found in map(face_crops, videos):
            yield np.array(list(self._encode(crops))), found

    def summaries(self, inputs: Sequence[Video]) -> np.ndarray:
        """The mean over five frames, and the change from the first to the middle one."""
        return np.array(list(self._cached(inputs, self._clips)))

    def series(self, inputs: Sequence[Video]) -> Iterator[Series]:
        """Up to 15 frames a second."""
        arrays = self._cached(inputs, self._steps)
        for video, values in zip(inputs, arrays, strict=True):
            yield Series(values, video.rate / video.coarse_stride)


def class_for(model: Model) -> type[Pretrained]:
    """The encoder that suits a model, judged by its `config.json`."""
    config = networks.load_config(model)
    if config.model_type == "whisper":
        return Whisper
    if "conv_stride" in config:
        if np.prod(config.conv_stride) * _MODEL_STEPS_A_SECOND != RATE:
            raise ValueError("its steps are not 20 ms long")
        return Speech
    if "vision_config" in config or "num_channels" in config:
        return Images
    if transformers.MODEL_MAPPING[type(config)].main_input_name == "input_ids":
        return Text
    raise ValueError("it is not Whisper, a wav2vec 2.0, HuBERT or WavLM, a text or an image model")
