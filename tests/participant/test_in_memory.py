"""DataFrames serve as entry and as reference, and score as files do."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench import metrics

CLASSES = ["joy", "fear", "sad"]
WORDS = ["calm", "语速", 'a "quoted", word', "two\nlines", "NA", "007"]


def words(rng, count):
    return [" ".join(rng.choice(WORDS, rng.integers(1, 5))) for _ in range(count)]


def sets(rng, count):
    return [set(map(str, rng.choice(CLASSES, rng.integers(3)))) for _ in range(count)]


# A target's declaration, its metrics, and how to draw its columns.
TARGETS = {
    "class": (
        f"type: class, classes: {CLASSES}",
        ["macro_f1", "accuracy"],
        lambda rng, count: {"y": rng.permutation(np.resize(CLASSES, count))},
    ),
    "number": (
        "type: number, range: [-1, 1]",
        ["ccc", "rmse"],
        lambda rng, count: {"y": rng.uniform(-1, 1, count)},
    ),
    "labels": (
        f"type: labels, columns: {CLASSES}",
        ["macro_f1", "jaccard"],
        lambda rng, count: {name: rng.integers(2, size=count) for name in CLASSES},
    ),
    "set": ("type: set", ["micro_f1", "item_f1"], lambda rng, count: {"y": sets(rng, count)}),
    "text": ("type: text", ["rouge_l", "cider_d"], lambda rng, count: {"y": words(rng, count)}),
}
CASES = [
    *(("items", name) for name in TARGETS),
    *(("traces", name) for name in TARGETS if name != "text"),
    ("intervals", "class"),
    ("intervals", None),
]


def declaration(kind, target, file):
    declared, names, _ = TARGETS.get(target, ("", [], None))
    names = ["spotting_f1", *["analysis_f1"] * bool(target)] if kind == "intervals" else names
    lines = [f"kind: {kind}", f"file: {file}", "id: [clip]"]
    lines += ["time: {column: t, step: 0.1}"] * (kind == "traces")
    lines += [f"targets: {{y: {{{declared}}}}}"] * bool(target)
    return "\n".join([*lines, "scores:", *(f"  {name}: {{metric: {name}}}" for name in names)])


def draw(kind, target, rng, clips):
    rows = pd.DataFrame({"clip": [f"{number:03d}" for number in range(clips)]})
    if kind != "items":
        rows = rows.merge(pd.DataFrame({"t": np.arange(4) / 10}), how="cross")
    if kind == "intervals":
        onset = (rows.pop("t") * 1000).round().astype(int) + rng.integers(8, size=len(rows))
        rows = rows.assign(onset=onset, offset=onset + rng.integers(5, 15, len(rows)))
    columns = TARGETS[target][2](rng, len(rows)) if target else {}
    return rows.assign(**columns).iloc[rng.permutation(len(rows))]


def save(rows, path):
    """As a user would, without the package."""
    rows = rows.map(lambda cell: ";".join(cell) if isinstance(cell, set) else cell)
    if path.suffix == ".csv":
        rows.to_csv(path, index=False)
    else:
        path.write_text("\n".join(map(json.dumps, rows.to_dict("records"))))
    return path


HELD_AS = [
    lambda rows: rows,
    lambda rows: rows.set_index("clip").rename(columns=str.upper),
    lambda rows: rows.convert_dtypes().astype({"clip": "category"}),
]


@pytest.mark.filterwarnings("ignore:The labels lack")
@pytest.mark.parametrize(("kind", "target"), CASES)
def test_memory_and_files_give_equal_scores(tmp_path, kind, target):
    (folder := tmp_path / "reference" / "own").mkdir(parents=True)
    track = folder / "track.yaml"
    for seed, hold in enumerate(HELD_AS):
        rng, file = np.random.default_rng(seed), "own.jsonl" if seed == 1 else "own.csv"
        track.write_text(declaration(kind, target, file))
        clips = rng.integers(3, 15)
        labels, entry = (draw(kind, target, rng, clips) for _ in range(2))
        save(labels, folder / "labels.csv")
        on_disk = affectbench.score(save(entry, tmp_path / file), folder.parent, intervals=not seed)
        loaded = affectbench.load(hold(labels), track=track)
        written = affectbench.write_entry(hold(entry), loaded, tmp_path / "entry.zip", quiet=True)
        assert any(on_disk.scores.values())
        for given in (hold(entry), written):
            result = affectbench.score(given, loaded, intervals=not seed)
            assert result.scores == pytest.approx(on_disk.scores, abs=1e-12)
            assert result.signature == on_disk.signature
            assert result.intervals.keys() == on_disk.intervals.keys()
            for key, interval in result.intervals.items():
                assert interval == pytest.approx(on_disk.intervals[key], abs=1e-9)


RATINGS = pd.DataFrame({"FileName": list("abc"), "EmoAct": [1.0, 2, 3], "EmoVal": 4, "EmoDom": 5})


def test_a_loaded_reference_touches_no_file_and_keeps_its_labels():
    labels, opened, is_watching = RATINGS.copy(), [], True
    loaded = affectbench.load(labels, track="msp-podcast-attributes")
    labels.loc[0, "EmoAct"] = 7
    affectbench.score(RATINGS, loaded)
    sys.addaudithook(lambda event, of: is_watching and event == "open" and opened.append(of))
    result = affectbench.score(RATINGS, loaded, intervals=False)
    is_watching = False
    assert (result.scores["pod_ccc"], result.intervals, opened) == (1, {}, [])


@pytest.mark.parametrize(
    ("column", "cells", "kind"),
    [
        ("EmoAct", pd.array([1, None, 3], "Int64"), "not a finite number"),
        ("EmoAct", np.array([1, pd.NA, 3], object), "not a finite number"),
        ("EmoAct", [1, [2, 3], 3], "several values"),
        ("EmoAct", [1, 9, 3], "out of range"),
        ("FileName", pd.array(["a", None, "c"], "string"), "not in the manifest"),
        ("FileName", [b"a", b"x", b"c"], "not in the manifest"),
    ],
)
def test_a_problem_names_the_row(column, cells, kind):
    entry = RATINGS.assign(**{column: cells}).set_axis([10, 20, 30])
    with pytest.raises(affectbench.Rejected, match=kind) as caught:
        affectbench.validate(entry, RATINGS, track="msp-podcast-attributes")
    problem = caught.value.problems[0].examples[0]
    assert (problem.row, problem.line, problem.column) == (1, None, column)


@pytest.mark.parametrize(
    ("entry", "reference", "track", "cause"),
    [
        (RATINGS, RATINGS, None, "say which track"),
        (RATINGS.to_numpy(), RATINGS, "msp-podcast-attributes", "not ndarray"),
        (RATINGS.to_dict("list"), RATINGS, "msp-podcast-attributes", "one DataFrame"),
        (RATINGS, RATINGS.to_dict("list"), "megc-str", "one DataFrame"),
    ],
)
def test_wrong_calls_say_what_is_expected(entry, reference, track, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        affectbench.validate(entry, reference, track=track)


EVENTS = pd.DataFrame(
    {"subject": [1, 1, 2], "video": "v", "onset": [10, 50, 10], "offset": [20, 60, 20]}
)
EVENTS["emotion"] = ["negative", "positive", "surprise"]


def test_folds_of_any_corpus_are_pooled_and_a_fold_that_lacks_a_class_warns():
    pooled = affectbench.score({"SMIC": EVENTS}, {"SMIC": EVENTS}, track="megc-str")
    assert pooled.scores["str_strs"] == pooled.scores["str_strs_smic"] == 1
    assert not any("lack" in warning.kind for warning in pooled.warnings)
    with pytest.warns(UserWarning, match="pool the predictions"):
        fold = affectbench.score(EVENTS[:2], {"smic": EVENTS[:2]}, track="megc-str")
    assert fold.scores["str_strs"] == pytest.approx(2 / 3)
    assert any("lack a class" in warning.kind for warning in fold.warnings)
    assert not any("lack" in warning.kind for warning in fold.public().warnings)


def test_the_dataset_may_be_left_out_where_the_ids_tell_it():
    other = EVENTS.assign(video="w")
    entry = pd.concat([other, EVENTS])
    result = affectbench.score(entry, {"cas": EVENTS, "samm": other}, track="megc-str")
    assert result.scores["str_strs_cas"] == result.scores["str_strs_samm"] == 1
    with pytest.raises(affectbench.Rejected, match="A video is not in the manifest"):
        affectbench.score(entry.assign(video="x"), {"cas": EVENTS, "samm": other}, track="megc-str")
    with pytest.raises(affectbench.Rejected, match="column dataset"):
        affectbench.score(EVENTS, {"cas": EVENTS, "samm": EVENTS}, track="megc-str")


def test_metrics_take_columns_and_refuse_probabilities():
    truth = np.array([[0], [1], [1]])
    assert metrics.uar(truth, [0, 1, 0]) == 0.75
    assert metrics.ccc(truth, truth[:, 0]) == 1
    with pytest.raises(ValueError, match="probabilities"):
        metrics.accuracy(truth, [0.2, 0.9, 0.6])
    with pytest.raises(ValueError, match="argmax"):
        metrics.uf1(truth, np.eye(2)[[0, 1, 1]])
