import pytest

HEADER = "subject,video,onset,offset,emotion\n"
LABELS = """dataset,subject,video,onset,offset,emotion
cas,001,a,10,19,negative
cas,001,a,14,23,positive
cas,001,b,,,
cas,dzw,a,50,59,surprise
cas,dzw,a,80,89,other
"""


@pytest.fixture
def enter(bench):
    def run(*rows, labels=LABELS, **settings):
        bench.labels("megc-str", labels, **settings)
        return bench.put("cas_pred.csv", HEADER + "".join(f"{row}\n" for row in rows))

    return run


def parts(bench):
    scores = bench.scores()
    assert scores["str_strs"] == pytest.approx(
        scores["str_spotting_f1"] * scores["str_analysis_f1"]
    )
    return pytest.approx((scores["str_spotting_f1"], scores["str_analysis_f1"]))


def test_others_count_in_spotting_only(enter):
    assert parts(enter("dzw,a,50,59,Surprise ", "DZW,a,80,89,negative")) == (4 / 6, 1 / 3)


def test_a_dropped_subject_keeps_its_events_unless_the_protocol_is_2024(enter):
    rows = "1,a,10,19,negative", "1.0,a,14,23,positive"
    assert parts(enter(*rows)) == (4 / 6, 2 / 3)
    assert parts(enter(*rows, protocol="strs-2024")) == (1, 2 / 3)


def test_a_prediction_in_a_video_without_events(enter):
    rows = "1,a,10,19,negative", "1,a,14,23,positive", "1,b,1,9,others", "dzw,a,1,2,others"
    assert parts(enter(*rows)) == (4 / 8, 2 / 3)
    assert parts(enter(*rows, protocol="strs-2024")) == (4 / 7, 2 / 3)


def test_in_2024_a_prediction_takes_every_event_that_it_fits(enter):
    rows = "1,a,12,21,positive", "1,a,8,17,negative"
    assert parts(enter(*rows)) == (4 / 6, 2 / 3)
    # Two hits and a false alarm; precision is (1/2) / 3 and recall 1 / 3.
    assert parts(enter(*rows, protocol="strs-2024")) == (4 / 5, 2 / 9)


def test_in_2024_a_single_class_scores_0(enter):
    assert parts(enter("dzw,a,50,59,surprise")) == (2 / 5, 1 / 3)
    assert parts(enter("dzw,a,50,59,surprise", protocol="strs-2024")) == (2 / 3, 0)


def test_ties_follow_time_and_name_never_the_true_class(enter):
    assert parts(enter("1,a,12,21,positive")) == (2 / 5, 0)
    for rows in (["surprise", "negative"], ["negative", "surprise"]):
        bench = enter(*(f"dzw,a,50,59,{emotion}" for emotion in rows))
        assert parts(bench) == (2 / 6, 0)
        assert "repeated" in bench.warnings()


def test_nothing_found_scores_0(enter):
    assert parts(enter()) == (0, 0)
    assert "no predictions" in enter("1,b,,,").warnings()


def test_a_negative_onset_is_scored_with_a_warning(enter):
    assert "line 2, column onset, value '-3'" in enter("1,b,-3,9,others").warnings()


def test_datasets_are_scored_apart_and_pooled(enter):
    bench = enter("dzw,a,50,59,surprise", labels=LABELS + "samm,1,001_2,5,80,negative\n")
    assert "samm_pred.csv" in bench.rejection()
    scores = bench.put("samm_pred.csv", HEADER + "001,001_2,5,80,negative\n").scores()
    found = [scores[f"str_spotting_f1{suffix}"] for suffix in ("", "_cas", "_samm")]
    assert found == pytest.approx([4 / 7, 2 / 5, 1])


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("1,a,19,10,negative", "before the onset"),
        ("1,zz,1,9,negative", "1/zz"),
        ("dzw,b,1,9,negative", "dzw/b"),
        ("1,a,1.5,9,negative", "not a whole number"),
        ('1,a,1,"1,000",negative', "thousands"),
        ("1,a,1,2147483649,negative", "out of range"),
        ("1,a,1,9,happy", "negative, positive, surprise, others"),
        ("1,a,1,9,", "column emotion"),
        ("1,a,,9,others", "column onset"),
    ],
)
def test_rejections(enter, row, expected):
    message = enter("1,a,10,19,negative", row).rejection()
    assert expected in message
    assert "cas_pred.csv, line 3" in message


def test_other_classes_are_a_setting(enter):
    labels = LABELS.replace("negative", "anger").replace("positive", "anger")
    bench = enter(
        "dzw,a,80,89,others", labels=labels, analysis_classes=["Anger", "surprise", "other"]
    )
    assert parts(bench) == (2 / 5, 1 / 3)


def test_two_events_with_one_interval_and_class_are_the_organizers_error(enter):
    message = enter(labels=LABELS + LABELS.splitlines()[1]).fault()
    assert "line 7" in message
    assert "same interval" in message
