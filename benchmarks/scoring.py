"""Whole-process time and peak memory of `affectbench score`, beside unchecked scripts.

Exits 1 if a target is missed. It imports nothing heavy, since a child's peak memory would
include this process's own.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# The most that we may take, as a multiple of the other side's time.
BESIDE = {"megc-str": 2.0, "msp-conversation": 1.5, "emotiontalk-caption": 0.6}
TEN_TIMES, MEGABYTES = 12, 1_000
WORST_SECONDS, REFUSAL_SECONDS = 300, 5
ROUNDS, SECONDS_A_COMPARISON = 7, 20


@dataclass(frozen=True, order=True)
class Run:
    """One process, from start to exit."""

    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*arguments: object, status: int = 0) -> Run:
    """Run Python with these arguments."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=log, stderr=log)
        _, ended, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(ended)
        log.seek(0)
        output = log.read()
    if child.returncode != status:
        sys.exit(f"{arguments} exited {child.returncode}:\n{output}")
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), output)


def ours(folder: Path) -> tuple[object, ...]:
    """The arguments that score a workload, with checks, intervals and report."""
    places = "--reference", folder / "reference", "--output", folder / "output"
    return "-m", "affectbench_toolkit", "score", next(folder.glob("entry*")), *places


def side_by_side(*sides: tuple[object, ...]) -> list[Run]:
    """Each side's fastest run, with the sides taking turns."""
    rounds: list[list[Run]] = []
    start = time.perf_counter()
    while len(rounds) < ROUNDS and time.perf_counter() - start < SECONDS_A_COMPARISON:
        rounds.append([run(*side) for side in sides])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def row(*cells: object, holds: bool) -> bool:
    """Print a row of the Markdown table."""
    print("|", " | ".join(map(str, [*cells, "yes" if holds else "NO"])), "|", flush=True)
    return holds


def beside_a_script(folder: Path) -> bool:
    """Compare with the track's unchecked script, whose scores must be ours."""
    track, limit = folder.name, BESIDE[folder.name]
    is_import = track == "megc-str"
    script = ("-c", "import pandas") if is_import else (HERE / "unchecked.py", track, folder)
    mine, theirs = side_by_side(ours(folder), script)
    scores = json.loads((folder / "output" / "scores.json").read_text())
    for key, value in json.loads(theirs.output or "{}").items():
        if not math.isclose(scores[key], value, abs_tol=1e-9):
            sys.exit(f"{key} is {scores[key]}, but the unchecked script gives {value}")
    ratio = mine.seconds / theirs.seconds
    other = f"{'import pandas' if is_import else 'unchecked script'}: {theirs}"
    return row(track, mine, other, f"{ratio:.2f}", limit, holds=ratio <= limit)


def at_ten_times(real: Path, large: Path) -> bool:
    """Compare with the same track at its real size."""
    small, big = side_by_side(ours(real), ours(large))
    ratio = big.seconds / small.seconds
    holds = ratio <= TEN_TIMES and big.megabytes <= MEGABYTES
    cells = big, f"real size: {small}", f"{ratio:.2f}", f"{TEN_TIMES}, 1 GB"
    return row(f"{real.name} × 10", *cells, holds=holds)


def main(root: Path) -> bool:
    """Print the table, and say whether every target holds."""
    run(HERE / "workloads.py", root)
    print("| Work | affectbench | Beside | Ratio | At most | Holds |\n" + "|---" * 6 + "|")
    held = [beside_a_script(root / "x1" / track) for track in BESIDE]
    held += [at_ten_times(real, root / "x10" / real.name) for real in sorted(root.glob("x1/*"))]
    for folder in sorted(root.glob("worst/*")):
        took = run(*ours(folder))
        cells = took, "", "", f"{WORST_SECONDS} s"
        held.append(row(f"Worst: {folder.name}", *cells, holds=took.seconds <= WORST_SECONDS))
    for folder in sorted(root.glob("refused/*")):
        took = run(*ours(folder), status=1)
        quick = took.seconds <= REFUSAL_SECONDS and took.megabytes <= MEGABYTES
        cells = took, "", "", f"{REFUSAL_SECONDS} s, 1 GB"
        held.append(row(f"Refused: {folder.name}", *cells, holds=quick and "limit" in took.output))
    return all(held)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
