import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from affectbench_toolkit.cli import main
from importing import Importing
from workbench import Bench

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
def cli():
    """Runs the command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments, **options):
        return CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return run


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def importing(cli, tmp_path):
    return Importing(cli, tmp_path)


@pytest.fixture
def browser():
    """Chromium from the PATH, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
