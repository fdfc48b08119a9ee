"""The built-in tracks that have no test file of their own, on values worked by hand."""

import json
import shlex

import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in


def scores(bench, track, labels, entry):
    found = bench.labels(track, labels).put(f"{track}_pred.csv", entry).scores()
    return {key: value for key, value in found.items() if key != "overall"}


def test_meld(bench):
    labels = """id,dialogue,emotion,sentiment
a,1,joy,positive
b,1,joy,positive
c,2,joy,positive
d,2,anger,negative
"""
    entry = """id,emotion,sentiment
a,joy,positive
b,joy,neutral
c,anger,neutral
d,anger,negative
"""
    # The F1 of joy is 4/5, of anger 2/3, of positive 1/2 and of negative 1.
    assert scores(bench, "meld", labels, entry) == pytest.approx(
        {
            "meld_wf1": (3 * 4 / 5 + 2 / 3) / 4,
            "meld_acc": 3 / 4,
            "meld_f1": (4 / 5 + 2 / 3) / 2,
            "meld_sentiment_wf1": (3 * 1 / 2 + 1) / 4,
        }
    )


def test_goemotions(bench):
    def table(**columns):
        rows = pd.DataFrame(0, list("abc"), built_in("goemotions").targets["emotions"].names)
        return rows.assign(**columns).to_csv(index_label="id")

    labels, entry = table(joy=[1, 1, 0], love=[0, 0, 1]), table(joy=[0.31, 0.3, 0], love=[0, 0, 1])
    # 0.3 is a no, so the F1 of joy is 2/3. That of love is 1, and of the other 26 labels 0.
    assert scores(bench, "goemotions", labels, entry) == pytest.approx(
        {
            "goemotions_macro_f1": (2 / 3 + 1) / 28,
            "goemotions_micro_f1": 4 / 5,
            "goemotions_weighted_f1": (2 * 2 / 3 + 1) / 3,
            "goemotions_exact_match": 2 / 3,
        }
    )


def test_mer2023(bench):
    labels = "name,discrete,valence\na,happy,2\nb,happy,1\nc,happy,1\nd,worried,-1"
    entry = "name,discrete,valence\na,happy,2\nb,happy,1\nc,sad,-2\nd,worried,0"
    f1, mse = (3 * 4 / 5 + 1) / 4, (9 + 1) / 4
    assert scores(bench, "mer2023", labels, entry) == pytest.approx(
        {"mer_combined": f1 - mse / 4, "mer_wf1": f1, "mer_mse": mse}
    )


def test_micro_actions(bench):
    labels = "video_id,onset,offset,class\na,0,2,7\na,0,2,51\nb,1,2,7"
    entry = ",video_id,t_start,t_end,class,score\n0,a,0,2,7,0.4\n1,b,5,6,7,0.9\n2,a,0,0.6,51,0.1"
    found = bench.labels("micro-actions", labels).put("prediction.csv", entry).scores()
    # Class 7 reaches half the recall at half the precision. Class 51 is found up to an IoU of 0.3.
    assert (found["mad_map"], found["mad_map_50"]) == pytest.approx(((1 / 4 + 3 / 9) / 2, 1 / 8))


def test_abaw_frames(bench):
    def table(**columns):
        rows = pd.DataFrame(0, [1, 2, 3], built_in("abaw-frames").targets["units"].names)
        return rows.assign(video="v", **columns).to_csv(index_label="frame")

    # The third frame has no true valence, arousal, expression or AU1.
    labels = table(valence=[-1, 1, -5], arousal=[0, 1, -5], expression=[4, 5, -1], AU1=[1, 0, -1])
    entry = table(valence=[-0.5, 0.5, 1], arousal=[0, 1, 0], expression="happiness", AU1=[1, 0, 1])
    parts = {"abaw_ccc": (4 / 5 + 1) / 2, "abaw_expression_f1": 1 / 3, "abaw_units_f1": 1 / 12}
    assert scores(bench, "abaw-frames", labels, entry) == pytest.approx(
        {"abaw_total": sum(parts.values()), **parts}
    )


def test_ravdess(bench):
    labels = "clip,actor,emotion\na,1,calm\nb,1,calm\nc,2,calm\nd,2,sad"
    entry = "clip,emotion\na,calm\nb,calm\nc,neutral\nd,sad"
    assert scores(bench, "ravdess", labels, entry) == pytest.approx(
        {"ravdess_uar": (2 / 3 + 1) / 2, "ravdess_accuracy": 3 / 4, "ravdess_macro_f1": 9 / 10}
    )


def test_dimabsa(bench, importing):
    def text(*pairs):
        aspects = [{"Aspect": name, "VA": pair} for name, pair in zip("abc", pairs, strict=False)]
        return json.dumps({"ID": "r1", "Text": "Made up.", "Aspect_VA": aspects})

    importing.put("eng/eng_laptop_test_task1.jsonl", text("1#2", "2#4", "3#6"))
    importing.put("zho/zho_laptop_test_task1.jsonl", text("5#5"))
    options = built_in("dimabsa").import_command.partition("--output data")[2]
    importing.run("table", "--track", "dimabsa", *shlex.split(options))
    bench.reference = importing.output / "final"
    bench.put("pred_eng_laptop.jsonl", text("2#6", "3#4", "4#2"))
    found = bench.put("pred_zho_laptop.jsonl", text("8#1")).scores()
    assert found["dimabsa_rmse_eng_laptop"] == pytest.approx(((17 + 1 + 17) / 3) ** 0.5)
    assert found["dimabsa_rmse_zho_laptop"] == pytest.approx(5)
    assert found["dimabsa_rmse"] == pytest.approx(15**0.5)
    assert found["dimabsa_pcc_valence_eng_laptop"] == pytest.approx(1)
    assert found["dimabsa_pcc_arousal_eng_laptop"] == pytest.approx(-1)


def test_semeval2025_labels(bench):
    labels = """dataset,id,text,anger,disgust,fear,joy,sadness,surprise
eng,a,…,1,,1,0,0,0
eng,b,…,1,,0,1,0,0
hau,a,…,1,1,0,0,0,0
"""
    entry = "id,Anger,Fear,Joy,Sadness,Surprise\na,1,1,0,0,0\nb,0,0,1,0,0\n"
    found = bench.labels("semeval2025-labels", labels).put("track_a/pred_eng.csv", entry).scores()
    # The F1 of anger is 2/3, of fear and joy 1, and of the two others 0. Hausa counts 0.
    assert found["sem25_f1_eng"] == pytest.approx(8 / 15)
    assert found["sem25_f1"] == pytest.approx(4 / 15)
    assert found["sem25_micro_f1_eng"] == pytest.approx(6 / 7)


def test_semeval2025_intensity(bench):
    labels = "dataset,id,text,anger,fear,joy,sadness,surprise\n"
    labels += "eng,a,…,0,0,0,0,0\neng,b,…,1,1,1,1,1\neng,c,…,2,2,2,2,2\n"
    entry = "id,anger,fear,joy,sadness,surprise\na,1,0,0,2,0\nb,2,1,2,1,0\nc,3,2,1,0,0\n"
    found = bench.labels("semeval2025-intensity", labels).put("pred_eng.csv", entry).scores()
    assert found["sem25_r"] == found["sem25_r_eng"] == pytest.approx((1 + 1 + 0.5 - 1 + 0) / 5)
