"""An archive that `validate` accepts gets the same scores from the bundle, under both workers."""

import random
import stat
import warnings
import zipfile

import pytest

import affectbench
from affectbench_toolkit.dry_run import WORKERS, submit, unpack

TRACK, FILE = "msp-podcast-categorical", "msp_podcast_categorical_pred.csv"
ROUNDS = 40
FOLDERS = ["", "", "entry/", "entry\\", "./", ".\\", "a//b/", "a\\b/", "C:\\me\\", "语/", "x/../"]
FOLDERS += ["metadata/", "affectbench_run/", "a/affectbench_run/", "/", ".hidden\\", "a/" * 20]
NAMES = [FILE, FILE, FILE.upper(), "run 3.txt", f"{FILE} ", f"{FILE}.tsv"]
OTHERS = ["model.py", "model.py", "entry/", "entry\\", "entry", "a", "metadata", "metadata.yaml"]
OTHERS += ["metadata/", "metadata/x", "Metadata/x", "affectbench_run", "affectbench_run/", "."]
OTHERS += ["affectbench_run/failure.json", "affectbench_run/.x", "n" * 300, "__MACOSX/._a", FILE]
OTHERS += [".git/" + "语" * 90, "train.csv", "notes.md", "entry\\model.py", "a\\b"]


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


@pytest.mark.slow
def test_validate_accepts_nothing_that_the_bundle_rejects(stage, checkout, tmp_path):
    reference = stage.folder / stage.task["reference_data"]
    example = checkout / "starting_kit/examples" / TRACK / FILE
    expected, accepted = affectbench.score(example, reference).scores, 0
    for seed in range(ROUNDS):
        names = archive_of(random.Random(seed), example.read_text(), tmp_path / "entry.zip")
        try:
            affectbench.validate(tmp_path / "entry.zip", reference)
        except affectbench.Rejected:
            continue
        accepted += 1
        for worker in WORKERS:
            outcome = submit(stage, tmp_path / "entry.zip", worker, tmp_path / f"{seed}{worker}")
            assert outcome.scores == expected, (names, worker, outcome.scoring_log)
    assert ROUNDS / 4 < accepted < ROUNDS
