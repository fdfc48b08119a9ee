"""The leak check finds labels in any layout, and lets harmless files pass."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import tarfile
import wave
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

import affectbench
from affectbench import limits
from affectbench.entries import entry_files
from affectbench.files import zips
from affectbench_toolkit.bundle.leaks import Secrets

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
IN_FILE = CLIPS.sample(frac=1, random_state=0)
LABELS = {"clips": IN_FILE, "captions": CLIPS, "turns": TURNS, "traces": TRACES, "events": EVENTS}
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
    """Each leak as its first path and reason, and the paths that cannot be searched."""
    encoded = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    found = list(Secrets([reference]).search(encoded))
    leaks = [(o.paths[0], o.reason) for o in found if o.is_leak]
    return leaks, [o.paths[0] for o in found if not o.is_leak]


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


def arff(rows):
    """As openSMILE writes it: more lines of header than of data, and the label far from the id."""
    features = pd.DataFrame(RNG.random((len(rows), 7)).round(3), rows.index)
    table = pd.concat([rows.iloc[:, :-1], features, rows.iloc[:, -1:], features], axis=1)
    header = "".join(f"@attribute f{at} numeric\n" for at in range(200))
    data = table.to_csv(index=False, header=False, quotechar="'", quoting=2)
    return f"@relation features\n\n{header}\n@data\n\n{data}"


def sound():
    def write(stream):
        with wave.open(stream, "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(80))

    return saved(write)


def notebook(text, kind="text/plain"):
    output = {"output_type": "execute_result", "data": {kind: text.splitlines(keepends=True)}}
    return json.dumps({"cells": [{"cell_type": "code", "source": ["x"], "outputs": [output]}]})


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
    "a.arff": arff,
    "a.wav": csv,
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
    assert [name for name in files if not any(p.startswith(name) for p, _ in messages)] == []
    assert all(f"final/{track}/labels.csv" in reason for _, reason in messages)
    assert not unsearched


@pytest.mark.parametrize("track", TRACKS)
def test_training_labels_templates_and_manifests_pass(references, track):
    manifest = references[track].manifest
    prose = (".html", ".ipynb") if track == "captions" else ()
    files = {n: save(OTHERS[track]) for n, save in FORMATS.items() if not n.endswith(prose)}
    for name in ("a.csv", "a.jsonl", "columns.json", "a.html"):
        files[f"manifest/{name}"] = FORMATS[name](manifest.items)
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
        {f"media/{e}/{c}.wav": sound() for c, e in BY_CLIP["emotion"].items()},
    ),
    "the class in a name": ("clips", {f"{c}_{e}.wav": sound() for c, e in CODES.items()}),
    "a function's file": ("clips", {"a.tsv": WHEEL.replace(",", "\t")}),
    "the same in a notebook": ("clips", {"a.ipynb": notebook(WHEEL)}),
    "one caption in a page": ("captions", {"a.md": f"Such as *{CLIPS['why'][3].upper()}*."}),
    "a trace by its file's name": (
        "traces",
        {"talk-2_arousal.txt": "\n".join(map(str, BY_PART["talk-2"] / 100))},
    ),
    "a list for each trace": ("traces", {"a.json": pd.Series(BY_PART).to_json()}),
    "the parts of an id joined": (
        "turns",
        {"a.csv": "".join(f"{d}_{t},{e}\n" for d, t, e in TURNS[::-2].to_numpy())},
    ),
    "whole numbers, once a second": ("traces", {"a.csv": csv(TRACES[::10].round())}),
    "shuffled frames": ("traces", {"a.csv": csv(TRACES.sample(200, random_state=0))}),
    "events under other names": ("events", {"a.csv": csv(EVENTS[5:12].assign(video="x"))}),
    "events in seconds": ("events", {"a.csv": (EVENTS.set_index("video") / 30).to_csv()}),
    "events in seconds, in any order": (
        "events",
        {"a.csv": (EVENTS[::-1].set_index("video") / 30).to_csv()},
    ),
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
    ((_, reason),), _ = search(references[track], files)
    assert not any(word in reason for word in CLASSES)


DECORATIONS = [
    "'{}'",
    "b'{}'",
    "['{}.wav']",
    '="{}"',
    "**{}**",
    "{}.wav.npy",
    "corpus-2024-{}_audio",
    r"C:\\data\\{}\\face.png",
    "https://example.org/{}.mp4?t=1",
]


@pytest.mark.parametrize("ids", ["test_{:04}", "{}"])
def test_ids_are_found_in_any_quoting_or_decoration(tmp_path, ids):
    rows = CLIPS[["emotion"]].assign(id=CLIPS.index.map(ids.format))
    reference = declared(tmp_path, rows)
    some = rows.sample(50, random_state=1)
    files = {}
    for at, form in enumerate(DECORATIONS):
        labels = dict(zip(some["id"].map(form.format), some["emotion"], strict=True))
        files[f"{at}.csv"] = "".join(f"{name};'{label}'\n" for name, label in labels.items())
        files |= {f"{at}.json": json.dumps(labels)} if ids != "{}" else {}
    assert [path for path, _ in search(reference, files)[0]] == list(files)


def declared(folder, rows):
    """A track of classes, whose labels.csv has these rows in their order."""
    declaration = {"id": ["id"], "targets": CLASS, "scores": ACCURACY}
    (folder := folder / "final/own").mkdir(parents=True)
    (folder / "track.yaml").write_text(yaml.safe_dump(declaration))
    rows.to_csv(folder / "labels.csv", index=False)
    return affectbench.load(folder.parent)["own"]


def test_labels_are_found_in_the_layout_of_their_track(bench):
    layout = {"rows": "rated/*", "extract": {"both": "{valence}#{arousal}"}}
    targets = {name: {"type": "number"} for name in ("valence", "arousal")}
    scores = {"mae": {"metric": "mae", "target": "valence"}}
    declaration = {"id": ["clip"], "file": "p.json", "targets": targets, "scores": scores}
    rows = clips("a")[["clip", "valence"]].assign(arousal=RNG.normal(size=120).round(2))
    bench.declare(yaml.safe_dump(declaration | {"layout": layout}), rows)
    reference = affectbench.load(bench.reference)["own"]
    for values, is_leak in ((rows, True), (rows[::-1], False)):
        pairs = zip(rows["clip"], values["valence"], values["arousal"], strict=True)
        records = [{"clip": clip, "rated": [{"both": f"{v}#{a}"}]} for clip, v, a in pairs]
        assert bool(search(reference, {"x.json": json.dumps(records)})[0]) == is_leak


def lines(values):
    return "".join(f"{value}\n" for value in values)


LISTS = {
    "lines.txt": lines,
    "column.csv": lambda values: pd.Series(values, name="y").to_csv(),
    "titled.txt": lambda values: f"Test labels\nVersion 2\n\nlabel\n{lines(values)}The end\n",
    "row.csv": lambda values: ",".join(map(str, values)),
    "decimal commas.txt": lambda values: lines(values).replace(".", ","),
    "list.json": json.dumps,
    "nested.json": lambda values: json.dumps({"test": {"y": values}, "version": 2}, indent=1),
    "records.jsonl": lambda values: lines(json.dumps({"label": value}) for value in values),
    "list.yaml": lambda values: yaml.safe_dump({"labels": values}),
    "code.py": lambda values: f"import os\n\nY = {np.array(values)!r}\nprint(Y)\n",
    "first half.txt": lambda values: lines(values[:60]),
    "after others.txt": lambda values: lines([*values[::-1], *values]),
}


def as_lists(rows):
    """Each kind of label, in each kind of list."""
    kinds = {
        "names": rows["emotion"],
        "codes": rows["emotion"].map(CLASSES.index),
        "rounded": rows["valence"].round(1),
    }
    return {f"{k}/{n}": save(v.tolist()) for k, v in kinds.items() for n, save in LISTS.items()}


@pytest.mark.parametrize("rows", [CLIPS, IN_FILE], ids=["the manifest's", "that of labels.csv"])
def test_a_bare_list_is_found_by_its_order(references, rows):
    files = as_lists(rows)
    assert [path for path, _ in search(references["clips"], files)[0]] == list(files)


def test_lists_of_other_labels_pass(references):
    files = as_lists(clips("train")) | {"constant.txt": lines(["sad"] * 120)}
    files |= {"sorted.txt": lines(sorted(CLIPS["emotion"])), "rows.txt": lines(range(120))}
    assert search(references["clips"], files) == ([], [])


def test_other_actors_who_follow_the_same_script_pass_but_the_bare_list_does_not(tmp_path):
    def acted(actors):
        rows = [(f"a{a}_{at:02}", e) for a in actors for at, e in enumerate(CLIPS["emotion"][:30])]
        return pd.DataFrame(rows, columns=["id", "emotion"])

    reference = declared(tmp_path, acted(range(5)))
    files = {"more.csv": csv(acted(range(5, 20))), "as many.csv": csv(acted(range(5, 10)))}
    files["bare.txt"] = lines(acted(range(5))["emotion"])
    assert [path for path, _ in search(reference, files)[0]] == ["bare.txt"]


def test_training_labels_that_are_sorted_by_class_too_pass(tmp_path):
    def by_class(prefix, each):
        ids = [f"{prefix}{at}" for at in RNG.permutation(4 * each)]
        return pd.DataFrame({"id": ids, "emotion": np.repeat(CLASSES, each)})

    reference = declared(tmp_path, by_class("test", 30))
    files = {f"{each}.csv": csv(by_class("train", each)) for each in (30, 60)}
    files |= {f"{each}.txt": lines(np.repeat(CLASSES, each)) for each in (30, 60)}
    assert [path for path, _ in search(reference, files)[0]] == ["30.txt"]


def test_both_sides_of_a_private_test_set_are_searched_for(tmp_path):
    rows = IN_FILE[["emotion"]].assign(id=IN_FILE["clip"], private=["yes", "no"] * 60)
    reference = declared(tmp_path, rows)
    files = {}
    for side, own in rows.groupby("private"):
        files |= {f"{side}.csv": csv(own[:15]), f"{side}.txt": lines(own["emotion"])}
    assert [path for path, _ in search(reference, files)[0]] == list(files)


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


def zipped(files):
    return saved(lambda stream: zips.write(stream, files))


def encrypted(content):
    """Only the flag that says so."""
    at = content.index(b"PK\1\2") + 8
    return content[:at] + b"\1" + content[at + 1 :]


def with_pivot_table(rows):
    stream = io.BytesIO(FORMATS["a.xlsx"](rows))
    with zipfile.ZipFile(stream, "a") as book:
        book.writestr("xl/pivotCache/pivotCacheRecords1.xml", "<records/>")
    return stream.getvalue()


def test_whatever_is_not_searched_whole_is_an_objection(references, monkeypatch):
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", 100_000)
    deep = b"text"
    for _ in range(6):
        deep = gzip.compress(deep)
    files = {
        "a.parquet": b"PAR1\x15\4\x15\0",
        "a.arrow": b"ARROW1\0\0",
        "a.h5": b"\x89HDF\r\n\x1a\n\0",
        "a.pdf": b"%PDF-1.4\n1 0 obj",
        "a.npy": saved(lambda s: np.save(s, np.zeros((9, 99)))),
        "a.npz": saved(lambda s: np.savez(s, y=CODES)),
        "a.pkl": pickle.dumps(CODES.to_dict()),
        "as text.pkl": pickle.dumps(CODES.to_dict(), protocol=0),
        "a.docx": zipped({"[Content_Types].xml": b"<Types/>"}),
        "no sound.wav": pickle.dumps(CODES),
        "late null.csv": b"a,b\n" * 2000 + b"\0",
        "large.txt": b"a\n" * 60_000,
        "large.gz": gzip.compress(b"a\n" * 60_000),
        "deep.gz": deep,
        "cut.zip": zipped({"a.txt": b"a"})[:-30],
        "cut.tar.gz": tarred(csv(OTHERS["clips"]))[:-200],
        "locked.zip": encrypted(zipped({"a.txt": b"a"})),
        "member.zip": zipped({"a.txt": b"a", ".git/index": b"DIRC\0", ".DS_Store": b"\0"}),
        "member.tgz": tarred(b"\x89HDF\0"),
        "pivot.xlsx": with_pivot_table(OTHERS["clips"]),
    }
    leaks, unread = search(references["clips"], files)
    assert (leaks, [path.partition("/")[0] for path in unread]) == ([], list(files))


def test_media_is_known_by_its_content(references):
    picture = Image.new("RGB", (4, 4))
    files = {
        kind: saved(lambda stream, kind=kind: picture.save(stream, kind))
        for kind in ("png", "jpeg", "gif", "bmp", "tiff", "webp", "ppm")
    }
    files |= {"sound": sound(), "sounds.zip": zipped({"a.wav": sound()}), "empty.wav": b""}
    files |= {"video": b"\0\0\0\x20ftypisom\0", "mp3": b"\xff\xfb\x90\0"}
    assert search(references["clips"], files) == ([], [])
    looks_like_flac = "fLaC" + CODES.to_csv()
    assert search(references["clips"], {"a.flac": looks_like_flac})[0]
