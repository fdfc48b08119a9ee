"""Demo labels are known by their content, whatever the settings beside them say."""

import shutil
from pathlib import Path

import pytest

from declared_tracks import DECLARATIONS, track_named
from killing import contents
from plans import omit_baselines

TRACK = """
id: [clip]
targets: {emotion: {type: class, classes: [joy, anger]}}
scores: {f1: {metric: macro_f1, target: emotion}}
"""
REAL = "clip,emotion\n" + "".join(f"c{n},{('joy', 'anger')[n % 3 % 2]}\n" for n in range(30))
FOLDER = Path("reference_data/development/mood")


@pytest.fixture
def own(challenge_for, tmp_path):
    (tmp_path / "mood.yaml").write_text(TRACK)
    challenge = challenge_for(tmp_path / "mood.yaml")
    omit_baselines()
    return challenge


def demo(challenge, code=0):
    before = contents(challenge.folder)
    result = challenge.cli("demo", "--output", ".")
    assert result.exit_code == code, result.output
    assert not code or contents(challenge.folder) == before
    return result.output


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: REAL, marks=pytest.mark.slow),
        lambda text: text.replace("joy", "anger", 1),
    ],
)
def test_other_labels_beside_the_demo_mark_are_kept_and_searched_for(own, change):
    labels = FOLDER / "labels.csv"
    labels.write_text(change(labels.read_text()))
    assert "delete `demo: true`" in demo(own, 2)
    shutil.copy(labels, "starting_kit/rows.csv")
    assert "starting_kit/rows.csv" in own.refuse()
    Path("starting_kit/rows.csv").unlink()
    own.build("--track", "mood")
    assert own.built("mood")["title"].startswith("DEMO")

    settings = FOLDER / "settings.yaml"
    settings.write_text(settings.read_text().replace("demo: true", ""))
    demo(own, 2)
    own.build("--track", "mood")
    assert "DEMO" not in own.built("mood")["title"]


def test_demo_labels_outlast_new_line_ends_and_a_new_declaration(own):
    for path in (*Path().glob("reference_data/*/*/*"), *Path().glob("starting_kit/examples/*/*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Path("tracks/mood.yaml").write_text(TRACK.replace("anger", "anger, fear"))
    own.build("--track", "mood")
    assert own.built("mood")["title"].startswith("DEMO")
    demo(own)
    assert "fear" in (FOLDER / "labels.csv").read_text()


def test_demo_labels_without_a_fingerprint_are_drawn_again_to_compare(own):
    (FOLDER / "settings.yaml").write_text("demo: true\nshow_constant: false\n")
    own.build("--track", "mood")
    demo(own)
    assert "show_constant: false" in (FOLDER / "settings.yaml").read_text()


def test_demo_keeps_the_users_example_and_settings(own):
    (example,) = Path("starting_kit/examples/mood").iterdir()
    example.write_text(REAL)
    assert example.name in demo(own, 2)
    example.unlink()
    (FOLDER / "labels.csv").unlink()
    demo(own)
    (FOLDER / "labels.csv").unlink()
    (FOLDER / "settings.yaml").write_text("show_constant: false\n")
    assert "settings.yaml" in demo(own, 2)


@pytest.mark.slow
def test_all_demo_labels_of_3be89e5_are_known(run_release, cli, tmp_path, monkeypatch):
    for name in DECLARATIONS:
        track_named(name, tmp_path)
    declared = [str(tmp_path / f"{name}.yaml") for name in DECLARATIONS]
    script = f"""
from affectbench.catalogue import catalogue
from affectbench_toolkit.cli import main

for at, track in enumerate([*catalogue(), *{declared}]):
    main(["init", str(at), "--track", track], standalone_mode=False)
"""
    folders = list(run_release(script, "3be89e5").iterdir())
    assert len(folders) > len(declared)
    for folder in folders:
        result = cli("demo", "--output", folder)
        assert result.exit_code == 0, result.output
