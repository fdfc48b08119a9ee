"""Time `rank` on 20 real-size entries against `score` on each: `python benchmarks/ranking.py`.

Every command is a whole process, as an organizer would run it. The times are CPU times, which a
busy machine changes little. Name tracks as arguments; the default is the slowest, the captions.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.declarations.catalogue import built_in
from affectbench.entries.entry_files import render
from affectbench.files import atomic
from affectbench.track import Track
from affectbench_toolkit.synthetic import demo

ENTRIES = 20
CAPTIONS, AT_MOST = "emotiontalk-caption", 0.4


def cpu_seconds(*arguments: object) -> float:
    """Of one run of `affectbench`. Idle numpy threads would add to it, so there is one."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "affectbench_toolkit", *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(command, check=True, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def distinct(rows: pd.DataFrame, columns: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Texts end in five random Han characters, so that no team's score serves for another."""
    endings = rng.integers(0x4E00, 0x5600, (len(columns), len(rows), 5), "<u4").view("<U5")[..., 0]
    return rows.assign(**{c: rows[c] + list(end) for c, end in zip(columns, endings, strict=True)})


def write_workload(track: Track, folder: Path) -> list[Path]:
    """The labels go to `phase`. Returns the entries."""
    rng, generator = np.random.default_rng(0), demo.generator(track)
    labels = demo.demo_labels(track, size=generator.real_size)
    texts = [target for target in track.answered if target.is_text and track.language == "zh"]
    truth = distinct(labels, sorted({target.truth for target in texts}), rng)
    demo.write_labels(track, truth, folder / "phase")
    entries = [folder / f"team-{number}" for number in range(ENTRIES)]
    for number, entry in enumerate(entries):
        rows = generator.predict(labels, rng, 0.3 + number / 50)
        for name, content in render(track, distinct(rows, [t.name for t in texts], rng)).items():
            atomic.write(entry / name, content)
    return entries


def measure(track: Track, folder: Path) -> tuple[float, float]:
    """The CPU seconds of scoring the entries one by one, and of ranking them."""
    entries = write_workload(track, folder)
    places = "--reference", folder / "phase", "--output", folder / "output"
    one_by_one = sum(cpu_seconds("score", entry, *places) for entry in entries)
    return one_by_one, cpu_seconds("rank", *entries, *places)


def main(names: list[str]) -> bool:
    """Print the table. False if the captions miss their ratio."""
    print("| Track | One by one | `rank` | Ratio |\n|---|---|---|---|")
    ratios = {}
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            one_by_one, ranking = measure(built_in(name), Path(scratch))
        ratios[name] = ranking / one_by_one
        print(f"| {name} | {one_by_one:.1f} s | {ranking:.1f} s | {ratios[name]:.2f} |", flush=True)
    return ratios.get(CAPTIONS, 0) <= AT_MOST


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or [CAPTIONS]))
