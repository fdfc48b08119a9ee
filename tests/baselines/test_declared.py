"""Tracks that the baselines know nothing about but their declarations."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench_toolkit.synthetic.media.faces import film, write_image
from affectbench_toolkit.synthetic.media.voices import RATE, voice, write_wav
from baselines import running

TRAIN = "train", "own", "--data", "train", "--output", "model.npz"
PREDICT = "predict", "model.npz", "--reference", "test", "--output", "entry"
CLASS = {"type": "class", "classes": ["sad", "happy"]}
ITEMS = {
    "id": ["clip"],
    "targets": {"mood": CLASS},
    "scores": {"acc": {"metric": "accuracy", "target": "mood"}},
}
TRACES = {
    "kind": "traces",
    "id": ["clip"],
    "time": {"column": "t", "step": 0.5},
    "targets": {"level": {"type": "number"}},
    "scores": {"ccc": {"metric": "ccc", "target": "level"}},
}
INTERVALS = {
    "kind": "intervals",
    "id": ["clip"],
    "targets": {"mood": CLASS},
    "scores": {"f1": {"metric": "spotting_f1"}, "analysis": {"metric": "analysis_f1"}},
}


def scores(entry="entry", reference="test"):
    return affectbench.score(entry, reference, intervals=False).scores


def moods(phase, count=24):
    return {
        "clip": [f"{phase}{n}" for n in range(count)],
        "mood": np.resize(CLASS["classes"], count),
    }


def save(name, array):
    Path("arrays").mkdir(exist_ok=True)
    np.save(f"arrays/{name}.npy", array)


@pytest.fixture
def own_arrays(declared, rng):
    for phase in ("train", "test"):
        labels = moods(phase)
        declared(phase, ITEMS, **labels)
        for at, (name, mood) in enumerate(zip(*labels.values(), strict=True)):
            shape = [(3,), (5, 3), (1, 5, 3)][at % 3]
            save(name, rng.normal(5 * (mood == "sad"), size=shape).astype(np.float16))


def test_every_type_of_target_is_learned_from_a_public_text(declared, baselines, rng):
    declaration = {
        "id": ["dialogue", "turn"],
        "public": ["speaker", "said"],
        "targets": {
            "mood": CLASS,
            "level/10": {"type": "number", "range": [0, 0.01], "ignore": [-5]},
            "marks": {"type": "labels", "columns": ["rain", "loud"]},
            "words": {"type": "set"},
            "reply": {"type": "text"},
        },
        "scores": {
            "acc": {"metric": "accuracy", "target": "mood"},
            "r": {"metric": "pearson", "target": "level/10"},
            "f1": {"metric": "macro_f1", "target": "marks"},
            "jaccard": {"metric": "jaccard", "target": "words"},
            "rouge": {"metric": "rouge_1", "target": "reply"},
        },
    }
    for phase in ("train", "test"):
        rain, loud = rng.integers(2, size=(2, 40))
        weather = np.where(rain, "rain", "sun")
        said = [f"so much {w} today{' wow' * n}" for w, n in zip(weather, loud, strict=True)]
        level = np.where(np.arange(40) % 7, 0.0002 * loud + 0.0001, -5)
        ids = {"dialogue": phase, "turn": range(40), "speaker": "Ann Lee", "said": said}
        labels = {"mood": np.where(rain, "sad", "happy"), "level/10": level, "words": weather}
        reply = np.where(rain, "take a coat", "enjoy it")
        declared(phase, declaration, **ids, **labels, rain=rain, loud=loud, reply=reply)
    baselines(*TRAIN)
    baselines(*PREDICT)
    assert min(scores().values()) > 0.9


def test_still_images_are_found_by_the_declared_name(declared, baselines, rng):
    declaration = ITEMS | {"recording": "face_{clip}"}
    for phase in ("train", "test"):
        folder = declared(phase, declaration, **(labels := moods(phase, 12)))
        for name, mood in zip(*labels.values(), strict=True):
            face = next(film(rng, np.zeros((1, 8)), 30))
            write_image(folder / f"media/face_{name}.jpg", face if mood == "sad" else face.T)
    baselines(*TRAIN)
    baselines(*PREDICT)
    assert scores()["acc"] == 1


def test_own_arrays_serve_and_may_move(own_arrays, baselines):
    baselines(*TRAIN, "--features", "arrays")
    Path("arrays").rename("moved")
    assert "Give --features" in baselines(*PREDICT, exits=2)
    baselines(*PREDICT, "--features", "moved")
    assert scores()["acc"] == 1
    assert "no such arrays" in baselines("code-entry", "model.npz", "--output", "a.zip", exits=2)
    assert not Path("a.zip").exists()


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda: save("train3", np.zeros((3, 5))), "is 5 wide, and earlier arrays 3"),
        (lambda: save("train3", np.zeros((2, 5, 3))), "of shape (2, 5, 3)"),
        (lambda: save("train3", np.zeros((0, 3))), "of shape (0, 3)"),
        (lambda: save("train3", [0, 1, np.nan]), "not finite"),
        (lambda: save("train3", np.array([{}], object)), "no plain array"),
        (lambda: Path("arrays/train3.npy").write_bytes(b""), "no plain array"),
        (lambda: Path("arrays/train3.npy").unlink(), "no .npy file for 1 of 24 items: train3"),
    ],
)
def test_a_faulty_array_is_named(damage, says, own_arrays, baselines):
    damage()
    assert says in baselines(*TRAIN, "--features", "arrays", exits=2)


def test_a_trace_takes_own_arrays_at_their_rate(declared, baselines, rng):
    for phase in ("train", "test"):
        fast = rng.normal(size=(4, 20)).repeat(10, axis=1)
        names = [f"{phase}{n}" for n in range(4)]
        times = np.tile(np.arange(20) / 2, 4)
        declared(phase, TRACES, clip=np.repeat(names, 20), t=times, level=fast[:, ::10].ravel())
        for name, values in zip(names, fast, strict=True):
            save(name, np.roll(values, -5)[:, None])
    assert "Give --feature-rate" in baselines(*TRAIN, "--features", "arrays", exits=2)
    wrong = baselines(*TRAIN, "--features", "arrays", "--feature-rate", 50, exits=2)
    assert "check its rate" in wrong
    baselines(*TRAIN, "--features", "arrays", "--feature-rate", 20)
    baselines(*PREDICT)
    assert scores()["ccc"] > 0.95


def test_two_speakers_traces_may_share_a_recording(declared, baselines, rng):
    declaration = TRACES | {"id": ["clip", "speaker"], "recording": "{clip}"}
    for phase in ("train", "test"):
        names, levels = [f"{phase}{n}" for n in range(4)], rng.normal(size=(4, 20))
        rows = product(names, "AB", np.arange(20) / 2)
        ids = pd.DataFrame(rows, columns=["clip", "speaker", "t"])
        declared(phase, declaration, **ids, level=np.tile(levels, 2).ravel())
        for name, values in zip(names, levels, strict=True):
            save(name, values[:, None])
    baselines(*TRAIN, "--features", "arrays", "--feature-rate", 2)
    baselines(*PREDICT)
    assert scores()["ccc"] > 0.95


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_frames_take_a_row_of_an_array_each(first, declared, baselines, rng):
    declaration = ITEMS | {"id": ["clip", "frame"], "settings": {"frame_rate": 5}}
    for phase in ("train", "test"):
        sad, names = rng.integers(2, size=(4, 30)), [f"{phase}{n}" for n in range(4)]
        ids = {"clip": np.repeat(names, 30), "frame": np.tile(np.arange(30) + first, 4)}
        declared(phase, declaration, **ids, mood=np.where(sad.ravel(), "sad", "happy"))
        for name, values in zip(names, sad, strict=True):
            save(name, values[:, None])
    baselines(*TRAIN, "--features", "arrays")
    baselines(*PREDICT)
    assert scores()["acc"] == 1


def test_intervals_are_spotted_in_audio_once_the_frame_rate_is_known(declared, baselines, rng):
    for phase in ("train", "test"):
        onsets, names = rng.integers(20, 50, 4), [f"{phase}{n}" for n in range(4)]
        labels = {
            "clip": names,
            "onset": onsets,
            "offset": onsets + 30,
            "mood": ["sad", "happy"] * 2,
        }
        folder = declared(phase, INTERVALS, **labels)
        for at, (name, onset) in enumerate(zip(names, onsets, strict=True)):
            samples = voice(rng, 10, decibels=-40)
            samples[onset * RATE // 10 :][: 3 * RATE] = voice(rng, 3, octaves=2 * (at % 2) - 1)
            write_wav(folder / f"media/{name}.wav", samples)
    assert "the setting frame_rate" in baselines(*TRAIN, exits=2)
    for phase in ("train", "test"):
        Path(phase, "own/settings.yaml").write_text("frame_rate: 10\n")
    baselines(*TRAIN)
    baselines(*PREDICT)
    assert (scores()["f1"], scores()["analysis"]) == (1, 1)


def test_a_model_of_other_targets_is_refused(own_arrays, declared, baselines):
    baselines(*TRAIN, "--features", "arrays")
    other = {"targets": {"tone": CLASS}, "scores": {"acc": {"metric": "uar", "target": "tone"}}}
    declared("test", ITEMS | other, clip=["test0"], tone=["sad"])
    assert "not trained for tone" in baselines(*PREDICT, exits=2)


class TestCrossValidation:
    RUN = "cross-validate", "own", "--data", "all", "--features", "arrays", "--output", "entry"

    @pytest.fixture
    def labels(self, declared, rng):
        labels = pd.DataFrame(moods("c", 48)).assign(speaker=np.arange(48) // 8, scored="yes")
        labels = labels.assign(part=labels["speaker"] % 3)
        labels.loc[47, "scored"] = "no"
        for name, mood in labels[["clip", "mood"]].to_numpy():
            save(name, rng.normal(1.0 * (mood == "sad"), size=20))
        declared("all", ITEMS | {"group": "speaker"}, **labels)
        return labels

    def test_no_label_of_a_fold_reaches_its_own_model(
        self, labels, declared, baselines, monkeypatch
    ):
        models, fit = [], running.method_for

        def spying(data, encoders):
            method = fit(data, encoders)
            predict = method.predict
            monkeypatch.setattr(method, "predict", lambda *a: models.append(a[2]) or predict(*a))
            return method

        with monkeypatch.context() as patch:
            patch.setattr(running, "method_for", spying)
            assert "3 of 3" in baselines(*self.RUN, "--folds", "part")
        assert scores(reference="all")["acc"] > 0.9
        flipped = labels["mood"].mask(labels["part"] == 0, labels["mood"][::-1].to_numpy())
        declared("all", ITEMS | {"group": "speaker"}, **labels.assign(mood=flipped))
        baselines(*self.RUN, "--folds", "part")
        weights = [model["heads"]["mood"]["linear"]["0"]["weights"] for model in models]
        assert np.array_equal(weights[0], weights[3])
        assert not np.allclose(weights[1], weights[4])

    @pytest.mark.slow
    def test_the_folds_may_be_counted_or_be_the_groups(self, labels, baselines):
        assert "5 of 5" in baselines(*self.RUN)
        assert "Warning" not in baselines(*self.RUN, "--folds", "speaker")
        assert "splits a group" in baselines(*self.RUN, "--folds", "mood")
        assert "at least two folds" in baselines(*self.RUN, "--folds", "1", exits=2)
        assert "'part'" in baselines(*self.RUN, "--folds", "parts", exits=3)
