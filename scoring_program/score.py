"""Codabench's entry to the scorer: score.py ENTRY REFERENCE OUTPUT."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Last, so that a Python with its own copies of these libraries uses those.
    sys.path.append(str(Path(__file__).resolve().with_name("wheels")))

    from affectbench.worker.program import main

    sys.exit(main(*map(Path, sys.argv[1:])))
