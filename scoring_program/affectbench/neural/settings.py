"""The settings that a model metric is given, and what it provides. No model is loaded here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from affectbench.errors import OrganizerError
from affectbench.metrics.metric import ModelMetric
from affectbench.metrics.registry import MODELS
from affectbench.problems import printable, suggestion
from affectbench.settings import Setting, Settings

MEDIA, CACHE = "media", "cache"
"""Folders beside `labels.csv`."""
LOADING_SECONDS = 30


@dataclass(frozen=True)
class Setup:
    """All that finding a track's models takes."""

    settings: Settings
    folder: Path
    """That of the labels. Relative paths start there."""


@dataclass(frozen=True)
class Scorer:
    """A metric with its models loaded."""

    encoder: str
    """Names all that `encode` depends on, for the signature and the cache."""
    encode: Callable[[Sequence[str]], list[np.ndarray]]
    """An array for each text. The arrays differ in their first axis at most."""
    compare: Callable[[np.ndarray, list[np.ndarray]], float]
    """The score of one encoded caption, given its encoded references."""
    are_cut: Callable[[Sequence[str]], list[bool]] = lambda texts: [False] * len(texts)
    """Which texts are longer than the model reads."""
    listen: Callable[[Sequence[Path]], list[np.ndarray]] | None = None
    """Encodes recordings, for a metric that compares with them instead of the references."""
    weigh: Callable[[Sequence[str]], np.ndarray] = lambda texts: np.ones(len(texts))
    """A factor for each caption's score."""
    provenance: Mapping[str, str] = field(default_factory=dict)
    """Further facts for the signature."""


def mean_cosine(caption: np.ndarray, references: list[np.ndarray]) -> float:
    """A `Scorer.compare` for vectors of length 1."""
    return float(np.clip(np.mean([caption @ truth for truth in references]), -1, 1))


def _metric_names(value: Any) -> list[str]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    names = [] if names is None else names
    known = f"write a list out of [{', '.join(MODELS)}]"
    if not isinstance(names, list):
        raise ValueError(known)
    asked = [str(name).strip().casefold() for name in names]
    for name in asked:
        if name not in MODELS:
            hint = suggestion(name, MODELS)
            raise ValueError(f"'{printable(name)}' is no model metric.{hint} Please {known}")
    return [name for name in MODELS if name in asked]


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("write a name or a path")
    name = value.strip().replace("\\", "/")
    path = PurePosixPath(name)
    # The whole folder, or its neighbours, would otherwise be packed into the bundle.
    if ".." in path.parts or not path.name:
        raise ValueError("write a path inside the track's folder, or an absolute one")
    return name


def _optional_name(value: Any) -> str | None:
    return None if value is None else _name(value)


def _layer(value: Any) -> int:
    if type(value) is not int or value < 1:
        raise ValueError("write a whole number from 1")
    return value


REQUEST = Setting(
    "model_metrics",
    [],
    f"Metrics to add, out of {', '.join(MODELS)}.",
    _metric_names,
    public=False,
)
# None is signed: the signature gets each model's revision and the synonyms' hash instead.
SETTINGS = tuple(
    Setting(name, default, about, parse, public=False)
    for name, default, about, parse in (
        ("bertscore_model", "google-bert/bert-base-chinese", "BERTScore's encoder.", _name),
        ("bertscore_layer", 8, "The layer whose vectors BERTScore compares.", _layer),
        ("spice_parser", "zh_core_web_sm", "The spaCy pipeline that parses for SPICE.", _name),
        (
            "fense_model",
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "FENSE's sentence encoder.",
            _name,
        ),
        ("fense_detector", None, "A text classifier that finds disfluency.", _optional_name),
        ("fense_detector_label", None, "Its label that means disfluent.", _optional_name),
        ("clap_model", "laion/larger_clap_music_and_speech", "CLAPScore's model.", _name),
        ("synonyms", None, "A synonym table or WordNet for METEOR.", _optional_name),
    )
)


def reference_files(models: Sequence[ModelMetric], setup: Setup) -> list[str]:
    """What scoring reads beside the labels. Hub names and absolute paths are the worker's."""
    settings, folder = setup.settings, setup.folder
    needed = [settings.get("synonyms"), *(MEDIA for model in models if model.listens)]
    optional = [settings[key] for model in models for key in model.settings]
    optional += [CACHE] if models else []
    found = set()
    for name in filter(None, [*needed, *optional]):
        if Path(name).is_absolute():
            continue
        if (folder / name).exists():
            found.add(Path(name).as_posix())
        elif name in needed:
            raise OrganizerError(f"{folder / name} is missing, and the settings need it.")
    return sorted(found)
