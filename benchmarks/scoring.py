"""Whole-process time and peak memory of affectbench, beside unchecked scripts.

Exits 1 if a target is missed. It imports nothing heavy, since a child's peak memory would
include this process's own.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
AFFECTBENCH = "-m", "affectbench_toolkit"
TEN_TIMES, MEGABYTES = 12, 1_000
EXTREMES = {"worst": (300, MEGABYTES, 0), "refused": (5, 200, 1)}
"""The most seconds and megabytes, and the exit code."""
RANKINGS = {
    "languages": ("3,000 items, 8 classes, 10 languages", 0.3),
    "words": ("1,000 sets from 300 words", 1.0),
    "classes": ("20,000 items, 300 classes", 1.0),
    "numbers": ("20,000 items, 6 numbers, 11 languages", 1.0),
    "captions": ("captions", 0.4),
}
TIMED_ENTRIES = 3
ROUNDS, SECONDS_A_ROUND = 7, 3
CLOSE_ROUNDS = 21
"""For the rows whose targets are close: a slow moment must not decide them."""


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
    return *AFFECTBENCH, "score", next(folder.glob("entry*")), *places


def side_by_side(*sides: tuple[object, ...], most: int = ROUNDS) -> list[Run]:
    """Each side's fastest run, with the sides taking turns. Slow sides get fewer rounds."""
    rounds: list[list[Run]] = []
    start = time.perf_counter()
    while len(rounds) < most and time.perf_counter() - start < most * SECONDS_A_ROUND:
        rounds.append([run(*side) for side in sides])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def row(*cells: object, holds: bool) -> bool:
    """Print a row of the Markdown table."""
    print("|", " | ".join(map(str, [*cells, "yes" if holds else "NO"])), "|", flush=True)
    return holds


def compared(work: str, mine: Run, beside: str, theirs: Run, limit: float) -> bool:
    """A row with a ratio. We must stay within the memory limit too."""
    ratio = mine.seconds / theirs.seconds
    holds = ratio <= limit and mine.megabytes <= MEGABYTES
    return row(work, mine, f"{beside}: {theirs}", f"{ratio:.2f}", limit, holds=holds)


def beside_a_script(folder: Path, work: str, limit: float, *options: str) -> bool:
    """Compare with the track's unchecked script, whose scores must be ours."""
    mine, theirs = side_by_side(
        ours(folder), (HERE / "unchecked.py", folder, *options), most=CLOSE_ROUNDS
    )
    scores = json.loads((folder / "output" / "scores.json").read_text())
    for key, value in json.loads(theirs.output).items():
        if not math.isclose(scores[key], value, abs_tol=1e-9):
            sys.exit(f"{key} is {scores[key]}, but the unchecked script gives {value}")
    return compared(work, mine, " on ".join(["unchecked script", *options]), theirs, limit)


def scripts(root: Path) -> Iterator[bool]:
    """`score` beside what people would write themselves."""
    mine, theirs = side_by_side(
        ours(root / "x1/megc-str"), ("-c", "import pandas"), most=CLOSE_ROUNDS
    )
    yield compared("megc-str, 244 events", mine, "import pandas", theirs, 1.6)
    yield beside_a_script(root / "x1/msp-conversation", "msp-conversation, 326,000 rows", 1.0)
    yield beside_a_script(root / "x1/emotiontalk-caption", "Captions, 1,929 utterances", 0.25)
    yield beside_a_script(root / "x10/abaw-frames", "A million frames in 200 videos", 0.35)
    yield beside_a_script(root / "x10/abaw-frames", "The same frames", 0.45, "arrays")
    yield beside_a_script(root / "x10/micro-actions", "mAP of 100,000 predictions", 2.5)
    for work, (loaded, library) in json.loads(run(HERE / "in_memory.py").output).items():
        cells = f"{loaded:.3f} s", f"scikit-learn: {library:.3f} s", f"{loaded / library:.2f}", 1.0
        yield row(f"A loaded reference, 100,000 {work}", *cells, holds=loaded <= library)


def emotion(root: Path) -> Iterator[bool]:
    """The captions beside the same track without `emotion_overlap`."""
    mine, plain = side_by_side(
        ours(root / "x1/emotiontalk-caption"), ours(root / "no emotion"), most=CLOSE_ROUNDS
    )
    yield compared("Captions with `emotion_overlap`", mine, "without it", plain, 1.2)


def tools(root: Path) -> Iterator[bool]:
    """The organizer's commands beside `score`."""
    traces, challenge = root / "x1/msp-conversation", root / "challenge"
    if not challenge.exists():
        run(*AFFECTBENCH, "init", challenge, "--track", traces.name)
        shutil.copytree(traces / "reference", challenge / "data/development")
    os.chdir(challenge)
    commands = {"bundle": ("--track", traces.name), "audit": ()}
    sides = ((*AFFECTBENCH, name, "--data", "data", *more) for name, more in commands.items())
    scoring, *others = side_by_side(ours(traces), *sides)
    os.chdir(root)
    for name, mine in zip(commands, others, strict=True):
        yield compared(f"`{name}`, msp-conversation", mine, "`score`", scoring, 4)


def ranking(root: Path) -> Iterator[bool]:
    """`rank` beside `score` on each entry, of which a few are timed. Then many slices."""
    for name, (work, limit) in RANKINGS.items():
        folder = root / "rank" / name
        entries = sorted(folder.glob("entry*"))
        places = "--reference", folder / "reference", "--output", folder / "output"
        some = min(run(*AFFECTBENCH, "score", entry, *places) for entry in entries[:TIMED_ENTRIES])
        each = Run(some.seconds * len(entries), some.megabytes, "")
        rounds = CLOSE_ROUNDS if limit < 1 else 1
        [mine] = side_by_side((*AFFECTBENCH, "rank", *entries, *places), most=rounds)
        yield compared(f"`rank`, {len(entries)} teams, {work}", mine, "one by one", each, limit)
    took, work = run(*ours(root / "slices")), "30,000 items, 300 classes, 100 slices"
    yield row(work, took, "", "", f"{MEGABYTES} MB", holds=took.megabytes <= MEGABYTES)


def growth(root: Path) -> Iterator[bool]:
    """Each workload at ten times its usual size."""
    for usual in sorted(root.glob("x1/*")):
        small, big = side_by_side(ours(usual), ours(root / "x10" / usual.name))
        yield compared(f"{usual.name} × 10", big, "usual size", small, TEN_TIMES)


def extremes(root: Path) -> Iterator[bool]:
    """Entries at the limits, and past them."""
    for kind, (seconds, megabytes, status) in EXTREMES.items():
        for folder in sorted(root.glob(f"{kind}/*")):
            took = run(*ours(folder), status=status)
            holds = took.seconds <= seconds and took.megabytes <= megabytes
            holds &= not status or "limit" in took.output
            most = f"{seconds} s, {megabytes} MB"
            yield row(f"{kind.title()}: {folder.name}", took, "", "", most, holds=holds)


PARTS = {part.__name__: part for part in (scripts, emotion, tools, ranking, growth, extremes)}
WORKLOADS = dict.fromkeys(PARTS, "sizes") | {"ranking": "teams", "extremes": "extremes"}


def main(root: Path, parts: list[str]) -> bool:
    """Print the table, and say whether every target holds."""
    for name in (WORKLOADS[part] for part in parts or PARTS):
        if not (written := root / f"{name}.written").exists():
            run(HERE / "workloads.py", root, name)
            written.touch()
    # As pip does on installing. Otherwise an editable install may compile itself in every run.
    run("-m", "compileall", HERE.parent / "scoring_program", HERE.parent / "toolkit")
    print("| Work | affectbench | Beside | Ratio | At most | Holds |\n" + "|---" * 6 + "|")
    held = [holds for name in parts or PARTS for holds in PARTS[name](root)]
    return all(held)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="a part of the table")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workloads")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main((arguments.keep or Path(scratch)).resolve(), arguments.only))
