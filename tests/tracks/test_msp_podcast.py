import audmetric
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

import affectbench

CATEGORICAL, ATTRIBUTES = "msp-podcast-categorical", "msp-podcast-attributes"
COLUMNS = {"EmoAct": "arousal", "EmoVal": "valence", "EmoDom": "dominance"}


def turns(seed, size=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "FileName": [f"turn_{number}.wav" for number in range(size)],
            "EmoClass": rng.choice(list("ASHUFDCN"), size),
            **{name: rng.uniform(1, 7, size) for name in COLUMNS},
        }
    )


@pytest.fixture
def bench(bench):
    for track in (CATEGORICAL, ATTRIBUTES):
        bench.labels(track, turns(0).to_csv(index=False))
    return bench


def test_the_scores_are_the_libraries(bench):
    truth, rows = turns(0), pd.concat([turns(0)[:90], turns(1)[90:]])
    scores = bench.put("team.csv", rows[::-1].to_csv()).scores()
    classes = truth["EmoClass"], rows["EmoClass"]
    assert scores["pod_f1"] == pytest.approx(f1_score(*classes, average="macro"))
    assert scores["pod_acc"] == pytest.approx(accuracy_score(*classes))
    expected = [audmetric.concordance_cc(truth[name], rows[name]) for name in COLUMNS]
    assert [scores[f"pod_ccc_{name}"] for name in COLUMNS.values()] == pytest.approx(expected)
    assert scores["pod_ccc"] == pytest.approx(np.mean(expected))


def test_one_file_serves_both_tracks_only_if_they_have_the_same_recordings(bench):
    # As imported: recordings of class O or X have attributes, and are not in the other manifest.
    bench.labels(CATEGORICAL, turns(0)[:150].to_csv(index=False))
    assert "not in the manifest" in bench.put("team.csv", turns(0).to_csv()).rejection()
    alone = affectbench.score(bench.entry, bench.reference, track=ATTRIBUTES)
    assert alone.scores["pod_ccc"] == pytest.approx(1)
    bench.put("team.csv", turns(0).drop(columns="EmoClass").to_csv())
    bench.put("classes.csv", turns(0)[["FileName", "EmoClass"]][:150].to_csv())
    assert bench.scores()["overall"] == pytest.approx(1)


def test_names_of_files_and_emotions_may_be_spelt_out(bench):
    rows = turns(0)[["FileName", "EmoClass"]].replace({"U": "Surprise", "S": "sadness", "N": "n"})
    rows["FileName"] = "Audios/" + rows["FileName"].str.removesuffix(".wav")
    assert bench.put("a.csv", rows.to_csv()).scores() == {"overall": 0.5, "pod_f1": 1, "pod_acc": 1}


@pytest.mark.parametrize(
    ("column", "value"), [("EmoClass", "X"), ("EmoAct", 0.99), ("EmoDom", 7.2)]
)
def test_values_off_the_scale_are_rejected(bench, column, value):
    rows = turns(1)
    rows.loc[2, column] = value
    assert (
        f"line 4, column {column}, value '{value}'" in bench.put("a.csv", rows.to_csv()).rejection()
    )


def test_two_files_for_one_track_are_ambiguous(bench):
    assert (
        "Several files"
        in bench.put("a.csv", turns(1).to_csv()).put("b.csv", turns(2).to_csv()).rejection()
    )


def test_another_header_gets_the_expected_one(bench):
    assert "header FileName,EmoClass" in bench.put("categorical.csv", "file,class\na,N").rejection()
