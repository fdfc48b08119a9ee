"""Write the synthetic workloads of `scoring.py`, each with a `reference` and an `entry`.

Usage: workloads.py FOLDER sizes|teams|extremes.
"""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affectbench import limits
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.files import atomic
from affectbench.track import Track
from affectbench_toolkit.synthetic.demo import demo_labels, generator, write_labels
from ranking import distinct, write_all, write_entry

RNG = np.random.default_rng(0)
STR_EVENTS, VIDEOS = 244, 200
STR, VQA, TRACES, CAPTIONS = map(
    built_in, ("megc-str", "megc-vqa", "msp-conversation", "emotiontalk-caption")
)
# Declared tracks: how many items they usually have, and their scores.
DECLARED = {
    "items that are each their own group": (
        100_000,
        "{f1: {metric: macro_f1, target: mood}, ccc: {metric: ccc, target: level}}",
    ),
    "Spearman and AUC": (
        10_000,
        "{rho: {metric: spearman, target: level}, auc: {metric: auc, target: flag}}",
    ),
    "an own function": (10_000, "{median_error: {function: 'rules.py:median_error'}}"),
}
TARGETS = "{mood: {type: class, classes: [a, b, c]}, level: {type: number}, flag: {type: number}}"
RULES = "def median_error(truth, given):\n    return (truth.level - given.level).abs().median()\n"


def words(count: int, length: int, alphabet: str) -> list[str]:
    """Random texts."""
    codes = RNG.choice(np.array([ord(c) for c in alphabet], dtype="<u4"), (count, length))
    return [row.tobytes().decode("utf-32-le") for row in codes]


def sized(track: Track, times: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Labels and predictions at a multiple of the real size."""
    size = generator(track).real_size * times
    labels = demo_labels(track, size=2 * size if track is STR else size)
    if track is STR:
        labels = labels[labels["onset"].notna().cumsum() <= STR_EVENTS * times]
    rows = generator(track).predict(labels, RNG, 0.6)
    if track is CAPTIONS:
        return distinct(labels, ["caption"], RNG), distinct(rows, list(track.targets), RNG)
    return labels, rows


def write(folder: Path, track: Track, labels: pd.DataFrame, rows: pd.DataFrame) -> None:
    """One workload."""
    write_labels(track, labels, folder / "reference")
    write_entry(folder / "entry", track, rows)


def write_frames(folder: Path, frames: int) -> None:
    """Two numbers, a class and twelve labels for each frame. A twentieth has no labels."""
    track = built_in("abaw-frames")
    video, frame = np.divmod(np.arange(frames), frames // VIDEOS)
    ids = pd.DataFrame({"video": pd.Series(video).map("video{}".format), "frame": frame + 1})

    def answers() -> pd.DataFrame:
        numbers = {name: RNG.uniform(-1, 1, frames).round(4) for name in ("valence", "arousal")}
        units = {name: RNG.random(frames) < 0.3 for name in track.targets["units"].names}
        classes = np.array(track.targets["expression"].classes, object)[
            RNG.integers(8, size=frames)
        ]
        return pd.DataFrame(
            numbers | {"expression": classes} | {n: 1 * u for n, u in units.items()}
        )

    truth, guessed = answers(), answers()
    guessed = guessed.where(pd.Series(RNG.random(frames) < 0.5), truth, axis=0)
    unlabelled = RNG.random(frames) < 0.05
    truth.loc[unlabelled, ["valence", "arousal"]] = -5
    truth.loc[unlabelled, truth.columns[3:]] = -1
    truth.loc[unlabelled, "expression"] = "-1"
    write(folder, track, ids.join(truth), ids.join(guessed))


def write_detections(folder: Path, videos: int) -> None:
    """Each video has about three events. A third of the predictions lie near one."""

    def intervals(count: int) -> pd.DataFrame:
        onset = RNG.uniform(0, 10, count).round(4)
        ends = {"onset": onset, "offset": (onset + RNG.uniform(0.3, 5, count)).round(4)}
        ids = {"video_id": [f"video{n % videos}" for n in range(count)]}
        return pd.DataFrame(ids | ends | {"class": RNG.integers(52, size=count)})

    labels, rows = intervals(videos * 16 // 5), intervals(videos * 200 // 3)
    near = labels.sample(len(rows) // 3, replace=True, random_state=0, ignore_index=True)
    near[["onset", "offset"]] += RNG.uniform(0, 2, (len(near), 1))
    rows.iloc[: len(near)] = near
    rows["score"] = RNG.random(len(rows)) + 0.3 * (rows.index < len(near))
    write(folder, built_in("micro-actions"), labels, rows)


def write_declared(folder: Path, items: int, scores: str) -> None:
    """The entry's rows are shuffled."""
    level = RNG.normal(size=items)
    ids = pd.Series(np.arange(items)).map("clip{}".format)
    sides = (
        pd.DataFrame({"id": ids, "mood": RNG.choice(list("abc"), items), "level": x.round(4)})
        for x in (level, level + RNG.normal(size=items))
    )
    truth, rows = (side.assign(flag=(side["level"] > 0) * 1) for side in sides)
    own = folder / "reference" / "own"
    atomic.write(own / "track.yaml", f"id: [id]\ntargets: {TARGETS}\nscores: {scores}\n")
    atomic.write(own / "rules.py", RULES)
    atomic.write(own / "labels.csv", truth.to_csv(index=False))
    atomic.write(
        folder / "entry/own_pred.csv", rows.sample(frac=1, random_state=0).to_csv(index=False)
    )


def write_nested(folder: Path, items: int) -> None:
    """The entry is one JSON object, with a list of two rows for each item."""
    ids, layout = [f"clip{at}" for at in range(items)], '{rows: "predictions/{id}/*"}'
    own = folder / "reference" / "own"
    rules = "targets: {mood: {type: set}}\nscores: {f1: {metric: micro_f1}}\n"
    atomic.write(own / "track.yaml", f"id: [id]\nfile: own.json\nlayout: {layout}\n{rules}")
    labels = pd.DataFrame({"id": ids, "mood": words(items, 1, "abcdef")})
    atomic.write(own / "labels.csv", labels.to_csv(index=False))
    lists = ([{"mood": mood, "salience": 50} for mood in two] for two in words(items, 2, "abcdef"))
    entry = {"predictions": dict(zip(ids, lists, strict=True))}
    atomic.write(folder / "entry/own.json", json.dumps(entry, indent=4))


def write_without_emotion(captions: Path, folder: Path) -> None:
    """The same labels and entry, under a declaration that lacks the score."""
    shutil.copytree(captions, folder)
    declaration = yaml.safe_load(CAPTIONS.declaration)
    del declaration["scores"]["cap_emotion_overlap"]
    text = yaml.safe_dump(declaration, sort_keys=False)
    (folder / "reference" / CAPTIONS.name / "track.yaml").write_text(text)


def write_worst(folder: Path) -> None:
    """The slowest and largest entries that the limits allow."""
    labels, rows = sized(CAPTIONS, 1)
    # Han makes the most tokens; Latin words that never repeat make the most stemming.
    alphabets = {"Han": "".join(labels["caption"][:50]), "Latin": "abcdeilnorst    "}
    alphabets["emotions and denials"] = "不高兴生气没有或，"
    for name, alphabet in alphabets.items():
        full = {t.name: words(len(rows), t.max_length, alphabet) for t in CAPTIONS.answered}
        write(
            folder / f"every caption at full length, {name}", CAPTIONS, labels, rows.assign(**full)
        )

    labels, rows = sized(VQA, 1)
    answers = words(len(rows), VQA.targets["answer"].max_length, "语速很快")
    write(folder / "every answer at full length", VQA, labels, rows.assign(answer=answers))

    labels, rows = sized(STR, 1)
    video = rows[rows["subject"].eq(1) & rows["video"].eq("v1")]
    crowd = video.sample(STR.files_for()[0].max_rows, replace=True, random_state=0)
    crowd["offset"] += RNG.integers(0, 8, len(crowd))
    crowded = pd.concat([crowd, rows[rows["dataset"] == "samm"]])
    write(folder / f"{len(crowd):,} overlapping intervals", STR, labels, crowded)

    labels, rows = sized(TRACES, 1)
    notes = np.full(len(rows), "x" * 870, object)
    notes[-1] = "🙂"
    write(folder / "a 300 MB table with an emoji", TRACES, labels, rows.assign(note=notes))


def write_refused(folder: Path) -> None:
    """Small zips that unpack to nearly the size limit, and pass another."""
    [file] = TRACES.files_for()
    header = ",".join(column.name for column in file.columns).encode() + b"\n"
    for name, filler in {
        "too many rows": b"p,0,1,1,1\n",
        "one endless line": b"0123456789",
    }.items():
        write_labels(TRACES, demo_labels(TRACES), folder / name / "reference")
        with (
            zipfile.ZipFile(folder / name / "entry.zip", "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(file.name, "w") as stream,
        ):
            stream.write(header)
            for _ in range(limits.UNZIPPED_BYTES // 1_000_000 - 1):
                stream.write(filler * 100_000)


def write_sizes(root: Path) -> None:
    """Each workload at its usual size, and at ten times that."""
    for times in (1, 10):
        folder = root / f"x{times}"
        for track in map(built_in, FIRST_SEVEN):
            write(folder / track.name, track, *sized(track, times))
        write_frames(folder / "abaw-frames", 100_000 * times)
        write_nested(folder / "nested JSON", 10_000 * times)
        write_detections(folder / "micro-actions", 150 * times)
        for name, (items, scores) in DECLARED.items():
            write_declared(folder / name, items * times, scores)
    write_without_emotion(root / "x1" / CAPTIONS.name, root / "no emotion")


def write_extremes(root: Path) -> None:
    """Entries at the limits, and past them."""
    write_worst(root / "worst")
    write_refused(root / "refused")


if __name__ == "__main__":
    writers = {"sizes": write_sizes, "teams": write_all, "extremes": write_extremes}
    writers[sys.argv[2]](Path(sys.argv[1]))
