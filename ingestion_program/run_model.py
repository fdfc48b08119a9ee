"""Call a code entry's `predict`: run_model.py MODEL INPUT OUTPUT OUTCOME TRACK...

OUTCOME gets a JSON object that describes the failure, and is empty after a success.
"""

import importlib
import json
import os
import sys
import threading
import traceback
from pathlib import Path

_SECONDS_TO_EXIT = 3


def run(model: Path, inputs: Path, output: Path, tracks: list[str]) -> dict[str, str]:
    """Predict each track into a folder of its own. A track without files is not entered."""
    sys.path[0] = str(model.parent)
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
