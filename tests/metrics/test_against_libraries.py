"""Each metric against an independent implementation."""

import warnings
from types import SimpleNamespace
from unittest import mock

import audmetric
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from nltk.translate.bleu_score import sentence_bleu
from nltk.translate.meteor_score import meteor_score
from pycocoevalcap.cider.cider import Cider
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import accuracy_score, f1_score, recall_score

from affectbench import metrics
from affectbench.metrics import corpus, overlap

WORDS = st.sampled_from(["语", "速", "快", "smile", "smiles", "smiling", "30"])
TEXT = st.lists(WORDS, min_size=1, max_size=14)
CANDIDATE = st.lists(WORDS, max_size=14)
REFERENCES = st.lists(TEXT, min_size=1, max_size=4)


@pytest.mark.parametrize("scale", [1e-7, 1, 100, 1e9])
@pytest.mark.parametrize("origin", [0, 1e6])
def test_ccc_is_audmetrics(scale, origin):
    rng = np.random.default_rng(1)
    truth = rng.normal(size=500)
    prediction = 0.6 * truth + rng.normal(0.3, 1, size=500)
    found = metrics.ccc((truth + origin) * scale, (prediction + origin) * scale)
    assert found == pytest.approx(audmetric.concordance_cc(truth, prediction))


def test_ccc_of_constants():
    assert metrics.ccc([1, 2, 3], [0.1] * 3) == 0
    assert metrics.ccc([0.1] * 3, [0.1] * 3) == 1
    assert metrics.ccc([0.1] * 3, [0.2] * 3) == 0


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcde")), min_size=1))
def test_class_scores_are_scikit_learns(pairs):
    truth, prediction = map(list, zip(*pairs, strict=True))
    macro = {"labels": sorted(set(truth)), "average": "macro", "zero_division": 0}
    assert metrics.accuracy(truth, prediction) == pytest.approx(accuracy_score(truth, prediction))
    assert metrics.uf1(truth, prediction) == pytest.approx(f1_score(truth, prediction, **macro))
    assert metrics.uar(truth, prediction) == pytest.approx(recall_score(truth, prediction, **macro))


@given(REFERENCES, CANDIDATE)
def test_overlap_scores_are_the_libraries(references, candidate):
    texts, text = [" ".join(tokens) for tokens in references], " ".join(candidate)
    scorer = RougeScorer(["rouge1", "rougeL"], tokenizer=SimpleNamespace(tokenize=str.split))
    rouge = scorer.score_multi(texts, text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        bleu = sentence_bleu(references, candidate, auto_reweigh=True)
    meteor = meteor_score(references, candidate, wordnet=SimpleNamespace(synsets=lambda word: []))
    assert metrics.rouge_1(texts, text) == pytest.approx(rouge["rouge1"].fmeasure)
    assert metrics.rouge_l(texts, text) == pytest.approx(rouge["rougeL"].fmeasure)
    assert metrics.bleu(texts, text) == pytest.approx(bleu)
    assert metrics.meteor(texts, text) == pytest.approx(meteor)


@given(st.lists(st.tuples(REFERENCES, CANDIDATE), min_size=1, max_size=6))
def test_cider_d_is_cocos(items):
    references = [[" ".join(tokens) for tokens in texts] for texts, _ in items]
    candidates = [" ".join(tokens) for _, tokens in items]
    _, expected = Cider().compute_score(
        dict(enumerate(references)), {at: [text] for at, text in enumerate(candidates)}
    )
    assert metrics.cider_d(references, candidates) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("语速ＯＫ，30度!", ["语", "速", "ok", "30", "度"]),
        ("AU4_and Café", ["au4", "and", "café"]),
        ("Cafe\u0301 𠀀〇", ["café", "𠀀", "〇"]),
        ("… 😀", []),
    ],
)
def test_tokens(text, tokens):
    assert metrics.tokenize(text) == tokens


@pytest.mark.parametrize(
    ("metric", "truth", "prediction"),
    [
        (metrics.ccc, [1, 2], [1]),
        (metrics.ccc, [1, 2], [1, np.nan]),
        (metrics.ccc, [[1, 2], [2, 1]], [1, 2]),
        (metrics.uf1, [], []),
        (metrics.accuracy, ["sad"], [2]),
        (metrics.bleu, [], "text"),
        (metrics.cider_d, [["a"]], ["a", "b"]),
        (metrics.spotting_f1, [(5, 2)], []),
        (metrics.spotting_f1, [(1, 2)], [(1.5, 2)]),
    ],
)
def test_misuse_is_an_error_and_never_a_number(metric, truth, prediction):
    with pytest.raises(ValueError, match=r"\w"):
        metric(truth, prediction)


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.uf1, metrics.uar])
@pytest.mark.parametrize(
    "pair",
    [
        ([1, np.nan, np.nan], [1, 2, 2]),
        ([1, 2], [1, np.inf]),
        (["a", np.nan], ["a", "b"]),
        (["a"], [None]),
    ],
)
def test_a_missing_class_raises(metric, pair):
    with pytest.raises(ValueError, match="finite"):
        metric(*pair)


def test_bleu_and_meteor_worked_by_hand():
    reference, candidate = "the brows go down and the lips press", "the brows go down and lips part"
    # Of 7 words 6 match; of 6 bigrams 4; of 5 trigrams 3; of 4 four-grams 2. The reference has 8.
    precision = (6 / 7 * 4 / 6 * 3 / 5 * 2 / 4) ** (1 / 4)
    assert metrics.bleu(reference, candidate) == pytest.approx(np.exp(1 - 8 / 7) * precision)
    # Two words count two orders of n-grams, and a word is clipped to how often a reference has it.
    assert metrics.bleu("very sad", "very sad") == 1
    assert metrics.bleu(["so so sad", "so"], "so so so") < 1e-50
    # "smiling" matches by its stem: 3 of 4 words and 3 of 5, in 2 chunks.
    mean = (3 / 4 * 3 / 5) / (0.9 * 3 / 4 + 0.1 * 3 / 5)
    found = metrics.meteor("she smiles at him briefly", "she smiling very briefly")
    assert found == pytest.approx(mean * (1 - 0.5 * (2 / 3) ** 3))


@given(
    st.lists(st.tuples(REFERENCES, CANDIDATE), min_size=1, max_size=5), st.sampled_from([9, 10**6])
)
def test_a_corpus_scores_as_the_libraries_do_one_text_at_a_time(items, at_once):
    references, candidates = zip(*items, strict=True)
    with mock.patch.object(corpus, "_TOKENS_AT_ONCE", at_once):
        prepared = corpus.Corpus(references)
        prepared.gram_scores([["another", "entry"]] * len(items))
        found = prepared.gram_scores(candidates) | {"meteor": prepared.meteor(candidates)}
    for metric in (metrics.bleu, metrics.rouge_1, metrics.meteor):
        wanted = list(map(metric, references, candidates))
        assert list(found[metric.__name__]) == pytest.approx(wanted, rel=1e-9, abs=1e-300)


@given(st.text("aeisy019语é", min_size=1, max_size=4))
def test_the_stem_is_nltks(token):
    assert overlap.stem(token) == PorterStemmer().stem(token)
