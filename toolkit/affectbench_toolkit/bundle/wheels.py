"""The libraries that the stock image lacks: pinned, fetched once, and unpacked into bundles."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from affectbench.errors import OrganizerError
from affectbench.track import Track

PINS = {
    "absl-py": "2.5.1",
    "charset-normalizer": "3.5.3",
    "click": "8.5.1",
    "defusedxml": "0.7.1",
    "et-xmlfile": "2.0.0",
    "jinja2": "3.1.6",
    "markupsafe": "3.0.4",
    "nltk": "3.10.4",
    "openpyxl": "3.1.5",
    "rapidfuzz": "4.0.1",
    "regex": "2026.12.23",
    "rouge-score": "0.1.2",
    "six": "1.17.0",
    "tqdm": "4.70.2",
}
_ALWAYS = ("charset-normalizer", "jinja2", "openpyxl", "regex")
FOR_MODELS = ["charset-normalizer", "regex", "tqdm"]
"""What `write_entry` and the baselines need in a code entry."""
# What a library needs in turn, less what the image has.
_NEEDS = {
    "jinja2": ("markupsafe",),
    "nltk": ("click", "defusedxml", "regex", "tqdm"),
    "openpyxl": ("defusedxml", "et-xmlfile"),
    "rouge-score": ("absl-py", "nltk", "six"),
}
_SOURCE_ONLY = ("rouge-score",)
_FOR_THE_IMAGE = (
    *("--only-binary=:all:", "--python-version=3.12", "--implementation=cp"),
    *("--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64"),
)


def libraries(tracks: Iterable[Track]) -> list[str]:
    """What the scoring program needs for these tracks."""
    names = [*_ALWAYS, *(name for track in tracks for name in track.libraries)]
    for name in names:
        names += [need for need in _NEEDS.get(name, ()) if need not in names]
    return sorted(set(names))


def wheel_files(names: list[str], say: Callable[[str], None]) -> dict[str, bytes]:
    """The libraries' files by their names on the import path."""
    cache = user_cache_path("affectbench") / "wheels"
    paths = {name: cache / f"{name}-{PINS[name]}-cp312.zip" for name in names}
    if absent := [name for name, path in paths.items() if not zipfile.is_zipfile(path)]:
        say(f"Fetching {', '.join(absent)} for the stock image, once, into {cache}")
        cache.mkdir(parents=True, exist_ok=True)
        built = [[name] for name in absent if name in _SOURCE_ONLY]
        batches = [*built, [name for name in absent if name not in _SOURCE_ONLY]]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda batch: _fetch(batch, paths), filter(None, batches)))
    files = {}
    for name, path in paths.items():
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.namelist():
                # What a local build adds depends on the local tools.
                is_local = name in _SOURCE_ONLY and ".dist-info/" in member
                if not (is_local or member.endswith("/")):
                    files[member] = wheel.read(member)
    return files


def _fetch(names: list[str], paths: dict[str, Path]) -> None:
    with tempfile.TemporaryDirectory(dir=paths[names[0]].parent) as folder:
        build = names[0] in _SOURCE_ONLY
        action = ("wheel", "--use-pep517", "-w") if build else ("download", *_FOR_THE_IMAGE, "-d")
        pins = [f"{name}=={PINS[name]}" for name in names]
        done = subprocess.run(
            [sys.executable, "-m", "pip", *action, folder, "--no-deps", "--no-input", *pins],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            reason = "\n".join(done.stderr.strip().splitlines()[-3:])
            raise OrganizerError(
                f"pip could not fetch {', '.join(pins)}. The first build needs a package index; "
                f"later ones need no network.\n{reason}"
            )
        for wheel in Path(folder).glob("*.whl"):
            wheel.replace(paths[wheel.name.split("-")[0].lower().replace("_", "-")])
