from datetime import timedelta

import pytest

from affectbench import limits
from codabench.builders import MSP, START, STR, board, phase, zipped
from codabench.small_bundle import TRACK, Bundle

DAY = timedelta(days=1)
SECOND = timedelta(seconds=1)


@pytest.fixture
def first(site, gate):
    """An MSP entry of account a, team Owls, which was released and scored."""
    number = site.submit()
    assert gate() == {number: "release"}
    return site.finish(number)


def test_only_registered_addresses_enter(cli, site, gate):
    site.participants["a"]["email"] = "A@Example.org"
    known, stranger = site.submit("a"), site.submit("c")
    assert gate() == {known: "release", stranger: "cancel"}
    assert site.released == [known]
    assert site.entries[stranger]["status"] == "Cancelled"
    ((address, message),) = site.emails
    assert address == "c@example.org" and "not registered" in message

    assert cli("gate", "allow", 7, "C@example.org").exit_code == 0
    again = site.submit("c")
    assert gate()[again] == "release"
    assert (site.released, len(site.emails)) == ([known, again], 1)


def test_allow_edits_the_list_and_approves_who_was_waiting(cli, site):
    for name in "bc":
        site.participants[name]["status"] = "pending"
    site.participants["a"]["status"] = "denied"
    assert cli("gate", "allow", 7, "b@example.org", "--remove").exit_code == 0
    assert cli("gate", "allow", 7, "\ufeffc@example.org;\r", "<d@example.org>,").exit_code == 0
    assert cli("gate", "allow", 7).output.split() == [f"{name}@example.org" for name in "acd"]
    assert [p["status"] for p in site.participants.values()] == ["denied", "pending", "approved"]


@pytest.mark.parametrize(
    "wrong", [("e@example.org", "f.example.org"), ("x@example.org", "--remove")]
)
def test_allow_changes_nothing_on_a_slip(cli, site, wrong):
    assert cli("gate", "allow", 7, *wrong).exit_code == 3
    assert site.competition["whitelist_emails"] == ["a@example.org", "b@example.org"]


@pytest.mark.parametrize(
    ("later", "flags", "decision"),
    [(14 * DAY - SECOND, (), "cancel"), (14 * DAY, (), "release"), (DAY, ("--days", 1), "release")],
)
def test_one_entry_in_14_days(site, gate, first, later, flags, decision):
    site.now += later
    second = site.submit()
    assert gate(*flags)[second] == decision
    assert ("from 2030-01-16 00:00:00 UTC" in gate.output) == (decision == "cancel")


def test_a_cancelled_attempt_does_not_restart_the_fortnight(site, gate, first):
    site.now += 13 * DAY
    early = site.submit()
    gate("--no-email")
    site.now += DAY
    due = site.submit()
    assert gate() == {first: "release", early: "cancel", due: "release"}
    assert not site.emails


@pytest.mark.parametrize(("outcome", "decision"), [("Failed", "release"), ("Finished", "cancel")])
def test_a_second_entry_waits_for_the_outcome_of_the_first(site, gate, outcome, decision):
    one, two = site.submit(), site.submit()
    assert gate() == gate() == {one: "release", two: "hold"}
    site.finish(one, status=outcome)
    assert gate()[two] == decision


@pytest.mark.parametrize(
    "trick",
    [
        lambda site, number: site.entries.pop(number),
        lambda site, number: site.entries[number].update(status="Cancelled", scores=[]),
        lambda site, number: site.entries[number].update(status="Failed"),
        lambda site, number: site.participants["a"].update(email="b@example.org"),
        lambda site, number: site.participants["a"].update(id=99),
    ],
    ids=["deleted", "cancelled", "failed-with-scores", "new-address", "new-account"],
)
def test_what_a_participant_can_edit_wins_no_second_entry(site, gate, first, trick):
    trick(site, first)
    second = site.submit(created_when=(site.now + 20 * DAY).isoformat())
    assert gate()[second] == "cancel"


def test_a_failed_entry_is_free_even_if_hidden(site, gate, first):
    site.finish(first, status="Failed")
    site.entries[first].update(is_soft_deleted=True, filename="Deleted File")
    second = site.submit()
    assert gate()[second] == "release"


@pytest.mark.parametrize("deleted", [False, True])
def test_an_entry_taken_back_while_held_is_free(site, gate, deleted):
    one, two = site.submit(), site.submit()
    gate()
    site.entries[two]["status"] = "Cancelled"
    if deleted:
        del site.entries[two]
    site.finish(one, status="Failed")
    three = site.submit()
    assert gate() == {one: "release", two: "withdrawn", three: "release"}


def test_an_entry_that_one_listing_skipped_is_not_lost(site, gate):
    one, two = site.submit(), site.submit()
    gate()
    skipped = site.entries.pop(two)
    gate()
    site.entries[two] = skipped
    site.finish(one, status="Failed")
    assert gate()[two] == "release"


@pytest.mark.parametrize(
    ("files", "decision"),
    [
        (STR, "release"),
        ({"run/CAS_pred.csv": "", "notes.txt": "hello"}, "release"),
        (STR | MSP, "cancel"),
        (STR | {"any name.csv": MSP["msp_conversation_pred.csv"]}, "cancel"),
        (STR | {"metadata.yaml": "command: python3 write.py"}, "cancel"),
        ({"model.py": ""}, "cancel"),
        (b"no zip", "cancel"),
    ],
)
def test_each_track_has_its_own_fortnight(site, gate, first, files, decision):
    second = site.submit(files=files)
    assert gate()[second] == decision


@pytest.mark.parametrize(
    ("table", "decision"), [("train.csv", "cancel"), ("msp_conversation_pred.csv", "release")]
)
def test_a_model_that_may_run_counts_for_every_track(site, gate, table, decision):
    site.finish(site.submit(files=STR), "str_strs")
    second = site.submit(files={"model.py": "", table: MSP["msp_conversation_pred.csv"]})
    assert gate()[second] == decision


def test_an_oversized_zip_counts_for_every_track(site, gate, first, monkeypatch):
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", 100)
    second = site.submit(files=STR)
    assert gate()[second] == "cancel"


def test_with_one_track_no_zip_is_read(site, gate):
    site.competition["leaderboards"] = board("msp_ccc_arousal")
    one, two = site.submit(files=STR), site.submit(files=MSP)
    assert gate() == {one: "release", two: "hold"}
    assert not site.store_headers


def test_a_zip_swapped_after_release_is_a_breach(cli, site, gate, first):
    second = site.submit(files=STR)
    gate()
    site.files[site.uploads[second]] = zipped(STR | MSP)
    site.finish(second, "str_strs", "msp_ccc")
    assert gate()[second] == "breach"
    assert f"(entry {first}," in cli("collect", 7, "--output", "out").stdout


def test_each_phase_has_its_own_fortnight(site, gate, first):
    site.competition["phases"].append(phase(2, "Extra", START))
    second = site.submit(phase=2)
    assert gate()[second] == "release"


@pytest.mark.parametrize(
    ("team", "decision"), [("Larks", "cancel"), (" ｏWLS\u200b", "release"), (None, "release")]
)
def test_the_first_team_name_binds(site, gate, first, team, decision):
    site.entries[first]["fact_sheet_answers"] = {"team": "Edited"}
    second = site.submit(team=team, files=STR)
    assert gate()[second] == decision
    for number in site.released:
        site.finish(number)
        gate()
        assert site.entries[number]["fact_sheet_answers"] == {"team": "Owls"}


def test_a_team_name_stays_text(cli, site, gate):
    site.submit(team="<b>[red]\x1b[2J\n\n![](x)")
    gate()
    site.submit(team="Other", files=STR)
    gate()
    assert "'&lt;b&gt;[red][2J ![](x)'" in site.emails[0][1].replace("&#x27;", "'")
    output = cli("gate", "log", 7, color=True).output
    assert "<b>[red][2J" in output and "\x1b" not in output and output.count("\n") == 2


@pytest.mark.parametrize("fields", [{"team": None}, {"team": " "}, {"filename": "Deleted File"}])
def test_a_first_entry_needs_a_team_and_a_file(site, gate, fields):
    number = site.submit(**fields)
    assert gate() == {number: "cancel"}


@pytest.mark.parametrize(
    ("last_look", "dated", "seen", "decision"),
    [
        (-30, -10, -5, "release"),
        (-20, -10, 10, "release"),
        (-20, 5, 10, "cancel"),
        (5, -10, 35, "cancel"),
        (-20, -10, 3600, "hold"),
    ],
    ids=["on-time", "seen-just-after", "late", "backdated", "gate-was-down"],
)
def test_the_deadline(site, gate, last_look, dated, seen, decision):
    deadline = START + 30 * DAY
    site.competition["phases"] = [phase(1, "Final", START, deadline)]
    site.now = deadline + last_look * SECOND
    gate()
    number = site.submit(created_when=(deadline + dated * SECOND).isoformat())
    site.now = deadline + seen * SECOND
    assert gate() == {number: decision}


def test_no_entry_before_the_phase_opens(site, gate):
    site.now = START - SECOND
    number = site.submit(created_when=(START + DAY).isoformat())
    assert gate() == {number: "cancel"}


def test_entries_from_before_the_gate_count(site, gate):
    old = site.finish(site.submit("a"))
    site.now += 15 * DAY
    recent = site.finish(site.submit("b"))
    a, b = site.submit("a"), site.submit("b")
    assert gate() == {old: "outside", recent: "outside", a: "release", b: "cancel"}


def test_an_organizers_rerun_is_left_alone_and_costs_nothing(site, gate, first):
    site.now += 13 * DAY
    rerun = site.rerun(first)
    assert gate()[rerun] == "rerun"
    site.now += DAY
    second = site.submit()
    gate()
    assert site.released == [first, second]


def test_a_waiver_frees_the_fortnight_and_the_name(cli, site, gate, first):
    assert cli("gate", "waive", 7, 999, "--reason", "x").exit_code == 3
    assert cli("gate", "waive", 7, first, "--reason", "Our labels were wrong.").exit_code == 0
    site.finish(site.rerun(first))
    second = site.submit(team="Larks")
    assert gate()[second] == "release"
    assert "Waived by the organizer: Our labels were wrong." in cli("gate", "log", 7).output


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"auto_run_submissions": True}, "gate: true"), ({"whitelist_emails": []}, "gate allow 7")],
)
def test_a_competition_that_is_not_ready_is_refused(cli, site, tmp_path, change, advice):
    site.competition |= change
    number = site.submit()
    result = cli("gate", "run", 7)
    assert result.exit_code == 3 and advice in result.output
    assert site.entries[number]["status"] == "Submitting" and not list(tmp_path.iterdir())


def test_the_hung_rerun_of_a_deleted_entry_is_ignored(site, gate, first):
    site.now += 14 * DAY
    second = site.submit()
    gate()
    site.finish(second)
    site.soft_delete(first)
    site.now += 14 * DAY
    hung, third = site.rerun(first), site.submit()
    assert gate() == {first: "release", second: "release", hung: "rerun", third: "release"}


def test_an_entry_that_runs_as_children_is_one_entry(site, gate):
    parent = site.submit()
    gate()
    site.split(parent, "msp_ccc", "msp_ccc")
    assert gate() == {parent: "release"}
    assert "scored twice" not in gate.output


def test_declared_tracks_are_those_of_the_published_bundle(cli, site, gate):
    bundle = Bundle()
    bundle.yaml |= {"auto_run_submissions": False, "affectbench": {"tracks": [TRACK, "films"]}}
    bundle.files |= {
        "reference_data/development/films/rules.py": "def closeness(truth, guess): ...",
        "reference_data/development/films/track.yaml": (
            "{id: [clip], targets: {valence: {type: number}},"
            " scores: {close: {function: 'rules.py:closeness'}}}"
        ),
    }
    assert cli("publish", bundle.write()).exit_code == 0
    site.competition["whitelist_emails"] = ["a@example.org"]
    films = {"films_pred.csv": "clip,valence\n"}
    one = site.submit(files=films)
    gate()
    site.finish(one, "close")
    other_track, again = site.submit(files={"emotiontalk_pred.csv": ""}), site.submit(files=films)
    assert gate() == {one: "release", other_track: "release", again: "cancel"}
    assert "used it for films" in gate.output
