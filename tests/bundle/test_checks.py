"""Faults in competition.yaml and in the labels: exit 3, the place, and the fix."""

import pytest

END, START = 'end: "2036-01-01 11:59:00"', 'start: "2036-01-01 12:00:00"'
STOCK = "codalab/codalab-legacy:py312"


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("version: 2", "version: 1", "version", "should be 2"),
        ("terms: pages/terms.md", "terms: pages/none.md", "terms", "no file"),
        ("terms: pages/terms.md", "terms: ../terms.md", "terms", "not inside"),
        ("image: logos/all.png", "image: logos/all.svg", "image", "PNG"),
        (STOCK, "codalab/codalab-legacy:py37", "docker_image", STOCK),
        ("registration_auto_approve", "registration_auto_aprove", "", "registration_auto_approve"),
        ("registration_auto_approve: false", "whitelist_emails: []", "whitelist_emails", "gate"),
        ("registration_auto_approve: false", "auto_run_submissions: false", "auto_run", "gate"),
        ("registration_auto_approve: false", "title: Twice", "title", "keep one"),
        ("enable_detailed_results: true", "enable_detailed_results: false", "enable", "true"),
        ('is_required: "true"', "is_required: true", "fact_sheet.team.is_required", "in quotes"),
        ("key: team", "key: group", "fact_sheet.team.key", "write team"),
        ("name: Final", "ingestion_only_during_scoring: true", "tasks[1]", "shows the labels"),
        ("reference_data/final", "other/development", "tasks[1]", "name of its own"),
        (END, "end: 20351231", "phases[0].end", '"2035-12-31 00:00:00"'),
        (END, "end: 2035", "phases[0].end", "no date"),
        ("blind: [Final]", "blind: [Finale]", "affectbench.blind[0]", "Development, Final"),
        ("withheld: []", "withheld: Final", "affectbench.withheld", "list"),
        ("tasks: [0]", "tasks: [0, 1]", "phases[0].tasks", "exactly one"),
        ("tasks: [1]", "tasks: [7]", "phases[1].tasks", "[0, 1]"),
        (END, "end: 2036-01-01 11:59:00", "phases[0].end", "midnight"),
        (END, 'end: "2035-12-31 23:59:00-12:00"', "phases[0].end", '"2036-01-01 11:59:00"'),
        (END, 'end: "01/02/2035"', "phases[0].end", "no date"),
        (END, 'end: "2024-01-01 00:00:00"', "phases[0].end", "before it starts"),
        (END, "end: null", "phases[0].end", "only the last"),
        (START, 'start: "2036-01-01 11:59:00"', "phases[1].start", "must start after"),
        ("execution_time_limit: 600", "execution_time_limit: 601", "phases[0]", "post --live"),
        ("max_submissions: 100", "max_submisions: 100", "phases[0]", "'max_submissions'"),
        ("title: All tracks", "title: " + "x" * 65, "leaderboards[0].title", "64"),
        ("title: Overall", "title: " + "x" * 37, "leaderboards[0].columns[0].title", "36"),
        ("Force_Last", "Force_Best", "leaderboards[0].submission_rule", "Force_Last"),
        ("sorting: desc", "sorting: asc", "leaderboards[0].columns[0].sorting", "desc"),
        ("    - megc-vqa", "    - megc_vqa", "affectbench.tracks[1]", "'megc-vqa'"),
        ("megc-str: {}", "megc-str: {protocl: strict}", "affectbench.settings", "'protocol'"),
        ("megc-str: {}", "megc-str: {protocol: lax}", "affectbench.settings", "strs-2024"),
        ("gate: false", "gates: true", "affectbench.gates", "'gate'"),
        ("title: Emotion benchmarks", "title: Emotion: benchmarks", None, "quotes"),
    ],
)
def test_a_fault_is_named_with_its_line_and_fix(challenge, old, new, place, words):
    line = challenge.edit(old, new)
    message = challenge.refuse()
    assert f"competition.yaml, line {line}" + ("" if place is None else f", {place}") in message
    assert words in message
    assert not (challenge.folder / "dist").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("key: str_spotting_f1,", "key: str_spoting_f1,", "write 'str_spotting_f1'"),
        ("key: str_spotting_f1,", "key: msp_ccc,", "no track of this leaderboard computes"),
        ("key: cap_cider_d,", "key: cap_bertscore,", "no track of this leaderboard computes"),
        ("key: vqa_score,", "key: str_strs,", "another column has this key"),
        ("primary_index: 0", "primary_index: 99", "no visible column has this index"),
        ("primary_index: 0", "primary_index: 1", "would rank it first. Fix: rank by overall"),
        ("- key: megc-str", "- key: spotting", "no bundle would use this leaderboard"),
    ],
)
def test_leaderboards_are_checked_against_the_tracks(challenge, old, new, words):
    challenge.labels("megc-str")
    line = challenge.edit(old, new)
    message = challenge.refuse("--data", "data")
    assert f"line {line}, leaderboards[" in message
    assert words in message


def test_all_faults_of_form_come_in_one_run(challenge):
    challenge.edit("sorting: desc", "sorting: down")
    challenge.edit("terms: pages/terms.md", "")
    message = challenge.refuse()
    assert "sorting" in message
    assert "terms: this key is missing" in message


def test_pages_that_codabench_cannot_show_are_refused(challenge):
    (challenge.folder / "pages/faq.md").write_text("\n")
    (challenge.folder / "pages/data.md").write_text("![A face](face.png) `![code](x.png)`")
    message = challenge.refuse("--track", "megc-str")
    assert "pages/faq.md is empty" in message
    assert "pages/data.md shows face.png" in message
    assert "x.png" not in message


def test_a_missing_program_file_is_named(challenge):
    (challenge.folder / "scoring_program").mkdir()
    (challenge.folder / "scoring_program/metadata.yaml").write_text("command: /app/program/run.py")
    assert "needs scoring_program/run.py" in challenge.refuse()


def test_data_must_be_the_folder_above_the_phases(challenge):
    challenge.labels("megc-str")
    assert "the folder above" in challenge.refuse("--data", "data/development")


def test_a_track_without_labels_cannot_be_asked_for(challenge):
    challenge.labels("megc-str")
    assert "megc-vqa has no labels" in challenge.refuse("--data", "data", "--track", "megc-vqa")


def test_settings_stated_twice_must_agree(challenge):
    challenge.labels("megc-str", settings="protocol: strs-2024")
    challenge.edit("megc-str: {}", "megc-str: {protocol: strict}")
    message = challenge.refuse("--data", "data")
    assert "settings.yaml, line 1" in message and "competition.yaml, line" in message


def test_model_metrics_are_refused_on_the_stock_image(challenge):
    challenge.labels("emotiontalk-caption", settings="model_metrics: [bertscore]")
    message = challenge.refuse("--data", "data")
    assert "docker_image: the stock image cannot score emotiontalk-caption" in message


def test_outside_a_challenge_folder_init_is_suggested(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("bundle")
    assert result.exit_code == 3
    assert "affectbench init" in result.output


def test_an_impossible_date_without_quotes_is_placed(challenge):
    line = challenge.edit('"2036-01-01 11:59:00"', "2036-02-30")
    assert f"line {line}, phases[0].end: day" in challenge.refuse()
