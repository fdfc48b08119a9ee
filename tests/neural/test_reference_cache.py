"""The cache and the blocks, with a scorer that needs no model."""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from affectbench.neural.settings import Scorer

PAIRS = [("好" * (n % 7), ["甲" * (n + 1), "乙乙"]) for n in range(70)]
EXPECTED = [(n % 7) / (n + 3) for n in range(70)]
REFERENCES = {truth for _, truths in PAIRS for truth in truths}


@pytest.fixture
def model(monkeypatch):
    """Stands in for BERTScore: the caption's length over that of its references."""
    model = SimpleNamespace(seen=set(), version="1")

    def encode(texts):
        model.seen |= set(texts)
        return [np.ones((len(text), 2)) for text in texts]

    def compare(caption, references):
        return caption.sum() / np.concatenate(references).sum()

    model.load = lambda labels: Scorer(model.version, encode, compare)
    monkeypatch.setitem(sys.modules, "affectbench.neural.bertscore", model)
    return model


@pytest.fixture
def made(task):
    return task(PAIRS, model_metrics=["bertscore"])


def references_encoded(made, model):
    model.seen.clear()
    assert made.items("bertscore") == pytest.approx(EXPECTED)
    assert "" not in model.seen
    return model.seen & REFERENCES


def test_references_are_encoded_once_for_each_model(made, model):
    assert references_encoded(made, model) == REFERENCES
    assert not references_encoded(made, model)
    model.version = "2"
    assert references_encoded(made, model) == REFERENCES


def test_a_changed_label_is_encoded_again(task, model):
    assert task([("好", ["甲甲"])], model_metrics=["bertscore"]).items("bertscore") == [0.5]
    assert task([("好", ["甲"])], model_metrics=["bertscore"]).items("bertscore") == [1]


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped", "pickled"])
def test_a_damaged_entry_is_computed_again(damage, made, model, cache_folder):
    references_encoded(made, model)
    file, other = cache_folder.glob("*.npz")
    content, one = file.read_bytes(), np.float64(1).tobytes()
    if damage == "pickled":
        arrays = dict(np.load(file))
        np.savez(file, **arrays | {"values": arrays["values"].astype(object)})
    else:
        flipped = content.replace(one, np.float64(9).tobytes(), 1)
        forms = {"empty": b"", "cut": content[:-40], "flipped": flipped}
        file.write_bytes(forms.get(damage, other.read_bytes()))
    assert references_encoded(made, model)
    assert not references_encoded(made, model)


def test_the_cache_is_private_and_not_beside_the_labels(made, model, tmp_path, monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("AFFECTBENCH_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    before = set(made.reference.rglob("*"))
    monkeypatch.setattr(Path, "home", no_home)
    assert references_encoded(made, model)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert references_encoded(made, model)
    assert not references_encoded(made, model)
    assert set(made.reference.rglob("*")) == before
    folder = tmp_path / ".cache/affectbench"
    assert sys.platform == "win32" or folder.stat().st_mode & 0o777 == 0o700


def test_a_full_disk_does_not_stop_scoring(made, model, cache_folder, monkeypatch):
    def full(*arguments, **arrays):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", full)
    assert references_encoded(made, model) == REFERENCES
    assert not list(cache_folder.iterdir())


def test_a_cache_beside_the_labels_travels_with_them(made, model, tmp_path, monkeypatch):
    (made.folder / "cache").mkdir()
    references_encoded(made, model)
    monkeypatch.setenv("AFFECTBENCH_CACHE", str(tmp_path / "another machine"))
    assert not references_encoded(made, model)


def test_a_failing_model_quotes_no_label(made, model, fault):
    def encode(texts):
        raise ValueError(texts)

    model.load = lambda labels: Scorer("1", encode, max)
    message = fault(made)
    assert "bertscore stopped" in message and "甲" not in message
