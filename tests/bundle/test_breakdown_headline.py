"""A key of the breakdown ranks, although only the labels tell which keys there are."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from affectbench import score
from affectbench.worker import program
from plans import omit_baselines

TRACK = """\
id: [clip]
breakdown: culture
targets: {valence: {type: number, range: [-1, 1]}}
scores:
  ccc: {metric: ccc}
  ccc_sign: {metric: accuracy, map: x > 0}
"""


def labels(phase="final"):
    valence = np.random.default_rng(0).uniform(-1, 1, 40).round(2)
    clips = [f"{phase}{number}" for number in range(40)]
    return pd.DataFrame({"clip": clips, "culture": ["HU"] * 10 + ["DE"] * 30, "valence": valence})


def entry(right_in, phase="final"):
    rows = labels(phase)
    valence = rows["valence"].where(rows["culture"] == right_in, -rows["valence"])
    return rows[["clip"]].assign(valence=valence)


@pytest.mark.parametrize(("key", "parent"), [("ccc_HU", "ccc"), ("ccc_sign_HU", "ccc_sign")])
def test_it_is_the_headline(bench, key, parent):
    result = bench.declare(TRACK, labels(), entry("HU"), headline=key).result()
    assert result.scores["overall"] == pytest.approx(1) and result.scores[parent] < 0.5
    assert result.tracks["own"].reference.track.headline.parent == parent


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("ccc_hu", "no item for ccc_hu. Did you mean 'ccc_HU'?"),
        ("ccc_FI", "the labels have no item for ccc_FI."),
        ("cc_HU", "not every entry"),
    ],
)
def test_a_key_that_the_labels_lack_is_refused(bench, key, cause):
    assert cause in bench.declare(TRACK, labels(), entry("HU"), headline=key).fault()


@pytest.mark.slow
def test_it_ranks_on_the_site_in_the_kit_at_home_and_in_the_audit(challenge_for, cli, tmp_path):
    (tmp_path / "moods.yaml").write_text(TRACK + "settings: {headline: ccc_HU}\n")
    challenge = challenge_for(tmp_path / "moods.yaml")
    omit_baselines()
    for phase in ("development", "final"):
        Path("data", phase, "moods").mkdir(parents=True)
        labels(phase).to_csv(f"data/{phase}/moods/labels.csv", index=False)
    for team in ("HU", "DE"):
        Path(team).mkdir()
        entry(team).to_csv(f"{team}/moods_pred.csv", index=False)

    challenge.build("--data", "data", "--track", "moods")
    (board,) = challenge.built("moods")["leaderboards"]
    assert board["columns"][board["primary_index"]]["key"] == "ccc_HU"
    shutil.unpack_archive("dist/moods.zip", "site")
    Path("early").mkdir()
    entry("HU", "development").to_csv("early/moods_pred.csv", index=False)
    assert program.main(Path("early"), Path("site/reference_data/development"), Path("out")) == 0
    assert json.loads(Path("out/scores.json").read_text())["ccc_HU"] == pytest.approx(1)

    (practice,) = Path("site").rglob("demo/reference")
    scores = score(practice.with_name("strong") / "moods", practice).scores
    assert scores["overall"] == scores["ccc_HU"]

    places = "--reference", "data/final", "--output", "results"
    assert cli("rank", "HU", "DE", *places, "--resamples", 100).exit_code == 0
    assert list(pd.read_csv("results/ranking.csv")["team"][:2]) == ["HU", "DE"]
    assert cli("audit", "--data", "data", "--output", "audit").exit_code == 0
    assert "The true gap in ccc_HU" in Path("audit/audit.html").read_text("utf-8")
