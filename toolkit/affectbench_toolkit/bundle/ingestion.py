"""What the ingestion program needs from the builder."""

import json
from collections.abc import Mapping
from pathlib import Path

from affectbench import reading
from affectbench.entry import expected, id_column
from affectbench.reference import Manifest
from affectbench.zips import Files

_SHARED = ("__init__.py", "columns.py", "prediction_files.py")


def shared_modules() -> Files:
    """The scorer's definition of a prediction file, to go beside the ingestion program."""
    folder = Path(reading.__path__[0])
    modules: Files = {f"affectbench/reading/{name}": folder / name for name in _SHARED}
    return modules | {"affectbench/__init__.py": b""}


def task_file(manifests: Mapping[str, Manifest], seconds: int) -> Files:
    """The time that a model may take, and what each track's files are known by."""
    tracks = {
        name: [
            {
                "name": file.name,
                "columns": expected(file).columns,
                "id": id_column(manifest, file),
            }
            for file in manifest.track.files_for(manifest.items)
        ]
        for name, manifest in manifests.items()
    }
    return {"task.json": json.dumps({"seconds": seconds, "tracks": tracks}, indent=2).encode()}
