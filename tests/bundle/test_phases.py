"""A challenge's life: blind phases, withheld manifests, an open phase, and the archive."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

from affectbench.worker import program
from affectbench_toolkit.codabench.built_bundle import opened
from killing import assert_survives_kills
from plans import omit_baselines

pytestmark = pytest.mark.usefixtures("no_leak_search")
TRACK = "emotiontalk-recognition"
BUILD = ("--data", "data", "--track", TRACK)
END, START = 'end: "2036-01-01 11:59:00"', 'start: "2036-01-01 12:00:00"'


@pytest.fixture
def final(challenge):
    """The folder of the final labels."""
    challenge.labels(TRACK, "development")
    return challenge.labels(TRACK, "final")


def add_open_phase(challenge):
    development, last = challenge.content["phases"]
    last = last | {"end": "2036-02-01 11:59:00"}
    later = {"index": 2, "name": "Open", "start": "2036-03-01 00:00:00", "tasks": [1]}
    challenge.change(phases=[development, last, later])


def test_a_blind_phase_has_no_label_and_only_accepts_or_rejects(challenge, final, tmp_path):
    challenge.build(*BUILD)
    files, competition = challenge.files(TRACK), challenge.built(TRACK)
    assert competition["affectbench"]["blind"] == ["Final"]
    assert "blind" in competition["phases"][1]["description"]
    assert [phase.get("hide_output") for phase in competition["phases"]] == [None, True]
    assert b"The phase Final is blind" in files["pages/overview.md"]
    on_site = {n: c for n, c in files.items() if n.startswith(f"reference_data/final/{TRACK}")}
    assert f"reference_data/final/{TRACK}/manifest.csv" in on_site
    assert all(files[n.replace("reference_data", "starting_kit")] == c for n, c in on_site.items())
    assert f"reference_data/development/{TRACK}/labels.csv" in files

    with zipfile.ZipFile(f"dist/{TRACK}.zip") as archive:
        archive.extractall(tmp_path / "site")
    examples, output = tmp_path / "site/starting_kit/examples", tmp_path / "output"
    reference = tmp_path / "site/reference_data/final"
    assert program.main(examples / "final", reference, output) == 0
    # Without the primary key, Codabench would rank the entry above all that are scored later.
    assert json.loads((output / "scores.json").read_text()) == {
        column["key"]: -999_999 for column in competition["leaderboards"][0]["columns"]
    }
    assert "The entry is accepted" in (output / "detailed_results.html").read_text()
    assert program.main(examples / "development", reference, output) == 1
    assert [path.name for path in output.iterdir()] == ["detailed_results.html"]


def test_hide_flags_draw_a_warning_unless_the_phase_is_blind(challenge, final):
    line = challenge.edit("hide_output: true", "hide_score_output: true")
    challenge.edit("blind: [Final]", "blind: []")
    warning = f"line {line}, phases[1].hide_score_output: this does not make the phase blind"
    assert warning in challenge.build(*BUILD)
    challenge.edit("blind: []", "blind: [final]")
    said = challenge.build(*BUILD)
    assert "blind" not in said and "are in development too" not in said


@pytest.mark.parametrize("blind", [pytest.param("[Final]", marks=pytest.mark.slow), "[]"])
@pytest.mark.slow
def test_nothing_in_a_bundle_names_a_withheld_phases_items(challenge, final, tmp_path, blind):
    ids = [name.encode() for name in pd.read_csv(final / "labels.csv")["id"]]
    for folder in (final / "media", challenge.folder / "clips"):
        folder.mkdir()
        (folder / f"{ids[-1].decode()}.txt").write_text("Hello.")
    challenge.edit("blind: [Final]", f"blind: {blind}")
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.edit("tasks: [1]", "tasks: [1]\n    public_data: clips")

    def naming():
        challenge.build(*BUILD)
        files = challenge.files(TRACK).items()
        return {n.split("/")[0] for n, c in files if any(i in n.encode() + c for i in ids[-9:])}

    assert naming() >= {"starting_kit", "reference_data", "input_data", "public_data"}
    challenge.edit("withheld: []", "withheld: [Final]")
    assert not naming()
    assert "public_data" not in challenge.built(TRACK)["phases"][1]
    assert b"not public yet" in challenge.files(TRACK)["pages/overview.md"]
    with opened(challenge.folder / f"dist/{TRACK}.zip") as bundle:
        assert f"{TRACK}/track.yaml" in bundle.files("Final")

    shutil.unpack_archive(f"dist/{TRACK}.zip", tmp_path / "site")
    reference, entry = tmp_path / "site/reference_data/final", Path("starting_kit/examples")
    assert program.main(entry, reference, tmp_path / "out") == 1
    assert "takes no entries yet" in (tmp_path / "out/detailed_results.html").read_text()


def test_private_rows_are_stated_and_hide_the_output_unless_the_phase_says_no(challenge, final):
    rows = pd.read_csv(final / "labels.csv")
    sides = pd.factorize(rows["group"] if "group" in rows else rows["id"])[0] % 2
    rows.assign(private=[("no", "yes")[side] for side in sides]).to_csv(
        final / "labels.csv", index=False
    )
    challenge.edit("blind: [Final]", "blind: []")
    challenge.edit("hide_output: true", "")
    assert "Note" not in challenge.build(*BUILD)
    built, files = challenge.built(TRACK), challenge.files(TRACK)
    assert built["affectbench"]["private"] == {"Final": [TRACK]}
    assert built["affectbench"]["demo"] is False
    assert built["phases"][1]["hide_output"] and "private" in built["phases"][1]["description"]
    assert b"In the phase Final, a private part of the items decides" in files["pages/overview.md"]
    assert b"/detailed_results/" in files["pages/submitting.md"]
    challenge.edit("tasks: [1]", "tasks: [1]\n    hide_output: false")
    challenge.build(*BUILD)
    assert not challenge.built(TRACK)["phases"][1]["hide_output"]
    assert b"/detailed_results/" not in challenge.files(TRACK)["pages/submitting.md"]


def test_one_open_blind_phase_needs_no_models_on_the_site(challenge, tmp_path):
    track = "emotiontalk-caption"
    challenge.labels(track, "final", settings="model_metrics: [bertscore]")
    final = challenge.content["phases"][1]
    del final["hide_output"]
    challenge.change(phases=[final], tasks=challenge.content["tasks"][1:])
    assert "time limit" not in challenge.build("--data", "data", "--track", track)
    files, built = challenge.files(track), challenge.built(track)
    assert built["phases"][0]["hide_output"]
    assert not any(name.startswith("reference_data") and "labels" in name for name in files)
    assert not any(b"deadline" in files[page["file"]] for page in built["pages"])
    shutil.unpack_archive(f"dist/{track}.zip", tmp_path / "site")
    site = tmp_path / "site"
    entry, reference = site / "starting_kit/examples/final", site / "reference_data/final"
    assert program.main(entry, reference, tmp_path / "out") == 0
    assert json.loads((tmp_path / "out/scores.json").read_text())["cap_bertscore"] == -999_999


def test_a_headline_that_an_earlier_phase_lacks_is_refused(challenge):
    track = "emotiontalk-caption"
    challenge.labels(track)
    challenge.labels(track, "final", settings="model_metrics: [bertscore]")
    challenge.build("--data", "data", "--track", track)
    challenge.change(leaderboards=challenge.content["leaderboards"][:1])
    challenge.labels(track, "final", settings="model_metrics: [bertscore]\nheadline: cap_bertscore")
    assert f"development/{track} has no cap_bertscore" in challenge.refuse("--data", "data")


def test_an_open_phase_uses_the_final_labels_without_a_copy(challenge, final):
    challenge.edit("blind: [Final]", "blind: []")
    add_open_phase(challenge)
    assert "'Open' uses the same labels as 'Final'" in challenge.build(*BUILD)
    competition = challenge.built(TRACK)
    assert [phase["tasks"] for phase in competition["phases"]] == [[0], [1], [2]]
    assert {task["reference_data"] for task in competition["tasks"][1:]} == {
        "reference_data/final/"
    }
    labels = [n for n in challenge.files(TRACK) if n.startswith("ref") and "labels" in n]
    assert len(labels) == 2


@pytest.mark.parametrize("key", ["blind", "withheld"])
def test_an_open_phase_may_not_give_away_what_the_final_hides(challenge, final, key):
    challenge.change(affectbench=challenge.content["affectbench"] | {key: ["Open"]})
    add_open_phase(challenge)
    assert "list both phases, or neither" in challenge.refuse(*BUILD)


def test_a_challenge_that_is_over_builds_with_a_warning(challenge, final):
    challenge.edit(END, 'end: "2025-02-01 00:00:00"')
    challenge.edit(START, 'start: "2025-03-01 00:00:00"\n    end: "2025-04-01 00:00:00"')
    assert "all phases are over" in challenge.build(*BUILD)


def test_items_in_two_phases_are_counted(challenge, final):
    early = pd.read_csv(f"data/development/{TRACK}/labels.csv")
    late = pd.read_csv(final / "labels.csv")
    pd.concat([late, early.head(7)]).to_csv(final / "labels.csv", index=False)
    said = challenge.build(*BUILD)
    assert f"7 of the {len(late) + 7} ids in final are in development too. That is harmless" in said


def test_a_manifest_that_gives_labels_away_draws_a_warning(challenge, final):
    late = pd.read_csv(final / "labels.csv")
    late.assign(id=late["emotion"] + "_" + late["id"]).to_csv(final / "labels.csv", index=False)
    said = challenge.build(*BUILD)
    assert f"final/{TRACK}: An entry made from the manifest alone" in said
    assert said.count("manifest alone") == 1 and "the column id" in said


def test_code_entries_do_not_see_the_organizers_private_settings(challenge):
    track = "emotiontalk-caption"
    challenge.labels(track, settings="bertscore_model: /home/lab/bert")
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--data", "data", "--track", track)
    files = challenge.files(track)
    holding = [name for name, content in files.items() if b"/home/lab" in content]
    assert holding == [f"reference_data/development/{track}/settings.yaml"]
    assert yaml.safe_load(files[f"input_data/development/{track}/settings.yaml"]) == {"format": 1}


@pytest.mark.slow
def test_a_kill_at_any_rename_mixes_no_old_and_new_zips(challenge_for):
    challenge = challenge_for("msp-podcast-attributes")
    omit_baselines()
    challenge.build()
    challenge.change(title="Next year")
    assert_survives_kills(challenge.build, challenge.folder / "dist")
