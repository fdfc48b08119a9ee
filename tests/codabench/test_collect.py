import csv
import zipfile
from datetime import timedelta
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from affectbench_toolkit.codabench.entries.collecting import file_names
from affectbench_toolkit.codabench.site import Entry
from codabench.builders import START, STR, phase, zipped


@pytest.fixture
def collect(cli, site):
    """Collects into a new folder, and returns each zip's name with its entry's number."""
    site.competition["auto_run_submissions"] = True

    def run(*arguments, output="out"):
        result = cli("collect", 7, "--output", output, *arguments)
        assert result.exit_code == 0, result.output
        run.warnings = result.stderr
        with Path(output, "entries.csv").open(encoding="utf-8-sig", newline="") as file:
            run.rows = list(csv.DictReader(file))
        assert {p.name for p in Path(output).glob("*.zip")} == {row["file"] for row in run.rows}
        return {row["file"]: int(row["entry"]) for row in run.rows}

    return run


def test_each_teams_last_scored_entry(site, collect):
    site.finish(site.submit("a", "Old name"))
    last = site.finish(site.submit("a", "Owls", {"answer.csv": "scored"}))
    site.files[site.uploads[last]] = zipped({"answer.csv": "swapped since"})
    site.finish(site.submit("a"), status="Failed")
    unscored, held = site.submit("a", status="Finished"), site.submit("a")
    site.entries[site.finish(site.submit("a"))].update(is_soft_deleted=True)
    nameless = site.finish(site.submit("b", None))
    site.page_size = 2
    assert collect() == {"Owls.zip": last, "b.zip": nameless}
    assert zipfile.Path("out/Owls.zip", "answer.csv").read_text() == "scored"
    assert f"{last} of 'Owls' had its upload changed" in collect.warnings
    assert f"{unscored} of a is left out: it has no scores" in collect.warnings
    assert f"{held} of a is left out: it is still held" in collect.warnings


def test_phases_deadlines_and_reruns(cli, site, collect):
    day = timedelta(days=1)
    site.competition["phases"] = [
        phase(1, "Development", START, START + 2 * day),
        phase(2, "Final", START + 3 * day),
    ]
    older, newer = site.finish(site.submit()), site.finish(site.submit())
    assert collect(output="early") == {"Owls.zip": newer}
    site.now += 5 * day
    late, final = site.finish(site.submit()), site.finish(site.submit(phase=2))
    # The site re-runs a selection newest first.
    newer_again, _ = site.finish(site.rerun(newer)), site.finish(site.rerun(older))
    assert collect() == {"Owls.zip": final}
    assert collect("--phase", "development", output="dev") == {"Owls.zip": newer_again}
    assert f"{late} of a is left out: it is dated after the deadline" in collect.warnings
    assert "'Development', 'Final'" in cli("collect", 7, "--output", "x", "--phase", "test").output


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("deletion", ["soft", "hard"])
def test_a_rerun_keeps_the_place_of_its_deleted_original(site, collect, gate, deletion, gated):
    site.competition["phases"] = [phase(1, "Final", START, START + timedelta(days=2))]
    site.competition["auto_run_submissions"] = False
    numbers = []
    for account in "aab":
        site.now += timedelta(minutes=1)
        numbers.append(site.submit(account, account))
        if gated:
            gate("--days", 0)
        site.finish(numbers[-1])
    site.now += timedelta(days=3)
    first, last, only = numbers
    last_again, first_again, only_again = (site.finish(site.rerun(n)) for n in (last, first, only))
    for number in (first, only):
        site.soft_delete(number) if deletion == "soft" else site.entries.pop(number)
    assert collect() == {"a.zip": last_again, "b.zip": only_again}
    assert collect.rows[1]["dated"] == "2030-01-02T00:03:00+00:00"
    guessed = f"Entry {first_again} of a seems to re-run a deleted entry" in collect.warnings
    assert guessed == (deletion == "hard" and not gated)


def test_an_entry_from_before_the_phase_is_left_out(site, collect):
    site.competition["phases"] = [phase(1, "Final", site.now + timedelta(hours=1))]
    early = site.finish(site.submit("a", "Owls"))
    site.now += timedelta(hours=2)
    again, timely = site.finish(site.rerun(early)), site.finish(site.submit("b", "Larks"))
    assert collect() == {"Larks.zip": timely}
    for number in (early, again):
        assert f"{number} of a is left out: it is dated before the phase" in collect.warnings


@pytest.mark.parametrize("stored", [None, b""])
def test_a_site_without_prediction_output_gives_the_upload(cli, site, collect, stored):
    number = site.finish(site.submit(files={"answer.csv": "uploaded"}))
    site.files.pop(f"/private/result/{number}.zip")
    if stored is not None:
        site.files[f"/private/result/{number}.zip"] = stored
    assert collect() == {"Owls.zip": number}
    assert zipfile.Path("out/Owls.zip", "answer.csv").read_text() == "uploaded"
    site.now += timedelta(minutes=1)
    site.files[site.uploads[number]] = zipped({"answer.csv": "swapped since"})
    assert "no copy of what was sent" in cli("collect", 7, "--output", "later").output


def test_files_are_taken_from_child_entries(site, collect):
    parent = site.submit()
    child, _ = site.split(parent, "msp_ccc", "msp_ccc")
    site.files[f"/private/result/{child}.zip"] = zipped({"answer.csv": "scored"})
    assert collect() == {"Owls.zip": parent}
    assert zipfile.Path("out/Owls.zip", "answer.csv").read_text() == "scored"
    assert not collect.warnings


def test_in_a_blind_phase_the_files_tell_the_tracks(site, collect):
    msp = site.finish(site.submit(), scores={"overall": -999_999})
    site.finish(site.submit(files=STR), scores={"overall": -999_999})
    assert collect("--track", "msp-conversation") == {"Owls.zip": msp}


def test_what_is_collected_can_be_ranked(cli, site, collect, tmp_path):
    labels = tmp_path / "reference/emotiontalk-recognition/labels.csv"
    labels.parent.mkdir(parents=True)
    labels.write_text("id,emotion,sentiment\nu1,happy,1\nu2,sad,-1\n")
    rows = "id,emotion7,emotion4,sentiment\nu1,happy,happy,1\nu2,{0},{0},-1\n"
    for account, team, guess in [("a", "A*STAR v1.2", "happy"), ("b", "情感", "sad")]:
        files = {"emotiontalk_pred.csv": rows.format(guess), "metadata": "exitCode: null"}
        site.finish(site.submit(account, team, files), "rec_acc")
    zips = [Path("out", name) for name in collect()]
    result = cli("rank", *zips, "--reference", "reference", "--output", "table", "--resamples", 100)
    assert result.exit_code == 0, result.output
    with Path("table/ranking.csv").open(encoding="utf-8-sig") as file:
        scores = {row["team"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == pytest.approx({"情感": 1, "A*STAR v1.2": 2 / 3}, abs=1e-4)


def test_a_name_cannot_be_taken_over(site, collect):
    ours, theirs = site.finish(site.submit("a", "Owls")), site.finish(site.submit("b", "Owls"))
    assert collect() == {"Owls (a).zip": ours, "Owls (b).zip": theirs}
    assert "--merge-accounts" in collect.warnings
    assert collect("--merge-accounts", output="merged") == {"Owls.zip": theirs}


def test_tracks_entered_apart(cli, site, collect):
    msp, spotting = site.finish(site.submit()), site.finish(site.submit(files=STR), "str_strs")
    assert collect() == {"Owls.zip": spotting}
    assert "lacks msp-conversation" in collect.warnings
    assert collect("--track", "msp-conversation", output="msp") == {"Owls.zip": msp}
    assert cli("collect", 7, "--output", "x", "--track", "megc-vqa").exit_code == 2


def test_the_ledger_gives_the_bound_name(site, collect, gate):
    site.competition["auto_run_submissions"] = False
    number = site.submit()
    gate()
    site.entries[site.finish(number)]["fact_sheet_answers"] = {"team": "Edited"}
    ungated = site.finish(site.submit("c", "Larks"))
    assert collect() == {"Owls.zip": number, "Larks.zip": ungated}
    assert f"{ungated} of c counts, but the gate did not release it" in collect.warnings


def test_team_names_stay_text(site, collect):
    names = ["../../up", "=1+1", "-rf", "NUL", "a/b", "A:B", "情感 队", "x" * 300]
    for account, name in enumerate(names):
        site.finish(site.submit(f"user{account}", name))
    stems = ["_.._.._up", "_=1+1", "_-rf", "_NUL", "a_b", "A_B (2)", "情感 队", "x" * 100]
    assert list(collect()) == [f"{stem}.zip" for stem in stems]
    assert [row["team"] for row in collect.rows[:3]] == ["../../up", "'=1+1", "'-rf"]


@given(st.lists(st.text() | st.text("aA. /(2)é情") | st.just("情" * 100), max_size=8))
def test_file_names_are_safe_and_distinct(answers):
    entries = (Entry.model_construct(fact_sheet_answers={"team": answer}) for answer in answers)
    names = file_names([entry.team for entry in entries])
    assert len({name.casefold() for name in names}) == len(answers)
    for name in names:
        assert PureWindowsPath(name).name == name and name.isprintable()
        assert name[0] not in ".-" and len(name.encode()) <= 255


@pytest.mark.parametrize("reply", [(403, b""), (200, b"no zip")])
def test_all_or_nothing_is_written(cli, site, tmp_path, reply):
    site.finish(site.submit("a", "Owls"))
    broken = site.finish(site.submit("b", "Larks"))
    site.fail(f"result/{broken}", reply, reply)
    result = cli("collect", 7, "--output", "out")
    assert result.exit_code == 3 and f"Entry {broken}" in result.output
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_refused(cli, site, collect):
    assert "no scored entry" in cli("collect", 7, "--output", "out").output
    site.finish(site.submit())
    Path("out").mkdir()
    collect()
    assert "not empty" in cli("collect", 7, "--output", "out").output
