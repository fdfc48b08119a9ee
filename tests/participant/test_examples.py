"""Run the examples that participants read: the API's page, their guide, and the kit's own."""

import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import affectbench
from affectbench.reference import load_manifest
from affectbench_toolkit.synthetic.demo import demo_labels
from declared_tracks import NAMES, track_named
from plans import CHECKOUT, kit_files, plan_for

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs the example under a heading of the API's page, and returns its variables."""
    (tmp_path / "reference_data").symlink_to(CHECKOUT / "reference_data")
    monkeypatch.chdir(tmp_path)

    def run(heading):
        section = (CHECKOUT / "docs/api.md").read_text("utf-8").partition(f"### {heading}\n")[2]
        code, names = re.search(r"```python\n(.*?)```", section, re.S)[1], {}
        assert len(code.splitlines()) < 15
        exec(code, names)
        return names

    return run


@pytest.mark.neural
def test_the_training_loop_learns(example, capsys):
    example("A training loop")
    scores = [float(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    assert scores[0] < 0.2 < 0.3 < scores[-1]


@pytest.mark.neural
def test_compute_metrics(example):
    from transformers import EvalPrediction

    names = example("Hugging Face `compute_metrics`")
    truth = names["labels"]["EmoClass"].map("ACDFHNSU".index).to_numpy()
    assert names["compute_metrics"](EvalPrediction(np.eye(8)[truth], truth))["pod_f1"] == 1


def test_leave_one_subject_out(example):
    names = example("Leave one subject out")
    scores = names["result"].scores
    assert len(names["folds"]) > 1 and scores["str_strs"] == scores["str_strs_smic"] > 0.8


def test_an_array_becomes_an_entry(example, capsys):
    example("From a 50 Hz array to an entry")
    printed = capsys.readouterr().err
    assert all(change in printed for change in ("rescaled", "Resampled", "Held"))
    assert affectbench.validate("entry.zip", "reference_data/development") == ()


@pytest.fixture
def kit_for(tmp_path, monkeypatch):
    """Lays out a track's kit, on a few synthetic items, as the working folder."""

    def lay_out(name, **own):
        track, plan = track_named(name, tmp_path), plan_for("megc-str", **own)
        manifests = {name: load_manifest(track, demo_labels(track, "development", 4))}
        phase = replace(plan.phases[0], manifests=manifests)
        for file, content in kit_files(replace(plan, phases=[phase])).items():
            (path := tmp_path / "kit" / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        monkeypatch.chdir(tmp_path / "kit")
        return tmp_path / "kit"

    return lay_out


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_kits_readme_and_notebook_run_for_any_track(kit_for, name):
    kit = kit_for(name)
    for code in blocks(kit / "README.md", "python"):
        exec(code, {})
    affectbench.validate("entry.zip", "development")

    cells = json.loads((kit / "walkthrough.ipynb").read_text("utf-8"))["cells"]
    names = {}
    # The last cell starts a process, and runs in the test of the notebook in Jupyter.
    for cell in [cell for cell in cells if cell["cell_type"] == "code"][:-1]:
        exec("".join(cell["source"]), names)
    assert names["written"].path.is_file()


@pytest.mark.slow
def test_the_guide_leads_from_the_kit_to_an_accepted_entry(kit_for, cli, tmp_path, monkeypatch):
    from baselines.cli import main

    monkeypatch.setenv("AFFECTBENCH_CACHE", str(tmp_path / "cache"))
    kit, guide = (
        kit_for("msp-podcast-categorical", code_entries=True),
        CHECKOUT / "docs/participant-guide.md",
    )
    install, *commands = "".join(blocks(guide, "sh")).splitlines()
    assert len(list(kit.glob(install.split()[-1]))) == 1
    names = {}
    for code in blocks(guide, "python"):
        exec(code, names)
    (kit / "code").mkdir()
    (kit / "code/model.py").write_text(*blocks(guide, "py"))
    assert affectbench.validate("entry.zip", "development") == ()
    for command in commands:
        match shlex.split(command):
            case ["python", "-m", "pip", "install", _]:
                continue
            case ["python", "-m", "baselines", *arguments]:
                outcome = CliRunner().invoke(main, arguments)
            case [_, *arguments]:
                outcome = cli(*arguments)
        assert outcome.exit_code == 0, outcome.output
    for page in re.findall(r"`(\w+/\w+\.(?:html|csv))`", guide.read_text("utf-8")):
        assert (kit / page).is_file()
