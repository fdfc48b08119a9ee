"""Each item's score on the text metrics."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from affectbench.declarations.metrics import METRICS
from affectbench.metrics.corpus import Corpus
from affectbench.metrics.overlap import rouge_l
from affectbench.metrics.synonyms import Thesaurus
from affectbench.metrics.tokens import TOKENIZER, tokenize
from affectbench.problems import Findings
from affectbench.reading.synonyms import read_synonyms
from affectbench.reference import Reference
from affectbench.reference.selection import meets
from affectbench.track import Score


class TextScores:
    """Scores one entry's texts. `predictions` has the rows of the reference's truth."""

    def __init__(self, reference: Reference, predictions: pd.DataFrame, findings: Findings) -> None:
        self._reference, self._predictions, self._findings = reference, predictions, findings
        self._found: dict[object, np.ndarray] = {}
        self._tokens: dict[object, list[list[str]]] = {}
        self._of_grams: dict[object, dict[str, np.ndarray]] = {}
        self.provenance: dict[str, str] = {}
        """What else the scores depend on, for the signature."""

    def of(self, score: Score, target: str) -> np.ndarray:
        """A value for each row of the truth; 0 where the score's `where` leaves it out."""
        return self._values(str(score.metric), target, self._rows(score, target))

    def _rows(self, score: Score, target: str) -> np.ndarray:
        truth = self._reference.truth
        return meets(self._reference.track, truth, score.where) & truth[target].notna().to_numpy()

    def _values(self, metric: str, target: str, rows: np.ndarray) -> np.ndarray:
        if (key := (metric, target, rows.tobytes())) not in self._found:
            self.provenance["tokenizer"] = TOKENIZER
            values = np.zeros(len(rows))
            if metric == "spider":
                values = (
                    self._values("cider_d", target, rows) + self._values("spice", target, rows)
                ) / 2
            elif rows.any() and (model := METRICS[metric].model):
                values[rows] = self._by_model(model, target, rows)
            elif rows.any():
                values[rows] = self._by_tokens(metric, target, rows)
            self._found[key] = values
        return self._found[key]

    def _by_tokens(
        self, metric: str, target: str, rows: np.ndarray
    ) -> Sequence[float] | np.ndarray:
        key, prepared = (target, rows.tobytes()), self._reference.prepared
        if (Corpus, *key) not in prepared:
            true = [list(map(tokenize, texts)) for texts in self._reference.truth[target][rows]]
            prepared[Corpus, *key] = true, Corpus(true)
        true, corpus = prepared[Corpus, *key]
        if key not in self._tokens:
            self._tokens[key] = list(map(tokenize, self._predictions[target][rows]))
        given = self._tokens[key]
        if metric == "rouge_l":
            return list(map(rouge_l, true, given))
        if metric == "meteor" and (thesaurus := self._thesaurus()):
            self.provenance["synonyms"] = thesaurus.fingerprint
            return list(map(thesaurus.meteor, true, given))
        if metric == "meteor":
            return corpus.meteor(given)
        if key not in self._of_grams:
            self._of_grams[key] = corpus.gram_scores(given)
        return self._of_grams[key][metric]

    def _thesaurus(self) -> Thesaurus | None:
        setup, prepared = self._reference.setup, self._reference.prepared
        if (name := setup.settings["synonyms"]) and Thesaurus not in prepared:
            prepared[Thesaurus] = Thesaurus(
                read_synonyms(setup.folder / name, self._reference.track.language)
            )
        return prepared.get(Thesaurus)

    def _by_model(self, model: str, target: str, rows: np.ndarray) -> np.ndarray:
        """Models load slowly, so one call serves all metrics and targets with these rows."""
        from affectbench.neural.captions import model_scores

        reference = self._reference
        if (model, target, rows.tobytes(), "model") not in self._found:
            wanted = [
                (asked, name)
                for score in reference.scores
                if score.metric and (asked := METRICS[score.metric].model)
                for name in score.targets
                if name in self._predictions and (self._rows(score, name) == rows).all()
            ]
            models, targets = (list(dict.fromkeys(side)) for side in zip(*wanted, strict=True))
            found, provenance = model_scores(
                models,
                reference.track.recordings(reference.truth[rows]),
                self._predictions.loc[rows, targets].to_numpy().tolist(),
                reference.truth.loc[rows, targets].to_numpy().tolist(),
                reference.setup,
                self._findings,
            )
            self.provenance |= provenance
            for name, values in found.items():
                for at, scored in enumerate(targets):
                    self._found[name, scored, rows.tobytes(), "model"] = values[:, at]
        return self._found[model, target, rows.tobytes(), "model"]
