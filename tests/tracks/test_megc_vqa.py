import pytest

from affectbench.declarations.catalogue import built_in
from workbench import jsonl

TRACK = built_in("megc-vqa")
QUESTIONS = {level: TRACK.targets[level].reading.question for level in ("coarse", "fine")}
LABELS = f"""dataset,video_id,video,question,answer
cas,q1,c1,{QUESTIONS["coarse"]},negative
cas,q2,c1,{QUESTIONS["fine"]},anger
cas,q3,c2,{QUESTIONS["coarse"]},positive
cas,q4,c2,Which units?,"brow lowerer, dimpler"
"""
TRUTH = ["negative", "anger", "positive", "brow lowerer, dimpler"]


@pytest.fixture
def enter(bench):
    def run(answers, labels=LABELS):
        records = [{"video_id": f"q{n}", "answer": a} for n, a in enumerate(answers, 1)]
        return bench.labels("megc-vqa", labels).put(TRACK.files_for()[0].name, jsonl(records))

    return run


@pytest.mark.parametrize(
    ("answer", "level", "expected"),
    [
        ("It is NEGATIVE, clearly negative.", "coarse", "negative"),
        ("Not positive: the coarse class is negative", "coarse", "negative"),
        ("Coarse expression class: surprise (not negative)", "coarse", "surprise"),
        ("The fine-grained expression class is fear; the coarse class is surprise", "fine", "fear"),
        ("The coarse class is probably negative", "coarse", "negative"),
        ("coarse class is negative or coarse class is positive", "coarse", ""),
        ("negative or positive", "coarse", ""),
        ("nonnegative", "coarse", ""),
    ],
)
def test_the_class_of_an_answer(answer, level, expected):
    assert TRACK.targets[level].read_answer(answer) == (expected or None, bool(expected))


def test_scores_by_hand(enter):
    bench = enter(["negative", "anger or fear", "negative", "brow lowerer"])
    scores = bench.scores()
    assert scores["vqa_uf1_coarse"] == pytest.approx((2 / 3 + 0) / 2)
    assert scores["vqa_uar_coarse"] == pytest.approx(1 / 2)
    assert scores["vqa_uf1_fine"] == 0
    assert scores["vqa_rouge1"] == pytest.approx((1 + 1 / 2 + 0 + 4 / 5) / 4)
    assert scores["vqa_bleu"] == pytest.approx((1 + 2.718281828**-0.5) / 4)
    assert "line 2, column answer" in bench.warnings()
    assert "vqa_score_samm" not in scores


@pytest.mark.parametrize("empty", [None, "", "?!"])
def test_an_empty_answer_scores_0_but_a_file_of_them_is_rejected(enter, empty):
    bench = enter([*TRUTH[:3], empty])
    assert bench.scores()["vqa_bleu"] == 0.75
    assert "empty" in bench.warnings()
    assert "empty" in enter([empty] * 4).rejection()


@pytest.mark.parametrize("answer", [3, True, ["negative"], {"a": 1}, float("nan")])
def test_an_answer_of_another_type_is_rejected(enter, answer):
    assert "line 2, column answer" in enter([TRUTH[0], answer, *TRUTH[2:]]).rejection()


def test_missing_and_unknown_questions_are_rejected(enter):
    assert "'q4'" in enter(TRUTH[:3]).rejection()
    assert "line 5, column video_id" in enter([*TRUTH, "more"]).rejection()


def test_a_true_answer_without_a_class_is_the_organizers_error(enter):
    message = enter(TRUTH, LABELS.replace("anger", "tenseness")).fault()
    assert "line 3" in message
    assert "tenseness" not in message


def test_labels_that_word_a_class_question_differently_are_the_organizers_error(enter):
    message = enter(TRUTH, LABELS.replace("fine-grained expression", "fine")).fault()
    assert f"No scored row asks '{QUESTIONS['fine']}'" in message


def test_a_corpus_that_lacks_a_question_gets_no_score_that_needs_it(enter):
    bench = enter(TRUTH, LABELS + f"SMIC,q1,c1,{QUESTIONS['coarse']},surprise\n")
    bench.put("me_vqa_smic_test_pred.jsonl", jsonl([{"video_id": "q1", "answer": "Surprised"}]))
    assert {key: value for key, value in bench.scores().items() if key.endswith("_smic")} == {
        "vqa_uf1_coarse_smic": 1,
        "vqa_uar_coarse_smic": 1,
        "vqa_bleu_smic": 0,
        "vqa_rouge1_smic": 0,
    }
