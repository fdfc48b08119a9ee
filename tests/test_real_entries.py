"""Real entries to the MEGC challenges are read row for row, and draw only the right warnings."""

import json

import pandas as pd
import pytest

from affectbench.api.loading import load_manifests
from affectbench.entries.checking import check_entry


def checked(entry, track, items, folder):
    """The predictions beside their manifest's columns, and each warning's count."""
    (folder / track).mkdir()
    items.to_csv(folder / track / "manifest.csv", index=False)
    manifests = load_manifests(folder)
    result = check_entry([entry], manifests)
    rows = result.predictions[track].join(manifests[track].items)
    return rows, {warning.kind: warning.count for warning in result.warnings}


def test_spotting_entry(shared, tmp_path):
    entry = shared / "data/megc2024-entry"
    files = (
        pd.read_csv(entry / f"{name}_pred.csv").assign(dataset=name) for name in ("cas", "samm")
    )
    given = pd.concat(files, ignore_index=True)
    video = ["dataset", "subject", "video"]
    rows, warnings = checked(entry, "megc-str", given[video], tmp_path)

    shown = ["video", "onset", "offset", "emotion"]
    assert rows[shown].to_numpy().tolist() == given[shown].to_numpy().tolist()
    overlapping = 0
    for _, intervals in given.groupby(video):
        pairs = sorted(zip(intervals["onset"], intervals["offset"], strict=True))
        overlapping += sum(
            any(end >= pairs[at][0] for _, end in pairs[:at]) for at in range(len(pairs))
        )
    expected = {
        "A negative onset is scored as given": (given["onset"] < 0).sum(),
        "Overlapping or repeated predictions are scored as given": overlapping,
    }
    assert warnings == {kind: count for kind, count in expected.items() if count}


@pytest.mark.parametrize("team", ["entry-a", "entry-b"])
def test_vqa_entries(shared, tmp_path, team):
    folder = shared / "data/me-vqa"
    questions = [
        pd.read_json(folder / f"to-answer/me_vqa_{corpus}_test_to_answer.jsonl", lines=True)
        .drop(columns="answer")
        .assign(dataset=dataset)
        for dataset, corpus in {"cas": "casme3", "samm": "samm"}.items()
    ]
    rows, warnings = checked(folder / team, "megc-vqa", pd.concat(questions), tmp_path)
    texts = (path.read_text("utf-8") for path in (folder / team).glob("*.jsonl"))
    records = [json.loads(line) for text in texts for line in text.splitlines()]
    given = sorted((record["video_id"], record["answer"].strip()) for record in records)
    assert sorted(zip(rows["video_id"], rows["answer"], strict=True)) == given
    assert warnings == {}
