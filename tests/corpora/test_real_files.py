"""Imports of the public files in AFFECTBENCH_SHARED."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.metrics.numbers import ccc

MSP = "msp-conversation"
pytestmark = pytest.mark.slow


def test_emotiontalk_scores_and_audits_as_published(importing, shared, cli):
    importing.run("emotiontalk", sources=[shared / "data" / "emotiontalk"])
    sizes = [len(importing.labels(p, "emotiontalk-recognition")) for p in ("development", "final")]
    assert sizes == [1908, 1929] and importing.remarks() == []
    case = shared / "cases" / "recognition-real-labels"
    expected = json.loads((case / "expected.json").read_text())["scores"]
    scores = affectbench.score(case / "submission", importing.output / "final").scores
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    said = cli("audit", "--data", importing.output).output
    assert "A constant answer scores 92.1% on rec_acc_sentiment" in said
    assert "speakers in both development and final: 02 and 13." in said
    assert '152 of the 246 "happy" rows have negative sentiment' in said
    assert "rests on trust" in said


def test_the_curated_questions(importing, shared):
    source = shared / "data" / "me-vqa" / "curated"
    assert "278 clips" in importing.run("megc-vqa", "--phase", "final", sources=[source])
    counts = importing.labels("final", "megc-vqa")["dataset"].value_counts().to_dict()
    assert counts == {"cas": 911, "samm": 828} and importing.remarks() == []


def test_the_test_layout(importing, shared):
    source = shared / "data" / "me-vqa" / "entry-a"
    said = importing.run("megc-vqa", "--phase", "final", sources=[source])
    assert "120 questions about 24 clips" in said


def test_old_carma_exports_are_fused(importing, shared):
    # They rate valence only, so the same files stand in for all three attributes.
    for attribute in ("Arousal", "Valence", "Dominance"):
        shutil.copytree(shared / "data" / "carma", importing.source / "Annotations" / attribute)
    importing.run(MSP, "--phase", "final")
    raters = [pd.read_csv(path, index_col="Second") for path in (shared / "data/carma").iterdir()]
    mean = (raters[0]["Rating"] + raters[1]["Rating"]) / 2
    fused = importing.labels("final", MSP)["Valence"].astype(float)
    assert list(fused) == pytest.approx(np.repeat(mean.loc[3:].to_numpy(), 10)[:-9], abs=1e-4)


def test_joystick_raters_are_fused(importing, shared):
    raw = pd.read_csv(shared / "data" / "ceap360vr" / "raw_P1-P8.csv")
    head = "Minimum Value,-1\nMaximum Value,1\nSecond,Rating\n%%%%%%,%%%%%%\n"
    for (video, rater), rows in raw.groupby(["VideoID", "ParticipantID"]):
        for attribute, column in {"Arousal": "Y", "Valence": "X", "Dominance": "X"}.items():
            samples = rows[["TimeStamp", f"{column}_Value"]].to_csv(header=False, index=False)
            importing.put(f"Annotations/{attribute}/{video}_1_{rater}.csv", head + samples)
    assert "8 from raters" in importing.run(MSP, "--phase", "final")
    outside = (raw["Y_Value"].abs() > 1).sum() + 2 * (raw["X_Value"].abs() > 1).sum()
    assert sum(action == "dropped" for action, _, _ in importing.remarks()) == outside

    labels = importing.labels("final", MSP)
    expected = []
    for video, frames in labels.groupby("group", sort=False):
        times = frames["Central_Time"].astype(float) + 3
        raters = raw[(raw["VideoID"] == video) & (raw["X_Value"].abs() <= 1)].groupby(
            "ParticipantID"
        )
        traces = [np.interp(times, r["TimeStamp"], r["X_Value"]) for _, r in raters]
        expected += list(100 * np.mean(traces, axis=0))
    assert ccc(expected, labels["Valence"].astype(float)) > 0.999


def test_a_table_of_joystick_raters_is_fused_for_a_declared_track(importing, shared):
    source = shared / "data" / "ceap360vr" / "raw_P1-P8.csv"
    track = shared / "cases" / "declared-traces" / "reference" / "ceap" / "track.yaml"
    names = "VideoID=video ParticipantID=rater TimeStamp=time X_Value=valence Y_Value=arousal"
    options = [f"--rename={pair}" for pair in names.split()]
    options += ["--track", track, "--lag", 1, "--clip", "--phase", "final"]
    importing.run("raters", *options, sources=[source])
    raw, labels, expected = pd.read_csv(source), importing.labels("final", "ceap"), []
    for video, frames in labels.groupby("video", sort=False):
        times = frames["time"].astype(float) + 1
        raters = raw[raw["VideoID"] == video].groupby("ParticipantID")
        traces = [np.interp(times, r["TimeStamp"], r["X_Value"].clip(-1, 1)) for _, r in raters]
        expected += list(np.mean(traces, axis=0))
    assert ccc(expected, labels["valence"].astype(float)) > 0.999


def test_imported_cases_give_their_scores(cli, shared, tmp_path):
    for case in sorted(shared.glob("cases/declared-*")):
        (folder,) = (case / "reference").iterdir()
        options = ("--track", folder / "track.yaml", "--phase", case.name, "--output", tmp_path)
        assert cli("import", "table", folder / "labels.csv", *options).exit_code == 0
        expected = json.loads((case / "expected.json").read_text())["scores"]
        scores = affectbench.score(
            case / "submission", tmp_path / case.name, intervals=False
        ).scores
        assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_the_spotting_sample(importing, shared):
    sheet = shared / "data" / "strs-sample" / "gt.csv"
    videos = importing.put(
        "videos.csv", pd.read_csv(sheet)[["subject", "video"]].drop_duplicates().to_csv()
    )
    options = ("--videos", videos, "--dataset", "samm", "--phase", "final")
    importing.run("megc-str", *options, sources=[sheet])
    assert len(importing.labels("final", "megc-str")) == len(pd.read_csv(sheet))
