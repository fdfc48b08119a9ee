import json
from itertools import count
from unittest import mock

import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench.neural import captions

TRACK = built_in("emotiontalk-caption")
DIMENSIONS = list(TRACK.targets)


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Task:
    """A reference folder and an entry. Utterance `u<n>` has pair n in every dimension."""

    def __init__(self, root, pairs, settings):
        self.root, self.reference, self.entry = root, root / "reference", root / TRACK.file
        self.folder = self.reference / TRACK.name
        self.folder.mkdir(parents=True)
        rows = [
            (f"u{at}", dimension, truth)
            for at, (_, truths) in enumerate(pairs)
            for dimension in DIMENSIONS
            for truth in truths
        ]
        labels = pd.DataFrame(rows, columns=["id", "dimension", "caption"])
        labels.to_csv(self.folder / "labels.csv", index=False)
        (self.folder / "settings.yaml").write_text(yaml.safe_dump(settings))
        records = [
            {"id": f"u{at}", **dict.fromkeys(DIMENSIONS, caption)}
            for at, (caption, _) in enumerate(pairs)
        ]
        self.entry.write_text("\n".join(map(json.dumps, records)))

    def score(self):
        return affectbench.score(self.entry, self.reference)

    def values(self):
        """What each model gave, by utterance and dimension."""
        found, real = {}, captions.model_scores

        def recorded(*arguments):
            scores, provenance = real(*arguments)
            found.update(scores)
            return scores, provenance

        with mock.patch.object(captions, "model_scores", recorded):
            self.score()
        return found

    def items(self, metric):
        return self.values()[metric][:, 0]


@pytest.fixture
def task(tmp_path):
    numbers = count()
    return lambda pairs, **settings: Task(tmp_path / f"task{next(numbers)}", pairs, settings)


@pytest.fixture
def fault(cli):
    """The message with which scoring a task exits 3."""

    def run(task):
        output = task.root / "output"
        done = cli("score", task.entry, "--reference", task.reference, "--output", output)
        assert done.exit_code == 3, done.output
        assert not (output / "scores.json").exists()
        return done.stderr

    return run
