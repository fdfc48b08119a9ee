import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from affectbench.tracks import all_tracks
from affectbench.tracks.megc_vqa import QUESTIONS
from baselines import megc_vqa
from baselines.classifier import classify, fit_classifier, probabilities
from baselines.consensus import most_typical, text_vectors
from baselines.corpus import ALWAYS_TRAINED, FOLD, Corpus
from baselines.ridge import fit_ridge, regress

VALIDATED = np.repeat([ALWAYS_TRAINED, 0], 100)


@pytest.fixture
def features():
    return np.random.default_rng(0).normal(size=(200, 4))


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_weights_give_scikit_learns_probabilities(classes, features, monkeypatch):
    monkeypatch.setattr("baselines.classifier._DENSE_C", (0.3,))
    truth, unscaled = features[:, :classes].argmax(axis=1), features * (1, 50, 0.1, 3) + 7
    model, _ = fit_classifier(unscaled, truth, np.arange(200) % 4, "test")
    standard = (features - features.mean(axis=0)) / features.std(axis=0)
    expected = LogisticRegression(C=0.3, tol=1e-8).fit(standard, truth).predict_proba(standard)
    assert probabilities(model, unscaled).to_numpy() == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_validation_rows_are_never_trained_on(form, features):
    truth = np.where(VALIDATED == 0, "held", np.where(features[:, 0] > 0, "a", "b"))
    model, given = fit_classifier(form(features), truth, VALIDATED, "test")
    assert list(model["classes"]) == ["a", "b"]
    assert list(given.index) == list(range(100, 200))
    ridge, _ = fit_ridge(features, features[:, :1] + 1000 * (VALIDATED == 0)[:, None], VALIDATED)
    assert abs(regress(ridge, features).mean()) < 1


def test_one_class_and_one_group_still_train(features):
    model, _ = fit_classifier(features, ["a"] * 200, np.zeros(200), "test")
    assert set(classify(model, features)) == {"a"}


def test_ridge_keeps_the_spread_that_ccc_rewards(features):
    targets = 20 + 5 * (features[:, :2] + np.random.default_rng(1).normal(size=(200, 2)))
    given = regress(fit_ridge(features, targets, np.arange(200) % 4)[0], features)
    assert given.std(axis=0) == pytest.approx(targets.std(axis=0))
    assert given.mean(axis=0) == pytest.approx(targets.mean(axis=0))
    assert np.corrcoef(given[:, 1], features[:, 1])[0, 1] > 0.95


def test_the_typical_text_agrees_most_with_the_others():
    vectors = text_vectors(["语速很慢", "声音低沉", "声音低沉，语速很快", "语速很快", "别的"])
    assert most_typical(vectors, np.arange(4)) == 2
    assert most_typical(vectors, np.array([4, 1])) == 4


def test_answers_follow_the_class_and_an_unseen_question_takes_the_nearest(monkeypatch):
    shown = "Is the action unit {} shown on the face?"
    questions = [*QUESTIONS.values(), shown.format("brow lowerer"), "What is the action unit?"]
    answers = {
        1: ["negative", "anger", "yes", "brow lowerer"],
        -1: ["positive", "happiness", "no", "lip corner puller"],
    }
    monkeypatch.setattr(
        megc_vqa,
        "_clips",
        lambda corpus: (corpus.rows[["video"]].to_numpy(float), np.arange(len(corpus.rows))),
    )
    settings = all_tracks()["megc-vqa"].defaults
    rows = [(c, *pair, 0) for c in answers for pair in zip(questions, answers[c], strict=True)]
    rows = pd.DataFrame(rows, columns=["video", "question", "answer", FOLD])
    clip = pd.factorize(rows["video"])[0]
    with monkeypatch.context() as training:
        training.setattr(megc_vqa, "_clips", lambda corpus: (np.array([[1.0], [-1.0]]), clip))
        model = megc_vqa.train(Corpus(rows, settings, None))
    asked = [*QUESTIONS.values(), shown.format("left brow lowerer"), "What are the action units?"]
    items = pd.DataFrame([(c, q) for c in answers for q in asked], columns=["video", "question"])
    given = megc_vqa.predict(Corpus(items, settings, None), model)
    assert list(given["answer"]) == [*answers[1], *answers[-1]]
