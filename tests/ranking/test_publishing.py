"""Exclusions, baselines, other scores to rank by, and the page as the permanent result."""

import hashlib
import html
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import affectbench
from killing import assert_survives_kills


def test_an_excluded_team_has_no_row_and_its_reason_is_published(contest):
    teams = (
        contest.team("a=b", range(90)),
        contest.team("c", range(50)),
        contest.team("d", range(9)),
    )
    reason = "Used <test> labels & more, p=1"
    run = contest.rank(*teams, "--exclude", f"a=b={reason}", "--exclude", "D=Late")
    assert [(row["team"], row["rank"], row["rank_high"]) for row in contest.rows()] == [
        ("c", "1", "1")
    ]
    assert contest.rows("comparisons.csv") == []
    assert f"a=b: {reason}" in run.stdout
    assert html.escape(reason) in contest.text("ranking.html").split("Excluded teams</h2>")[1]
    assert r"labels \& more, p=1); d (Late)." in contest.text("ranking.tex")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("alpha", "TEAM=REASON"), ("alpha= ", "TEAM=REASON"), ("alpah=Late", "Did you mean 'alpha'")],
)
def test_an_exclusion_needs_a_known_team_and_a_reason(contest, text, cause):
    run = contest.rank(contest.team("alpha", range(9)), "--exclude", text)
    assert (run.exit_code, cause in run.stderr, contest.output.exists()) == (2, True, False)


def test_a_baseline_is_shown_and_compared_and_moves_nobody(contest):
    teams = [contest.team(name, range(n)) for name, n in {"a": 90, "b": 60, "c": 55}.items()]
    contest.rank(*teams)
    alone, pairs = contest.rows(), contest.rows("comparisons.csv")
    baseline = contest.team("kit", range(70))
    run = contest.rank(*teams, baseline, "--baseline", baseline, "--previous", contest.output)
    rows = contest.rows()
    shown = rows.pop(1)
    assert rows == alone and "nothing moved" in run.stdout
    assert [shown[name] for name in ("team", "score", "rank", "rank_low", "rank_high")] == [
        *("kit", "0.7", "", "", "")
    ]
    assert float(shown["low"]) < 0.7 < float(shown["high"])
    compared = contest.rows("comparisons.csv")
    assert [row for row in compared if "kit" not in row.values()] == pairs
    assert [float(row["p_holm"]) < 0.05 for row in compared if "kit" in row.values()] == [True] * 3
    assert "-- & kit &" in contest.text("ranking.tex")
    assert "nothing moved" in contest.rank(*teams, "--previous", contest.output).stdout
    namesake = contest.team("old/a", range(9))
    assert contest.rank(*teams, "--baseline", namesake).exit_code == 2


def test_by_ranks_by_another_score(contest):
    contest.labels(happy=range(10))
    teams = contest.team("always sad", range(100)), contest.team("tries", range(25, 100))
    contest.rank(*teams)
    assert contest.column("team") == ["always sad", "tries"]
    run = contest.rank(*teams, "--by", "rec_f1_emotion7", "--previous", contest.output)
    assert (run.exit_code, "by another score" in run.stderr) == (3, True)
    contest.rank(*teams, "--by", "rec_f1_emotion7")
    first, _ = contest.rows()
    result = affectbench.score(teams[1], contest.reference)
    assert (first["team"], first["by"]) == ("tries", "rec_f1_emotion7")
    assert [float(first[name]) for name in ("score", "low", "high")] == pytest.approx(
        [result.scores["rec_f1_emotion7"], *result.intervals["rec_f1_emotion7"]]
    )
    assert "Did you mean 'rec_acc'" in contest.rank(*teams, "--by", "rec_ac").stderr


def test_overall_is_that_of_score_and_joins_a_teams_entries(contest, checkout):
    shutil.copytree(
        checkout / "reference_data/development/megc-str", contest.reference / "megc-str"
    )
    spotting = checkout / "starting_kit/examples/megc-str"
    both, one = contest.team("both", range(80)), contest.team("one", range(90))
    shutil.copytree(spotting, both, dirs_exist_ok=True)
    split = contest.team("split", range(80)), shutil.copytree(spotting, contest.folder / "split")
    contest.rank(both, one, *split, "--by", "overall")
    rows = {row["team"]: row for row in contest.rows() if row["track"] == "overall"}
    assert [row["rank"] for row in rows.values()] == ["1", "1", "3"]
    for team, entry in {"both": both, "split": both, "one": one}.items():
        result = affectbench.score(entry, contest.reference)
        found = [float(rows[team][name]) for name in ("score", "low", "high")]
        assert found == pytest.approx([result.scores["overall"], *result.intervals["overall"]])
    run = contest.rank(both, one, *split, "--by", "overall", "--previous", contest.output)
    assert "overall: nothing moved" in run.stdout


@pytest.mark.slow
def test_the_recorded_command_gives_the_same_tables(contest, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(contest.folder)
    names = ["it's $HOME", "-x", "two\nlines", "情感", "cheat"]
    teams = [contest.team(name, range(90 - 9 * at)) for at, name in enumerate(names)]
    zipped = Path(shutil.make_archive("kit", "zip", teams[0]))
    options = "--baseline", zipped, "--exclude", 'cheat=A "leak"', "--by", "rec_f1_emotion7"
    contest.rank(*teams, *options, "--percent", "--seed", 7, "--title", "Feelings <2026>")
    page = contest.text("ranking.html")
    assert "<h1>Feelings &lt;2026&gt;</h1>" in page and str(contest.folder) not in page
    assert f'datetime="{datetime.now(UTC).date()}"' in page
    record = page.split('id="record">')[1]
    assert f"affectbench {affectbench.__version__}" in record
    for file in (zipped, contest.reference / "emotiontalk-recognition" / "labels.csv"):
        assert hashlib.sha256(file.read_bytes()).hexdigest() in record
    listing = subprocess.check_output(["sha256sum", "emotiontalk_pred.csv"], cwd=teams[-1])
    assert hashlib.sha256(listing).hexdigest() in record

    elsewhere = shutil.copytree(contest.folder, tmp_path_factory.mktemp("reader") / "files")
    shutil.rmtree(elsewhere / "results")
    command = html.unescape(re.search('id="command">(.*?)</pre>', page, re.DOTALL)[1])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-c", command], cwd=elsewhere, env=os.environ | {"PATH": path}, check=True
    )
    for file in contest.output.glob("[!.]*"):
        assert (elsewhere / "results" / file.name).read_bytes() == file.read_bytes(), file.name


@pytest.mark.slow
def test_a_kill_at_any_rename_mixes_no_files(contest):
    teams = contest.team("a", range(50)), contest.team("b", range(60))
    contest.rank(teams[0])

    def later():
        return contest.rank(*teams, "--previous", contest.output, "--output", contest.folder / "x")

    assert_survives_kills(lambda: contest.rank(*teams), contest.output, later)


@pytest.mark.slow
def test_a_killed_run_that_replaces_its_own_previous_ranking_keeps_what_moved(contest):
    teams = contest.team("a", range(50)), contest.team("b", range(60))
    contest.rank(teams[0])
    assert_survives_kills(
        lambda: contest.rank(*teams, "--previous", contest.output), contest.output
    )


@pytest.mark.slow
def test_the_page_fits_a_phone_and_loads_nothing(contest, browser):
    teams = [contest.team(name, range(n)) for name, n in {"Long" * 20: 90, "b": 50, "c": 9}.items()]
    contest.rank(*teams[:2], "--baseline", teams[2], "--exclude", "b=Late")
    tab, requests = browser.new_page(viewport={"width": 320, "height": 640}), []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((contest.output / "ranking.html").as_uri())
    assert len(requests) == 1
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    score = tab.locator(".standings td.value").first.bounding_box()
    assert score["x"] + score["width"] <= 320
