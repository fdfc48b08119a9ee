"""The `model.py` of a baseline's code entry. The trained parameters lie beside it."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def predict(track: str, input_dir: Path, output_dir: Path) -> None:
    """Write the track's files. A track that has no parameters here is not entered."""
    if not (trained := HERE / f"{track}.npz").exists():
        return
    sys.path.insert(0, str(HERE))
    from baselines.parameters import load
    from baselines.running import write_predictions

    write_predictions(*load(trained), Path(input_dir).parent, Path(output_dir))
