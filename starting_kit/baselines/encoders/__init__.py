"""Encoders turn one modality into features. Each modality has one that needs no download."""

from collections.abc import Sequence
from pathlib import Path

from affectbench.neural.locating import locate
from affectbench.problems import printable
from baselines.console import InputError, using
from baselines.data import Data
from baselines.encoders.acoustics import Acoustics
from baselines.encoders.arrays import Arrays
from baselines.encoders.encoder import Encoder
from baselines.encoders.face_motion import FaceMotion
from baselines.encoders.gradients import Gradients
from baselines.encoders.tfidf import Tfidf
from baselines.model_file import Parameters
from baselines.reading.inputs import main_modality

# Of several for one modality, the last is used for training.
_BUILT_IN: tuple[type[Encoder], ...] = (Acoustics, FaceMotion, Gradients, Tfidf)
_KINDS = {kind.kind: kind for kind in _BUILT_IN} | {Arrays.kind: Arrays}


def choose(
    data: Data,
    modalities: Sequence[str] = (),
    models: Sequence[str] = (),
    folders: Sequence[Path] = (),
    feature_rate: float | None = None,
    only: str | None = None,
) -> list[Encoder]:
    """The built-in encoders of `modalities`, pretrained `models`, and the arrays in `folders`.

    Without models and arrays, that of `only` or else of the track's main modality comes first.
    """
    built_in = {kind.modality: kind for kind in _BUILT_IN}
    if only and (modalities or models or folders):
        raise InputError("--only leaves no room for another encoder. To add one, use --with.")
    default = [] if models or folders else [only or main_modality(data)]
    return [
        *(built_in[modality]() for modality in dict.fromkeys([*default, *modalities])),
        *map(encoder_for, dict.fromkeys(models)),
        *(Arrays(folder, feature_rate or 0) for folder in folders),
    ]


def encoder_for(name: str, signature: str = "") -> Encoder:
    """The encoder for a hub name or a folder. With `signature`, it must be that very model."""
    with using(name):
        from baselines.encoders.pretrained import class_for

        model = locate(name)
        if signature and signature != model.signature:
            raise ValueError("its files have changed since training")
        return class_for(model)(name.partition("@")[0], model)


def restore(described: Parameters, beside: Path, folders: Sequence[Path] = ()) -> list[Encoder]:
    """The encoders of a model file that lies in `beside`. `folders` replace those of its arrays."""
    encoders = []
    for at in range(len(described)):
        arguments = dict(described[str(at)])
        if (kind := str(arguments.pop("kind"))) == "pretrained":
            # The folder may have moved along with the model file.
            folder = beside.resolve() / str(arguments.get("folder", ""))
            moved = beside.resolve() / folder.name
            name = arguments.get("name", next(filter(Path.is_dir, (folder, moved)), folder))
            encoders.append(encoder_for(str(name), str(arguments.get("signature", ""))))
        elif kind in _KINDS:
            encoders.append(_KINDS[kind](**arguments))
        else:
            raise InputError(
                f"The model needs the encoder '{printable(kind)}'. "
                "Use the copy of the baselines that trained it."
            )
    arrays = [encoder for encoder in encoders if isinstance(encoder, Arrays)]
    if folders and arrays and len(folders) != len(arrays):
        raise InputError(
            f"The model was trained with {len(arrays)} --features, and you gave {len(folders)}. "
            "Give as many, in the same order."
        )
    for encoder, folder in zip(arrays, folders, strict=False):
        encoder.folder = folder
    return encoders
