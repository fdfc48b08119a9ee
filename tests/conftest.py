import functools
import gc
import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from affectbench_toolkit.cli import main
from importing import Importing
from workbench import Bench

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Searching the imported libraries for garbage, again and again, is a tenth of a run."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of conformance cases and real files, which belong to others."""
    if not (folder := os.environ.get("AFFECTBENCH_SHARED")):
        pytest.skip("AFFECTBENCH_SHARED is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def run_release(checkout, tmp_path_factory):
    """Runs a script with the code of a release, and returns the new folder that it ran in."""

    @functools.cache
    def environment(commit):
        source = tmp_path_factory.mktemp("release")
        archive = subprocess.run(["git", "archive", commit], cwd=checkout, capture_output=True)
        if archive.returncode:
            pytest.skip(f"this clone lacks commit {commit}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(source, filter="data")
        packages = (str(source / name) for name in ("scoring_program", "toolkit", "starting_kit"))
        return os.environ | {"PYTHONPATH": os.pathsep.join(packages)}

    def run(script, commit="4881935"):
        folder = tmp_path_factory.mktemp("made")
        command = [sys.executable, "-c", script]
        subprocess.run(command, cwd=folder, env=environment(commit), check=True)
        return folder

    return run


@pytest.fixture(scope="session")
def cli():
    """Runs the command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments, **options):
        return CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return run


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, checks its exit code, and gives its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFFECTBENCH_CACHE", str(tmp_path / "cache"))

    def run(command, exits=0):
        result = cli(*command.split())
        assert result.exit_code == exits, f"{command}\n{result.output}"
        return result.output

    return run


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def importing(cli, tmp_path, monkeypatch):
    # In the checkout, each import would also read its long competition.yaml.
    monkeypatch.chdir(tmp_path)
    return Importing(cli, tmp_path)


@pytest.fixture
def browser():
    """Chromium from the PATH, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update"]
        offline += ["--disable-sync", "--disable-quic", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)
