"""A small bundle, a worker for it, and what tests do with the two."""

import csv
import io
from datetime import timedelta
from pathlib import Path

import yaml

from affectbench.worker import blind
from codabench.builders import unzipped, zipped

TRACK = "emotiontalk-recognition"
LABELS = "id,emotion,sentiment\nu1,happy,1\nu2,sad,-1\n"
CORRECTED = LABELS.replace("sad", "happy")
MINUTE = timedelta(minutes=1)


class Bundle:
    """A small bundle in the layout of the first release, to change and write again."""

    def __init__(self):
        programs = {name: f"{name}/" for name in ("scoring_program", "ingestion_program")}
        self.yaml = {
            "version": 2,
            "title": "Emotion",
            "image": "logo.png",
            "terms": "terms.md",
            "auto_run_submissions": True,
            "pages": [{"title": name, "file": f"{name}.md"} for name in ("Overview", "Rules")],
            "tasks": [
                {"index": index, "name": name, "reference_data": f"reference_data/{name}/"}
                | programs
                for index, name in enumerate(["development", "final"])
            ],
            "phases": [
                {"name": "Development", "start": "2030-01-01 00:00:00", "tasks": [0]}
                | {"end": "2030-02-01 00:00:00"},
                {"name": "Final", "start": "2030-02-02 00:00:00", "tasks": [1]},
            ],
            "leaderboards": [
                {"key": TRACK, "title": "All", "columns": [{"index": 0, "key": "rec_acc"}]}
            ],
            "affectbench": {"tracks": [TRACK]},
        }
        for phase in self.yaml["phases"]:
            phase |= {"starting_kit": "starting_kit/", "execution_time_limit": 600}
            phase |= {"max_submissions_per_day": 5, "max_submissions": 100}
        self.files = {f"{name}.md": f"{name}\n" for name in ("Overview", "Rules", "terms")}
        self.files |= {"logo.png": "picture", "starting_kit/README.md": "kit"}
        self.files |= {f"{name}/metadata.yaml": name for name in programs}
        self.labels("development", LABELS).labels("final", LABELS).make_blind("Final")

    def labels(self, phase, text):
        self.files[f"reference_data/{phase}/{TRACK}/labels.csv"] = text
        self.files.pop(f"reference_data/{phase}/{TRACK}/manifest.csv", None)
        if phase == "final":
            self.yaml["affectbench"]["blind"] = []
        return self

    def make_blind(self, phase):
        del self.files[f"reference_data/{phase.lower()}/{TRACK}/labels.csv"]
        self.files[f"reference_data/{phase.lower()}/{TRACK}/manifest.csv"] = "id\nu1\nu2\n"
        self.yaml["affectbench"]["blind"] = [phase]
        return self

    def write(self):
        Path("b.zip").write_bytes(zipped(self.files | {"competition.yaml": yaml.dump(self.yaml)}))
        return "b.zip"


def worker(entry, reference):
    """The share of right classes, or what a blind phase gives."""
    labels = unzipped(reference).get(f"{TRACK}/labels.csv")
    if labels is None:
        return {"rec_acc": blind.placeholder(ascending=False)}
    tables = labels, unzipped(entry)["emotiontalk_pred.csv"]
    truth, guesses = (list(csv.reader(io.StringIO(table.decode())))[1:] for table in tables)
    if len(truth) == len(guesses):
        return {"rec_acc": sum(t[1] == g[1] for t, g in zip(truth, guesses, strict=True)) / 2}
    return None


def answers(guess):
    rows = f"id,emotion7,emotion4,sentiment\nu1,happy,happy,1\nu2,{guess},{guess},-1\n"
    return zipped({"emotiontalk_pred.csv": rows})


def enter(site, account, guess, phase=1):
    site.now += MINUTE
    number = site.submit(account, account.upper(), answers(guess), phase=phase)
    site.work()
    site.now += MINUTE
    return number


def board(site):
    shown = (entry for entry in site.entries.values() if entry["on_leaderboard"])
    return {entry["owner"]: float(entry["scores"][0]["score"]) for entry in shown}


def writes(site):
    return [request for request in site.requests if not request.startswith("GET")]
