"""CLAPScore (Xiao et al., 2024): the cosine of a caption and its recording."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from scipy.signal import resample_poly
from transformers import ClapFeatureExtractor, ClapModel

from affectbench.errors import OrganizerError
from affectbench.neural import clap_text, networks
from affectbench.neural.locating import loading
from affectbench.neural.settings import Scorer, Setup
from affectbench.reading.sound import open_sound


def load(setup: Setup) -> Scorer:
    """Both sides of CLAP."""
    scorer = clap_text.load(setup)
    with loading("clap_model", setup) as model:
        clap = networks.load_network(ClapModel, model)
        extractor = networks.load_part(ClapFeatureExtractor, model)
    return replace(
        scorer,
        encoder=scorer.encoder + ",as-short" * clap.config.audio_config.enable_fusion,
        listen=lambda paths: [_listen(clap, extractor, path) for path in paths],
    )


def middle(path: Path, rate: int, length: int) -> np.ndarray:
    """At most `length` samples from the middle of a recording, in mono at `rate`."""
    try:
        with open_sound(path) as (file, frames):
            channels, own_rate = file.read(frames, "float32", always_2d=True), file.samplerate
    except (soundfile.SoundFileError, OSError):
        raise OrganizerError(f"{path} cannot be read as audio. Convert it to WAV.") from None
    if not channels.size or not np.isfinite(channels).all():
        raise OrganizerError(f"{path} holds no sound. Replace it.")
    samples = resample_poly(channels.mean(axis=1), rate, own_rate)
    start = max(0, len(samples) - length) // 2
    return samples[start : start + length]


def _listen(clap: Any, extractor: Any, path: Path) -> np.ndarray:
    # The extractor would crop a longer clip at random.
    samples = middle(path, extractor.sampling_rate, extractor.nb_max_samples)
    features = extractor(samples, sampling_rate=extractor.sampling_rate, return_tensors="pt")
    # For a fusion model it marks one clip as long even if none is. LAION's code does so only in
    # training.
    features["is_longer"][:] = False
    with torch.inference_mode():
        heard = clap.audio_model(**features.to(device=networks.DEVICE, dtype=torch.float32))
        vector = clap.audio_projection(heard.pooler_output)[0]
        return torch.nn.functional.normalize(vector, dim=-1).cpu().numpy()
