"""Pack trained baselines as a code entry."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import affectbench
from affectbench import atomic
from affectbench.tracks import all_tracks
from affectbench_toolkit import entry_files, per_track
from baselines import parameters
from baselines.running import baseline

_HERE = Path(__file__).parent
_MODEL = "entry_model.py"


def _libraries() -> dict[str, Path]:
    """What baselines import from affectbench, which a worker need not have installed."""
    core, toolkit = Path(affectbench.__file__).parent, Path(entry_files.__file__).parent
    files = {path.relative_to(core.parent).as_posix(): path for path in core.rglob("*.py")}
    for path in (toolkit / "__init__.py", Path(entry_files.__file__), Path(per_track.__file__)):
        files[f"{toolkit.name}/{path.name}"] = path
    return files


def write_code_entry(trained: Sequence[Path], output: Path) -> list[str]:
    """Write `model.py`, the parameters and the code that they need. Returns the tracks."""
    files, tracks = {"model.py": _HERE / _MODEL, **_libraries()}, []
    for path, (track, _) in parameters.load_each(trained).items():
        baseline(track)
        tracks.append(track.name)
        files[f"{track.name}.npz"] = path
    unused = {f"{track.module}.py" for name, track in all_tracks().items() if name not in tracks}
    for path in _HERE.glob("*.py"):
        if path.name not in {*unused, _MODEL}:
            files[f"baselines/{path.name}"] = path
    with atomic.replacing(output) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, path in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return tracks
