"""Real entries to the MEGC challenges validate against manifests made for them."""

import pandas as pd
import pytest

import affectbench


def validate(entry, track, items, folder):
    (folder / track).mkdir()
    pd.concat(items).to_csv(folder / track / "manifest.csv", index=False)
    return affectbench.validate(entry, folder)


def test_spotting_entry(shared, tmp_path):
    entry = shared / "data/megc2024-entry"
    videos = [
        pd.read_csv(entry / f"{name}_pred.csv")[["subject", "video"]].assign(dataset=name)
        for name in ("cas", "samm")
    ]
    assert all(warning.is_warning for warning in validate(entry, "megc-str", videos, tmp_path))


@pytest.mark.parametrize("team", ["entry-a", "entry-b"])
def test_vqa_entries(shared, tmp_path, team):
    folder = shared / "data/me-vqa"
    questions = [
        pd.read_json(folder / f"to-answer/me_vqa_{corpus}_test_to_answer.jsonl", lines=True)
        .drop(columns="answer")
        .assign(dataset=dataset)
        for dataset, corpus in {"cas": "casme3", "samm": "samm"}.items()
    ]
    assert validate(folder / team, "megc-vqa", questions, tmp_path) == ()
