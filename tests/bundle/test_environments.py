"""The built bundles on the stock image's packages, and the package outside the checkout."""

import filecmp
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from affectbench import score
from affectbench.declarations.catalogue import FIRST_SEVEN
from affectbench_toolkit.bundle.dry_run import submit, unpack

pytestmark = pytest.mark.slow
STOCK = (
    *("numpy==1.26.4", "scipy==1.11.4", "pandas==2.2.3"),
    *("scikit-learn==1.5.1", "PyYAML==6.0.2", "matplotlib==3.8.4"),
)
NO_ACCOUNT = "import pwd\ndef _absent(uid): raise KeyError(uid)\npwd.getpwuid = _absent\n"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(python, folder):
    call(python, "-m", "venv", "--without-pip", folder)
    return folder / "bin/python", next(folder.glob("lib/python*/site-packages"))


def install(python, *arguments):
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *arguments)


@pytest.fixture
def stock_python(tmp_path):
    base = os.environ.get("AFFECTBENCH_STOCK_PYTHON") or shutil.which("python3.12")
    version = base and subprocess.run([base, "-V"], capture_output=True, text=True).stdout
    if not (version or "").startswith("Python 3.12."):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set AFFECTBENCH_STOCK_PYTHON")
    python, packages = environment(base, tmp_path / "stock")
    install(python, *STOCK)
    (packages / "sitecustomize.py").write_text(NO_ACCOUNT)
    homeless = "import os; print(os.path.expanduser('~'))"
    assert call(python, "-c", homeless, env={}) == "~\n"
    return str(python)


def test_every_bundle_scores_on_the_stock_image(cli, checkout, stock_python, tmp_path, monkeypatch):
    monkeypatch.chdir(checkout)
    assert cli("bundle", "--output", tmp_path / "dist").exit_code == 0
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    again = ("bundle", "--track", "all", "--output", tmp_path / "again")
    call(sys.executable, "-m", "affectbench_toolkit", *again)
    assert filecmp.cmp(tmp_path / "again/all.zip", tmp_path / "dist/all.zip", shallow=False)
    bundles = sorted((tmp_path / "dist").glob("*.zip"))
    assert {bundle.stem for bundle in bundles} == {"all", *FIRST_SEVEN}
    examples = shutil.copytree(checkout / "starting_kit/examples", tmp_path / "examples")
    table = examples / "emotiontalk-recognition/emotiontalk_pred.csv"
    pd.read_csv(table).to_excel(table.with_suffix(".xlsx"), index=False)
    table.unlink()

    monkeypatch.setattr(sys, "executable", stock_python)
    monkeypatch.setattr(os, "environ", {})

    def run(bundle):
        stage = unpack(bundle, None, tmp_path / bundle.stem / "bundle")
        return stage, submit(stage, examples, "v1.25", tmp_path / bundle.stem / "run")

    with ThreadPoolExecutor(2) as pool:
        for bundle, (stage, outcome) in zip(bundles, pool.map(run, bundles), strict=True):
            assert bundle.stat().st_size < 30e6
            assert outcome.exit_code == 0, outcome.scoring_log
            own = tmp_path / bundle.stem / "reference"
            for track in stage.competition["affectbench"]["tracks"]:
                shutil.copytree(checkout / "reference_data/development" / track, own / track)
            expected = score(examples, own)
            assert outcome.scores == pytest.approx(expected.scores, abs=1e-12)
            assert expected.signature in (outcome.output / "details.json").read_text()
            (board,) = stage.competition["leaderboards"]
            assert {column["key"] for column in board["columns"]} <= set(outcome.scores)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout(checkout, tmp_path, origin):
    target = f"git+{checkout.as_uri()}"
    if origin == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, checkout)
        (target,) = tmp_path.glob("*.whl")
    python, packages = environment(sys.executable, tmp_path / "venv")
    install(python, "--no-deps", target)
    # Our libraries are lent by path, which does not bring the editable checkout with it.
    (packages / "libraries.pth").write_text(str(Path(pd.__file__).parents[1]))
    where = call(python, "-c", "import affectbench; print(affectbench.__file__)", cwd=tmp_path)
    assert where.startswith(str(packages))

    command, folder = python.with_name("affectbench"), tmp_path / "challenge"
    call(command, "init", folder, "--track", "megc-str", "--track", "meld")
    arguments = ("starting_kit/examples/megc-str", "--reference", "reference_data/development")
    assert "str_strs" in call(command, "score", *arguments, "--output", "out", cwd=folder)
    call(command, "bundle", "--track", "meld", cwd=folder)
    with zipfile.ZipFile(folder / "dist/meld.zip") as archive:
        assert b"What to send" in archive.read("pages/meld.md")
        assert "scoring_program/affectbench/worker/templates/base.html" in archive.namelist()


def test_code_entries_run_on_the_stock_image(run, stock_python, tmp_path, monkeypatch):
    """One that calls `write_entry`, and a baseline on text."""
    from baselines.cli import main

    run("init . --track goemotions")
    config = Path("competition.yaml")
    config.write_text(config.read_text().replace("code_entries: false", "code_entries: true"))
    for command in (
        "demo goemotions --output toy",
        "train goemotions --data toy/train --output model.npz",
        "code-entry model.npz --output baseline.zip",
    ):
        assert CliRunner().invoke(main, command.split(), catch_exceptions=False).exit_code == 0
    shutil.rmtree("reference_data/development")
    shutil.copytree("toy/test", "reference_data/development")
    run("bundle --track goemotions")
    Path("model.py").write_text(
        "import affectbench, pandas as pd\n"
        "def predict(track, input_dir, output_dir):\n"
        "    items = pd.read_csv(input_dir / 'manifest.csv')\n"
        "    affectbench.write_entry([['joy']] * len(items), input_dir, output_dir, ids=items)\n"
    )
    stage = unpack(Path("dist/goemotions.zip"), None, tmp_path / "bundle")
    with monkeypatch.context() as stock:
        stock.setattr(sys, "executable", stock_python)
        stock.setattr(os, "environ", {})
        for entry in ("model.py", "baseline.zip"):
            outcome = submit(stage, Path(entry), "later", tmp_path / "runs" / entry)
            assert outcome.exit_code == 0, outcome.ingestion_log + outcome.scoring_log
    run("dry-run bundle/starting_kit baseline.zip --reference toy/test --worker later")
