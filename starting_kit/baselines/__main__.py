"""Runs as `python -m baselines` and as `python path/to/baselines`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    if not __package__:
        sys.path[0] = str(Path(__file__).resolve().parents[1])
    from baselines.cli import main

    main(prog_name="python -m baselines")
