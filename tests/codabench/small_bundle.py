from pathlib import Path

import yaml

from codabench.builders import zipped

TRACK = "emotiontalk-recognition"
LABELS = "id,emotion,sentiment\nu1,happy,1\nu2,sad,-1\n"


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
        self.labels("development", LABELS).labels("final", LABELS)

    def labels(self, phase, text):
        self.files[f"reference_data/{phase}/{TRACK}/labels.csv"] = text
        return self

    def make_blind(self, phase):
        del self.files[f"reference_data/{phase.lower()}/{TRACK}/labels.csv"]
        self.files[f"reference_data/{phase.lower()}/{TRACK}/manifest.csv"] = "id\nu1\nu2\n"
        self.yaml["affectbench"]["blind"] = [phase]
        return self

    def write(self):
        Path("b.zip").write_bytes(zipped(self.files | {"competition.yaml": yaml.dump(self.yaml)}))
        return "b.zip"
