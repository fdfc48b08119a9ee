"""The leak check finds labels in any layout, and lets harmless files pass."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import sqlite3
import tarfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import yaml

import affectbench
from affectbench import entry_files, zips
from affectbench_toolkit.leaks import Secrets

RNG = np.random.default_rng(0)
CLASSES = ["angry", "happy", "neutral", "sad"]
WORDS = ["brow", "lip", "nose", "cheek", "lid", "jaw", "rises", "drops", "slowly", "left", "twice"]


def clips(prefix, count=120):
    return pd.DataFrame(
        {
            "clip": [f"{prefix}_{at:04}" for at in range(count)],
            "line": [" ".join(RNG.choice(WORDS, 5)) for _ in range(count)],
            "emotion": RNG.choice(CLASSES, count),
            "valence": RNG.normal(0, 2, count).round(3),
            "joy": RNG.integers(0, 2, count),
            "fear": RNG.integers(0, 2, count),
            "units": [";".join(RNG.choice(WORDS, 2, replace=False)) for _ in range(count)],
            "why": [" ".join(RNG.choice(WORDS, 9)) for _ in range(count)],
        }
    )


def traces(prefix):
    values = RNG.normal(0, 1, (4, 300)).cumsum(axis=1).round(4)
    parts = np.repeat([f"{prefix}-{at}" for at in range(4)], 300)
    return pd.DataFrame({"part": parts, "t": np.tile(np.arange(300) / 10, 4), "a": values.ravel()})


def events():
    onset = RNG.integers(1, 900, 40) + np.tile(np.arange(4), 10) * 1000
    rows = {"video": np.repeat([f"v{at}" for at in range(10)], 4), "onset": onset}
    return pd.DataFrame(rows | {"offset": onset + RNG.integers(5, 40, 40)})


def turns():
    rows = {"dialogue": np.arange(120) // 6, "turn": np.arange(120) % 6}
    return pd.DataFrame(rows | {"emotion": RNG.choice(CLASSES, 120)})


CLASS = {"emotion": {"type": "class", "classes": CLASSES}}
ACCURACY = {"right": {"metric": "accuracy", "target": "emotion"}}
DECLARED = {
    "clips": {
        "id": ["clip"],
        "public": ["line"],
        "targets": CLASS
        | {
            "valence": {"type": "number"},
            "tags": {"type": "labels", "columns": ["joy", "fear"]},
            "units": {"type": "set"},
        },
        "scores": ACCURACY | {"own": {"function": "rules.py:own"}},
        "files": ["wheel.csv"],
    },
    "captions": {
        "id": ["clip"],
        "targets": {"why": {"type": "text"}},
        "scores": {"rouge": {"metric": "rouge_l", "target": "why"}},
    },
    "turns": {"id": ["dialogue", "turn"], "targets": CLASS, "scores": ACCURACY},
    "traces": {
        "kind": "traces",
        "id": ["part"],
        "time": {"column": "t", "step": 0.1},
        "targets": {"a": {"type": "number"}},
        "scores": {"ccc": {"metric": "ccc", "target": "a"}},
    },
    "events": {"kind": "intervals", "id": ["video"], "scores": {"f1": {"metric": "spotting_f1"}}},
}
CLIPS, TRACES, EVENTS, TURNS = clips("test"), traces("talk"), events(), turns()
LABELS = {"clips": CLIPS, "captions": CLIPS, "turns": TURNS, "traces": TRACES, "events": EVENTS}
WHEEL = "word,group\nglad,happy\ncross,angry\nblue,sad\nflat,neutral\n"


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    loaded = {}
    for name, declaration in DECLARED.items():
        folder = tmp_path_factory.mktemp(name) / "final" / name
        folder.mkdir(parents=True)
        (folder / "track.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))
        (folder / "rules.py").write_text("def own(truth, prediction):\n    return 0.0\n")
        (folder / "wheel.csv").write_text(WHEEL)
        LABELS[name].to_csv(folder / "labels.csv", index=False)
        loaded |= affectbench.load(folder.parent)
    return loaded


def search(reference, files):
    secrets = Secrets([reference])
    encoded = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    return secrets.leaks(encoded), secrets.unsearched


def saved(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def csv(rows, **options):
    return rows.to_csv(**{"index": False} | options).encode()


def tarred(content):
    def write(stream):
        with tarfile.open(fileobj=stream, mode="w:gz") as archive:
            member = tarfile.TarInfo("data/test.txt")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))

    return saved(write)


def database(rows):
    connection = sqlite3.connect(":memory:")
    rows.to_sql("rows", connection)
    content = connection.serialize()
    connection.close()
    return content


def notebook(text, kind="text/plain"):
    output = {"output_type": "execute_result", "data": {kind: text.splitlines(keepends=True)}}
    return json.dumps({"cells": [{"cell_type": "code", "source": ["x"], "outputs": [output]}]})


def arrays(rows):
    return {name: np.array(rows[name].tolist()) for name in rows}


FORMATS = {
    "a.csv": csv,
    "a.txt": lambda rows: csv(rows.iloc[::-1, ::-1], sep=";", decimal=",", index=True),
    "upper.tsv": lambda rows: rows.to_csv(sep="\t").upper().encode("utf-16"),
    "a.csv.gz": lambda rows: gzip.compress(csv(rows)),
    "a.bz2": lambda rows: bz2.compress(csv(rows)),
    "a.xz": lambda rows: lzma.compress(csv(rows)),
    "a.tar.gz": lambda rows: tarred(csv(rows)),
    "a.zip": lambda rows: saved(lambda s: zips.write(s, {"a.tgz": tarred(csv(rows))})),
    "a.xlsx": lambda rows: saved(lambda s: rows.to_excel(s, startrow=2)),
    "a.jsonl": lambda rows: rows.to_json(orient="records", lines=True),
    "columns.json": lambda rows: rows.to_json(),
    "split.json": lambda rows: rows.to_json(orient="split", indent=1),
    "a.npz": lambda rows: saved(lambda s: np.savez_compressed(s, **arrays(rows))),
    "a.npy": lambda rows: saved(lambda s: np.save(s, rows.to_numpy(object))),
    "a.mat": lambda rows: saved(lambda s: scipy.io.savemat(s, arrays(rows))),
    "frame.pkl": pickle.dumps,
    "old.pkl": lambda rows: pickle.dumps(arrays(rows), protocol=2),
    "records.bin": lambda rows: pickle.dumps({"test": rows.to_dict("records")}),
    "a.db": database,
    "a.html": lambda rows: rows.to_html(),
    "a.ipynb": lambda rows: notebook(rows.head(60).to_string()),
}
TRACKS = ["clips", *(pytest.param(name, marks=pytest.mark.slow) for name in list(DECLARED)[1:])]
ONE_COLUMN = {
    "clips": CLIPS[["clip", "emotion"]],
    "captions": CLIPS[["clip", "why"]],
    "turns": TURNS,
    "traces": TRACES.round(1),
    "events": EVENTS,
}
OTHERS = {
    "clips": clips("train")[["clip", "emotion"]],
    "captions": pd.concat([clips("train"), CLIPS[:2].assign(clip="train_x")], ignore_index=True)[
        ["clip", "why"]
    ],
    "turns": turns(),
    "traces": traces("train"),
    "events": events(),
}


@pytest.mark.parametrize("track", TRACKS)
def test_labels_are_found_in_every_format(references, track):
    files = {name: save(ONE_COLUMN[track]) for name, save in FORMATS.items()}
    messages, unsearched = search(references[track], files)
    assert [name for name in files if not any(m.startswith(name) for m in messages)] == []
    assert all(f"final/{track}/labels.csv" in message for message in messages)
    assert not unsearched


@pytest.mark.parametrize("track", TRACKS)
def test_training_labels_templates_and_manifests_pass(references, track):
    manifest = references[track].manifest
    prose = (".html", ".ipynb") if track == "captions" else ()
    files = {n: save(OTHERS[track]) for n, save in FORMATS.items() if not n.endswith(prose)}
    files |= {f"manifest/{name}": save(manifest.items) for name, save in FORMATS.items()}
    files |= entry_files.template(manifest) | zips.under("e", entry_files.example(manifest))
    assert search(references[track], files) == ([], [])


BY_CLIP = CLIPS.set_index("clip")
CODES = BY_CLIP["emotion"].map(CLASSES.index)
BY_PART = {part: rows["a"].to_numpy() for part, rows in TRACES.groupby("part")}
LAYOUTS = {
    "class numbers": ("clips", {"a.csv": CODES.to_csv()}),
    "a dictionary": ("clips", {"a.json": BY_CLIP["emotion"].to_json()}),
    "in Python": ("clips", {"a.py": f"TRUTH = {CODES.to_dict()}"}),
    "in YAML": ("clips", {"a.yaml": yaml.safe_dump(BY_CLIP[["emotion"]].to_dict("index"))}),
    "a list for each class": (
        "clips",
        {"a.json": CLIPS.groupby("emotion")["clip"].agg(list).to_json()},
    ),
    "one class of a one-hot code": ("clips", {"a.csv": (CODES == 1).to_csv()}),
    "sideways": ("clips", {"a.csv": BY_CLIP[["emotion"]].T.to_csv()}),
    "media paths": ("clips", {"a.csv": CODES.rename("wav/{}.wav".format).to_csv()}),
    "by the public text": ("clips", {"a.csv": csv(CLIPS[["line", "emotion"]])}),
    "among training rows": ("turns", {"a.csv": csv(pd.concat([OTHERS["turns"], TURNS]))}),
    "the first rows in a page": ("clips", {"a.md": CLIPS[["clip", "emotion"]][:8].to_string()}),
    "in the manifest's order": ("clips", {"a.npy": saved(lambda s: np.save(s, CODES.to_numpy()))}),
    "probabilities": (
        "clips",
        {"a.npy": saved(lambda s: np.save(s, np.eye(4)[CODES] + RNG.random((120, 4)) * 0.9))},
    ),
    "rounded numbers": ("clips", {"a.csv": BY_CLIP["valence"].round().to_csv()}),
    "rescaled numbers": ("clips", {"a.csv": (50 - 10 * BY_CLIP["valence"]).to_csv()}),
    "three numbers": ("clips", {"a.csv": BY_CLIP["valence"][:4].to_csv()}),
    "a label": ("clips", {"a.csv": BY_CLIP["fear"].to_csv()}),
    "sets as lists": ("clips", {"a.json": BY_CLIP["units"].str.split(";").to_json()}),
    "a file for each item": (
        "clips",
        {f"json/{c}.json": json.dumps({"at": c, "data": {"e": e}}) for c, e in CODES.items()},
    ),
    "a folder for each class": (
        "clips",
        {f"media/{e}/{c}.wav": c for c, e in BY_CLIP["emotion"].items()},
    ),
    "the class in a name": ("clips", {f"{c}_{e}.mp4": c for c, e in CODES.items()}),
    "a function's file": ("clips", {"a.tsv": WHEEL.replace(",", "\t")}),
    "one caption in a page": ("captions", {"a.md": f"Such as *{CLIPS['why'][3].upper()}*."}),
    "a trace by its file's name": (
        "traces",
        {"talk-2_arousal.txt": "\n".join(map(str, BY_PART["talk-2"] / 100))},
    ),
    "an array for each trace": ("traces", {"a.npz": saved(lambda s: np.savez(s, **BY_PART))}),
    "whole numbers, once a second": ("traces", {"a.csv": csv(TRACES[::10].round())}),
    "shuffled frames": ("traces", {"a.csv": csv(TRACES.sample(200, random_state=0))}),
    "events under other names": ("events", {"a.csv": csv(EVENTS[5:12].assign(video="x"))}),
    "events in seconds": ("events", {"a.csv": (EVENTS.set_index("video") / 30).to_csv()}),
    "events by video": (
        "events",
        {
            "a.json": json.dumps(
                {v: r.iloc[:, 1:].values.tolist() for v, r in EVENTS.groupby("video")}
            )
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_labels_are_found_in_any_layout(references, layout):
    track, files = LAYOUTS[layout]
    (message,), _ = search(references[track], files)
    assert not any(word in message.partition("public")[2] for word in CLASSES)


def test_a_good_systems_predictions_pass(references):
    rng = np.random.default_rng(1)
    guessed = CLIPS[["clip"]].assign(
        emotion=CLIPS["emotion"].where(rng.random(120) < 0.8, "sad"),
        valence=CLIPS["valence"] + rng.normal(0, 1, 120),
    )
    wandering = TRACES.assign(a=TRACES["a"] + rng.normal(0, 0.7, (4, 300)).cumsum(axis=1).ravel())
    near = EVENTS.assign(
        onset=EVENTS["onset"] + rng.integers(-200, 5, 40), offset=lambda e: e["onset"] + 20
    )
    for track, rows in {"clips": guessed, "traces": wandering, "events": near}.items():
        assert search(references[track], {"a.csv": csv(rows)}) == ([], []), track


def asked(answers):
    """Five questions about each of 9 clips. `answers` gives those to one question."""
    rows = pd.DataFrame({"clip": np.repeat([f"v{at}" for at in range(9)], 5)})
    rows["question"] = np.tile([f"How is the {word}?" for word in WORDS[:5]], 9)
    rows["answer"] = np.transpose([answers(word) for word in WORDS[:5]]).ravel()
    return rows.rename("q{}".format).reset_index(names="id")


def test_the_usual_answer_to_each_question_is_no_leak_but_a_copy_without_ids_is(tmp_path):
    rng = np.random.default_rng(2)
    truth = asked(
        lambda word: [f"{word} {how}" for how in ["still", *rng.choice(["still", "up"], 8)]]
    )
    declaration = {
        "id": ["id"],
        "public": ["clip", "question"],
        "targets": {"answer": {"type": "text"}},
        "scores": {"rouge": {"metric": "rouge_1"}},
    }
    (tmp_path / "asked.yaml").write_text(yaml.safe_dump(declaration))
    (reference,) = affectbench.load(truth, track=tmp_path / "asked.yaml").values()
    usual = asked(lambda word: [f"{word} still"] * 9)
    assert search(reference, {"a.csv": csv(usual)}) == ([], [])
    copies = {name: csv(truth[[name, "answer"]][:15]) for name in ("clip", "question")}
    assert len(search(reference, copies)[0]) == 2


def test_one_label_for_all_items_of_a_speaker_is_found(tmp_path):
    speakers = CLIPS[["clip", "emotion"]][:20].rename(columns={"clip": "speaker"})
    rows = speakers.loc[speakers.index.repeat(5)].assign(id=[f"u{at}" for at in range(100)])
    declaration = {"id": ["id"], "public": ["speaker"], "targets": CLASS, "scores": ACCURACY}
    (tmp_path / "turns.yaml").write_text(yaml.safe_dump(declaration))
    (reference,) = affectbench.load(rows, track=tmp_path / "turns.yaml").values()
    assert len(search(reference, {"a.csv": csv(speakers[:10])})[0]) == 1


def test_ids_that_differ_only_in_their_folder(tmp_path):
    rows = TURNS.assign(
        image=TURNS["dialogue"].map("v{}/".format) + TURNS["turn"].map("{}.jpg".format)
    )
    declaration = {"id": ["image"], "targets": CLASS, "scores": ACCURACY}
    (tmp_path / "frames.yaml").write_text(yaml.safe_dump(declaration))
    (reference,) = affectbench.load(rows, track=tmp_path / "frames.yaml").values()
    copy = rows.assign(image="cropped/" + rows["image"])[["image", "emotion"]][50:70]
    assert len(search(reference, {"a.csv": csv(copy)})[0]) == 1


def test_no_pickle_is_run(references, tmp_path):
    content = f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode()
    header = saved(lambda s: np.save(s, np.array([None]))).partition(b"\n")[0] + b"\n"
    assert search(references["clips"], {"a.pkl": content, "a.npy": header + content}) == ([], [])
    assert not (tmp_path / "ran").exists()


def test_what_cannot_be_searched_is_listed(references):
    files = {"a.parquet": b"PAR1\0", "b.zip": b"PK\3\4", "c.pdf": b"%PDF-1.4", "d.png": b"d"}
    files |= {f"media/{at}.wav": bytes([at]) for at in range(9)}
    files["e.zip"] = saved(lambda s: zips.write(s, {"weights.h5": b"\x89HDF\0"}))
    files["f.npy"] = saved(lambda s: np.save(s, np.zeros((99, 99))))
    messages, notes = search(references["clips"], files)
    assert not messages
    for name in (
        "a.parquet",
        "b.zip",
        "c.pdf",
        "d.png",
        "f.npy",
        "media/ (9 files)",
        "e.zip/weights.h5",
    ):
        assert name in "\n".join(notes)
