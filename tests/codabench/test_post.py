import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.metrics import f1_score

from codabench.builders import score_as_the_site, zipped
from codabench.small_bundle import writes

TRACK = """
title: Films
id: [clip]
group: speaker
targets:
  emotion: {type: class, classes: [angry, happy, sad]}
  energy: {type: number, range: [0, 1]}
scores:
  f1: {metric: macro_f1, target: emotion}
  error: {metric: mae, target: energy}
"""
CLIPS = pd.DataFrame(
    {
        "clip": [f"c{number:02d}" for number in range(80)],
        "speaker": [f"s{number // 5}" for number in range(80)],
        "emotion": [("angry", "happy", "sad")[number * 7 % 11 % 3] for number in range(80)],
        "energy": [number * 37 % 80 / 80 for number in range(80)],
        "split": ["dev"] * 20 + ["test"] * 60,
    }
)
FINAL = CLIPS[20:]
OPEN, CLOSED = datetime(2040, 3, 20, tzinfo=UTC), datetime(2040, 4, 1, tzinfo=UTC)
NO_SCORES = {"f1": -999_999, "error": 999_999}


def guesses(wrong):
    """Right, except for the first `wrong` clips."""
    is_right = FINAL.index >= 20 + wrong
    return FINAL.assign(
        emotion=FINAL["emotion"].where(is_right, "sad"), energy=FINAL["energy"].where(is_right, 0.5)
    )[["clip", "emotion", "energy"]]


def expected(wrong, rows=FINAL.index):
    truth, given = FINAL.loc[rows], guesses(wrong).loc[rows]
    f1 = f1_score(truth["emotion"], given["emotion"], average="macro")
    return pytest.approx({"f1": f1, "error": (truth["energy"] - given["energy"]).abs().mean()})


def build(cli, home, *flags, **own):
    def run(*arguments):
        result = cli(*arguments)
        assert result.exit_code == 0, result.output

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        Path("films.yaml").write_text(TRACK)
        CLIPS.to_csv("clips.csv", index=False)
        run("init", "challenge", "--track", "films.yaml")
        patch.chdir("challenge")
        run("import", "table", "../clips.csv", "--track", "films", "--output", "data", *flags)
        stated = yaml.safe_load(Path("competition.yaml").read_text())
        stated["phases"][0] |= {"start": "2040-01-01 00:00:00", "end": "2040-03-01 00:00:00"}
        stated["phases"][1] |= {"start": "2040-03-15 00:00:00", "end": "2040-03-22 00:00:00"}
        stated["affectbench"] |= own
        Path("competition.yaml").write_text(yaml.safe_dump(stated))
        run("bundle", "--data", "data")
    return home / "challenge"


@pytest.fixture(scope="module")
def blind(cli, tmp_path_factory):
    return build(cli, tmp_path_factory.mktemp("blind"))


class Contest:
    def __init__(self, cli, site, folder):
        self.cli, self.site, self.labels = cli, site, folder / "data" / "final"
        assert cli("publish", folder / "dist" / "films.zip", "--public").exit_code == 0
        site.worker, site.now = score_as_the_site, OPEN

    def enter(self, account, wrong):
        self.site.now += timedelta(minutes=1)
        files = {"films_pred.csv": guesses(wrong).to_csv(index=False)}
        number = self.site.submit(account, account.upper(), files, phase=2)
        self.site.work()
        return number

    def post(self, *flags, exit_code=0):
        self.site.requests.clear()
        result = self.cli("post", 7, "--reference", self.labels, *flags)
        assert result.exit_code == exit_code, result.output
        assert all("/submission_scores/" in request for request in writes(self.site))
        return result.output

    def scores(self, number):
        found = dict.fromkeys(NO_SCORES, 0)
        for score in self.site.entries[number]["scores"]:
            found[score["column_key"]] += float(score["score"])
        return found

    @property
    def board(self):
        shown = (entry for entry in self.site.entries.values() if entry["on_leaderboard"])
        return {entry["owner"]: self.scores(entry["id"]) for entry in shown}


@pytest.fixture
def contest(cli, site, blind):
    return Contest(cli, site, blind)


def test_the_board_gets_the_scores_of_what_was_sent_in_time(site, contest):
    early, last = contest.enter("a", 0), contest.enter("a", 30)
    site.released += [last + 1] * 2
    contest.enter("b", 10)
    assert site.find_phase(2)["hide_output"] and contest.board["a"] == NO_SCORES
    site.now = CLOSED
    site.files[site.uploads[last]] = zipped({"films_pred.csv": guesses(0).to_csv(index=False)})
    for account in "bc":
        contest.enter(account, 0)
    said = contest.post()
    assert contest.board == {"a": expected(30), "b": expected(10), "c": NO_SCORES}
    assert contest.scores(early) == NO_SCORES
    assert f"{last} of 'A' had its upload changed" in said and "c has no entry that counts" in said
    contest.post()
    assert not writes(site)


@pytest.mark.slow
def test_killed_after_any_write(site, contest):
    contest.enter("a", 30), contest.enter("b", 10)
    site.now, before = CLOSED, json.dumps(list(site.entries.items()))
    for point in range(4):
        site.entries = dict(json.loads(before))

        def intercept(request, answer, point=point):
            return (400, b"") if len(writes(site)) > point else answer()

        site.intercept = intercept
        contest.post(exit_code=3)
        site.intercept = lambda request, answer: answer()
        contest.post()
        assert len(writes(site)) == 4 - point
        assert contest.board == {"a": expected(30), "b": expected(10)}


@pytest.mark.parametrize("end", [None, "2040-03-22T00:00:00Z"])
def test_an_open_phase_needs_live(site, contest, end):
    site.find_phase(2)["end"] = end
    first, _ = contest.enter("a", 20), contest.enter("a", 30)
    for flags in ((), ("--watch",)):
        assert "--live" in contest.post(*flags, exit_code=2) and not writes(site)
    contest.post("--live")
    assert contest.board == {"a": expected(30)} and contest.scores(first) == expected(20)


def test_watching_scores_new_entries_through_an_outage(site, contest, monkeypatch):
    boards = []
    steps = iter(
        [
            lambda: contest.enter("a", 30),
            lambda: (contest.enter("a", 5), site.fail("result", *[(503, b"")] * 4)),
            lambda: site.fail("", (404, b"")),
            lambda: None,
            lambda: None,
            site.requests.clear,
        ]
    )

    def sleep(seconds):
        if seconds:
            boards.append(contest.board.get("a"))
            if not (step := next(steps, None)):
                raise KeyboardInterrupt
            step()

    monkeypatch.setattr(time, "sleep", sleep)
    assert "answered 503" in contest.post("--live", "--watch")
    assert boards == [None, expected(30), NO_SCORES, NO_SCORES, *[expected(5)] * 3]
    assert len(site.requests) == 2


def test_a_late_row_that_cannot_show_every_score_is_reported(site, contest):
    counting = contest.enter("a", 30)
    site.now = CLOSED
    late = contest.enter("a", 0)
    assert "no cell" not in contest.post()
    # As if it had left out a track or a dataset.
    site.finish(late, scores={"f1": NO_SCORES["f1"]})
    assert f"shows entry {late}, which has no cell for error." in contest.post()

    del site.entries[late]
    bundle = contest.labels.parents[1] / "dist" / "films.zip"
    assert contest.cli("update", bundle, 7, "--rescore").exit_code == 0
    assert "Warning" not in contest.post()
    assert contest.board == {"a": expected(30)} and not site.entries[counting]["on_leaderboard"]


def test_an_excluded_team_stays_last(site, contest):
    contest.enter("a", 30), contest.enter("b", 0)
    site.now = CLOSED
    assert "no team is called 'Z'" in contest.post("--exclude", "Z", exit_code=2)
    assert not writes(site)
    contest.post()
    for text in ("b", "B=Trained on the test clips"):
        contest.post("--exclude", text)
        assert contest.board == {"a": expected(30), "b": NO_SCORES}


def test_other_labels_or_settings_change_nothing(site, contest, blind):
    contest.enter("a", 30)
    site.now = CLOSED
    for folder, flags, said in [
        ("data/development", (), "the site scores Development itself"),
        ("data/development", ("--phase", "final"), "no entry fits these labels"),
        ("reference_data/final", (), "has demo labels"),
    ]:
        contest.labels = blind / folder
        assert said in contest.post(*flags, exit_code=3) and not writes(site)


def test_trouble_with_one_entry_does_not_let_other_labels_clear_the_board(site, contest):
    contest.enter("a", 30), contest.enter("b", 10)
    site.now = CLOSED
    contest.post()
    site.intercept = lambda request, answer: (400, b"") if "/101" in request else answer()
    contest.labels = contest.labels.with_name("development")
    assert "no entry fits" in contest.post("--phase", "final", exit_code=3) and not writes(site)


@pytest.mark.slow
def test_private_rows_are_posted_only_after_the_end(cli, site, tmp_path):
    contest = Contest(cli, site, build(cli, tmp_path, "--private", 50, blind=[]))
    marks = pd.read_csv(contest.labels / "films" / "labels.csv", index_col="clip")["private"]
    is_private = FINAL["clip"].map(marks) == "yes"
    contest.enter("a", 30)
    public = {"a": expected(30, FINAL.index[~is_private])}
    assert contest.board == public
    site.now = CLOSED
    contest.post("--live")
    assert contest.board == public
    assert "on the private rows" in contest.post()
    assert contest.board == {"a": expected(30, FINAL.index[is_private])} != public
    site.find_phase(2)["tasks"][0]["created_when"] = CLOSED.isoformat()
    assert cli("update", tmp_path / "challenge/dist/films.zip", 7, "--rescore").exit_code == 0
    site.work()
    assert contest.board == {"a": expected(30, FINAL.index[is_private])}
