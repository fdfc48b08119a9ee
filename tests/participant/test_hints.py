"""A rejection points at the likely slip."""

import numpy as np
import pandas as pd
import pytest

import affectbench

TRACK = "msp-podcast-categorical"
FILES = pd.DataFrame({"FileName": [f"clip_{n}.wav" for n in range(10, 16)]})
VIDEOS = pd.DataFrame({"dataset": ["cas", "samm"], "subject": "1", "video": ["a", "b"]})


def rejection(entry, manifest=FILES, track=TRACK):
    with pytest.raises(affectbench.Rejected) as raised:
        affectbench.validate(entry, manifest, track=track)
    return str(raised.value)


def test_ids_that_are_all_unknown_point_at_another_phase():
    message = rejection(
        pd.DataFrame({"FileName": FILES["FileName"].str.replace("_1", "_2")}).assign(EmoClass="N")
    )
    assert "another phase" in message and "Did you mean" not in message


def test_one_unknown_id_gets_the_nearest():
    message = rejection(FILES.replace("clip_10.wav", "clp_10.wav").assign(EmoClass="N"))
    assert "Did you mean 'clip_10.wav'" in message and "another phase" not in message


def test_a_code_entry_is_told_why_it_cannot_be_validated(tmp_path):
    (tmp_path / "model.py").write_text("def predict(*_): ...")
    assert "dry-run KIT ENTRY" in rejection(tmp_path)


def test_an_array_is_pointed_to_write_entry():
    with pytest.raises(TypeError, match="write_entry"):
        affectbench.validate(np.zeros(6), FILES, track=TRACK)


def test_intervals_in_seconds_are_told_of_the_unit(tmp_path):
    spotted = {"a": [(1.5, 1.9, "positive")], "b": []}
    with pytest.raises(affectbench.Rejected, match='unit="seconds"'):
        affectbench.write_entry(spotted, VIDEOS, tmp_path / "entry.zip", track="megc-str")


def test_the_dataset_without_predictions_is_named(tmp_path):
    spotted = {"a": [(15, 25, "positive")]}
    written = affectbench.write_entry(spotted, VIDEOS, tmp_path / "e.zip", track="megc-str")
    assert "finds in SAMM" in str(written)
