"""Follow the organizer's guide: run its `sh` blocks, and make the edits in its other blocks."""

import io
import os
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from codabench.builders import score_as_the_site, unzipped, zipped

CLASSES = ["angry", "happy", "neutral", "sad"]
TEAMS = {
    "a": ("ada@example.org", "A*STAR", 0.7),
    "b": ("lab@example.edu", "Larks", 0.3),
    "c": ("team@example.net", "Magpies", 1.0),
}
NO_SCORES = {team: -999_999 for _, team, _ in TEAMS.values()}


class Story:
    """The organizer's folder, and what the teams and the clock do between the guide's steps."""

    def __init__(self, home, site, cli):
        self.home = self.folder = home
        self.site, self.cli = site, cli
        self.random = np.random.default_rng(0)
        self.clips = pd.DataFrame(
            {
                "clip": [f"clip{number:03d}" for number in range(1, 201)],
                "speaker": [f"s{number % 20:02d}" for number in range(200)],
                "emotion": self.random.choice(CLASSES, 200),
                "split": ["dev", "test"] * 100,
            }
        ).set_index("clip")

    def entry(self, split, skill):
        truth = self.clips.loc[self.clips["split"] == split, "emotion"]
        guesses = truth.where(
            self.random.random(len(truth)) < skill, self.random.choice(CLASSES, len(truth))
        )
        return zipped({"films_pred.csv": guesses.to_csv()})

    def teams_enter(self, phase, split, day):
        self.site.now = day
        for account, (address, team, skill) in TEAMS.items():
            self.site.participants[account]["email"] = address
            self.site.submit(account, team, self.entry(split, skill), phase=phase)

    def before(self, command):
        self.site.now += timedelta(minutes=1)
        if command.startswith("affectbench gate allow"):
            self.teams_enter(1, "dev", datetime(2040, 2, 1, tzinfo=UTC))
        elif command.startswith("affectbench gate run"):
            self.teams_enter(2, "test", datetime(2040, 3, 20, tzinfo=UTC))
        elif "--phase final" in command:
            self.site.now = datetime(2040, 4, 1, tzinfo=UTC)
            (self.home / "baseline.zip").write_bytes(self.entry("test", 0))

    def run(self, script):
        """Our commands run in this process, which saves most of the time."""
        self.before(script)
        printed = ""
        for line in script.replace("\\\n", "").splitlines():
            match shlex.split(line):
                case "cd", folder:
                    self.folder /= folder
                    os.chdir(self.folder)
                case "python", *arguments:
                    subprocess.run([sys.executable, *arguments], check=True)
                case program, *arguments:
                    result = self.cli(*arguments)
                    assert (program, result.exit_code) == ("affectbench", 0), result.output
                    printed += result.output
        self.site.work()
        return printed

    def edit(self, name, block):
        if name == "clips.csv":
            shown = pd.read_csv(io.StringIO(block), index_col="clip")
            self.clips = shown.combine_first(self.clips)
            self.clips.to_csv(self.home / name)
        elif name == "competition.yaml":
            content = yaml.safe_load((self.folder / name).read_bytes())
            changes = yaml.safe_load(block)
            for change in changes.pop("phases", []):
                next(p for p in content["phases"] if p["name"] == change["name"]).update(change)
            content["affectbench"] |= changes.pop("affectbench", {})
            (self.folder / name).write_text(yaml.safe_dump(content | changes))
        else:
            (self.folder / name).write_text(block)

    def follow(self, step):
        printed = ""
        for language, block in re.findall(r"^```(\w*)\n(.*?)^```", step, re.M | re.S):
            if language == "sh":
                printed += self.run(block)
            else:
                name, _, content = block.removeprefix("# ").partition("\n")
                self.edit(name, content)
        return printed

    def board(self, phase):
        return {
            entry["fact_sheet_answers"]["team"]: float(score["score"])
            for entry in self.site.entries.values()
            if entry["on_leaderboard"] and entry["phase"] == phase
            for score in entry["scores"]
            if score["column_key"] == "f1"
        }

    def ranking(self, name):
        return pd.read_csv(self.folder / name / "ranking.csv", index_col="team")

    def deciding_labels_on_the_site(self):
        """Any line in the store with a deciding clip and a class, other than in an entry."""
        for path in self.folder.glob("data/final/films/labels.csv"):
            labels = pd.read_csv(path, index_col="clip")
            clips = (
                labels.index[labels["private"] == "yes"] if "private" in labels else labels.index
            )
            pattern = re.compile(f"({'|'.join(clips)}).*({'|'.join(CLASSES)})".encode())
            files = (
                unzipped(self.site.files[d["path"]] or zipped({}))
                for d in self.site.datasets.values()
            )
            return [
                name
                for found in files
                for name, content in found.items()
                if "examples/" not in name and pattern.search(content)
            ]
        return []

    def kit_lists_final(self):
        return any("final/" in name for name in unzipped(self.site.stored(1, "starting_kit")))


@pytest.fixture
def story(cli, site, tmp_path):
    site.worker = score_as_the_site
    return Story(tmp_path, site, cli)


def steps_of(checkout, with_private_rows):
    """The guide's steps by title. The section after them says what private rows change in two."""
    guide = (checkout / "docs" / "organizer-guide.md").read_text("utf-8")
    main, _, live = guide.partition("## A live final leaderboard")
    steps = {
        step.partition("\n")[0]: step for step in re.split(r"^## \d+\. ", main, flags=re.M)[1:]
    }
    if with_private_rows:
        command, setting, _ = re.findall(r"^```\w+\n.*?^```\n", live, re.M | re.S)
        steps["Import your labels"] = steps["Import your labels"].partition("```sh")[0] + command
        steps["Set the rules and build"] = setting + steps["Set the rules and build"]
    return steps


@pytest.mark.slow
@pytest.mark.parametrize("with_private_rows", [False, True])
def test_the_guide_leads_from_a_table_to_the_final_scores(checkout, story, with_private_rows):
    guide = steps_of(checkout, with_private_rows)
    steps, site = iter(guide.values()), story.site
    subprocess.run(["git", "init", "-q"], check=True)
    Path(".gitignore").write_text("clips.csv\nbaseline.zip\n")

    def follow_to(title):
        printed = ""
        for step in steps:
            printed += story.follow(step)
            assert not story.deciding_labels_on_the_site()
            if step.startswith(title):
                return printed
        raise AssertionError(f"The guide has no step '{title}'.")

    printed = follow_to("Try it")
    assert "Finished" in printed and "DEMO" in printed
    editable = staged()

    assert "DEMO" not in follow_to("Let entries in")
    assert site.competition["published"] and not story.kit_lists_final()
    before = story.board(1)
    assert len(before) == len(TEAMS)

    follow_to("Correct a label")
    assert story.board(1) == pytest.approx(story.ranking("interim")["score"].to_dict(), abs=1e-4)
    assert story.board(1) != before and len(site.entries) == 2 * len(TEAMS)

    follow_to("Move a deadline")
    assert site.competition["phases"][0]["end"] == "2040-03-08T11:59:00Z"

    follow_to("Rank")
    results = story.ranking("results")
    assert results["rank"].fillna(0).to_dict() == {"A*STAR": 1, "Larks": 2, "baseline": 0}
    teams = results.drop("baseline")
    so_far = teams["public_score"].to_dict() | {"Magpies": 1} if with_private_rows else NO_SCORES
    assert story.kit_lists_final() and story.board(2) == pytest.approx(so_far, abs=1e-4)

    follow_to("Show the final scores")
    assert story.board(2) == pytest.approx(NO_SCORES | teams["score"].to_dict(), abs=1e-4)
    assert len(site.entries) == 3 * len(TEAMS) and next(steps, None) is None
    assert staged() == editable
    text = "".join(guide.values())
    for name in re.findall(r"`((?:data|dist|pages)/[\w./-]*)`", text):
        assert (story.folder / name).exists()
    for name in re.findall(r"^\| `(ranking\.\w+)`", text, re.M):
        assert (story.folder / "results" / name).exists()


def staged():
    subprocess.run(["git", "add", "-A"], check=True)
    names = subprocess.check_output(["git", "ls-files", ":/"], text=True).splitlines()
    return {name for name in names if not name.endswith(".gitignore")}
