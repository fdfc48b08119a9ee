"""Find the models and recordings that a metric needs, and name them alike on every machine."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.files.walking import files_in
from affectbench.neural.settings import Setup
from affectbench.problems import printable
from affectbench.reading.columns import media_stem

_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")


@dataclass(frozen=True)
class Model:
    """One fixed version of a model."""

    source: str
    """A hub name or a folder."""
    revision: str | None
    signature: str


@contextmanager
def loading(setting: str, setup: Setup) -> Iterator[Model]:
    """The model that a setting names. Any failure to load it is reported as the organizer's."""
    try:
        yield locate(setup.settings[setting], setup.folder)
    except (OrganizerError, ImportError):
        raise
    # Model libraries raise all kinds.
    except Exception as error:
        raise OrganizerError(f"{setting}: {unusable(setup.settings[setting], error)}") from None


def unusable(name: str, error: Exception) -> str:
    """Why a model cannot be used, and what to do."""
    cause = str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
    return (
        f"'{name}' cannot be loaded: {cause}. Name a transformers model that this machine can "
        "download or has downloaded (hf download NAME), or a model's folder."
    )


def locate(name: str, within: Path = Path()) -> Model:
    """The folder of that name, if there is one; else the hub's `name` or `name@revision`."""
    if (folder := within / name).is_dir():
        return Model(str(folder.resolve()), None, f"folder@{folder_hash(folder)}")
    if Path(name).is_absolute() or name.startswith("."):
        raise FileNotFoundError("there is no such folder")
    return _on_hub(name)


@cache
def _on_hub(name: str) -> Model:
    """The version that is there now."""
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    # The hub's cache keeps a file in a folder named after its commit, so this works offline too.
    commit = Path(hf_hub_download(repository, "config.json", revision=revision or None)).parent.name
    return Model(repository, commit, f"{repository}@{commit[:12]}")


def find_recordings(media: Path, ids: Sequence[str]) -> list[Path]:
    """For each id, the audio file of that name anywhere under `media`."""
    named = defaultdict(list)
    for path in files_in(media).values():
        if path.suffix.lower() in _SUFFIXES:
            named[path.stem.casefold()].append(path)
    found = [named[media_stem(name)] for name in ids]
    if missing := [name for name, paths in zip(ids, found, strict=True) if not paths]:
        raise OrganizerError(
            f"clapscore: {media} lacks the recordings of {len(missing):,} of {len(ids):,} "
            f"utterances, such as {printable(missing[0])}. Add them as <id>.wav (or .flac, .ogg, "
            ".mp3), or ask for clap_text, which needs no audio."
        )
    for paths in found:
        if len(paths) > 1:
            raise OrganizerError(f"clapscore: {paths[0]} and {paths[1]} have one id. Keep one.")
    return [paths[0] for paths in found]


def folder_hash(folder: Path) -> str:
    """A short hash of the names and content of a folder's files."""
    lines = (f"{name} {file_hash(path)}\n" for name, path in files_in(folder).items())
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:12]


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it has changed."""
    status = path.stat()
    return _file_hash(path.resolve(), status.st_size, status.st_mtime_ns)


@cache
def _file_hash(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
