"""A frozen transformers model as an encoder of speech, text or images."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from baselines import hub
from baselines.encoders.cache import Compute, cached, code_hash
from baselines.encoders.encoder import Encoder, Series
from baselines.model_file import Parameters
from baselines.reading.audio import Sound
from baselines.reading.faces import face_crops
from baselines.reading.videos import Video

_WINDOW_SECONDS, _CONTEXT_SECONDS = 20, 2
_SPEECH_STEPS_A_SECOND = 10
_CLIP_FRAMES = 5
_TEXTS_AT_ONCE = 512


class Pretrained(Encoder):
    """What the three modalities share: the model's name and version, and the cache."""

    kind = "pretrained"

    def __init__(self, name: str, network: Any) -> None:
        self.name, self.network = name, network

    def __str__(self) -> str:
        return self.name

    def parameters(self) -> Parameters:
        model = self.network.model
        if model.revision:
            return {"name": f"{model.source}@{model.revision}"}
        return {"folder": model.source, "signature": model.signature}

    def _cached(self, inputs: Sequence[Any], compute: Compute, size: Any) -> Iterator[np.ndarray]:
        def guarded(missing: Sequence[Any]) -> Iterator[np.ndarray]:
            with hub.using(self.name):
                yield from (array.astype(np.float16) for array in compute(missing))

        code = code_hash(self.modality, __file__, Path(__file__).with_name("networks.py"))
        recipe = self.network.model.signature, compute.__name__, code
        return cached(self.name, recipe, inputs, guarded, size)


class Speech(Pretrained):
    """Reads audio in windows of 20 s, each with 2 s of context on both sides."""

    modality = "audio"

    def _pieces(self, sounds: Sequence[Sound]) -> Iterator[Iterator[np.ndarray]]:
        """For each sound, the network's steps in each of its windows."""
        windows = (
            (at, window)
            for at, sound in enumerate(sounds)
            for window in sound.windows(_WINDOW_SECONDS, _CONTEXT_SECONDS)
        )

        def encoded() -> Iterator[tuple[int, np.ndarray]]:
            while batch := list(islice(windows, self.network.WINDOWS_AT_ONCE)):
                arrays = self.network.encode([window.resampled() for _, window in batch])
                for (at, window), steps in zip(batch, arrays, strict=True):
                    yield at, steps[window.steps(self.network.STEPS_A_SECOND)]

        for _, pieces in groupby(encoded(), itemgetter(0)):
            yield (piece for _, piece in pieces)

    def _means_and_spreads(self, sounds: Sequence[Sound]) -> Iterator[np.ndarray]:
        for pieces in self._pieces(sounds):
            sums = [(len(p), p.sum(0, float), np.square(p).sum(0, float)) for p in pieces]
            count, total, squares = map(sum, zip(*sums, strict=True))
            mean = total / count
            yield np.hstack([mean, np.sqrt(np.maximum(squares / count - mean**2, 0))])

    def _steps(self, sounds: Sequence[Sound]) -> Iterator[np.ndarray]:
        size = self.network.STEPS_A_SECOND // _SPEECH_STEPS_A_SECOND
        for pieces in self._pieces(sounds):
            yield np.array(
                [p[at : at + size].mean(0) for p in pieces for at in range(0, len(p), size)]
            )

    def summaries(self, inputs: Sequence[Sound]) -> np.ndarray:
        """The mean and the standard deviation over time."""
        return np.array(list(self._cached(inputs, self._means_and_spreads, Sound.seconds)))

    def series(self, inputs: Sequence[Sound]) -> Iterator[Series]:
        """The mean of each 0.1 s."""
        for values in self._cached(inputs, self._steps, Sound.seconds):
            yield Series(values, _SPEECH_STEPS_A_SECOND, 0.5 / _SPEECH_STEPS_A_SECOND)


class Text(Pretrained):
    """Reads as much of a text as the model can."""

    modality = "text"

    def _means(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            yield from self.network.encode(texts[at : at + _TEXTS_AT_ONCE])

    def summaries(self, inputs: Sequence[str]) -> np.ndarray:
        """The mean over tokens."""
        return np.array(list(self._cached(inputs, self._means, len)))


class Images(Pretrained):
    """Reads a video's frames or a still image, cropped to the face if there is one."""

    modality = "video"

    def _clips(self, videos: Sequence[Video]) -> Iterator[np.ndarray]:
        crops = (face_crops(video.key_frames(_CLIP_FRAMES)) for video in videos)
        encoded = self.network.encode(chain.from_iterable(crops))
        while frames := list(islice(encoded, _CLIP_FRAMES)):
            yield np.hstack([np.mean(frames, axis=0), frames[_CLIP_FRAMES // 2] - frames[0]])

    def _steps(self, videos: Sequence[Video]) -> Iterator[np.ndarray]:
        for video in videos:
            frames = video.frames(video.coarse_stride, colour=True)
            yield np.array(list(self.network.encode(face_crops(frames))))

    def summaries(self, inputs: Sequence[Video]) -> np.ndarray:
        """The mean over five frames, and the change from the first to the middle one."""
        return np.array(list(self._cached(inputs, self._clips, Video.frame_count)))

    def series(self, inputs: Sequence[Video]) -> Iterator[Series]:
        """Up to 15 frames a second."""
        arrays = self._cached(inputs, self._steps, Video.frame_count)
        for video, values in zip(inputs, arrays, strict=True):
            yield Series(values, video.rate / video.coarse_stride)


def pretrained(name: str, signature: str | None = None) -> Pretrained:
    """The encoder for a hub name or a folder. With `signature`, it must be that very model."""
    with hub.using(name):
        from baselines.encoders.networks import network_for

        network = network_for(hub.locate(name))
        if signature not in (None, network.model.signature):
            raise ValueError("its files have changed since training")
    kind = next(kind for kind in (Speech, Text, Images) if kind.modality == network.modality)
    return kind(name.partition("@")[0], network)
