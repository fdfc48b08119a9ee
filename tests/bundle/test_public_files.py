"""A public file is searched and clean, is media, or is listed under `public`."""

import shutil
import zipfile

import pandas as pd
import pytest
import yaml

TRACK = "msp-podcast-categorical"
REAL = ("--data", "data", "--track", TRACK)
BINARY = b"\x89HDF\r\n\x1a\n\0"


@pytest.fixture
def labels(challenge):
    """The two phases' label files."""
    return [challenge.labels(TRACK, phase) / "labels.csv" for phase in ("development", "final")]


@pytest.fixture
def extras(challenge):
    (folder := challenge.folder / "starting_kit/extras").mkdir()
    return folder


def make_public(challenge, *patterns):
    challenge.change(affectbench=challenge.content["affectbench"] | {"public": list(patterns)})


def offered(message):
    return yaml.safe_load(message[message.index("affectbench:\n") :])["affectbench"]["public"]


def test_the_yaml_of_a_refusal_lets_features_and_development_labels_through(
    challenge, labels, extras
):
    shutil.copy(labels[0], extras / "dev [v2].csv")
    (extras / "features").mkdir()
    for at in range(30):
        (extras / f"features/{at}.h5").write_bytes(BINARY)
    message = challenge.refuse(*REAL)
    assert "and 22 more" in message
    assert not (challenge.folder / "dist").exists()
    assert offered(message) == ["starting_kit/extras/dev [v2].csv", "starting_kit/extras/features"]
    make_public(challenge, *offered(message))
    challenge.build(*REAL)
    assert "starting_kit/extras/features/29.h5" in challenge.files(TRACK)


def test_only_its_own_path_lets_a_file_with_the_final_labels_through(challenge, labels, extras):
    # The development labels come first, and must not hide the others.
    pd.concat(map(pd.read_csv, labels)).to_csv(extras / "all.csv", index=False)
    shutil.copy(labels[0], extras / "dev.csv")
    with zipfile.ZipFile(extras / "data.zip", "w") as archive:
        archive.write(labels[1], "test.csv")
        archive.writestr("features.h5", BINARY)
    make_public(challenge, "starting_kit/", "**/*.csv", "starting_kit/extras/data.zip")
    message = challenge.refuse(*REAL)
    for name in ("all.csv", "data.zip/test.csv"):
        assert f"extras/{name} is public and holds rows of final/{TRACK}/labels.csv" in message
    assert not any(text in message for text in ("dev.csv", "features.h5", "affectbench:\n"))
    own_paths = ("./starting_kit/extras/all.csv", r"starting_kit\extras\data.zip\test.csv")
    make_public(challenge, "starting_kit/**/d*", *own_paths)
    challenge.build(*REAL)


def test_a_folder_does_not_let_private_rows_through(challenge, labels, extras):
    rows = pd.read_csv(labels[0])
    rows.to_csv(extras / "dev.csv", index=False)
    rows.assign(group=rows.index, private=rows.index % 2).to_csv(labels[0], index=False)
    make_public(challenge, "starting_kit/extras")
    assert "extras/dev.csv is public" in challenge.refuse(*REAL)


def test_the_labels_of_the_only_phase_are_no_development_labels(challenge, labels, extras):
    shutil.copy(labels[0], extras / "dev.csv")
    own = {"tracks": [TRACK], "public": ["starting_kit/extras"]}
    challenge.change(phases=challenge.content["phases"][:1], affectbench=own)
    assert "extras/dev.csv is public" in challenge.refuse(*REAL)


def test_files_are_listed_by_their_place_in_the_challenge_folder(challenge, labels):
    (challenge.folder / "downloads").mkdir()
    (challenge.folder / "downloads/guide.pdf").write_bytes(b"%PDF-1.7")
    first, *later = challenge.content["phases"]
    challenge.change(phases=[first | {"public_data": "downloads"}, *later])
    make_public(challenge, "download/*.pdf")
    message = challenge.refuse(*REAL)
    assert "downloads/guide.pdf" in offered(message)


def test_with_demo_labels_nothing_stops(challenge, extras):
    (extras / "features.h5").write_bytes(BINARY)
    challenge.build("--track", TRACK)
    assert "starting_kit/extras/features.h5" in challenge.files(TRACK)
