"""What a board gives away, by the challenge's quotas and what its site shows."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from affectbench_toolkit.analysis.audit import run
from affectbench_toolkit.analysis.audit.trials import gap, probing
from affectbench_toolkit.bundle.quotas import boards_of
from affectbench_toolkit.showing.alerts import Severity

CLASSES = (
    "id: [id]\ntargets: {k: {type: class, classes: [a, b]}}\nscores: {acc: {metric: accuracy}}"
)
SLICED = f"{CLASSES}\npublic: [part]\nbreakdown: part"
NUMBERS = "id: [id]\ntargets: {v: {type: number}}\nscores: {error: {metric: mae}}"


def labels(count=1000, **more):
    rng = np.random.default_rng(1)
    columns = {"id": range(count), "part": [f"p{n % 10}" for n in range(count)]}
    return pd.DataFrame(columns | {"k": rng.choice(["a", "b"], count)} | more)


@pytest.fixture
def probed(tmp_path, checkout, monkeypatch):
    """Gives the rows and alerts of one phase's probing, and the whole audit."""
    monkeypatch.setattr(gap, "MOST_PAIRS", 1)
    monkeypatch.setattr(probing, "_ENOUGH_ENTRIES", 1)

    def audit(declaration, rows, *, phase="final", own=(), **stated):
        content = yaml.safe_load((checkout / "competition.yaml").read_text("utf-8"))
        content["phases"][phase == "final"] |= stated
        content["affectbench"] = {"tracks": ["own"], **dict(own)}
        (tmp_path / "competition.yaml").write_text(yaml.safe_dump(content))
        (folder := tmp_path / "data" / phase / "own").mkdir(parents=True, exist_ok=True)
        (folder / "track.yaml").write_text(declaration)
        rows.to_csv(folder / "labels.csv", index=False)
        report = run.audit(tmp_path / "data", boards_of)
        (section,) = (s for s in report.chapters[0].sections if "probing" in s.title)
        return section, report

    return audit


@pytest.mark.parametrize(
    ("declaration", "entries", "gain"),
    [
        (CLASSES, 100, 0.07),
        pytest.param(CLASSES, 500, 0.16, marks=pytest.mark.slow),
        pytest.param(SLICED, 100, 0.22, marks=pytest.mark.slow),
        pytest.param(SLICED, 500, 0.41, marks=pytest.mark.slow),
    ],
)
def test_the_known_gains_on_two_classes(probed, monkeypatch, declaration, entries, gain):
    # From a separate simulation. With n items a score, Φ(√(entries / (π n))) - 0.5 gives them too.
    monkeypatch.setattr(probing, "_ENOUGH_ENTRIES", 200)
    section, report = probed(declaration, labels(), max_submissions=entries)
    ((_, quota, scores, found),) = section.rows
    assert (quota, scores) == (str(entries), "10" if declaration == SLICED else "1")
    assert float(found) == pytest.approx(gain, abs=0.025)
    assert report.findings[0].first.title == "The deciding board can be probed"
    assert report.verdict[0] == "Not ready to launch"


def test_private_rows_and_blind_phases_give_nothing(probed):
    rows = labels(200, private=["yes", "no"] * 100)
    section, report = probed(CLASSES, rows, max_submissions=60)
    assert float(section.rows[0][3]) > 0.1 and section.rows[0][4] == "none"
    assert [alert.severity for alert in section.alerts] == [Severity.NOTE] and report.is_ready
    section, report = probed(CLASSES, labels(200), own={"blind": ["Final"]}, max_submissions=60)
    assert "blind" in section.about and not section.rows and report.verdict[0] == "Ready to launch"


def test_an_earlier_phase_is_only_noted_and_an_error_falls(probed):
    rows = labels(60, v=np.random.default_rng(0).normal(size=60))
    section, report = probed(NUMBERS, rows, phase="development", max_submissions=40)
    assert float(section.rows[0][3]) > 0.1
    assert [alert.severity for alert in section.alerts] == [Severity.NOTE] and report.is_ready


def test_scores_that_the_site_hides_or_whose_items_are_secret_are_not_used(probed):
    assert probed(SLICED, labels(100))[0].rows[0][2] == "10"
    assert probed(SLICED, labels(30))[0].rows[0][2] == "1"
    assert probed(f"{CLASSES}\nbreakdown: part", labels(100))[0].rows[0][2] == "1"


def test_scores_that_round_to_the_same_tell_nothing(probed):
    rows = labels(400, v=np.random.default_rng(0).normal(size=400) * 1e-6)
    assert not probed(NUMBERS, rows, max_submissions=60)[0].alerts
    assert probed(NUMBERS, rows.assign(v=rows["v"] * 1e6), max_submissions=60)[0].alerts


def test_the_quota_is_what_the_dates_and_each_bundle_allow(probed, monkeypatch):
    monkeypatch.setattr(probing, "MOST_ENTRIES", 20)
    short = {"end": "2036-01-03 01:00:00", "max_submissions": None}
    quotas = {"quotas": {"own": {"max_submissions_per_day": 2}}}
    section, _ = probed(CLASSES, labels(30), own=quotas, **short)
    assert [row[:2] for row in section.rows] == [
        ("Final in all.zip", "15"),
        ("Final in own.zip", "6"),
    ]
    assert probed(CLASSES, labels(30), max_submissions=0)[0].rows[0][1] == "no limit (20 tried)"


def test_what_cannot_be_estimated_is_said(probed):
    events = pd.DataFrame({"id": ["a", "b"], "onset": [1, 5], "offset": [9, 20]})
    section, _ = probed("kind: intervals\nid: [id]\nscores: {f1: {metric: spotting_f1}}", events)
    assert "cannot estimate" in section.about and not section.rows
    assert [alert.title for alert in section.alerts] == ["The deciding board is open"]
    section, _ = probed(CLASSES, labels(30), max_submissions="many")
    assert "No valid competition.yaml" in section.about


def test_the_command_opens_with_the_verdict(probed, cli, tmp_path):
    probed(CLASSES, labels(100), max_submissions=30)
    result = cli("audit", "--data", tmp_path / "data", "--output", tmp_path / "out")
    assert result.exit_code == 0
    assert result.output.startswith("Not ready to launch. Fix first: The deciding board can be")
    page = (tmp_path / "out" / "audit.html").read_text("utf-8")
    assert re.findall("<h2>(.*?)<", page)[0] == "Not ready to launch"
