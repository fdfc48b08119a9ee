"""Models, data and code entries made by release 4881935 keep working."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import affectbench

pytestmark = pytest.mark.slow

SIZES = {
    "megc-str": 3,
    "megc-vqa": 12,
    "msp-conversation": 3,
    "emotiontalk-recognition": 60,
    "emotiontalk-caption": 16,
    "msp-podcast-categorical": 24,
    "msp-podcast-attributes": 24,
}
MAKE = f"""
from pathlib import Path
from affectbench.tracks import all_tracks
from affectbench_toolkit.demo_media import write_set
from baselines.cli import main

def run(line):
    main(line.split(), standalone_mode=False)

for name, size in {SIZES}.items():
    for phase in ("train", "test"):
        write_set(all_tracks()[name], Path(), phase, size)
    run(f"train {{name}} --data train --output {{name}}.npz")
    run(f"predict {{name}}.npz --reference test --output entry/{{name}}")
run("train emotiontalk-recognition --data train --with audio --output fused.npz")
run("predict fused.npz --reference test --output entry/fused")
run("code-entry {" ".join(f"{name}.npz" for name in SIZES)} --output code.zip")
"""


@pytest.fixture(scope="module")
def released(run_release):
    """A folder in which the release wrote train/, test/, models, their entries and code.zip."""
    return run_release(MAKE)


def tables(folder):
    return {
        path.name: pd.read_csv(path) if path.suffix == ".csv" else pd.read_json(path, lines=True)
        for path in Path(folder).iterdir()
    }


@pytest.mark.parametrize("name", [*SIZES, "fused"])
def test_a_released_model_predicts_the_same(name, released, baselines, tmp_path):
    model = released / f"{name}.npz"
    baselines("predict", model, "--reference", released / "test", "--output", tmp_path)
    given, expected = tables(tmp_path), tables(released / "entry" / name)
    assert given.keys() == expected.keys()
    for file, rows in expected.items():
        pd.testing.assert_frame_equal(given[file], rows, check_like=True, rtol=0, atol=1e-9)


def test_released_commands_train_on_released_data(released, baselines, tmp_path):
    name, model, test = "emotiontalk-recognition", tmp_path / "m.npz", released / "test"
    sets = "--data", released / "train", "--validation", test, "--media", tmp_path
    baselines("train", name, *sets, "--with", "audio", "--output", model)
    baselines("predict", model, "--reference", test, "--output", tmp_path / "entry")
    baselines("code-entry", model, released / "megc-str.npz", "--output", tmp_path / "code.zip")
    scores, before = (
        affectbench.score(entry, test).scores
        for entry in (tmp_path / "entry", released / "entry/fused")
    )
    assert scores.keys() >= before.keys()
    assert scores["rec_acc"] > before["rec_acc"] - 0.1


def test_a_released_code_entry_runs_on_a_new_bundle(released, cli, tmp_path, monkeypatch):
    assert cli("init", tmp_path / "challenge").exit_code == 0
    monkeypatch.chdir(tmp_path / "challenge")
    for phase in ("development", "final"):
        shutil.copytree(released / "test", Path("data", phase))
    source = Path("competition.yaml")
    source.write_text(source.read_text().replace("code_entries: false", "code_entries: true"))
    monkeypatch.setattr("affectbench_toolkit.bundle.wheels.wheel_files", lambda names, say: {})
    built = cli("bundle", "--track", "all", "--data", "data")
    assert built.exit_code == 0, built.output
    dry = cli("dry-run", "dist/all.zip", released / "code.zip")
    assert dry.exit_code == 0, dry.output
    headlines = {"megc-str": "str_strs", "megc-vqa": "vqa_score", "msp-conversation": "msp_ccc"}
    for name, key in headlines.items():
        score = affectbench.score(released / "entry" / name, released / "test").scores[key]
        assert f"{score:.4f}" in dry.output
