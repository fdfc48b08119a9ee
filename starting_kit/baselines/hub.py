"""Find and load a transformers model, and explain why one cannot be used."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from affectbench.neural.locating import Model, folder_hash, on_hub
from baselines.console import InputError

_NO_TIMM = (
    "'{}' is a timm model, and the baselines load only transformers models. Name one such as "
    "facebook/dinov2-small, or save timm's features as arrays and give them with --features."
)
_TIMM_NAME = re.compile(r"(hf[-_]hub:)?timm[/:]|[^/]*(_patch\d+_|\.\w*in\d+k)[^/]*$")


def _is_timm(name: str) -> bool:
    """Whether a folder's `config.json`, or else the name, is one of timm's."""
    if not Path(name).is_dir():
        return bool(_TIMM_NAME.match(name))
    config = Path(name, "config.json")
    return config.is_file() and bool(
        re.search(rb'"(pretrained_cfg|timm_wrapper)"', config.read_bytes())
    )


@contextmanager
def using(name: str) -> Iterator[None]:
    """Turn any failure to load or run the model into an `InputError` that names it."""
    if _is_timm(name):
        raise InputError(_NO_TIMM.format(name))
    if missing := [library for library in ("torch", "transformers") if not find_spec(library)]:
        raise InputError(
            f"'{name}' needs {' and '.join(missing)}. "
            "Install affectbench with its `pretrained` extra, as baselines/README.md shows."
        )
    try:
        yield
    except InputError:
        raise
    # Model libraries raise all kinds.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
        raise InputError(
            f"The model '{name}' cannot be used: {cause}. Name a transformers model that this "
            "machine can download or has downloaded, or its folder."
        ) from None


def locate(name: str) -> Model:
    """The folder of that name, if there is one; else the hub's `name` or `name@revision`."""
    if (folder := Path(name)).is_dir():
        return Model(str(folder.resolve()), None, f"folder@{folder_hash(folder)}")
    if folder.is_absolute() or name.startswith("."):
        raise FileNotFoundError("there is no such folder")
    from huggingface_hub import hf_hub_download

    model = on_hub(name)
    config = hf_hub_download(model.source, "config.json", revision=model.revision)
    if _is_timm(str(Path(config).parent)):
        raise InputError(_NO_TIMM.format(name))
    return model


def load(model: Model, kind: Any, **options: Any) -> Any:
    """The part of a model that the transformers class `kind` reads. Its own code is never run."""
    from affectbench.neural.networks import quietly

    with quietly():
        return kind.from_pretrained(
            model.source, revision=model.revision, trust_remote_code=False, **options
        )
