import copy
import itertools
from datetime import timedelta

import httpx
import pytest

from codabench.builders import Typed, unzipped
from codabench.loopback import DROP
from codabench.small_bundle import (
    CORRECTED,
    LABELS,
    TRACK,
    Bundle,
    answers,
    board,
    enter,
    worker,
    writes,
)


def change_everything(bundle):
    bundle.labels("development", CORRECTED)
    bundle.files |= {"scoring_program/score.py": "new", "starting_kit/README.md": "new kit"}
    bundle.files |= {"Rules.md": "New rules\r\n", "Prizes.md": "None", "logo.png": "new"}
    stated = bundle.yaml
    stated["pages"] = [stated["pages"][1], {"title": "Prizes", "file": "Prizes.md"}]
    stated["phases"][0] |= {"end": "2030-02-01 12:00:00", "max_submissions": 50}
    stated["phases"].append(stated["phases"][1] | {"name": "Open", "tasks": [2]})
    stated["phases"][1]["end"], stated["phases"][2]["start"] = (
        "2030-03-01 00:00:00",
        "2030-03-02 00:00:00",
    )
    stated["tasks"].append(stated["tasks"][1] | {"index": 2, "name": "open"})
    stated["affectbench"]["blind"].append("Open")
    stated["leaderboards"][0]["columns"].append({"index": 1, "key": "rec_acc_emotion7"})
    return bundle


def assert_everything_changed(site):
    labels = [unzipped(site.stored(n, "reference_data")) for n in (1, 2, 3)]
    assert [f.get(f"{TRACK}/labels.csv") for f in labels] == [CORRECTED.encode(), None, None]
    assert LABELS.encode() not in site.everything_stored()
    for number in (1, 2, 3):
        assert set(unzipped(site.stored(number, "scoring_program"))) == {
            "metadata.yaml",
            "score.py",
        }
        assert unzipped(site.stored(number, "starting_kit")) == {"README.md": b"new kit"}
        assert site.stored(number, "ingestion_program")
    live = site.competition
    assert [(p["name"], p["end"], p["max_submissions_per_person"]) for p in live["phases"]] == [
        ("Development", "2030-02-01T12:00:00Z", 50),
        ("Final", "2030-03-01T00:00:00Z", 100),
        ("Open", None, 100),
    ]
    assert [page["content"] for page in live["pages"]] == ["New rules", "None"]
    assert len(live["leaderboards"][0]["columns"]) == 2
    assert site.files["/public/logo.png"] == b"new"
    assert live["whitelist_emails"] == ["a@example.org"] and live["published"]


def test_the_published_bundle_changes_nothing(site, bundle, update):
    enter(site, "a", "sad")
    assert "nothing to change" in update(bundle, "--rescore")
    assert not writes(site)


def test_everything_is_shown_then_changed_then_left_alone(site, bundle, update):
    column = site.competition["leaderboards"][0]["columns"][0]["id"]
    shown = update(change_everything(bundle), "--public", "--dry-run")
    assert not writes(site)
    for line in (
        "Development: reference data",
        "Development: end 2030-02-01 00:00:00 UTC -> 2030-02-01 12:00:00 UTC",
        "Development: max_submissions 100 -> 50",
        "Final: scoring program",
        "Open: new phase",
        "column 'rec_acc_emotion7' added",
        "page 'Overview' removed",
        "delete the published bundle",
    ):
        assert line in shown
    assert "Final: reference data" not in shown

    update(bundle, "--public")
    assert_everything_changed(site)
    assert site.competition["leaderboards"][0]["columns"][0]["id"] == column
    assert sum(request.startswith("PUT /private") for request in site.requests) == 5
    site.requests.clear()
    assert "nothing to change" in update(bundle, "--public")
    assert not writes(site)


def test_without_the_published_bundle_all_files_are_sent_once(site, bundle, update):
    site.bundle = None
    assert "Final: reference data" in update(bundle)
    assert "nothing to change" in update(bundle)


def test_without_the_published_bundle_a_stopped_update_still_finishes(site, bundle, update):
    site.bundle = None
    site.fail("PATCH /api/tasks", (400, b""))
    update(bundle.labels("development", CORRECTED), exit_code=3)
    update(bundle)
    assert CORRECTED.encode() in unzipped(site.stored(1, "reference_data")).values()


def test_an_entry_that_arrives_during_the_upload_is_scored_again(site, bundle, update):
    def intercept(request, answer):
        if request.startswith("PUT /private"):
            enter(site, "a", "sad")
        return answer()

    site.intercept = intercept
    update(bundle.labels("development", CORRECTED), "--rescore")
    assert board(site) == {"a": 0.5}


def test_a_first_entry_that_began_under_the_old_program_is_waited_for(site, bundle, update):
    site.worker = None
    site.submit("a", "A", answers("sad"), task={"id": 1})
    bundle.files["scoring_program/score.py"] = "new"
    assert "still running" in update(bundle, "--rescore", "--wait", 0, exit_code=3)


def test_rescoring_runs_each_teams_counting_entry_and_no_other(site, bundle, update):
    deleted, _, last = (enter(site, "a", guess) for guess in ("sad", "angry", "happy"))
    site.soft_delete(deleted)
    site.rerun(deleted)
    other = enter(site, "b", "sad")
    assert board(site) == {"a": 0.5, "b": 1}
    assert "outdated scores (2)" in update(bundle.labels("development", CORRECTED))
    enter(site, "c", "happy")
    site.now += timedelta(days=1)

    update(bundle, "--rescore")
    assert board(site) == {"a": 1, "b": 0.5, "c": 1}
    assert "nothing to change" in update(bundle, "--rescore")
    reruns = [request for request in site.requests if "re_run" in request]
    assert reruns == [f"POST /api/submissions/{n}/re_run_submission/" for n in (last, other)]


def test_an_older_entry_does_not_overtake_one_that_is_running(site, bundle, update):
    enter(site, "a", "sad")
    site.worker = None
    running = site.submit("a", "A", site.files[site.uploads[101]], task={"id": 1})
    said = update(bundle.labels("development", CORRECTED), "--rescore", "--wait", 0, exit_code=3)
    assert "still running" in said and list(site.entries) == [101, running]
    assert LABELS.encode() in site.everything_stored()
    site.now += timedelta(days=2)
    said = update(bundle, "--rescore", "--wait", 0, exit_code=3)
    assert "still running in Development" in said and list(site.entries) == [101, running]
    assert LABELS.encode() not in site.everything_stored()


def test_rescoring_mends_the_board_after_a_late_entry(site, bundle, update):
    enter(site, "a", "sad")
    site.now += timedelta(days=40)
    enter(site, "a", "happy")
    late = enter(site, "b", "sad")
    assert f"Entry {late} of b is on the leaderboard" in update(bundle, "--rescore")
    assert board(site)["a"] == 1


def test_a_deadline_that_was_set_on_the_site_holds_for_rescoring(site, publish, update):
    bundle = Bundle()
    del bundle.yaml["phases"][0]["end"]
    publish(bundle)
    site.find_phase(1)["end"] = "2030-02-01T00:00:00Z"
    enter(site, "a", "sad")
    site.now += timedelta(days=40)
    enter(site, "a", "happy")
    update(bundle, "--rescore")
    assert board(site) == {"a": 1}


@pytest.mark.parametrize(
    ("key", "span"), [("max_submissions", "for good"), ("max_submissions_per_day", "until 00:00")]
)
def test_who_would_be_locked_out_is_said_first(site, bundle, update, key, span):
    for account in "aab":
        enter(site, account, "sad")
    site.finish(site.submit("b"), status="Failed")
    bundle.labels("development", CORRECTED).yaml["phases"][0][key] = 3
    said = update(bundle, "--rescore", input=Typed(b"n\n"), exit_code=2)
    assert f"lock 'A' out of Development {span}" in said and f"set {key} to 4" in said
    assert not writes(site)
    bundle.yaml["phases"][0][key] = 4
    assert "Warning" not in update(bundle, "--rescore")


def test_entries_that_would_become_invalid_are_named(site, bundle, update):
    number = enter(site, "a", "sad")
    said = update(bundle.labels("development", LABELS + "u3,sad,-1\n"), "--rescore", exit_code=2)
    assert f"in Development would become invalid: {number} of 'A'" in said and not writes(site)
    assert "The leaderboard still shows its old score" in update(bundle, "--rescore", "--yes")


def test_a_blind_phase_is_not_run_again_until_it_gets_its_labels(site, bundle, update):
    site.now += timedelta(days=40)
    enter(site, "a", "happy", phase=2)
    bundle.files["scoring_program/score.py"] = "new"
    update(bundle, "--rescore")
    assert list(site.entries) == [101] and board(site) == {"a": -999_999}
    update(bundle.labels("final", LABELS), "--rescore", "--yes")
    assert board(site) == {"a": 0.5}


def test_turning_the_gate_off_takes_a_yes(site, bundle, update):
    site.competition["auto_run_submissions"] = False
    assert "turns the gate off" in update(bundle, exit_code=2)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"title": "Emotion 2031"}, "change the title on the site first"),
        ({"title": "DEMO: Emotion"}, "again with --data"),
        ({"affectbench": {"tracks": ["megc-str"]}}, "another challenge"),
        ({"leaderboards": [{"key": "all", "columns": []}]}, "the one that you published"),
        ({"phases": Bundle().yaml["phases"][1:]}, "rename or remove one on the site"),
        ({"terms": "missing.md"}, "not a whole bundle"),
        ({"tasks": []}, "not a whole bundle"),
    ],
)
def test_another_challenges_bundle_is_refused(site, bundle, update, change, said):
    bundle.yaml |= change
    assert said in update(bundle, exit_code=3)
    assert not writes(site)


def test_a_lost_reply_scores_nothing_twice(site, bundle, update):
    enter(site, "a", "sad")
    site.fail("re_run", DROP, after=True)
    bundle.labels("development", CORRECTED).yaml["phases"][0]["max_submissions"] = 3
    update(bundle, "--rescore", exit_code=3)
    site.worker = None
    said = update(bundle, "--rescore", "--dry-run")
    assert "wait for entry 102 of 'A'" in said and "quota" not in said
    site.worker = worker
    update(bundle, "--rescore")
    assert list(site.entries) == [101, 102] and board(site) == {"a": 0.5}


@pytest.mark.slow
def test_killed_after_any_call_that_changes_the_site(site, bundle, update, monkeypatch):
    class Killed(BaseException):
        pass

    def send(self, request):
        reply = real_send(self, request)
        if request.method != "GET" and next(fuse, False):
            raise Killed
        return reply

    enter(site, "a", "happy")
    enter(site, "b", "sad")
    names = ("competition", "entries", "uploads", "files", "datasets", "tasks")
    before = {name: getattr(site, name) for name in names}
    real_send = httpx.HTTPTransport.handle_request
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", send)
    change_everything(bundle)
    for point in itertools.count():
        vars(site).update(copy.deepcopy(before))
        fuse = iter([False] * point + [True])
        try:
            update(bundle, "--rescore", "--public")
            break
        except Killed:
            update(bundle, "--rescore", "--public")
        assert_everything_changed(site)
        assert board(site) == {"a": 1, "b": 0.5} and len(site.entries) == 4
    assert point > 25
