import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.synthetic.media import write_set

TRACK = "emotiontalk-recognition"
TRAIN = "train", TRACK, "--data", "train"
PREDICT = "predict", "model.npz", "--reference", "test", "--output"


@pytest.fixture(scope="module")
def trained(baselines, tmp_path_factory):
    root = tmp_path_factory.mktemp("trained")
    for phase, size in {"train": 60, "test": 20}.items():
        write_set(replace(built_in(TRACK), modalities=("text", "audio")), root, phase, size)
    baselines("train", TRACK, "--data", root / "train", "--output", root / "model.npz")
    baselines(
        "predict", root / "model.npz", "--reference", root / "test", "--output", root / "clean"
    )
    return root


@pytest.fixture
def folder(trained, tmp_path, monkeypatch):
    """The test set's folder, in a working folder with train/, model.npz and its entry clean/."""
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Path("test", TRACK)


def entry(name):
    return pd.read_csv(f"{name}/emotiontalk_pred.csv")


@pytest.mark.parametrize("saved", [{}, {"sep": ";", "encoding": "gb18030"}, {"encoding": "utf-16"}])
def test_the_releases_transcripts_are_read_but_no_label_is(saved, folder, baselines):
    labels = pd.read_csv(folder / "labels.csv")
    labels[["id"]].to_csv(folder / "manifest.csv", index=False)
    (folder / "labels.csv").unlink()
    texts = pd.read_csv(folder / "media/transcription.csv")
    shutil.rmtree(folder / "media")
    Path("corpus/text").mkdir(parents=True)
    release = pd.DataFrame(
        {
            "name": "G1/G1_1/" + texts["name"],
            "emotion": "fearful",
            "chinese": texts["text"].str.replace("(?<=^.)", "[over/]", regex=True),
        }
    )
    release[::-1].to_csv("corpus/text/Transcription.CSV", index=False, **saved)
    baselines(*PREDICT, "entry", "--media", "corpus")
    assert entry("entry").equals(entry("clean"))


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda rows: rows[1:], "has no row for"),
        (lambda rows: pd.concat([rows, rows[:1].assign(text="别的")]), "a second text"),
        (lambda rows: rows.assign(text=""), "Every text in"),
        (lambda rows: rows.rename(columns={"text": "words"}), "A column is missing"),
    ],
)
def test_faulty_transcripts_are_explained(change, says, folder, baselines):
    path = folder / "media/transcription.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)
    assert says in baselines(*PREDICT, "entry", exits=2)
    assert not Path("entry").exists()


@pytest.mark.slow
def test_fusion_hears_what_the_text_does_not_say(folder, baselines):
    for path in Path().glob("*/*/media/transcription.csv"):
        pd.read_csv(path).assign(text="你好").to_csv(path, index=False)
    accuracy = []
    for options in ([], ["--with", "audio"]):
        baselines(*TRAIN, "--output", "model.npz", *options)
        baselines(*PREDICT, "entry")
        accuracy.append(affectbench.score("entry", "test").scores["rec_acc_emotion7"])
    assert accuracy[1] > accuracy[0] + 0.1
    assert "audio_emotion7" in entry("entry")
    next(folder.glob("media/*.wav")).unlink()
    assert "no audio or video file for 1 of 20 items" in baselines(*PREDICT, "entry", exits=2)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ((*TRAIN, "--validation", "train", "--output", "m.npz"), "share items"),
        ((*TRAIN, "--with", "sound", "--output", "m.npz"), "'audio'"),
        ((*TRAIN, "--output", "m.pkl"), "must end in .npz"),
        ((*TRAIN, "--output", "model.npz/m.npz"), "model.npz"),
        (("demo", "emotiontalk-recogniton", "--output", "toy"), f"Did you mean '{TRACK}'"),
        (("code-entry", "model.npz", "model.npz", "--output", "a.zip"), "a second model"),
        (("code-entry", "clean/emotiontalk_pred.csv", "--output", "a.zip"), "not written by"),
    ],
)
def test_wrong_usage_is_explained(arguments, says, folder, baselines):
    assert says in baselines(*arguments, exits=2)


@pytest.mark.parametrize(("data", "says"), [(".", "test or train"), (f"test/{TRACK}", "above it")])
def test_a_wrong_level_of_folders_is_explained(data, says, folder, baselines):
    assert says in baselines("train", TRACK, "--data", data, "--output", "m.npz", exits=2)


def test_one_modality_trains_without_the_media_of_the_others(folder, baselines):
    for phase in ("train", "test"):
        Path(phase, TRACK, "media/transcription.csv").unlink()
    baselines(*TRAIN, "--only", "audio", "--output", "model.npz")
    assert "Wrote a valid entry" in baselines(*PREDICT, "entry")
    assert "use --with" in baselines(
        *TRAIN, "--only=audio", "--with=text", "--output=m.npz", exits=2
    )


def test_probabilities_bear_out_the_entry_and_stay_outside_it(folder, baselines):
    baselines(*PREDICT, "entry", "--probabilities", "shares")
    assert entry("entry").equals(entry("clean"))
    for target, count in {"emotion7": 7, "emotion4": 4}.items():
        shares = pd.read_csv(f"shares/{TRACK}_{target}.csv", index_col="id")
        assert shares.shape == (20, count)
        assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
        assert shares.idxmax(axis=1).to_dict() == entry("entry").set_index("id")[target].to_dict()
    assert "outside --output" in baselines(*PREDICT, "entry", "--probabilities=entry/p", exits=2)


def test_an_output_that_looks_like_a_zip_draws_a_warning(folder, baselines):
    assert "affectbench pack" in baselines(*PREDICT, "entry.zip")


def test_missing_media_and_labels_are_explained(folder, baselines):
    shutil.rmtree(folder / "media")
    assert "give --media" in baselines(*PREDICT, "entry", exits=2)
    (folder / "labels.csv").rename(folder / "manifest.csv")
    arguments = "train", TRACK, "--data", "test", "--output", "m.npz"
    assert "Training needs labels" in baselines(*arguments, exits=2)
    assert "Media are made from labels" in baselines(
        "demo", "--labels", "test", "--output", "toy", exits=2
    )


class Touches:
    def __reduce__(self):
        return Path.touch, (Path("touched"),)


def test_loading_parameters_runs_no_code(folder, baselines):
    with np.load("model.npz", allow_pickle=False) as stored:
        arrays = dict(stored)
    np.savez("model.npz", **arrays | {"parameters/encoders/0/idf": np.array([Touches()])})
    assert "is damaged" in baselines(*PREDICT, "entry", exits=2)
    assert not Path("touched").exists()
    np.savez("model.npz", **arrays | {"format": 4})
    assert "later release" in baselines(*PREDICT, "entry", exits=2)
    np.savez("model.npz", **arrays | {"parameters/encoders/0/kind": "mine"})
    assert "needs the encoder 'mine'" in baselines(*PREDICT, "entry", exits=2)


def test_a_code_entry_is_reproducible_and_holds_no_predictions(folder, baselines):
    for name in ("a.zip", "b.zip"):
        baselines("code-entry", "model.npz", "--output", name)
    assert Path("a.zip").read_bytes() == Path("b.zip").read_bytes()
    with zipfile.ZipFile("a.zip") as archive:
        names = archive.namelist()
    assert sorted(name for name in names if "/" not in name) == [f"{TRACK}.npz", "model.py"]
    assert all(name.endswith((".py", ".yaml")) for name in names if "/" in name)


def test_the_demo_is_seeded_follows_given_labels_and_replaces_only_itself(here, baselines):
    track, labels = "msp-conversation", Path("given/msp-conversation")
    labels.mkdir(parents=True)
    header = "Conversation_part,Central_Time,Arousal,Valence,Dominance\n"
    (labels / "labels.csv").write_text(f"{header}mine,0.0,1,2,3\nmine,0.1,1,2,3\n")
    demo = "demo", track, "--labels", "given", "--output", "."
    assert "not marked as demo" in baselines(*demo, exits=2)
    (labels / "settings.yaml").write_text("demo: true\n")
    sounds = set()
    for _ in range(2):
        baselines(*demo)
        sounds.add(Path("test", track, "media/mine.wav").read_bytes())
    assert len(sounds) == 1
    Path("test", track, "labels.csv").write_text(f"{header}real,0.0,1,2,3\n")
    assert "is not a demo" in baselines(*demo, exits=2)
    Path("test", track, "SYNTHETIC").unlink()
    assert "is not a demo" in baselines(*demo, exits=2)
