"""`dry-run` with a kit in place of a bundle."""

import shutil
from pathlib import Path

import pytest

from plans import kit_files, plan_for

TRACK = "msp-podcast-categorical"
MODEL = """
import importlib.util
import affectbench, pandas as pd

def predict(track, input_dir, output_dir):
    assert importlib.util.find_spec("pytest") is None
    assert not list(input_dir.parent.rglob("labels.csv"))
    manifest = pd.read_csv(input_dir / "manifest.csv")
    said = (input_dir / "media/said.txt").read_text()
    affectbench.write_entry([said] * len(manifest), input_dir, output_dir, ids=manifest)
"""


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def kit(run):
    def lay_out(image=None, allowed=True):
        plan = plan_for(TRACK, code_entries=allowed)
        plan.competition["docker_image"] = image or plan.competition["docker_image"]
        write({f"kit/{name}": content for name, content in kit_files(plan).items()})
        write({"code/model.py": MODEL, "mine/said.txt": "angry"})

    return lay_out


def test_a_code_entry_runs_on_the_participants_media(kit, run):
    kit()
    output = run("dry-run kit code --media mine --worker later")
    assert f"Accepted for {TRACK}." in output and "blind" not in output
    assert Path("mine/said.txt").exists()
    assert "dry-run KIT ENTRY" in run("validate code --reference kit/development", exits=1)


@pytest.mark.slow
def test_own_manifests_a_zipped_kit_and_a_failure(kit, run):
    kit()
    shutil.make_archive("kit", "zip", "kit")
    command = "dry-run kit.zip code --phase final --reference kit/demo/reference --worker v1.25"
    assert "said.txt" in run(command, exits=1)
    shutil.copytree("mine", f"kit/demo/reference/{TRACK}/media")
    run(command)
    assert "is no starting kit" in run("dry-run mine code", exits=2)


@pytest.mark.slow
def test_imports_that_the_image_lacks_are_named(kit, run):
    kit()
    write({"code/model.py": "import sklearn, own, click\nfrom torch import nn", "code/own.py": ""})
    output = run("dry-run kit code --worker later", exits=1)
    assert "No module named 'click'" in output and "lacks: click, torch." in output
    kit("lab/image:1")
    write({"code/model.py": MODEL.replace("is None", "") + "import click"})
    assert "imports: click, pandas." in run("dry-run kit code --media mine --worker later")


@pytest.mark.slow
def test_where_code_is_not_allowed_only_files_pass(kit, run):
    kit(allowed=False)
    assert "model.py was not run" in run("dry-run kit code --worker later", exits=1)
    run("dry-run kit kit/examples/development --worker later")
