"""An archive that `validate` accepts gets the same scores from the bundle, under both workers."""

import os
import random
import runpy
import stat
import subprocess
import sys
import warnings
import zipfile
from types import SimpleNamespace
from unittest import mock

import pytest

import affectbench
from affectbench_toolkit.bundle.dry_run import WORKERS, submit, unpack

TRACK, FILE = "msp-podcast-categorical", "msp_podcast_categorical_pred.csv"
EXAMPLE = f"starting_kit/examples/{TRACK}/{FILE}"
ROUNDS = int(os.environ.get("AFFECTBENCH_FUZZ_ROUNDS", "40"))
FOLDERS = ["", "", "entry/", "entry\\", "./", ".\\", "a//b/", "a\\b/", "C:\\me\\", "语/", "x/../"]
FOLDERS += ["metadata/", "affectbench_run/", "a/affectbench_run/", "/", ".hidden\\", "a/" * 20]
NAMES = [FILE, FILE, FILE.upper(), "run 3.txt", f"{FILE} ", f"{FILE}.tsv"]
OTHERS = ["model.py", "model.py", "entry/", "entry\\", "entry", "a", "metadata", "metadata.yaml"]
OTHERS += ["metadata/", "metadata/x", "Metadata/x", "affectbench_run", "affectbench_run/", "."]
OTHERS += ["affectbench_run/failure.json", "affectbench_run/.x", "n" * 300, "__MACOSX/._a", FILE]
OTHERS += [".git/" + "语" * 90, "train.csv", "notes.md", "entry\\model.py", "a\\b"]
OTHERS += ["affectbench_run/failure.json/", "affectbench_run\\"]


def archive_of(rng, predictions, path):
    header, *rows = predictions.splitlines(keepends=True)
    if rng.random() < 0.5:
        predictions = predictions.replace(".wav", "")
    members = [(rng.choice(FOLDERS) + rng.choice(NAMES), predictions)]
    contents = {"train.csv": f"{header}elsewhere.wav,N\n", FILE: header + rows[0]}
    for name in rng.sample(OTHERS, rng.randrange(4)):
        members.append((name, "" if name.endswith(("/", "\\")) else contents.get(name, "1 / 0")))
    rng.shuffle(members)
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(path, "w") as archive:
        for name, content in members:
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK if rng.random() < 0.03 else stat.S_IFREG) << 16
            archive.writestr(member, content)
    if rng.random() < 0.1:
        path.write_bytes(path.read_bytes().replace(b"1 / 0", b"2 / 0"))
    return [name for name, _ in members]


@pytest.fixture
def stage(challenge, tmp_path):
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--track", TRACK)
    return unpack(challenge.folder / "dist" / f"{TRACK}.zip", None, tmp_path / "bundle")


def in_this_process(command, stdout, **options):
    """Runs a program of the bundle without the time that Python takes to start."""
    with mock.patch.multiple(sys, argv=command[1:], path=list(sys.path)):
        try:
            runpy.run_path(command[1], run_name="__main__")
        except SystemExit as stop:
            return SimpleNamespace(returncode=stop.code)
    return SimpleNamespace(returncode=0)


def check_archives(stage, example, seeds, folder):
    """How many of them `validate` accepts."""
    reference, entry = stage.folder / stage.task["reference_data"], folder / "entry.zip"
    loaded, accepted = affectbench.load(reference), 0
    expected = affectbench.score(example, loaded, intervals=False).scores
    for seed in seeds:
        names = archive_of(random.Random(seed), example.read_text(), entry)
        try:
            affectbench.validate(entry, loaded)
        except affectbench.Rejected:
            continue
        accepted += 1
        for worker in WORKERS:
            outcome = submit(stage, entry, worker, folder / f"{seed} {worker}")
            assert outcome.scores == expected, (seed, names, worker)
    return accepted


@pytest.mark.slow
def test_validate_accepts_nothing_that_the_bundle_rejects(stage, checkout, tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "run", in_this_process)
    accepted = check_archives(stage, checkout / EXAMPLE, range(ROUNDS), tmp_path)
    assert ROUNDS / 4 < accepted < ROUNDS


@pytest.mark.slow
def test_the_same_with_the_programs_in_processes_of_their_own(stage, checkout, tmp_path):
    assert check_archives(stage, checkout / EXAMPLE, range(1_000, 1_006), tmp_path)
