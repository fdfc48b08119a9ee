"""Time `affectbench import msp-conversation` on 14,000 synthetic rater files.

The yardstick is a loop that only parses the same files with pandas. Memory is read from /proc,
so it is measured on Linux only.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

ATTRIBUTES = ("Arousal", "Valence", "Dominance")
PARTITIONS = ("Train", "Development", "Test1", "Test2")
RATERS, PARTS_A_CONVERSATION, SECONDS = 7, 3, 305
HEADER = (
    "Time of Rating,synthetic\nMultimedia File,none\nAxis Labels,none\nLower Label,low\n"
    "Upper Label,high\nMinimum Value,-100\nMaximum Value,100\nSecond,Rating\n%%%%%%,%%%%%%\n"
)


def rater_file(rng, rate):
    """A random walk at irregular times."""
    times = np.sort(rng.uniform(0, SECONDS, SECONDS * rate)).round(3)
    values = np.cumsum(rng.normal(0, 0.6, len(times))).clip(-100, 100).round(4)
    return HEADER + pd.DataFrame({"t": times, "v": values}).to_csv(header=False, index=False)


def write_corpus(folder, files, rate):
    """Write at least `files` rater files. They are drawn from 100, which saves only set-up time."""
    rng = np.random.default_rng(0)
    texts = [rater_file(rng, rate) for _ in range(100)]
    partitions = {}
    for number in range(-(-files // (RATERS * len(ATTRIBUTES)))):
        conversation, part = divmod(number, PARTS_A_CONVERSATION)
        name = f"MSP-Conversation_{conversation:04d}"
        partitions[name] = PARTITIONS[conversation % len(PARTITIONS)]
        for attribute in ATTRIBUTES:
            (inner := folder / "Annotations" / attribute).mkdir(parents=True, exist_ok=True)
            for rater, drawn in enumerate(rng.choice(len(texts), RATERS, replace=False)):
                (inner / f"{name}_{part + 1}_{rater:03d}.csv").write_text(texts[drawn])
    (folder / "partitions.txt").write_text("".join(f"{n};{p}\n" for n, p in partitions.items()))
    return sorted(folder.glob("Annotations/*/*.csv"))


def resident_bytes(pid):
    """The memory of a process and of all its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        listed = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, " ".join(listed).split()))


def measure(command):
    """Seconds on the clock, processor seconds and peak bytes."""
    start, before, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=14_000)
    parser.add_argument("--rate", type=int, default=30, help="samples a second in a rater's file")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        files = write_corpus(corpus, arguments.files, arguments.rate)
        size = sum(file.stat().st_size for file in files)
        command = [sys.executable, "-m", "affectbench_toolkit", "import", "msp-conversation"]
        command += [str(corpus), "--output", str(Path(scratch, "data"))]
        command += [f"--phase={name}={name.lower()}" for name in PARTITIONS]
        seconds, processor, peak = measure(command)
        start = time.perf_counter()
        for file in files:
            pd.read_csv(file, skiprows=9, header=None)
        parsing = time.perf_counter() - start
    print(f"\n{len(files):,} files, {size / 1e9:.1f} GB, {os.cpu_count()} cores")
    print(f"import: {seconds:.0f} s ({processor:.0f} s of processor time), {peak / 1e6:.0f} MB")
    print(f"parsing alone, on one core: {parsing:.0f} s; ratio {seconds / parsing:.1f}")


if __name__ == "__main__":
    main()
