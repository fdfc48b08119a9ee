"""Each item's score on the text metrics."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from affectbench.expressions import Condition
from affectbench.metrics.corpus import Corpus
from affectbench.metrics.metric import ModelMetric
from affectbench.metrics.synonyms import Thesaurus
from affectbench.metrics.texts import Texts
from affectbench.metrics.tokens import TOKENIZER, tokenize
from affectbench.problems import Findings
from affectbench.reading.synonyms import read_synonyms
from affectbench.reference import Reference, once_per_reference
from affectbench.reference.selection import meets
from affectbench.track import Score

_Where = tuple[Condition, ...]


@once_per_reference
def _rows(reference: Reference, target: str, where: _Where) -> np.ndarray:
    truth = reference.truth
    return meets(reference.track, truth, where) & truth[target].notna().to_numpy()


@once_per_reference
def _corpus(reference: Reference, target: str, where: _Where) -> Corpus:
    items = reference.truth[target][_rows(reference, target, where)]
    return Corpus([list(map(tokenize, texts)) for texts in items])


@once_per_reference
def _thesaurus(reference: Reference, name: str) -> Thesaurus:
    return Thesaurus(read_synonyms(reference.labels.folder / name, reference.track.language))


class TextScores:
    """Scores one entry's texts. `predictions` has the rows of the reference's truth."""

    def __init__(self, reference: Reference, predictions: pd.DataFrame, findings: Findings) -> None:
        self._reference, self._predictions = reference, predictions
        self._found: dict[tuple[str | None, str | None, str, _Where], np.ndarray] = {}
        self._texts: dict[tuple[str, _Where, str | None], Texts] = {}
        self.provenance: dict[str, str] = {}
        """What else the scores depend on, for the signature."""
        self._aids = _Aids(reference, predictions, findings, self.provenance)

    def of(self, score: Score, target: str) -> np.ndarray:
        """A value for each row of the truth; 0 where the score's `where` leaves it out."""
        if (key := (score.metric, score.words, target, score.where)) not in self._found:
            self.provenance["tokenizer"] = TOKENIZER
            rows, each = _rows(self._reference, target, score.where), score.definition.each
            values = np.zeros(len(rows))
            if rows.any():
                assert each
                found = np.asarray(each(self._texts_of(target, score.where, score.words)))
                values = np.zeros((*found.shape[:-1], len(rows)))
                values[..., rows] = found
            self._found[key] = values
        return self._found[key]

    def _texts_of(self, target: str, where: _Where, words: str | None) -> Texts:
        if (target, where, words) not in self._texts:
            rows = _rows(self._reference, target, where)
            self._texts[target, where, words] = Texts(
                _corpus(self._reference, target, where),
                self._predictions[target][rows],
                self._aids.thesaurus,
                partial(self._aids.by_model, target, rows),
                partial(self._aids.by_emotion, target, rows, words or ""),
            )
        return self._texts[target, where, words]


@dataclass
class _Aids:
    """What only some metrics need. Each adds to the `provenance` when it is used."""

    reference: Reference
    predictions: pd.DataFrame
    findings: Findings
    provenance: dict[str, str]
    _of_models: dict[tuple[str, str, bytes], np.ndarray] = field(default_factory=dict)

    def thesaurus(self) -> Thesaurus | None:
        if not (name := self.reference.track.settings["synonyms"]):
            return None
        thesaurus = _thesaurus(self.reference, name)
        self.provenance["synonyms"] = thesaurus.fingerprint
        return thesaurus

    def by_emotion(self, target: str, rows: np.ndarray, words: str) -> list[float]:
        lists = self.reference.track.emotions
        self.provenance["words"] = "+".join(each.words.fingerprint for each in lists.values())
        sides = (side[target][rows] for side in (self.reference.truth, self.predictions))
        return list(map(lists[words].overlap, *sides))

    def by_model(self, target: str, rows: np.ndarray, model: ModelMetric) -> np.ndarray:
        """Models load slowly, so one call serves all metrics and targets with these rows."""
        from affectbench.neural.captions import model_scores

        reference = self.reference
        if (model.name, target, rows.tobytes()) not in self._of_models:
            wanted = [
                (score.definition.model, name)
                for score in reference.scores
                if score.definition.model
                for name in score.targets
                if name in self.predictions and (_rows(reference, name, score.where) == rows).all()
            ]
            models, targets = (list(dict.fromkeys(side)) for side in zip(*wanted, strict=True))
            found, provenance = model_scores(
                models,
                reference.track.recordings(reference.truth[rows]),
                self.predictions.loc[rows, targets].to_numpy().tolist(),
                reference.truth.loc[rows, targets].to_numpy().tolist(),
                reference.setup,
                self.findings,
            )
            self.provenance |= provenance
            for name, values in found.items():
                for at, scored in enumerate(targets):
                    self._of_models[name, scored, rows.tobytes()] = values[:, at]
        return self._of_models[model.name, target, rows.tobytes()]
