"""Scores of texts. All but corpus BLEU are the mean of a value for each item."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from affectbench.metrics.corpus import BLEU_COUNTS, Corpus, corpus_bleu
from affectbench.metrics.counting import Counting, means
from affectbench.metrics.metric import Metric, ModelMetric
from affectbench.metrics.overlap import rouge_l
from affectbench.metrics.synonyms import Thesaurus
from affectbench.metrics.tokens import Text, references_of, tokenize, tokens_of


@dataclass
class Texts:
    """The items that a score covers of one target."""

    corpus: Corpus
    given: Iterable[str]
    thesaurus: Callable[[], Thesaurus | None]
    by_model: Callable[[ModelMetric], np.ndarray]
    by_emotion: Callable[[], Sequence[float]]

    @cached_property
    def tokens(self) -> list[list[str]]:
        """Those of the entry's texts."""
        return list(map(tokenize, self.given))

    @cached_property
    def of_grams(self) -> dict[str, np.ndarray]:
        """The scores that one count of n-grams gives."""
        return self.corpus.gram_scores(self.tokens)


def cider_d(references: Sequence[str | Sequence[Text]], candidates: Sequence[Text]) -> np.ndarray:
    """Each candidate's CIDEr-D (Vedantam et al., 2015), from 0 to 10, as the COCO tools compute it.

    N-grams are weighted by their rarity in `references`.

    >>> references = [["语速很快，声音很大"], ["听起来有些难过"]]
    >>> cider_d(references, ["语速很快，声音很大", "好"]).round(4).tolist()
    [10.0, 0.0]
    """
    if len(references) != len(candidates) or not len(candidates):
        raise ValueError("expected one list of references for each candidate")
    corpus = Corpus([references_of(texts) for texts in references])
    return corpus.gram_scores(list(map(tokens_of, candidates)))["cider_d"]


def _meteor(texts: Texts) -> Sequence[float] | np.ndarray:
    if thesaurus := texts.thesaurus():
        return list(map(thesaurus.meteor, texts.corpus.references, texts.tokens))
    return texts.corpus.meteor(texts.tokens)


def _pooled(found: Mapping[str, np.ndarray]) -> Counting:
    [values] = found.values()
    counts = np.broadcast_to(values, (BLEU_COUNTS, values.shape[-1]))
    return Counting(BLEU_COUNTS, lambda bins: np.stack([*map(bins.sum, counts)], -1), np.asarray)


def _of_model(name: str, title: str, about: str, model: ModelMetric, low: float = -1) -> Metric:
    return _mean(name, title, about, each=lambda texts: texts.by_model(model), model=model, low=low)


_mean = partial(Metric, countings={"text": means})
_of_tokens = partial(_mean, topic="tokens")
_SPICE = ModelMetric("spider", ("spice_parser",), 0.025)

METRICS = (
    _of_tokens(
        "bleu",
        "BLEU-4",
        "Mean sentence BLEU-4",
        each=lambda texts: texts.of_grams["bleu"],
        explained="**BLEU-4** is the geometric mean of the shares of your runs of 1 to 4 tokens "
        "that a reference also has, with a penalty for short texts. It is nltk's, with "
        "`auto_reweigh` and no smoothing: a text of four or more tokens gets 0 unless it shares a "
        "run of four.",
    ),
    _of_tokens(
        "corpus_bleu",
        "Corpus BLEU-4",
        "BLEU-4 from the counts of all texts together",
        countings={"text": _pooled},
        value=corpus_bleu,
        each=lambda texts: texts.of_grams["corpus_bleu"],
        pools=True,
        explained="**Corpus BLEU-4** is no average: it adds up, over all texts, your runs of 1 to "
        "4 tokens and those that a reference also has. It is the geometric mean of the four "
        "shares, with a penalty if your texts are too short in total. It is sacrebleu's, without "
        "smoothing and from 0 to 1.",
        best_varies=True,
        zero_because="no text has four tokens. Use `bleu` for short texts",
    ),
    ROUGE_1 := _of_tokens(
        "rouge_1",
        "ROUGE-1",
        "Mean F1 of single tokens",
        each=lambda texts: texts.of_grams["rouge_1"],
        explained="**ROUGE-1** is the F1 of the single tokens that you share with the best "
        "reference.",
    ),
    _of_tokens(
        "rouge_l",
        "ROUGE-L",
        "Mean F1 of the longest common subsequence",
        each=lambda texts: list(map(rouge_l, texts.corpus.references, texts.tokens)),
        explained="**ROUGE-L** is the F1 of the longest sequence of tokens that you share, in "
        "order, with the best reference.",
        libraries=("rapidfuzz",),
    ),
    _of_tokens(
        "meteor",
        "METEOR",
        "Mean METEOR, by exact and stem matches",
        each=_meteor,
        explained="**METEOR** aligns tokens that are equal or have the same stem. It weighs recall "
        "above precision, and lowers the score if the order differs.",
        about_with_synonyms="Mean METEOR, by exact, stem and synonym matches",
        best_varies=True,
        libraries=("nltk",),
    ),
    _of_tokens(
        "cider_d",
        "CIDEr-D",
        "Mean CIDEr-D, from 0 to 10",
        each=lambda texts: texts.of_grams["cider_d"],
        high=10,
        explained="**CIDEr-D** counts shared runs of tokens by how rare they are among the "
        "references, so phrases that fit everything earn little.",
        best_varies=True,
        zero_because="it weighs words by how rare they are, and all items have the same. Add items",
    ),
    _mean(
        "emotion_overlap",
        "Emotion overlap",
        "Mean overlap of the emotions that a text and its best reference name",
        each=lambda texts: texts.by_emotion(),
        keys=("words",),
        explained="**Emotion overlap** looks up words of emotion in a list, which sorts them into "
        'families such as joy and anger. The longest word wins, and what you deny, as in "not '
        'angry" or "并不生气", is dropped. The rest give each family a share. Your score is the '
        "sum, over the families, of the smaller of your share and the best reference's, so naming "
        "every emotion earns little. A text with no listed word gets 0, and an item whose "
        "references have none does not count. It cannot see how strong a feeling is, whose it is, "
        "irony, or whether the text reads well.",
        best_varies=True,
    ),
    _of_model(
        "bertscore",
        "BERTScore",
        "Mean F1 of greedily matched token vectors, against the best reference; no IDF, no "
        "rescaling",
        ModelMetric("bertscore", ("bertscore_model",), 0.25),
    ),
    _mean(
        "spider",
        "SPIDEr (adapted)",
        "The mean of CIDEr-D and SPICE, from 0 to 5.5. Adapted: SPICE's tuples come from a Chinese "
        "dependency parse, so it is not comparable with published SPIDEr",
        each=lambda texts: (texts.of_grams["cider_d"] + texts.by_model(_SPICE)) / 2,
        high=5.5,
        model=_SPICE,
    ),
    _of_model(
        "spice",
        "SPICE (adapted)",
        "Mean F1 of object, attribute and relation tuples. Adapted: they come from a Chinese "
        "dependency parse, not the English scene-graph parser, and match only if equal",
        _SPICE,
        low=0.0,
    ),
    _of_model(
        "fense",
        "FENSE (adapted)",
        "Mean sentence-vector cosine to the references. Adapted: a multilingual encoder replaces "
        "the English one, and disfluency is penalized only if the organizer names a detector",
        ModelMetric("fense", ("fense_model", "fense_detector"), 0.05),
    ),
    _of_model(
        "clapscore",
        "CLAPScore",
        "Mean cosine of the CLAP vectors of a caption and the middle of its recording. Public CLAP "
        "models learned from English text",
        ModelMetric("clapscore", ("clap_model",), 0.5, listens=True),
    ),
    _of_model(
        "clap_text",
        "CLAPScore to references",
        "Mean cosine of the CLAP vectors of a caption and its references; no audio is used. Public "
        "CLAP models learned from English text",
        ModelMetric("clap_text", ("clap_model",), 0.75),
    ),
)
