"""Call a code entry's `predict`: run_model.py MODEL INPUT OUTPUT OUTCOME TRACK...

OUTCOME gets a JSON object that describes the failure, and is empty after a success.
"""

import importlib
import json
import os
import sys
import threading
import traceback
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_SECONDS_TO_EXIT = 3


def _imitate_image(importable: list[str]) -> None:
    """In a rehearsal, hide from the entry's own code the libraries that the site would lack."""
    installed, allowed = sys.path[1:], {*importable, *sys.stdlib_module_names}

    class Finder(PathFinder):
        @classmethod
        def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
            own = [str(Path(folder).absolute()) for folder in sys.path if folder not in installed]
            files = (
                frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1))
            )
            caller = next((file for file in files if "importlib" not in file), "")
            is_hidden = path is None and name not in allowed and caller.startswith(tuple(own))
            return super().find_spec(name, own if is_hidden else path, target)

    sys.meta_path[sys.meta_path.index(PathFinder)] = Finder


def run(model: Path, inputs: Path, output: Path, tracks: list[str]) -> dict[str, str]:
    """Predict each track into a folder of its own. A track without files is not entered."""
    sys.path[0] = str(model.parent)
    # Last, so that the entry's and the image's own copies come first.
    sys.path.append(str(Path(__file__).resolve().with_name("library")))
    if importable := os.environ.get("AFFECTBENCH_IMPORTABLE"):
        _imitate_image(importable.split(","))
    sys.argv = [str(model)]
    try:
        predict = getattr(importlib.import_module(model.stem), "predict", None)
        if not callable(predict):
            return {"kind": "interface"}
        for track in tracks:
            print(f"Calling predict for {track}.")
            (output / track).mkdir(parents=True)
            predict(track, inputs / track, output / track)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        # Its text, and even its class's name, could quote the media.
        detail = next(c.__name__ for c in type(error).__mro__ if c.__module__ == "builtins")
        return {"kind": "crash", "place": _place(error, model), "detail": detail}
    return {}


def _place(error: BaseException, model: Path) -> str:
    """The innermost line of model.py. Other files may be named at run time."""
    place = model.name
    for frame in traceback.extract_tb(error.__traceback__):
        if Path(frame.filename) == model:
            place = f"{model.name}, line {frame.lineno}"
    return place


if __name__ == "__main__":
    model_file, input_folder, output_folder, outcome = map(Path, sys.argv[1:5])
    failure = run(model_file, input_folder, output_folder, sys.argv[5:])
    outcome.write_text(json.dumps(failure), encoding="utf-8")
    # Python waits for a thread that the model left running, perhaps for ever.
    deadline = threading.Timer(_SECONDS_TO_EXIT, os._exit, [0])
    deadline.daemon = True
    deadline.start()
