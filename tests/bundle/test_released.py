"""A challenge folder, a kit and a bundle made by release 4881935 work with today's code."""

import json
import re
import shutil
import zipfile

import pytest

from affectbench import score
from affectbench.worker import program

pytestmark = pytest.mark.slow
# Between them, these have every page.
BUNDLES = [
    f"--track={name}" for name in ("all", "msp-podcast-categorical", "msp-podcast-attributes")
]
MAKE = f"""
import os
from affectbench_toolkit.bundle import wheels
from affectbench_toolkit.cli import main

wheels.wheel_files = lambda names, say: {{}}
main(["init", "challenge"], standalone_mode=False)
os.chdir("challenge")
main(["bundle", "--output", "../dist", *{BUNDLES}], standalone_mode=False)
"""


@pytest.fixture(scope="module")
def released(run_release):
    """A folder in which the release made challenge/ and dist/, with all.zip unpacked in all/."""
    folder = run_release(MAKE)
    shutil.unpack_archive(folder / "dist/all.zip", folder / "all")
    return folder


@pytest.fixture
def folder(released, tmp_path, monkeypatch, no_wheels):
    """A copy of the released challenge folder, which is the working folder."""
    monkeypatch.chdir(shutil.copytree(released / "challenge", tmp_path / "challenge"))
    return tmp_path / "challenge"


def succeed(cli, *arguments):
    result = cli(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


def dry_run(cli, bundle, entry, output):
    succeed(cli, "dry-run", bundle, entry, "--worker", "v1.25", "--output", output)
    return json.loads((output / "scores.json").read_text())


def results_on_pages(bundle):
    """The numbers that each page's worked examples give."""
    with zipfile.ZipFile(bundle) as archive:
        pages = (name for name in archive.namelist() if name.startswith("pages/"))
        return {name: re.findall(rb"-?\d\.\d{4}\b", archive.read(name)) for name in pages}


def test_a_released_folder_builds_the_same_pages_and_scores(cli, released, folder, tmp_path):
    assert "Note" not in succeed(cli, "bundle", *BUNDLES)
    for bundle in (released / "dist").iterdir():
        old, new = results_on_pages(bundle), results_on_pages(folder / "dist" / bundle.name)
        # A page may go on to scores that the release lacked.
        assert {page: found[: len(old[page])] for page, found in new.items()} == old

    entry = folder / "starting_kit/examples"
    before = dry_run(cli, released / "dist/all.zip", entry, tmp_path / "before")
    after = dry_run(cli, folder / "dist/all.zip", entry, tmp_path / "after")
    assert {key: after[key] for key in before} == pytest.approx(before, abs=1e-9)
    assert score(entry, released / "all/reference_data/development").scores == pytest.approx(after)


def test_a_released_kit_checks_packs_and_scores(cli, released, tmp_path):
    kit, entry = released / "all/starting_kit", tmp_path / "entry.zip"
    succeed(cli, "pack", kit / "examples/final", "--reference", kit / "final", "--output", entry)
    succeed(cli, "validate", entry, "--reference", kit / "final")
    assert cli("validate", entry, "--reference", kit / "development").exit_code == 1
    assert len(score(kit / "demo/weak", kit / "demo/reference").tracks) == 5


def test_a_blind_bundle_of_the_second_release_still_accepts_entries(cli, run_release, tmp_path):
    blind = (
        "from pathlib import Path; path = Path('competition.yaml')\n"
        "path.write_text(path.read_text().replace('blind: []', 'blind: [Final]'))\n"
        "main(['bundle', '--track', 'megc-str'], standalone_mode=False)"
    )
    bundle = run_release(MAKE.partition('main(["bundle"')[0] + blind, "3be89e5")
    bundle /= "challenge/dist/megc-str.zip"
    shutil.unpack_archive(bundle, tmp_path / "site")
    entry, output = tmp_path / "site/starting_kit/examples/final", tmp_path / "output"
    assert "-999999" in succeed(cli, "dry-run", bundle, entry, "--phase", "final")
    assert program.main(entry, tmp_path / "site/reference_data/final", output) == 0
    assert json.loads((output / "scores.json").read_text()) == {"str_strs": -999_999}
