"""What goes into the zips."""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from affectbench.api.loading import load_manifests
from affectbench.declarations.catalogue import FIRST_SEVEN, catalogue
from affectbench.errors import OrganizerError
from affectbench_toolkit.bundle import wheels

pytestmark = pytest.mark.usefixtures("no_leak_search")
STR, MSP, CAPTION = "megc-str", "msp-conversation", "emotiontalk-caption"


def columns(competition):
    (board,) = competition["leaderboards"]
    return [column["key"] for column in board["columns"]]


def zips(challenge):
    return {path.name: path.read_bytes() for path in (challenge.folder / "dist").glob("[!.]*")}


@pytest.mark.slow
def test_each_demo_bundle_is_whole_and_holds_only_its_tracks(challenge):
    challenge.build()
    listed = challenge.content["affectbench"]["tracks"]
    for name, tracks in {"all": listed, **{name: [name] for name in FIRST_SEVEN}}.items():
        files, competition = challenge.files(name), challenge.built(name)
        assert competition["title"].startswith("DEMO")
        assert b"DEMO" in files["pages/overview.md"]
        assert competition["image"] == f"logos/{name}.png"
        paths = [competition["image"], competition["terms"]]
        paths += [page["file"] for page in competition["pages"]]
        for part in (*competition["tasks"], *competition["phases"]):
            paths += [v for k, v in part.items() if k.endswith(("_program", "_data", "_kit"))]
        assert all(any(file.startswith(path) for file in files) for path in paths)
        for track in FIRST_SEVEN:
            assert (f"pages/{track}.md" in files) == (track in tracks)
            assert (f"reference_data/development/{track}/labels.csv" in files) == (track in tracks)
            assert f"reference_data/final/{track}/labels.csv" not in files
        headlines = [catalogue()[track].headline.key for track in tracks]
        assert columns(competition)[: len(tracks) + (name == "all")] == (
            ["overall", *headlines] if name == "all" else headlines
        )
        assert {c["precision"] for c in competition["leaderboards"][0]["columns"]} == {4}
        assert competition["auto_run_submissions"] is True
        assert not any(file.startswith("input_data/") for file in files)
    assert "scoring_program/wheels/nltk.txt" in challenge.files(CAPTION)
    assert "scoring_program/wheels/nltk.txt" not in challenge.files(STR)
    assert {p["max_submissions_per_day"] for p in challenge.built(MSP)["phases"]} == {1}


def test_every_library_is_pinned():
    assert set(wheels.libraries(catalogue().values())) <= set(wheels.PINS)


def test_builds_do_not_depend_on_place_time_or_permissions(challenge, tmp_path, monkeypatch):
    challenge.build("--track", STR)
    shutil.copytree(challenge.folder, tmp_path / "other", ignore=shutil.ignore_patterns("dist"))
    for path in (tmp_path / "other").rglob("*"):
        path.chmod(0o700)
        os.utime(path, (10**9, 10**9))
    monkeypatch.chdir(tmp_path / "other")
    challenge.build("--track", STR)
    assert (tmp_path / f"other/dist/{STR}.zip").read_bytes() == zips(challenge)[f"{STR}.zip"]


def test_with_data_no_demo_label_is_truth(challenge):
    challenge.labels(STR, "final", lambda rows: rows[rows["dataset"] == "cas"])
    shutil.copytree(f"reference_data/development/{MSP}", f"data/development/{MSP}")
    (challenge.folder / f"data/development/{MSP}/settings.yaml").unlink()
    said = challenge.build("--data", "data")
    assert "megc-vqa" in said
    assert f"{MSP} is left out: it holds demo labels" in said
    assert set(zips(challenge)) == {"all.zip", f"{STR}.zip"}
    assert columns(challenge.built("all")) == ["overall", "str_strs"]
    competition = challenge.built(STR)
    assert "DEMO" not in competition["title"]
    assert [(p["index"], p["name"], p["tasks"]) for p in competition["phases"]] == [
        (0, "Final", [0])
    ]
    assert "str_strs_cas" in columns(competition)
    assert "str_strs_samm" not in columns(competition)


def test_one_open_phase_with_the_gate_and_own_quota(challenge):
    content = challenge.content
    phase = content["phases"][0] | {"end": None}
    own = {"tracks": [STR], "gate": True, "quotas": {STR: {"max_submissions": 7}}}
    challenge.change(phases=[phase], tasks=content["tasks"][:1], affectbench=own)
    challenge.build("--track", STR)
    competition = challenge.built(STR)
    assert competition["auto_run_submissions"] is False
    assert [(p.get("end"), p["max_submissions"]) for p in competition["phases"]] == [(None, 7)]


def test_a_track_that_the_file_never_names_gets_its_bundle(challenge):
    content = challenge.content
    challenge.change(
        pages=[page for page in content["pages"] if MSP not in page["file"]],
        leaderboards=content["leaderboards"][:1],
        affectbench={"tracks": [STR]},
    )
    challenge.build("--track", MSP, "--track", "all")
    track, competition = catalogue()[MSP], challenge.built(MSP)
    assert columns(competition) == [score.key for score in track.scores]
    assert competition["pages"][1]["file"] == f"pages/{MSP}.md"
    assert competition["phases"][0]["max_submissions_per_day"] == 1
    assert columns(challenge.built("all")) == ["overall", "str_strs"]


def test_settings_from_both_places_reach_the_scorer(challenge):
    challenge.labels(STR, settings="first_frame: 1")
    challenge.edit("megc-str: {}", "megc-str: {protocol: strs-2024}")
    challenge.build("--data", "data", "--track", STR)
    written = challenge.files(STR)[f"reference_data/development/{STR}/settings.yaml"]
    assert yaml.safe_load(written).items() >= {"first_frame": 1, "protocol": "strs-2024"}.items()


def test_the_primary_column_is_the_headline_everywhere(challenge, tmp_path):
    track, key = "emotiontalk-recognition", "rec_f1_emotion7"
    boards = challenge.content["leaderboards"]
    challenge.change(leaderboards=[b | {"primary_index": 4 * (b["key"] == track)} for b in boards])
    challenge.build("--track", track, "--track", "all")
    (board,) = challenge.built(track)["leaderboards"]
    assert board["columns"][board["primary_index"]]["key"] == key
    assert key in columns(challenge.built("all"))
    assert b"ranked by **7-class macro F1**" in challenge.files(track)[f"pages/{track}.md"]
    shutil.unpack_archive(f"dist/{track}.zip", tmp_path / "zip")
    # Away from any competition.yaml, as on the worker and on a participant's machine.
    for at, name in enumerate(["reference_data/final", "starting_kit/final"]):
        folder = shutil.copytree(tmp_path / "zip" / name, tmp_path / str(at))
        assert load_manifests(folder)[track].track.headline.key == key
    assert load_manifests(Path("reference_data/final"))[track].track.headline.key == key


def test_model_metrics_bring_columns_files_and_a_time_warning(challenge):
    folder = challenge.labels(CAPTION, settings="model_metrics: [fense]\nsynonyms: words.txt")
    challenge.edit("codalab/codalab-legacy:py312", "example/affectbench:1")
    challenge.edit("execution_time_limit: 600", "execution_time_limit: 30")
    assert "words.txt is missing" in challenge.refuse("--data", "data")
    (folder / "words.txt").write_text("glad happy\n")
    (folder / "notes.txt").write_text("private\n")
    assert "looks too short" in challenge.build("--data", "data", "--track", CAPTION)
    assert columns(challenge.built(CAPTION))[-2:] == ["cap_corpus_bleu4", "cap_fense"]
    carried = [
        name for name in challenge.files(CAPTION) if name.endswith(("words.txt", "notes.txt"))
    ]
    assert carried == [f"reference_data/development/{CAPTION}/words.txt"]


def test_media_go_to_code_entries_only(challenge):
    media = challenge.labels(STR) / "media"
    media.mkdir()
    (media / "clip.avi").write_bytes(b"RIFF\0\0\0\0AVI ")
    challenge.build("--data", "data", "--track", STR)
    assert not any("clip.avi" in name for name in challenge.files(STR))
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--data", "data", "--track", STR)
    inputs = {
        name.split("/", 2)[2] for name in challenge.files(STR) if name.startswith("input_data")
    }
    own = ("manifest.csv", "track.yaml", "settings.yaml", "media/clip.avi")
    assert inputs == {"task.json", *(f"{STR}/{name}" for name in own)}
    assert challenge.built(STR)["phases"][0]["hide_prediction_output"] is True


def test_a_failure_while_writing_leaves_the_earlier_zips(challenge, monkeypatch):
    challenge.labels(STR)
    challenge.build("--data", "data")
    before = zips(challenge)
    calls = []

    def second_fails(names, say):
        calls.append(names)
        if len(calls) == 2:
            raise OrganizerError("no network")
        return {}

    monkeypatch.setattr(wheels, "wheel_files", second_fails)
    challenge.refuse("--data", "data")
    assert zips(challenge) == before


@pytest.mark.slow
def test_without_an_index_the_first_build_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(wheels, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setitem(wheels.PINS, "six", "0.0.0")
    with pytest.raises(OrganizerError, match="needs a package index"):
        wheels.wheel_files(["six"], print)
    assert not list((tmp_path / "wheels").iterdir())


def test_init_overwrites_nothing(challenge):
    challenge.edit("title: Emotion benchmarks", "title: Mine")
    assert challenge.cli("init", ".").exit_code == 2
    assert challenge.content["title"] == "Mine"
