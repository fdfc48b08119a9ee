import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from affectbench.api.scoring import load
from affectbench.declarations.resolver import named_track
from affectbench.reference import load_reference
from affectbench_toolkit.analysis.audit.trials.clues import ridge
from affectbench_toolkit.analysis.audit.trials.manifest_leaks import (
    manifest_leaks,
    manifest_warnings,
)

ROWS = 200
MOODS = np.random.default_rng(0).choice(["glad", "sad", "cross"], ROWS)
NUMBERS = [f"clip{n}" for n in range(ROWS)]
CLASS = (
    "targets: {mood: {type: class, classes: [glad, sad, cross]}}\nscores: {f1: {metric: macro_f1}}"
)


@pytest.fixture
def warned(tmp_path):
    def warnings(declaration, **columns):
        (tmp_path / "own.yaml").write_text(declaration)
        reference = load_reference(named_track(tmp_path / "own.yaml"), pd.DataFrame(columns))
        return "".join(manifest_warnings(reference))

    return warnings


def test_ridge_is_scikit_learns():
    rng = np.random.default_rng(0)
    x, y = (rng.random((60, 8)) < 0.3).astype(np.float32), rng.normal(5, 1, (60, 2))
    folds = np.arange(60) % 5
    expected = cross_val_predict(Ridge(3), x.astype(float), y, cv=PredefinedSplit(folds))
    assert ridge(x, y, folds) == pytest.approx(expected, abs=1e-5)


def test_ids_that_tell_nothing(warned):
    assert not warned(f"id: [clip]\n{CLASS}", clip=NUMBERS, mood=MOODS)


def test_a_code_in_the_file_names(warned):
    names = [f"{n:03d}-0{len(mood)}-take.wav" for n, mood in enumerate(MOODS)]
    said = warned(f"id: [clip]\n{CLASS}", clip=names, mood=MOODS)
    assert "scores 1.00 on f1" in said and "What tells: the column clip (1.00 alone)." in said
    assert "glad" not in said


def test_the_example_is_where_the_manifest_helps_most(tmp_path):
    (tmp_path / "own.yaml").write_text(
        "id: [clip]\ntargets: {v: {type: number}}\nscores: {e: {metric: mae}}"
    )
    is_loud = np.arange(ROWS) % 10 == 3
    names = [f"{n}_{'loud' if loud else 'soft'}" for n, loud in enumerate(is_loud)]
    labels = pd.DataFrame({"clip": names, "v": 5.0 * is_loud})
    (alert,) = manifest_leaks(load_reference(named_track(tmp_path / "own.yaml"), labels)).alerts
    assert alert.example.endswith("3_loud") and "loud" not in str(alert)


def test_ids_that_were_given_in_the_order_of_the_labels(warned):
    said = warned(f"id: [clip]\n{CLASS}", clip=NUMBERS, mood=sorted(MOODS))
    assert "What tells: the order of the rows" in said


def test_a_public_column_tells_unless_it_is_the_text_to_read(warned):
    columns = {"clip": NUMBERS, "mood": MOODS, "note": [f"so very {mood}" for mood in MOODS]}
    declaration = f"id: [clip]\npublic: [note]\n{CLASS}"
    said = warned(declaration, **columns)
    assert "What tells: the column note" in said and "declare `modalities: [text]`" in said
    assert not warned(f"modalities: [text]\n{declaration}", **columns)


def test_what_only_holds_within_a_group_is_no_leak(warned):
    scene = np.arange(ROWS) // 5
    columns = {"clip": [f"s{s}_{n}" for n, s in enumerate(scene)], "mood": MOODS[scene]}
    assert warned(f"id: [clip]\n{CLASS}", **columns)
    assert not warned(f"id: [clip]\n{CLASS}", **columns, group=scene)


def test_an_error_that_the_manifest_lowers(warned):
    declaration = "id: [clip]\ntargets: {level: {type: number}}\nscores: {error: {metric: rmse}}"
    assert "on error" in warned(declaration, clip=NUMBERS, level=np.arange(ROWS) / 7)
    assert not warned(declaration, clip=NUMBERS, level=list(map(len, MOODS)))


def test_traces_that_all_rise_with_time(warned):
    declaration = (
        "kind: traces\nid: [video]\ntime: {column: time, step: 1}\n"
        "targets: {level: {type: number}}\nscores: {ccc: {metric: ccc}}"
    )
    time = np.tile(np.arange(40), 20)
    said = warned(declaration, video=np.repeat(NUMBERS[:20], 40), time=time, level=time / 40)
    assert "What tells: the column time" in said


def test_events_at_the_same_moment_of_one_film(warned):
    declaration = "kind: intervals\nid: [viewer, film]\nscores: {f1: {metric: spotting_f1}}"
    film = np.arange(60) % 4
    ids = {"viewer": np.arange(60), "film": np.array(list("abcd"))[film]}
    said = warned(declaration, **ids, onset=500 * film + 105, offset=500 * film + 120)
    assert "What tells: the column film" in said


@pytest.mark.parametrize("shuffled", [False, True])
def test_answers_that_follow_from_the_order_of_the_questions(warned, shuffled):
    declaration = (
        "id: [id]\npublic: [clip, question]\nunit: [clip]\n"
        "targets: {answer: {type: text}}\nscores: {rouge: {metric: rouge_1}}"
    )
    rng, clips = np.random.default_rng(0), np.repeat(NUMBERS[:40], 2)
    answers = [rng.permutation(["yes", "no"]) if shuffled else ["yes", "no"] for _ in range(40)]
    questions = [f"Does part {n} move?" for n in rng.integers(4, size=80)]
    columns = {"id": range(80), "clip": clips, "question": questions, "answer": np.ravel(answers)}
    assert ("the order of the rows (1.00 alone)" in warned(declaration, **columns)) != shuffled


@pytest.mark.slow
def test_the_curated_questions_give_their_answers_away(cli, shared, tmp_path):
    source = shared / "data" / "me-vqa" / "curated"
    cli("import", "megc-vqa", source, "--keep-ids", "--phase", "final", "--output", tmp_path)
    (alert,) = manifest_warnings(load(tmp_path / "final")["megc-vqa"])
    learned, constant = map(float, re.findall(r"\d\.\d\d", alert)[:2])
    assert learned > 0.7 and constant < 0.35 and "What tells: the column question" in alert


@pytest.mark.slow
def test_emotiontalks_ids_give_nothing_away(cli, shared, tmp_path):
    cli("import", "emotiontalk", shared / "data" / "emotiontalk", "--output", tmp_path)
    for phase in ("development", "final"):
        assert not manifest_warnings(load(tmp_path / phase)["emotiontalk-recognition"])
