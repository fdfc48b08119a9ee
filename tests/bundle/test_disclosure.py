"""What the site shows: no key of under five items, and in a blind phase only placeholders."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from affectbench import load, score
from affectbench.worker import program
from affectbench.worker.disclosure import hidden_keys
from plans import omit_baselines

TRACK = """\
id: [id]
breakdown: lang
targets:
  mood: {type: class, classes: [up, down]}
  level: {type: number, range: [0, 9], optional: true}
scores:
  acc: {metric: accuracy, target: mood}
  err: {metric: mae, target: level}
  both: {formula: acc - err}
"""


def labels(**sizes):
    languages = [name.strip("_") for name, size in sizes.items() for _ in range(size)]
    rows = pd.DataFrame({"lang": languages, "mood": "up", "level": 3})
    return rows.assign(id=[f"clip{at}" for at in rows.index])


def reference_of(rows, folder, declaration=TRACK):
    (folder / "moods").mkdir(parents=True, exist_ok=True)
    (folder / "moods/track.yaml").write_text(declaration)
    rows.to_csv(folder / "moods/labels.csv", index=False)
    return load(folder)["moods"]


def keys_of(*values):
    return {f"{key}_{value}" for key in ("acc", "err", "both") for value in values}


@pytest.mark.parametrize(
    ("sizes", "hidden"),
    [
        ({"de": 5, "en": 9}, []),
        # The total less the others would give the small one.
        ({"de": 1, "en": 9, "fr": 6}, ["de", "fr"]),
        ({"de": 4, "en": 9}, ["de", "en"]),
        ({"de": 2, "fi": 3, "en": 9, "fr": 6}, ["de", "fi"]),
        ({"_": 1, "en": 9, "fr": 6}, ["fr"]),
        ({"de": 2, "en": 2}, []),
    ],
)
def test_small_parts_are_hidden_with_what_would_give_them_away(tmp_path, sizes, hidden):
    assert hidden_keys(reference_of(labels(**sizes), tmp_path)) == keys_of(*hidden)


def test_items_are_counted_for_each_target_and_condition(tmp_path):
    rows = labels(de=9, en=9).assign(loud=[1] * 2 + [0] * 16)
    more = "".join(
        f"  {key}: {{metric: accuracy, target: mood, where: loud == {value}}}\n"
        for key, value in (("quiet", 0), ("shouted", 1))
    )
    hidden = hidden_keys(reference_of(rows, tmp_path, TRACK + more))
    assert hidden >= {"shouted", "shouted_de", "quiet", "quiet_de"}
    assert not hidden & {"acc", "acc_en", "err", "err_de"}
    rows.loc[2:8, "level"] = -1
    ignoring = TRACK.replace("optional: true", "ignore: [-1]")
    assert hidden_keys(reference_of(rows, tmp_path, ignoring)) == {
        f"{key}_{value}" for key in ("err", "both") for value in ("de", "en")
    }


@pytest.mark.parametrize("size", [1, 5])
def test_the_lowest_of_the_parts_is_hidden_if_one_is_small(tmp_path, size):
    more = "  worst: {metric: accuracy, target: mood, per: lang, over: min}\n"
    hidden = hidden_keys(reference_of(labels(de=size, en=9), tmp_path, TRACK + more))
    assert ("worst" in hidden) == (size == 1)


def test_tied_votes_do_not_fill_up_a_part(tmp_path):
    rows = labels(de=6, en=9, fr=6).assign(up=2, down=[2] * 5 + [1] * 16)
    declaration = """
    id: [id]
    breakdown: lang
    targets: {votes: {type: distribution, classes: [up, down]}}
    scores: {brier: {metric: brier}, acc: {metric: accuracy}}
    """
    assert hidden_keys(reference_of(rows, tmp_path, declaration)) == {"acc_de", "acc_fr"}


@pytest.mark.parametrize("seed", range(8))
def test_no_shown_accuracies_leave_a_remainder_of_few_items(tmp_path, seed):
    sizes = dict(zip("abcde", np.random.default_rng(seed).integers(1, 9, 5), strict=True))
    hidden = hidden_keys(reference_of(labels(**sizes), tmp_path))
    rest = sum(size for name, size in sizes.items() if f"acc_{name}" in hidden)
    assert all(f"acc_{name}" in hidden for name, size in sizes.items() if size < 5)
    assert rest == 0 or rest >= 5


def test_the_site_shows_no_hidden_key_and_home_has_them_all(tmp_path, capsys):
    rows = labels(xhosa=1, en=9, walloon=6)
    reference_of(rows, tmp_path / "ref")
    (tmp_path / "res").mkdir()
    rows.to_csv(tmp_path / "res/moods_pred.csv", index=False)
    assert program.main(tmp_path / "res", tmp_path / "ref", tmp_path / "out") == 0
    at_home = score(tmp_path / "res", tmp_path / "ref").scores
    hidden = keys_of("xhosa", "walloon")
    assert hidden < at_home.keys()
    assert json.loads((tmp_path / "out/scores.json").read_text()) == {
        key: value for key, value in at_home.items() if key not in hidden
    }
    seen = "".join([*capsys.readouterr(), *(p.read_text() for p in tmp_path.glob("out/*"))])
    assert "acc_en" in seen and "xhosa" not in seen and "walloon" not in seen


@pytest.fixture
def moods(challenge_for, tmp_path):
    (tmp_path / "moods.yaml").write_text(TRACK)
    challenge = challenge_for(tmp_path / "moods.yaml", "meld")
    omit_baselines()
    challenge.labels("meld", "final")
    return challenge


def build(challenge, *, development, final, name="moods"):
    for phase, rows in {"development": development, "final": final}.items():
        reference_of(rows.assign(id=phase + rows["id"]), Path("data", phase))
    said = challenge.build("--data", "data", "--track", name)
    shutil.unpack_archive(f"dist/{name}.zip", "site")
    return said, [column["key"] for column in challenge.built(name)["leaderboards"][0]["columns"]]


def test_a_column_that_one_phase_hides_is_dropped_and_a_headline_is_refused(moods):
    said, columns = build(
        moods, development=labels(de=9, en=9, fr=9), final=labels(de=1, en=9, fr=6)
    )
    assert "acc_en" in columns and not {"acc_de", "acc_fr"} & {*columns}
    assert "final/moods: the site does not show acc_de" in said
    source = Path("competition.yaml")
    source.write_text(source.read_text().replace("moods: {}", "moods: {headline: acc_de}"))
    assert "acc_de rests on under 5 items" in moods.refuse("--data", "data")


def test_a_trial_with_a_few_items_builds(moods):
    assert "acc" in build(moods, development=labels(en=4), final=labels(en=3))[1]


def placeholders(rows):
    shutil.rmtree("entry", ignore_errors=True)
    Path("entry").mkdir()
    rows.assign(id="final" + rows["id"]).to_csv("entry/moods_pred.csv", index=False)
    assert program.main(Path("entry"), Path("site/reference_data/final"), Path("out")) == 0
    return json.loads(Path("out/scores.json").read_text())


def test_a_blind_run_stores_each_column_that_the_entry_could_get(moods):
    board = moods.content["leaderboards"][0]
    keys = ["acc", "acc_de", "err", "both_de"]
    columns = [{"index": at, "key": key, "title": key} for at, key in enumerate(keys)]
    moods.change(leaderboards=[board, board | {"key": "moods", "columns": columns}])
    rows = labels(de=6, en=6)
    build(moods, development=rows, final=rows)
    low, high = -999_999, 999_999
    assert placeholders(rows) == {"acc": low, "acc_de": low, "err": high, "both_de": low}
    assert placeholders(rows.drop(columns="level")) == {"acc": low, "acc_de": low}

    mark = moods.files("moods")["reference_data/final/blind.json"]
    build(moods, development=rows, final=rows.drop(columns="level").assign(lang="en", mood="down"))
    assert moods.files("moods")["reference_data/final/blind.json"] == mark


@pytest.mark.slow
def test_a_blind_run_stores_nothing_for_a_track_that_was_not_entered(moods):
    rows = labels(de=6, en=6)
    _, columns = build(moods, development=rows, final=rows, name="all")
    assert len(columns) == 3
    assert placeholders(rows) == {"overall": -999_999, "acc": -999_999}
    shown = moods.cli("dry-run", "dist/all.zip", "entry", "--phase", "final", "--worker", "later")
    assert "This phase is blind" in shown.stdout and "-999999" in shown.stdout
