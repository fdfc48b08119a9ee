"""The board, `score` and `rank` name the same winner."""

import hashlib
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from affectbench_toolkit.bundle import wheels

ATTRIBUTES, CATEGORICAL = "msp-podcast-attributes", "msp-podcast-categorical"
ERRORS = """
title: Valence of clips
id: [clip]
breakdown: split
targets: {valence: {type: number}}
scores:
  error: {metric: mae, target: valence, title: Mean error}
  error_free: {metric: ccc, target: valence}
  squared: {metric: mse, target: valence, title: Squared}
"""


def write(folder, rows, name="entry.csv"):
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_csv(folder / name, index=False)
    return folder


@pytest.fixture
def podcast(contest):
    """Imported labels in which O and X rows count for the attributes only, and three teams."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"FileName": [f"{n}.wav" for n in range(60)], "EmoClass": [*"ASHNOX"] * 10}
    )
    table[["EmoAct", "EmoVal", "EmoDom"]] = rng.uniform(2, 6, (60, 3)).round(2)
    source, data = write(contest.folder, table, "labels_consensus.csv"), contest.folder / "data"
    options = "--phase", "final", "--output", data
    assert (
        contest.cli("import", "msp-podcast", source / "labels_consensus.csv", *options).exit_code
        == 0
    )
    contest.reference = data / "final"

    def team(name, shift, all_columns):
        rows = table.assign(EmoAct=table["EmoAct"] + shift, EmoClass="N")
        return write(contest.folder / name, rows if all_columns else rows.drop(columns="EmoClass"))

    return team("best", 0, True), team("middle", 0.5, False), team("worst", 1, True)


def test_an_entry_that_fails_only_on_another_track_is_not_dropped_in_silence(contest, podcast):
    best, middle, worst = podcast
    run = contest.rank(best, middle)
    assert (run.exit_code, contest.output.exists()) == (2, False)
    assert f"best would win {ATTRIBUTES}" in run.stderr and f"--track {ATTRIBUTES}" in run.stderr
    run = contest.rank(middle, worst)
    assert (run.exit_code, contest.column("team")) == (0, ["middle"])
    assert f"Hint: it is valid for {ATTRIBUTES} alone" in run.stderr
    assert f"valid for {ATTRIBUTES}" in contest.text("ranking.html")
    assert contest.rank(best, middle, "--exclude", "best=Invalid").exit_code == 0
    assert contest.rank(*podcast, "--track", ATTRIBUTES).exit_code == 0
    assert contest.column("team") == ["best", "middle", "worst"]


@pytest.fixture
def build(contest, monkeypatch):
    """Lays out a challenge for a track, and builds its bundle on the labels in data/."""
    monkeypatch.setattr(wheels, "wheel_files", lambda *_: {})

    def built(track, edit=lambda content: None):
        folder = contest.folder / "challenge"
        assert contest.cli("init", folder, "--track", track).exit_code == 0
        content = yaml.safe_load((folder / "competition.yaml").read_text("utf-8"))
        content["affectbench"]["blind"] = []
        edit(content)
        (folder / "competition.yaml").write_text(yaml.safe_dump(content | {"title": "Our cup"}))
        monkeypatch.chdir(folder)
        run = contest.cli("bundle", "--track", track, "--data", contest.folder / "data")
        assert run.exit_code == 0, run.output
        return folder / "dist" / f"{track}.zip"

    return built


@pytest.mark.slow
def test_a_bundle_as_the_reference_gives_its_boards_winner(contest, podcast, build, monkeypatch):
    contest.reference = build(ATTRIBUTES)
    monkeypatch.chdir(contest.folder)
    assert contest.rank(*podcast, "--phase", "final").exit_code == 0
    assert contest.column("team") == ["best", "middle", "worst"]
    page = contest.text("ranking.html")
    assert "<h1>Our cup" in page and "--phase final" in page
    assert hashlib.sha256(contest.reference.read_bytes()).hexdigest() in page
    assert contest.rank(*podcast, "--phase", "semifinal").exit_code == 3


@pytest.mark.slow
def test_a_blind_phase_points_to_the_organizers_labels(contest, podcast, build):
    bundle = build(ATTRIBUTES, lambda content: content["affectbench"].update(blind=["Final"]))
    run = contest.rank(*podcast, "--reference", bundle)
    assert (run.exit_code, f"data/final, with --track {ATTRIBUTES}." in run.stderr) == (3, True)


@pytest.mark.slow
def test_the_boards_primary_column_is_the_headline(contest, build, monkeypatch):
    def rank_by_f1(content):
        keys = "rec_acc", "rec_f1_emotion7"
        columns = [{"index": at, "key": key, "title": key} for at, key in enumerate(keys)]
        board = {"key": "emotiontalk-recognition", "primary_index": 1, "columns": columns}
        content["leaderboards"].append(content["leaderboards"][0] | board)

    contest.reference = contest.folder / "data" / "final"
    contest.labels(happy=range(10))
    teams = contest.team("always sad", range(100)), contest.team("tries", range(25, 100))
    for reference in (contest.reference, build("emotiontalk-recognition", rank_by_f1)):
        assert "by rec_f1_emotion7" in contest.rank(*teams, "--reference", reference).stdout
        assert contest.column("team") == ["tries", "always sad"]
    monkeypatch.chdir(contest.folder)
    assert "by rec_f1_emotion7" in contest.rank(*teams).stdout


def test_an_entry_to_another_track_is_not_called_invalid(contest, podcast):
    rows = pd.read_csv(contest.reference / CATEGORICAL / "labels.csv")[["FileName", "EmoClass"]]
    run = contest.rank(podcast[1], write(contest.folder / "classes", rows), "--track", CATEGORICAL)
    assert (run.exit_code, contest.column("team")) == (0, ["classes"])
    assert "nvalid" not in run.output + contest.text("ranking.html")
    run = contest.rank(podcast[1], "--track", "msp-podcast-atributes")
    assert run.exit_code != 0 and ATTRIBUTES in run.stderr


@pytest.fixture
def errors(contest):
    """A track whose headline is an error, and teams that are off by 0.5, 2 and 20."""
    contest.reference = contest.folder / "final"
    rows = pd.DataFrame(
        {"clip": range(40), "valence": np.linspace(-5, 5, 40), "split": [*"ab"] * 20}
    )
    (write(contest.reference / "valence", rows, "labels.csv") / "track.yaml").write_text(ERRORS)
    noise = np.linspace(0, 2, 40)
    return [
        write(
            contest.folder / name,
            rows[["clip"]].assign(valence=rows["valence"] + size * noise),
            "valence_pred.csv",
        )
        for name, size in {"near": 0.5, "mid": 2, "far": 20}.items()
    ]


def test_an_error_ranks_the_lowest_first_and_is_marked(contest, errors):
    run = contest.rank(*errors)
    assert [
        (r["team"], r["rank"], r["score"], r["rank_low"], r["rank_high"]) for r in contest.rows()
    ] == [
        ("near", "1", "0.5", "1", "1"),
        ("mid", "2", "2.0", "2", "2"),
        ("far", "3", "20.0", "3", "3"),
    ]
    assert float(contest.rows()[2]["low"]) < 20 < float(contest.rows()[2]["high"])
    assert contest.rows("comparisons.csv")[0]["difference"] == "-1.5"
    assert "lower is better" in run.stdout and "lower is better" in contest.text("ranking.html")
    tex = contest.text("ranking.tex")
    assert r"error~$\downarrow$" in tex and r"Squared~$\downarrow$" in tex
    # Of the breakdowns, a paper gets the headline's alone. `error_free` is not one of them.
    assert tex.count(r"\downarrow") == 4
    assert "nothing moved" in contest.rank(*errors, "--previous", contest.output).stdout
    run = contest.rank(*errors, "--by", "overall")
    assert (run.exit_code, "better when lower" in run.stderr) == (2, True)
    contest.rank(*errors, "--by", "error_free")
    assert contest.column("team") == ["near", "mid", "far"]


def collected(contest, rows):
    """A folder as the released `collect` wrote it."""
    folder, lines = contest.folder / "collected", ["\ufefffile,team,account,entry,dated,sha256"]
    for at, (stem, team, account) in enumerate(rows):
        shutil.make_archive(folder / stem, "zip", contest.team(f"t{at}", range(90 - at)))
        digest = hashlib.sha256((folder / f"{stem}.zip").read_bytes()).hexdigest()
        lines.append(f"{stem}.zip,{team},{account},{at},2026-01-01T00:00:00+00:00,{digest}")
    (folder / "entries.csv").write_text("\r\n".join(lines), "utf-8")
    return folder


def test_names_come_from_the_index_of_collect(contest):
    rows = [("A_STAR", "A*STAR", "ann"), ("_=x", "'=x", "bo"), ("'t Hart", "'t Hart", "cy")]
    folder = collected(contest, [*rows, ("Lab (di)", "Lab", "di"), ("LAB (ed)", "LAB", "ed")])
    for paths in ([folder], folder.iterdir(), folder.glob("*.zip")):
        run = contest.rank(*paths)
        assert (run.exit_code, "changed" in run.stderr, "nvalid" in run.stderr) == (0, False, False)
        assert contest.column("team") == ["A*STAR", "'=x", "''t Hart", "Lab (di)", "LAB (ed)"]
    assert "& A*STAR &" in contest.text("ranking.tex")
    (older := contest.folder / "older.csv").write_text(
        contest.text("ranking.csv").replace("A*STAR", "A_STAR")
    )
    assert "nothing moved" in contest.rank(folder, "--previous", older).stdout
    shutil.copy(folder / "_=x.zip", folder / "A_STAR.zip")
    assert "A_STAR.zip has changed" in contest.rank(folder, "--exclude", "A*STAR=Late").stderr
    assert "A*STAR" not in contest.column("team")
    shutil.copy(folder / "_=x.zip", folder / "by mail.zip")
    contest.rank(folder)
    assert "by mail" in contest.column("team")
    (folder / "A_STAR.zip").unlink()
    assert contest.rank(folder).exit_code == 3


RANKED_BY_F1 = """
tasks: [{index: 0, reference_data: reference_data/phase}]
affectbench: {settings: {emotiontalk-recognition: {headline: rec_f1_emotion7}}}
"""


def test_labels_outside_a_challenge_give_one_winner_or_a_stop(contest, monkeypatch):
    contest.labels(happy=range(10))
    teams = contest.team("always sad", range(100)), contest.team("tries", range(25, 100))
    (challenge := contest.folder / "challenge").mkdir()
    (challenge / "competition.yaml").write_text(RANKED_BY_F1)
    monkeypatch.chdir(challenge)
    run = contest.rank(*teams)
    assert (run.exit_code, "affectbench bundle --data" in run.stderr) == (3, True)

    source = shutil.copy(contest.reference / "emotiontalk-recognition/labels.csv", "rows.csv")
    options = "--track", "emotiontalk-recognition", "--phase", "phase", "--overwrite"
    assert contest.cli("import", "table", source, *options, "--output", "..").exit_code == 0
    for folder in (challenge, contest.folder):
        monkeypatch.chdir(folder)
        assert contest.rank(*teams).exit_code == 0
        assert contest.column("team") == ["tries", "always sad"]
    challenge.rename("moved")
    run = contest.rank(*teams)
    assert (run.exit_code, "challenge.txt" in run.stderr) == (3, True)


def test_a_folder_of_teams_is_not_one_team(contest):
    first, second = contest.team("one", range(90)), contest.team("two", range(50))
    file = second / "emotiontalk_pred.csv"
    pd.read_csv(file).to_json(file.with_suffix(".jsonl"), orient="records", lines=True)
    file.unlink()
    run = contest.rank(first.parent)
    assert (run.exit_code, contest.output.exists()) == (2, False)
    assert str(first.parent / "*") in run.stderr
