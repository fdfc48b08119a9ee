import base64
import csv
import hashlib
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.api.loading import load_manifests
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.entries.checking import check_entry
from affectbench.entries.entry_files import to_csv
from affectbench_toolkit.bundle.own_wheel import WHEEL, wheel
from plans import kit_files, plan_for

TRACKS = {name: built_in(name) for name in FIRST_SEVEN}


def unpacked(plan, folder):
    for name, content in kit_files(plan).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return unpacked(plan_for(*TRACKS), tmp_path_factory.mktemp("kit"))


@pytest.mark.parametrize("phase", ["development", "final"])
def test_the_manifests_are_the_servers_and_the_examples_fit_them(kit, checkout, phase):
    server = checkout / "reference_data" / phase
    ours, theirs = load_manifests(kit / phase), load_manifests(server)
    assert list(ours) == list(TRACKS)
    for name, manifest in ours.items():
        assert manifest.items.to_csv() == theirs[name].items.to_csv()
        header = (kit / phase / name / "manifest.csv").read_text("utf-8").partition("\n")[0]
        assert header.split(",") == [column.name for column in manifest.track.manifest_columns]
    assert list(check_entry([kit / "examples" / phase], theirs).predictions) == list(TRACKS)


def test_tables_are_written_as_pandas_writes_them():
    rows = pd.DataFrame(
        {
            'a,"b"': ["007", 'say "hi"', "one,\ntwo", None, ""],
            "float": [0.1 + 0.2, 1e22, np.nan, 3.0, 1e-7],
            "single": np.array([0.1, 1, 0, 0.1, 2.5], np.float32),
            "whole": [1, 2, 1, -4, 2**40],
            "class": pd.Categorical(["喜", "sad", None, "sad", "喜"]),
        }
    )
    for some in (rows, rows[:0]):
        assert to_csv(some).decode() == some.to_csv(index=False, lineterminator="\n")


def test_templates_come_under_the_challenges_own_names_too(kit):
    names = {path.name for path in (kit / "templates/final/megc-vqa").iterdir()}
    assert {"me_vqa_samm_test_to_answer.jsonl", "me_vqa_samm_test_pred.jsonl"} < names


def test_practice_labels_are_marked_as_demo_and_are_no_phases_labels(kit, checkout):
    weak, strong = (
        affectbench.score(kit / "demo" / system, kit / "demo/reference")
        for system in ("weak", "strong")
    )
    assert weak.demo and list(weak.tracks) == list(TRACKS)
    assert all(weak.scores[t.headline.key] < strong.scores[t.headline.key] for t in TRACKS.values())
    phases = {path.read_bytes() for path in checkout.glob("reference_data/*/*/labels.csv")}
    assert not phases & {path.read_bytes() for path in kit.rglob("labels.csv")}


@pytest.mark.parametrize("name", TRACKS)
def test_a_tracks_kit_has_no_file_of_another_track(name):
    files = kit_files(plan_for(name))
    listed = "\n".join([*files, files["README.md"].decode()]).replace("_", "-")
    assert not [other for other in TRACKS if other != name and other in listed]
    assert {"walkthrough.ipynb", WHEEL, "baselines/__main__.py"} < set(files)


def test_the_check_uses_the_bundles_settings(tmp_path):
    kit = unpacked(plan_for("megc-str", settings={"analysis_classes": ["joy"]}), tmp_path)
    for path in (kit / "examples/final/megc-str").iterdir():
        path.write_text(path.read_text().replace("others", "joy"))
    assert affectbench.validate(kit / "examples/final", kit / "final") == ()
    assert (
        "analysis_classes=[joy]"
        in affectbench.score(kit / "demo/weak", kit / "demo/reference").signature
    )


def test_the_organizers_paths_stay_out_of_the_settings():
    plan = plan_for("emotiontalk-caption", settings={"bertscore_model": "/home/lab/bert"})
    settings = yaml.safe_load(kit_files(plan)["final/emotiontalk-caption/settings.yaml"])
    assert settings == {"format": 1}


def test_the_organizers_own_files_are_carried_without_litter(tmp_path):
    source = tmp_path / "starting_kit"
    source.mkdir()
    for name in ("tips.md", ".DS_Store", "megc_vqa_prompts/a.txt", "__pycache__/a.pyc"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text("x")
    added = kit_files(plan_for("megc-str", folder=tmp_path)).keys()
    assert added - kit_files(plan_for("megc-str")).keys() == {"tips.md"}


def test_a_track_that_is_named_like_a_module_of_the_baselines_takes_none_away(tmp_path):
    (tmp_path / "tracks").mkdir()
    (tmp_path / "tracks/audio.yaml").write_text("extends: ravdess\n")
    assert "baselines/reading/audio.py" in kit_files(plan_for("megc-str", folder=tmp_path))


def test_the_wheel_is_reproducible_and_records_its_files(checkout):
    assert wheel.__wrapped__() == wheel()
    with zipfile.ZipFile(io.BytesIO(wheel())) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    record = next(name for name in files if name.endswith("/RECORD"))
    rows = list(csv.reader(files[record].decode().splitlines()))
    assert sorted(row[0] for row in rows) == list(files)
    for name, digest, size in rows[:-1]:
        stated = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert (stated, int(size)) == (hashlib.sha256(files[name]).digest(), len(files[name]))
    style = "affectbench/worker/templates/report.css"
    assert files[style] == (checkout / "scoring_program" / style).read_bytes()
