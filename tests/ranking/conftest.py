import csv

import numpy as np
import pandas as pd
import pytest


class Contest:
    """Recognition labels in which every utterance is sad, and teams that get some of them right."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.reference, self.output = folder / "phase", folder / "results"
        self.labels()

    def labels(self, groups=100, happy=(), settings=""):
        rows = pd.DataFrame({"id": range(100), "emotion": "sad", "sentiment": -1})
        rows.loc[list(happy), ["emotion", "sentiment"]] = "happy", 1
        track = self.reference / "emotiontalk-recognition"
        track.mkdir(parents=True, exist_ok=True)
        rows.assign(group=rows["id"] % groups).to_csv(track / "labels.csv", index=False)
        (track / "settings.yaml").write_text(settings)

    def team(self, name, right):
        right = np.isin(range(100), right)
        emotion, entry = np.where(right, "sad", "happy"), self.folder / "entries" / name
        rows = {"id": range(100), "emotion7": emotion, "emotion4": emotion}
        entry.mkdir(parents=True)
        pd.DataFrame(rows | {"sentiment": 1 - 2 * right}).to_csv(entry / "emotiontalk_pred.csv")
        return entry

    def rank(self, *arguments):
        places = "--reference", self.reference, "--output", self.output
        return self.cli("rank", "--resamples", 1000, *places, *arguments)

    def text(self, name):
        return (self.output / name).read_text("utf-8-sig")

    def rows(self, name="ranking.csv"):
        return list(csv.DictReader(self.text(name).splitlines()))

    def column(self, name):
        return [row[name] for row in self.rows()]


@pytest.fixture
def contest(tmp_path, cli):
    return Contest(tmp_path, cli)
