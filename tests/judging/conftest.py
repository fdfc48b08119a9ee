"""A text track with three teams. Every rating in these tests is simulated."""

import csv
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

TRACK = """
title: Explain the feeling
file: answers.jsonl
id: [clip]
public: [question]
targets: {answer: {type: text}}
scores: {rouge: {metric: rouge_l, target: answer}}
"""
CLIPS = [f"clip{number}" for number in range(40)]


class Study:
    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.track, self.pages = folder / "phase" / "feelings", folder / "judging"
        self.track.mkdir(parents=True)
        (self.track / "track.yaml").write_text(TRACK)
        self.labels()
        self.entries = [
            self.team("Kestrel", lambda clip: f"the brows rise in {clip}"),
            self.team("Lapwing", lambda clip: f"something moves in {clip}"),
            self.team("Merlin", lambda clip: "no idea"),
        ]

    def labels(self, **columns):
        answers = [f"the brows rise and the jaw drops in {clip}" for clip in CLIPS]
        rows = {"clip": CLIPS, "question": "What happens?", "answer": answers, **columns}
        pd.DataFrame(rows).to_csv(self.track / "labels.csv", index=False)

    def team(self, name, answer):
        path = self.folder / name / "answers.jsonl"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps({"clip": c, "answer": answer(c)}) + "\n" for c in CLIPS))
        return path.parent

    def judge(self, *options):
        places = "--reference", self.track.parent, "--output", self.pages
        return self.cli("judge", *self.entries, *places, *options)

    def rank(self, *options):
        places = "--reference", self.track.parent, "--output", self.folder / "results"
        return self.cli(
            "rank", *self.entries, *places, "--ratings", self.pages, "--resamples", 100, *options
        )

    def correct(self, *clips):
        """Change these items' references."""
        table = pd.read_csv(self.track / "labels.csv")
        table.loc[table["clip"].isin(clips), "answer"] = "the lips are pressed"
        table.to_csv(self.track / "labels.csv", index=False)

    def add_video(self, name):
        """Give each item this file of clips/."""
        (self.track / "media").mkdir(exist_ok=True)
        source = Path(__file__).with_name("clips") / name
        for clip in CLIPS:
            shutil.copy(source, self.track / "media" / f"{clip}{source.suffix}")

    def data(self, judge="judge-1"):
        page = (self.pages / f"{judge}.html").read_text("utf-8")
        return json.loads(re.search('type="application/json">(.*?)</script>', page)[1])

    def shown(self, judge="judge-1"):
        """The items on a judge's page."""
        return self.data(judge)["items"]

    def sampled(self):
        """The ids of those items."""
        return [max(a["text"] for a in item["answers"]).split()[-1] for item in self.shown()]

    def simulate(self, judge, rate):
        """Save a file as the page does. `rate` takes an item's number and an answer's text."""
        rows = [
            (judge, at + 1, "A", answer["code"], rate(at, answer["text"]))
            for at, item in enumerate(self.shown(judge))
            for answer in item["answers"]
        ]
        table = pd.DataFrame(rows, columns=["judge", "item", "answer", "code", "rating"])
        if folder := self.data(judge).get("folder"):
            table["folder"] = folder
        table.to_csv(self.pages / f"{judge}.csv", index=False)
        return table

    def result(self, name="ranking.csv"):
        return (self.folder / "results" / name).read_text("utf-8")

    def rows(self):
        return {row["team"]: row for row in csv.DictReader(self.result().splitlines())}


@pytest.fixture
def study(tmp_path, cli):
    return Study(tmp_path, cli)


@pytest.fixture(scope="session")
def released_pages(run_release, cli, tmp_path_factory):
    made = Study(tmp_path_factory.mktemp("study"), cli)
    arguments = ["judge", *made.entries, "--reference", made.track.parent, "--output", "judging"]
    arguments = list(map(str, [*arguments, "--items", 3, "--judges", 1]))
    script = f"from affectbench_toolkit.cli import main; main({arguments})"
    return run_release(script, "3be89e5") / "judging"


@pytest.fixture
def released(tmp_path, cli, released_pages):
    """A study whose folder release 3be89e5 wrote, with three items and one judge."""
    study = Study(tmp_path, cli)
    shutil.copytree(released_pages, study.pages)
    return study
