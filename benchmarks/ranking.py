"""Time `rank` on 20 real-size entries against `score` on each: `python benchmarks/ranking.py`.

Both run in this process after a warm-up. Twenty separate commands would start Python twenty times,
which would flatter `rank`. Name tracks as arguments to time only those.
"""

import io
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from affectbench.catalogue import catalogue
from affectbench.track import Track
from affectbench_toolkit import demo
from affectbench_toolkit.cli import main

ENTRIES, RESAMPLES = 20, 10_000
# Quick tracks are timed again and again for this long, and the best round counts.
SECONDS = 15


def timed(*commands: list[object]) -> tuple[float, float]:
    """The CPU and wall seconds of some commands."""
    cpu, wall = time.process_time(), time.perf_counter()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        for command in commands:
            if failed := main(list(map(str, command)), standalone_mode=False):
                raise RuntimeError(f"{command} ended with exit code {failed}")
    return time.process_time() - cpu, time.perf_counter() - wall


def compare(track: Track, folder: Path) -> str:
    """One row of the table."""
    labels = demo.demo_labels(track, size=demo.generator(track).REAL_SIZE)
    demo.write_labels(track, labels, folder / "phase")
    entries = [folder / f"team-{number}" for number in range(ENTRIES)]
    for number, entry in enumerate(entries):
        demo.write_entry(track, labels, entry, 0.3 + number / 50, number)
    places = ["--reference", folder / "phase", "--output", folder / "output"]
    timed(["score", entries[0], *places], ["rank", entries[0], *places])
    scoring, ranking = [], []
    while sum(cpu for cpu, _ in scoring + ranking) < SECONDS:
        scoring.append(timed(*(["score", entry, *places] for entry in entries)))
        ranking.append(timed(["rank", *entries, *places, "--resamples", RESAMPLES]))
    (score_cpu, score_wall), (rank_cpu, rank_wall) = min(scoring), min(ranking)
    ratios = f"{rank_cpu / score_cpu:.2f} | {rank_wall / score_wall:.2f}"
    return f"| {track.name} | {score_cpu:.1f} s | {rank_cpu:.1f} s | {ratios} |"


if __name__ == "__main__":
    print("| Track | One by one, CPU | `rank`, CPU | Ratio | Ratio of wall time |")
    print("|---|---|---|---|---|")
    for name in sys.argv[1:] or catalogue():
        with tempfile.TemporaryDirectory() as scratch:
            print(compare(catalogue()[name], Path(scratch)), flush=True)
