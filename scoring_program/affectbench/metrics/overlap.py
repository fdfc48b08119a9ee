"""BLEU, ROUGE and METEOR of one text, on our tokens.

The libraries are imported on first use: nltk takes seconds to load.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from types import SimpleNamespace

from affectbench.metrics.tokens import Text, references_of, tokens_of


def bleu(references: str | Sequence[Text], candidate: Text) -> float:
    """nltk's unsmoothed sentence BLEU-4 (Papineni et al., 2002), reweighed for short texts.

    >>> bleu("negative", "Negative.")
    1.0
    """
    from nltk.translate.bleu_score import sentence_bleu

    truths, tokens = references_of(references), tokens_of(candidate)
    with warnings.catch_warnings():
        # It warns of every text without a matching 4-gram.
        warnings.simplefilter("ignore", UserWarning)
        return float(sentence_bleu(truths, tokens, auto_reweigh=True)) if tokens else 0.0


def rouge_1(references: str | Sequence[Text], candidate: Text) -> float:
    """rouge-score's unigram F1 (Lin, 2004), unstemmed, against the best reference.

    >>> rouge_1("brow lowerer", "brow raiser")
    0.5
    """
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1"], tokenizer=SimpleNamespace(tokenize=tokens_of))
    best = scorer.score_multi(references_of(references), tokens_of(candidate))
    return float(best["rouge1"].fmeasure)


def rouge_l(references: str | Sequence[Text], candidate: Text) -> float:
    """The F1 of the longest common subsequence (Lin, 2004), against the best reference.

    It equals rouge-score's, whose own subsequence search is far slower than rapidfuzz's.

    >>> rouge_l("语速很快", "语速很慢")
    0.75
    """
    from rapidfuzz.distance import LCSseq

    tokens = tokens_of(candidate)
    return max(
        2 * LCSseq.similarity(truth, tokens) / (len(truth) + len(tokens) or 1)
        for truth in references_of(references)
    )


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=2**16)(PorterStemmer().stem)


def stem(token: str) -> str:
    """nltk's Porter stem. It leaves short tokens and numbers alone, so Chinese needs no import."""
    return token.lower() if len(token) <= 2 or token.isdigit() else _porter()(token)


def meteor(references: str | Sequence[Text], candidate: Text) -> float:
    """nltk's METEOR (Banerjee and Lavie, 2005), against the best reference.

    Tokens match exactly, then by Porter stem. A perfect text stays just under 1.

    >>> meteor("she is smiling now", "she is smiles now")
    0.9921875
    """
    from nltk.translate.meteor_score import meteor_score

    truths, tokens = references_of(references), tokens_of(candidate)
    wordnet = SimpleNamespace(synsets=lambda word: ())
    return float(meteor_score(truths, tokens, stemmer=SimpleNamespace(stem=stem), wordnet=wordnet))
