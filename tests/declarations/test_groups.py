"""What a group is, where the declaration does not say and where the labels spell it two ways."""

import pandas as pd
import pytest

import affectbench
from affectbench.reference import public_labels
from affectbench.worker.report import result_page
from baselines import running
from baselines.data import labels_in

MOODS = "targets: {mood: {type: class, classes: [up, down]}}\nscores: {acc: {metric: accuracy}}\n"
PEOPLE = ["S40", "s40", "40", "40.0", "Ann", "ann ", "Bo", "Bo"]


def labels(**columns):
    return pd.DataFrame({"id": list("abcdefgh"), "mood": ["up", "down"] * 4, **columns})


@pytest.mark.parametrize(
    "title", ["speaker", "subject", "Speaker", "SUBJECT", "Speaker_ID", "group"]
)
def test_people_are_the_groups_on_disk_and_in_memory(bench, title):
    rows = labels(**{title: PEOPLE})
    result = bench.declare("id: [id]\n" + MOODS, rows, labels()).result()
    (in_memory,) = affectbench.load(rows, track=bench.reference / "own/track.yaml").values()
    for reference in (result.tracks["own"].reference, in_memory):
        assert reference.groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
        assert list(reference.manifest.items) == ["id"]
    page = result_page(result)
    assert f"4 in own, by {title.lower()}." in page
    assert "Ann" not in page


@pytest.mark.parametrize(
    ("keys", "columns", "count", "by"),
    [
        ("id: [id]\npublic: [speaker]", {"speaker": PEOPLE}, 4, "speaker"),
        ("id: [subject, id]", {"subject": PEOPLE}, 4, "subject"),
        ("id: [id]\ngroup: id", {"speaker": PEOPLE}, 8, "id"),
        ("id: [id]", {"speaker": PEOPLE, "group": list("xxxxyyyy")}, 2, "group"),
        ("id: [id]", {"speaker": PEOPLE, "subject": "", "group": ""}, 4, "speaker"),
        ("id: [id]", {"speaker": [*"ppqqq", "", "", ""]}, 5, "speaker"),
        ("id: [id]", {"speaker": "p"}, 8, "id"),
        ("id: [id]\npublic: [at]\nunit: [at]", {"speaker": PEOPLE, "at": [*"xxxyyyzz"]}, 3, "at"),
    ],
)
def test_which_column_decides(bench, keys, columns, count, by):
    bench.declare(f"{keys}\n{MOODS}", labels(**columns))
    reference = affectbench.load(bench.reference)["own"]
    assert (reference.group_count, reference.grouped_by) == (count, by)


def test_per_and_breakdown_take_two_spellings_for_one_value(bench):
    declaration = "id: [id]\nbreakdown: room\n" + MOODS.replace("accuracy", "accuracy, per: room")
    rows = labels(room=["en", "en", "en", "EN", "en", "en", "de", "de"])
    entry = labels().assign(mood=["up", "down", "up", "up"] + ["up", "down"] * 2)
    assert bench.declare(declaration, rows, entry).scores() == pytest.approx(
        {"acc": 11 / 12, "acc_en": 5 / 6, "acc_de": 1, "overall": 11 / 12}
    )


def test_a_speaker_is_private_as_a_whole_and_the_site_keeps_only_public_ones(bench):
    rows = labels(Speaker=PEOPLE, private=["yes"] + ["no"] * 7)
    assert "of one speaker" in bench.declare("id: [id]\n" + MOODS, rows, labels()).fault()
    bench.declare("id: [id]\n" + MOODS, rows.assign(private=["no"] * 4 + ["yes"] * 4))
    reference = affectbench.load(bench.reference)["own"]
    site = public_labels(reference.track, bench.reference / "own")
    assert site["speaker"].tolist() == [*PEOPLE[:4], "", "", "", ""]
    assert (reference.group_count, reference.public.group_count) == (2, 2)


@pytest.mark.parametrize("title", ["Speaker", "Subject ID"])
def test_import_draws_private_rows_by_speaker(cli, tmp_path, title):
    (tmp_path / "own.yaml").write_text("id: [id]\n" + MOODS)
    labels(**{title: PEOPLE}).to_csv(tmp_path / "raw.csv", index=False)
    options = ("--track", tmp_path / "own.yaml", "--phase", "final", "--private", 50)
    run = cli("import", "table", tmp_path / "raw.csv", *options, "--output", tmp_path / "data")
    assert run.exit_code == 0, run.output
    reference = affectbench.load(tmp_path / "data/final")["own"]
    assert (reference.group_count, len(reference.truth)) == (2, 4)


@pytest.mark.parametrize("folds", ["2", "speaker"])
def test_cross_validation_keeps_a_speaker_in_one_fold(bench, folds):
    bench.declare("id: [id]\n" + MOODS, labels(Speaker=["S40", "s40", "s40", *"ppqqq"]))
    reference = labels_in(bench.reference, "own", folds if folds == "speaker" else None)
    fold = running._outer_folds(reference, folds)
    assert [len(set(rows)) for rows in (fold[:3], fold[3:5], fold[5:])] == [1, 1, 1]
    assert len(set(fold)) > 1
