"""Pack trained baselines as a code entry, which runs with no connection."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import affectbench
from affectbench.files import atomic, zips
from affectbench.files.walking import files_in
from affectbench_toolkit import recordings
from baselines import encoders, model_file

_HERE = Path(__file__).parent
_MODEL = _HERE / "entry_model.py"


def _code() -> zips.Files:
    """This package, and what it imports from affectbench, which a worker may lack."""
    files: zips.Files = {"model.py": _MODEL}
    for package in (_HERE, Path(affectbench.__file__).parent):
        for path in {*package.rglob("*.py"), *package.rglob("*.yaml")} - {_MODEL}:
            files[path.relative_to(package.parent).as_posix()] = path
    shared = Path(recordings.__file__)
    for path in (shared, shared.with_name("__init__.py")):
        files[f"{shared.parent.name}/{path.name}"] = path
    return files


def write_code_entry(trained: Sequence[Path], output: Path) -> list[str]:
    """Write `model.py`, the models and the code that they need. Returns the tracks."""
    models = model_file.by_track(trained)
    with tempfile.TemporaryDirectory() as name, atomic.replacing(output) as draft:
        for track, path in models.items():
            parameters = model_file.load(path)[1]
            for at, encoder in enumerate(encoders.restore(parameters["encoders"], path.parent)):
                parameters["encoders"][str(at)] = {"kind": encoder.kind} | encoder.packed(
                    Path(name)
                )
            model_file.save(Path(name, f"{track}.npz"), track, parameters)
        zips.write(draft, _code() | files_in(Path(name)))
    return list(models)
