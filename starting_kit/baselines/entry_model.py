"""The `model.py` of a baseline's code entry. The trained models lie beside it."""

import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def predict(track: str, input_dir: Path, output_dir: Path) -> None:
    """Write the track's files. A track that has no model here is not entered."""
    if not (trained := HERE / f"{track}.npz").exists():
        return
    sys.path.insert(0, str(HERE))
    from affectbench.neural.cache import VARIABLE
    from baselines import running

    # Features of the organizer's recordings must not outlast the run.
    with tempfile.TemporaryDirectory() as cache:
        os.environ[VARIABLE] = cache
        running.write(running.predict(trained, Path(input_dir).parent), Path(output_dir))
