"""The workloads of many teams, classes, words or slices: each has a `reference` and entries."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affectbench.declarations.catalogue import built_in
from affectbench.entries.entry_files import render
from affectbench.files import atomic
from affectbench.track import Track
from affectbench_toolkit.synthetic import demo

RNG = np.random.default_rng(1)
Answers = Callable[[int], pd.DataFrame]
"""Random answers to so many items."""


def distinct(rows: pd.DataFrame, columns: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Texts end in five random Han characters, so that no team's score serves for another."""
    endings = rng.integers(0x4E00, 0x5600, (len(columns), len(rows), 5), "<u4").view("<U5")[..., 0]
    return rows.assign(**{c: rows[c] + list(end) for c, end in zip(columns, endings, strict=True)})


def write_entry(folder: Path, track: Track, rows: pd.DataFrame) -> None:
    """The files that a team sends."""
    for name, content in render(track, rows).items():
        atomic.write(folder / name, content)


def write_captions(folder: Path, teams: int) -> None:
    """The slowest built-in track, at its real size."""
    track = built_in("emotiontalk-caption")
    generator = demo.generator(track)
    labels = demo.demo_labels(track, size=generator.real_size)
    demo.write_labels(track, distinct(labels, ["caption"], RNG), folder / "reference")
    for team in range(teams):
        rows = generator.predict(labels, RNG, 0.3 + team / 50)
        write_entry(folder / f"entry-{team}", track, distinct(rows, list(track.targets), RNG))


def write_teams(
    folder: Path, teams: int, items: int, answers: Answers, parts: int, **rules: object
) -> None:
    """Each item is a group of its own. Several `parts` are datasets, with a table for each."""
    ids = pd.DataFrame({"id": [f"item{at}" for at in range(items)]})
    names = [f"part{at}" for at in range(parts)]
    if parts > 1:
        ids["dataset"] = np.resize(names, items)
        rules |= {"datasets": {name: {"title": name} for name in names}, "partial": True}
        rules |= {"file": "{dataset}.csv", "breakdown": "dataset"}
    own, truth = folder / "reference" / "own", ids.join(answers(items))
    atomic.write(own / "track.yaml", yaml.safe_dump({"id": list(ids)[::-1], **rules}))
    atomic.write(own / "labels.csv", truth.to_csv(index=False))
    for team in range(teams):
        knows = pd.Series(RNG.random(items) < RNG.uniform(0.3, 0.7))
        rows = truth.where(knows, ids.join(answers(items)), axis=0)
        files = rows.groupby("dataset") if parts > 1 else [("own_pred", rows)]
        for name, part in files:
            text = part.drop(columns="dataset", errors="ignore").to_csv(index=False)
            atomic.write(folder / f"entry-{team}" / f"{name}.csv", text)


def classes(count: int, **score: object) -> dict[str, object]:
    """The arguments of `write_teams` for one class of so many."""
    names = [f"class{at}" for at in range(count)]
    return {
        "answers": lambda items: pd.DataFrame({"mood": RNG.choice(names, items)}),
        "targets": {"mood": {"type": "class", "classes": names}},
        "scores": {"f1": {"metric": "macro_f1", **score}, "uar": {"metric": "uar", **score}},
    }


def write_all(root: Path) -> None:
    """Those for `rank` go to `rank`, and the one for `score` to `slices`."""

    def sets(items: int) -> pd.DataFrame:
        words = (RNG.choice(300, size, replace=False) for size in RNG.integers(1, 6, items))
        return pd.DataFrame({"words": [";".join(f"word{at}" for at in own) for own in words]})

    def numbers(items: int) -> pd.DataFrame:
        return pd.DataFrame(RNG.uniform(0, 3, (items, 6)).round(3), columns=[*"abcdef"])

    folder = root / "rank"
    write_teams(folder / "languages", 100, 3_000, parts=10, **classes(8, per="dataset"))
    rules = {"targets": {"words": {"type": "set"}}, "scores": {"f1": {"metric": "macro_f1"}}}
    write_teams(folder / "words", 20, 1_000, sets, 1, **rules)
    write_teams(folder / "classes", 20, 20_000, parts=1, **classes(300))
    rules = {
        "targets": {name: {"type": "number"} for name in "abcdef"},
        "scores": {"r": {"metric": "pearson", "target": [*"abcdef"], "per": "dataset"}},
    }
    write_teams(folder / "numbers", 100, 20_000, numbers, 11, **rules)
    write_captions(folder / "captions", 20)

    rules = classes(300) | {"breakdown": "slice"}
    moods = rules.pop("answers")
    slices = pd.Series(np.arange(30_000) % 100).map("slice{}".format)
    write_teams(root / "slices", 1, 30_000, lambda n: moods(n).assign(slice=slices), 1, **rules)
