"""Run the organizer's guide: its `sh` blocks in a shell, its `yaml` blocks as edits."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from affectbench.catalogue import catalogue
from affectbench_toolkit.demo import demo_labels, write_entry
from codabench.fake_site import TOKEN, FakeSite, board

TRACK = catalogue()["emotiontalk-recognition"]
TEAMS = {"a": ("ada@example.org", "Owls", 0.9), "b": ("lab@example.edu", "Larks", 0.3)}


def write_corpus(folder):
    """Synthetic labels in the full release's layout. Returns those of the test partition."""
    folder.mkdir()
    for session, phase in (("G00001", "development"), ("G00003", "final")):
        labels = demo_labels(TRACK, phase, size=120)
        labels["id"] = [f"{session}_{n // 3:02d}_0{n % 2}_{n:03d}" for n in range(len(labels))]
        for row in labels.itertuples():
            record = {"emotion_result": row.emotion, "Continuous label_result": row.sentiment}
            (folder / f"{row.id}.json").write_text(json.dumps(record))
    return labels


@pytest.fixture
def site():
    site = FakeSite()
    site.competition |= {
        "title": "Emotion",
        "whitelist_emails": [],
        "leaderboards": board("rec_acc"),
    }
    yield site
    site.close()


def send_entries(site, labels, folder):
    for account, (address, team, skill) in TEAMS.items():
        write_entry(TRACK, labels, folder / team, skill)
        site.participants[account]["email"] = address
        site.submit(account, team, {f.name: f.read_bytes() for f in (folder / team).iterdir()})
    site.submit("c", "Not registered", b"")


def run_block(script, folder, site):
    """What the commands print, and the folder that they leave the shell in."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CODABENCH_URL": site.url,
        "CODABENCH_TOKEN": TOKEN,
        "no_proxy": ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])),
    }
    shell = ["bash", "-ec", f"{script}\npwd"]
    done = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout, Path(done.stdout.splitlines()[-1])


def edit(path, block):
    content = yaml.safe_load(path.read_bytes())
    for key, values in yaml.safe_load(block).items():
        content[key] |= values
    path.write_text(yaml.safe_dump(content))


@pytest.mark.slow
def test_the_guide_leads_from_a_corpus_to_the_results_table(checkout, site, tmp_path):
    send_entries(site, write_corpus(tmp_path / "EmotionTalk"), tmp_path / "teams")
    guide = (checkout / "docs" / "organizer-guide.md").read_text("utf-8")
    folder, printed = tmp_path, ""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", guide, re.M | re.S):
        if language == "yaml":
            edit(folder / "competition.yaml", block)
            continue
        output, folder = run_block(block, folder, site)
        printed += output
        for entry in site.released:
            site.finish(entry, "rec_acc")

    assert "Finished" in printed and "DEMO" not in printed
    assert site.files[site.bundle] == (folder / f"dist/{TRACK.name}.zip").read_bytes()
    assert len(site.released) == len(TEAMS)
    for results in ("results", "corrected"):
        ranking = pd.read_csv(folder / results / "ranking.csv")
        assert ranking[["team", "rank"]].to_numpy().tolist() == [["Owls", 1], ["Larks", 2]]
    for name in re.findall(r"`(data/[\w./-]+)`", guide):
        assert (folder / name).exists()
    for name in re.findall(r"^\| `(ranking\.\w+)`", guide, re.M):
        assert (folder / "results" / name).exists()
