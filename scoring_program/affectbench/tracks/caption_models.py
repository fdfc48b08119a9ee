"""The settings and scores of the caption metrics that need a model. No model is loaded here."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from affectbench.errors import OrganizerError
from affectbench.problems import printable, suggestion
from affectbench.tracks.declaration import Score, Setting, Settings, WorkerNeeds

MEDIA, CACHE = "media", "cache"
"""Folders beside `labels.csv`."""
_LOADING_SECONDS = 30


@dataclass(frozen=True)
class ModelMetric:
    """A name in `model_metrics`, and of a module in `affectbench.neural`."""

    scores: tuple[Score, ...]
    models: tuple[str, ...]
    """The settings that name its models."""
    seconds: float
    """A rough time for one utterance on two CPU cores, with an empty cache."""


_BERTSCORE = Score(
    "cap_bertscore",
    "BERTScore",
    "Mean F1 of greedily matched token vectors, against the best reference; no IDF, no rescaling.",
    low=-1,
)
_SPIDER = Score(
    "cap_spider",
    "SPIDEr (adapted)",
    "The mean of CIDEr-D and SPICE, from 0 to 5.5. Adapted: SPICE's tuples come from a Chinese "
    "dependency parse, so it is not comparable with published SPIDEr.",
    high=5.5,
)
_SPICE = Score(
    "cap_spice",
    "SPICE (adapted)",
    "Mean F1 of object, attribute and relation tuples. Adapted: they come from a Chinese "
    "dependency parse, not the English scene-graph parser, and match only if equal.",
)
_FENSE = Score(
    "cap_fense",
    "FENSE (adapted)",
    "Mean sentence-vector cosine to the references. Adapted: a multilingual encoder replaces the "
    "English one, and disfluency is penalized only if the organizer names a detector.",
    low=-1,
)
_CLAPSCORE = Score(
    "cap_clapscore",
    "CLAPScore",
    "Mean cosine of the CLAP vectors of a caption and the middle of its recording. Public CLAP "
    "models learned from English text.",
    low=-1,
)
_CLAP_TEXT = Score(
    "cap_clap_text",
    "CLAPScore to references",
    "Mean cosine of the CLAP vectors of a caption and its references; no audio is used. Public "
    "CLAP models learned from English text.",
    low=-1,
)
METRICS = {
    "bertscore": ModelMetric((_BERTSCORE,), ("bertscore_model",), 1.0),
    "spider": ModelMetric((_SPIDER, _SPICE), ("spice_parser",), 0.1),
    "fense": ModelMetric((_FENSE,), ("fense_model", "fense_detector"), 0.2),
    "clapscore": ModelMetric((_CLAPSCORE,), ("clap_model",), 2.0),
    "clap_text": ModelMetric((_CLAP_TEXT,), ("clap_model",), 3.0),
}


def _metric_names(value: Any) -> list[str]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    names = [] if names is None else names
    known = f"write a list out of [{', '.join(METRICS)}]"
    if not isinstance(names, list):
        raise ValueError(known)
    asked = [str(name).strip().casefold() for name in names]
    for name in asked:
        if name not in METRICS:
            hint = suggestion(name, METRICS)
            raise ValueError(f"'{printable(name)}' is no model metric.{hint} Please {known}")
    return [name for name in METRICS if name in asked]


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


# None is signed: the signature gets each model's revision and the synonyms' hash instead.
SETTINGS = tuple(
    Setting(name, default, about, parse, signed=False)
    for name, default, about, parse in (
        ("model_metrics", [], f"Metrics to add, out of {', '.join(METRICS)}.", _metric_names),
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


def scores(settings: Settings) -> list[Score]:
    """The scores that `model_metrics` adds."""
    return [score for name in settings["model_metrics"] for score in METRICS[name].scores]


def worker_needs(settings: Settings, utterances: int) -> WorkerNeeds:
    """Any model metric needs torch or spaCy, which the stock image lacks."""
    if not (names := settings["model_metrics"]):
        return WorkerNeeds()
    seconds = _LOADING_SECONDS + utterances * sum(METRICS[name].seconds for name in names)
    reason = f"model_metrics ({', '.join(names)}) needs the models and the neural extra"
    return WorkerNeeds(stock_image=False, reason=reason, seconds=seconds)


def reference_files(settings: Settings, folder: Path) -> list[str]:
    """What scoring reads in `folder`. Hub names and absolute paths are the worker's to resolve."""
    metrics = settings["model_metrics"]
    needed = [settings["synonyms"], MEDIA if "clapscore" in metrics else None]
    optional = [settings[key] for name in metrics for key in METRICS[name].models]
    optional += [CACHE] if metrics else []
    found = set()
    for name in filter(None, [*needed, *optional]):
        if Path(name).is_absolute():
            continue
        if (folder / name).exists():
            found.add(Path(name).as_posix())
        elif name in needed:
            raise OrganizerError(f"{folder / name} is missing, and the settings need it.")
    return sorted(found)
