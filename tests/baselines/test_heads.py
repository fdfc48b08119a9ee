import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, Ridge

from affectbench.declarations.catalogue import built_in
from affectbench.metrics.registry import METRICS
from affectbench.targets import MultiLabelTarget, NumberTarget, SetTarget
from baselines.data import ALWAYS_TRAINED, FOLD, Data, folds_of
from baselines.heads import head_for, questions
from baselines.heads.linear import MultiLabelHead, NumberHead, SetHead
from baselines.heads.retrieval import most_typical, text_vectors

TRACK = built_in("ravdess")
CLASS = head_for(TRACK, TRACK.targets["emotion"])
NAMES = np.array(["angry", "calm", "happy"])
FOUR_FOLDS, VALIDATED = np.arange(200) % 4, np.repeat([ALWAYS_TRAINED, 0], 100)


def number(metric):
    return NumberHead(NumberTarget(name="value", truth="value"), METRICS[metric])


def rows(fold=FOUR_FOLDS, **columns):
    return pd.DataFrame({FOLD: fold, **columns})


@pytest.fixture
def features(rng):
    return rng.normal(size=(200, 1, 4))


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_weights_give_scikit_learns_probabilities(classes, features):
    plain, unscaled = features[:, 0], features * (1, 50, 0.1, 3) + 7
    truth = NAMES[plain[:, :classes].argmax(axis=1)]
    model, _ = CLASS.fit([unscaled], rows(0, emotion=truth))
    standard = (plain - plain.mean(axis=0)) / plain.std(axis=0)
    fitted = LogisticRegression(C=2.5, tol=1e-8, class_weight="balanced").fit(standard, truth)
    assert CLASS.outputs(model, [unscaled]) == pytest.approx(
        fitted.predict_proba(standard), abs=0.02
    )


def test_numbers_keep_their_spread_for_ccc_and_shrink_for_errors(features, rng):
    plain = features[:, 0]
    labels = rows(0, value=20 + 5 * (plain[:, 0] + rng.normal(size=200)))
    spread, shrunk = (
        head.outputs(head.fit([features], labels)[0], [features])[:, 0]
        for head in (number("ccc"), number("mse"))
    )
    assert spread.std() == pytest.approx(labels["value"].std(ddof=0))
    assert spread.mean() == pytest.approx(labels["value"].mean())
    standard = (plain - plain.mean(axis=0)) / plain.std(axis=0)
    assert shrunk == pytest.approx(Ridge(20).fit(standard, labels["value"]).predict(standard))


def test_more_features_than_rows_give_the_same_ridge(rng):
    wide, unseen = rng.normal(size=(2, 40, 1, 100))
    wide = (wide - wide.mean(axis=0)) / wide.std(axis=0)
    head, value = number("mse"), wide[:, 0, 0] + 3
    model, _ = head.fit([wide], rows(0, value=value))
    expected = Ridge(4).fit(wide[:, 0], value).predict(unseen[:, 0])
    assert head.outputs(model, [unseen])[:, 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("form", [np.asarray, lambda features: csr_matrix(features[:, 0])])
def test_validation_rows_are_never_trained_on(form, features):
    first = features[:, 0, 0]
    truth = np.where(VALIDATED == 0, "sad", NAMES[(first > 0) * 1])
    model, outputs = CLASS.fit([form(features)], rows(VALIDATED, emotion=truth))
    assert model["names"] == ["angry", "calm"]
    assert list(np.isnan(outputs[:, 0])) == list(VALIDATED != 0)
    head = number("mse")
    model, _ = head.fit([form(features)], rows(VALIDATED, value=first + 1000 * (VALIDATED == 0)))
    assert abs(head.outputs(model, [form(features)]).mean()) < 1


def test_one_class_and_one_group_still_train(features):
    model, _ = CLASS.fit([features], rows(0, emotion=["sad"] * 200))
    assert set(CLASS.columns(model, CLASS.outputs(model, [features]))["emotion"]) == {"sad"}


@pytest.mark.parametrize("band", [1, 2])
def test_the_telling_layers_and_the_telling_encoder_are_chosen(band, rng):
    layered, noise = rng.normal(size=(2, 200, 3, 12))
    labels = rows(value=layered[:, band, 0] + rng.normal(0, 0.5, 200))
    model, _ = number("mse").fit([noise, layered], labels)
    assert model["linear"]["1"]["bands"] == (band,)
    assert model["shares"][1] >= 0.9


def test_unscored_cells_are_skipped_and_a_rare_label_is_still_given(features):
    head = MultiLabelHead(
        MultiLabelTarget(name="both", truth="both", names=("a", "rare")), METRICS["macro_f1"]
    )
    truth = (features[:, 0, :2] > (0, 1.5)).astype(float)
    hidden = np.where(np.arange(200) % 3, truth[:, 0], np.nan)
    model, _ = head.fit([features], rows(a=hidden, rare=truth[:, 1]))
    given = pd.DataFrame(head.columns(model, head.outputs(model, [features])))
    assert (given == truth).mean().min() > 0.95
    assert given["rare"][truth[:, 1] == 1].mean() > 0.8


def test_a_set_is_never_empty_if_no_training_set_is(features):
    head = SetHead(SetTarget(name="words", truth="words", separator="|"))
    sets = [frozenset(NAMES[row[:3] >= min(row[:3].max(), 0.5)]) for row in features[:, 0]]
    model, _ = head.fit([features], rows(words=sets))
    outputs = head.outputs(model, [features])
    given = [frozenset(text.split("|")) for text in head.columns(model, outputs)["words"]]
    assert np.mean([a == b for a, b in zip(given, sets, strict=True)]) > 0.6
    assert all(head.columns(model, outputs / 1000)["words"])


def test_folds_keep_groups_whole_and_mix_items_that_are_sorted_by_class():
    groups = np.repeat(np.arange(30), 3)
    assert (pd.Series(folds_of(groups)).groupby(groups).nunique() == 1).all()
    classes = np.repeat(np.arange(4), 50)
    assert (pd.crosstab(folds_of(np.arange(200)), classes) > 0).all(axis=None)


def test_the_typical_text_agrees_most_with_the_others():
    vectors = text_vectors(["语速很慢", "声音低沉", "声音低沉，语速很快", "语速很快", "别的"])
    assert most_typical(vectors, np.arange(4)) == 2
    assert most_typical(vectors, np.array([4, 1])) == 4


def test_answers_follow_the_class_and_an_unseen_question_takes_the_nearest():
    track, shown = built_in("megc-vqa"), "Is the action unit {} shown on the face?"
    classes = [track.targets[name].reading.question for name in ("coarse", "fine")]
    answers = ["negative", "anger", "yes", "brow lowerer", "positive", "happiness", "no", "dimpler"]
    clips = {"dataset": "cas", "video": np.repeat(["a", "b"], 4), "video_id": list("12345678")}
    features = [np.repeat([1.0, -1.0], 4)[:, None, None]]
    labels = rows(
        0,
        **clips,
        question=[*classes, shown.format("brow lowerer"), "What is the action unit?"] * 2,
        answer=[(answer,) for answer in answers],
        coarse=pd.Series(answers)[::4].reindex(range(8)),
        fine=pd.Series(answers)[1::4].reindex(range(8)),
    )
    model = questions.fit(["answer"], features, Data(track, labels, None))
    asked = [*classes, shown.format("left brow lowerer"), "What are the action units?"] * 2
    items = pd.DataFrame({**clips, "question": asked})
    assert list(questions.predict(model, features, Data(track, items, None))["answer"]) == answers
