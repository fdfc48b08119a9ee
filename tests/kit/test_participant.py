"""A participant's path, with nothing but a built bundle's kit."""

import os
import re
import subprocess
import venv
import zipfile

import pytest

from affectbench_toolkit.bundle.build import build
from affectbench_toolkit.bundle.own_wheel import WHEEL

pytestmark = pytest.mark.slow


def kit_of(bundle, folder):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith("starting_kit/")])
    return folder / "starting_kit"


def test_following_the_readme_gives_an_entry_that_the_bundle_accepts(checkout, cli, tmp_path):
    """One test for all bundles, so that they share the new environment."""
    bundles = build(checkout, None, tmp_path / "dist", [], print)
    venv.create(tmp_path / "venv", with_pip=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "PATH": os.pathsep.join([str(tmp_path / "venv/bin"), os.defpath]),
        "PIP_COMPILE": "0",
    }
    for bundle, plan in bundles.items():
        kit = kit_of(bundle, tmp_path / bundle.stem)
        readme = (kit / "README.md").read_text("utf-8")
        first, *others = re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)
        install, pack = first.splitlines()
        # all.zip comes first, and every kit has the same package.
        assert (kit / WHEEL).read_bytes() == (tmp_path / "all/starting_kit" / WHEEL).read_bytes()
        script = "\n".join([install, pack, *others]) if bundle.stem == "all" else pack
        done = subprocess.run(
            ["sh", "-ec", script], cwd=kit, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert f"valid for {', '.join(plan.tracks)}." in done.stdout
        outcome = cli("dry-run", bundle, kit / "entry.zip", "--worker", "v1.25")
        assert outcome.exit_code == 0, outcome.output
    assert "<svg" in (tmp_path / "all/starting_kit/report/detailed_results.html").read_text("utf-8")


def test_the_notebook_runs_in_the_kit(checkout, cli, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    (bundle,) = build(checkout, None, tmp_path / "dist", ["megc-str"], print)
    kit = kit_of(bundle, tmp_path)
    notebook = nbformat.read(kit / "walkthrough.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": kit}}).execute()
    assert "The entry is rejected" in nbformat.writes(notebook)
    (entry,) = kit.glob("walkthrough/**/entry.zip")
    assert cli("validate", entry, "--reference", kit / "development").exit_code == 0
