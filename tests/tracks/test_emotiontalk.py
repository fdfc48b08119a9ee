import pytest

from affectbench import metrics
from workbench import jsonl

DIMENSIONS = ("speaker", "style", "emotion", "overall")
LABELS = """id,emotion,sentiment,text_emotion
u1,happy,1.2,fearful
u2,sad,-0.4,sad
u3,fearful,0,angry
u4,sad,-2,sad
"""
ROWS = [
    "id,emotion7,emotion4,sentiment",
    "u1,Happiness,happy,0.3",
    "clips/u2.wav,sadness,angry,negative",
    r"C:\clips\u3.MP4,neutral,neutral,positive",
    "u4,happy,sad,Positive",
]


def recognize(bench, rows=ROWS, labels=LABELS):
    bench.labels("emotiontalk-recognition", labels)
    return bench.put("emotiontalk_pred.csv", "\n".join(rows))


def with_column(name, values):
    return [f"{row},{value}" for row, value in zip(ROWS, [name, *values], strict=True)]


def test_recognition_by_hand(bench):
    assert recognize(bench).scores() == pytest.approx(
        {
            "overall": 11 / 18,
            "rec_acc": 11 / 18,
            "rec_acc_emotion7": 2 / 4,
            "rec_acc_emotion4": 2 / 3,
            "rec_acc_sentiment": 2 / 3,
            "rec_f1_emotion7": (2 / 3 + 2 / 3 + 0) / 3,
            "rec_f1_emotion4": (1 + 2 / 3) / 2,
            "rec_f1_sentiment": 2 / 3,
        }
    )


def test_answers_that_are_always_wrong_get_a_warning_whatever_the_labels(bench):
    # Neither cell of u3 is scored, and a warning that depended on this would tell.
    recognize(bench, [*ROWS[:3], "u3,fear,fear,0", "u4,sad,surprise,0"])
    assert bench.scores()["rec_acc_emotion4"] == pytest.approx(1 / 3)
    assert bench.scores()["rec_acc_sentiment"] == pytest.approx(2 / 3)
    assert "does not score is always wrong (2 times)" in bench.warnings()
    assert "0 is always wrong (2 times)" in bench.warnings()


def test_probabilities_as_sentiment_get_a_warning(bench):
    rows = [ROWS[0], *(f"u{n},sad,sad,0.{n}" for n in range(1, 5))]
    assert "probabilities" in recognize(bench, rows).warnings()


def test_an_optional_column_is_scored_against_its_own_labels_if_there_are_any(bench):
    scores = recognize(bench, with_column("text_emotion4", ["sad"] * 4)).scores()
    assert scores["rec_acc_text_emotion4"] == pytest.approx(2 / 3)
    recognize(bench, with_column("audio_emotion7", ["sad"] * 4))
    assert "rec_acc_audio_emotion7" not in bench.scores()
    assert "no labels for it" in bench.warnings()
    assert "text_emotion7" in recognize(bench, with_column("txt_emotion7", ["sad"] * 4)).warnings()


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("u3,neutral,,positive", "line 4, column emotion4"),
        ("u3,neutral,neutral,", "line 4, column sentiment"),
        ("u3,bored,neutral,1", "value 'bored'"),
        ("u2,sad,sad,1", "line 3"),
        ("u33,sad,sad,1", "Did you mean 'u3'"),
        ("", "value 'u3'"),
    ],
)
def test_every_id_needs_every_column_once(bench, row, expected):
    assert expected in recognize(bench, [*ROWS[:3], row, ROWS[4]]).rejection()


REFERENCES = {"a": ["语速很快，声音很大", "他说得很快很急"], "b": ["听起来有些难过"]}


def caption(bench, captions, references=REFERENCES):
    rows = [f"{i},{d},{t}" for i, texts in references.items() for d in DIMENSIONS for t in texts]
    bench.labels("emotiontalk-caption", "\n".join(["id,dimension,caption", *rows]))
    records = [{"id": name, **dict.fromkeys(DIMENSIONS, text)} for name, text in captions.items()]
    records[0]["style"] = None
    return bench.put("emotiontalk_caption_pred.jsonl", jsonl(records))


def test_captions_are_means_of_item_scores_and_an_empty_one_scores_0(bench):
    captions = {"b": "听起来有些开心", "a": "他说得很快，声音很大"}
    scores = caption(bench, captions).scores()
    for key, metric in {
        "bleu4": metrics.bleu,
        "rouge_l": metrics.rouge_l,
        "meteor": metrics.meteor,
    }.items():
        a, b = (metric(REFERENCES[name], captions[name]) for name in "ab")
        assert min(a, b) > 0.3
        assert scores[f"cap_{key}_overall"] == pytest.approx((a + b) / 2)
        assert scores[f"cap_{key}_style"] == pytest.approx(a / 2)
        assert scores[f"cap_{key}"] == pytest.approx((4 * a + 3 * b) / 8)
    cider = metrics.cider_d(list(REFERENCES.values()), [captions["a"], captions["b"]])
    assert scores["cap_cider_d_emotion"] == pytest.approx(cider.mean())
    assert "line 1, column style" in bench.warnings()


def test_broken_references_are_the_organizers_error(bench):
    caption(bench, {"a": "好", "b": "好"}, {**REFERENCES, "b": ["。"]})
    assert "empty" in bench.fault()
    bench.labels("emotiontalk-caption", "id,dimension,caption\na,style,秘密")
    assert "no speaker caption" in bench.fault()
    assert "秘密" not in bench.fault()
