"""In a repository, the commands stage nothing private and replace only their own kind of file."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest

from affectbench import write_entry
from affectbench.files import zips
from plans import omit_baselines
from repository import Repository

TRACK = """
title: Explain the feeling
id: [clip]
targets: {answer: {type: text}}
scores: {rouge: {metric: rouge_l, target: answer}}
"""
CLIPS = [f"clip{number}" for number in range(12)]
FINAL = "--reference", "data/final"
IMPORT = "import", "table", "data/raw/why_pred.csv", "--track", "why", "--phase", "final"
# Each command, with the files that it writes into its --output.
WRITERS = {
    (*IMPORT, "--overwrite"): ["import-why-final.csv"],
    ("bundle", "--data", "data", "--track", "why"): ["why.zip"],
    ("audit", "--data", "data"): ["audit.html"],
    ("score", "data/a", *FINAL): ["scores.json", "details.json", "detailed_results.html"],
    ("score", "data/a", *FINAL, "--diagnostics"): ["detailed_results.html"],
    ("judge", "data/a", "data/b", *FINAL, "--overwrite"): [*("judge-1.html", "private-key.json")],
    ("rank", "data/a", "data/b", *FINAL, "--resamples", "200"): [
        *("ranking.csv", "scores.csv", "comparisons.csv", "ranking.tex", "ranking.html")
    ],
}
DRY_RUN = "dry-run", "dist/why.zip", "data/a", "--worker", "v1.25"
OWN = {
    ".json": '{"accuracy": 0.9}',
    ".csv": "track,team,points\nwhy,a,3\n",
    ".html": "<!doctype html>\n<title>Mine</title>",
}


def put_tables():
    for name, text in {"raw": "the brows of {} rise", "a": "{} frowns", "b": "brows, {}"}.items():
        rows = pd.DataFrame({"clip": CLIPS, "answer": [text.format(clip) for clip in CLIPS]})
        Path("data", name).mkdir(parents=True)
        rows.to_csv(f"data/{name}/why_pred.csv", index=False)


@pytest.fixture
def run(cli):
    def run(*arguments, code=0):
        result = cli(*arguments)
        assert result.exit_code == code, result.output
        return result.output

    return run


@pytest.fixture
def repository(run, tmp_path, monkeypatch, no_wheels):
    """It had a .gitignore before `init .`, and has raw files in data/."""
    monkeypatch.chdir(tmp_path)
    Path(".gitignore").write_text("*.log\n!*.csv\n!*.zip")
    Path("why.yaml").write_text(TRACK)
    repository = Repository(tmp_path)
    run("init", ".", "--track", "why.yaml")
    omit_baselines()
    put_tables()
    return repository


@pytest.mark.slow
def test_git_stages_the_challenge_and_nothing_private(repository, run):
    staged = repository.add_all()
    assert staged == {name for name in repository.files() if not name.startswith("data/")}
    assert {"competition.yaml", "pages/rules.md", "reference_data/final/why/labels.csv"} < staged
    assert Path(".gitignore").read_text().startswith("*.log\n!*.csv\n!*.zip\n")

    run(*IMPORT, "--output", "data")
    run("bundle", "--data", "data")
    for at, command in enumerate(WRITERS):
        run(*command, "--output", f"new [{at}]/#out")
    assert not repository.add_all()

    for command in (*WRITERS, DRY_RUN):
        run(*command, "--output", ".")
    for command in WRITERS:
        run(*command, "--output", "pages")
    Path("pages/mine.csv").write_text("mine")
    Path("pages/judge-1 (2).csv").write_text("ratings")
    assert repository.add_all() == {".gitignore", "pages/.gitignore", "pages/mine.csv"}


def test_an_import_covers_the_raw_files_of_an_older_challenge(repository, run):
    Path(".gitignore").write_text("*.log\n")
    run(*IMPORT, "--output", "data")
    assert not any(name.startswith("data/") for name in repository.add_all())


def test_real_labels_do_not_land_in_tracked_files(repository, run):
    repository.add_all()
    before = repository.files()
    for overwrite in ([], ["--overwrite"]):
        assert "--output data" in run(*IMPORT, "--output", "reference_data", *overwrite, code=2)
    assert repository.files() == before

    repository.git("rm", "-r", "--cached", "reference_data")
    run(*IMPORT, "--output", "reference_data", "--overwrite")
    assert not any(b"clip1" in repository.files()[name] for name in repository.add_all())


def test_tracked_scores_are_replaced_but_not_by_diagnostics(repository, run):
    run(*IMPORT, "--output", "data")
    score = "score", "data/a", *FINAL, "--output", "out"
    run(*score)
    repository.git("add", "-f", "out")
    run(*score)
    before = repository.files()
    assert "git tracks" in run(*score, "--diagnostics", code=2)
    assert repository.files() == before


def test_a_file_of_the_users_stops_each_command_before_it_changes_anything(repository, run):
    run(*IMPORT, "--output", "data")
    run("bundle", "--data", "data", "--track", "why")
    failing = {("score", "why.yaml", *FINAL): ["details.json"], DRY_RUN: ["scores.json"]}
    for command, names in (WRITERS | failing).items():
        for name in names:
            Path(name).write_text(OWN.get(Path(name).suffix, "mine"))
            before = repository.files()
            assert f"{name}: this is not an output" in run(*command, "--output", ".", code=2)
            assert repository.files() == before
            Path(name).unlink()


def test_other_scores_beside_our_details_and_other_pages_beside_the_judges_stay(repository, run):
    run(*IMPORT, "--output", "data")
    score = "score", "data/a", *FINAL, "--output", "out"
    run(*score)
    for name in ("scores.json", "judge-9.html"):
        Path("out", name).write_text(OWN[Path(name).suffix])
    run(*score, code=2)
    run("judge", "data/a", "data/b", *FINAL, "--output", "out")
    assert Path("out/scores.json").read_text() == OWN[".json"]
    assert Path("out/judge-9.html").exists()


def test_an_entry_replaces_only_an_entry(repository, run):
    run(*IMPORT, "--output", "data")
    run("bundle", "--data", "data", "--track", "why")
    pack = "pack", "data/a", "--reference", "dist/why.zip", "--output"
    run(*pack, "entry.zip")
    (name,) = zipfile.ZipFile("entry.zip").namelist()
    zips.write(Path("code.zip"), {"model.py": b"", name: b""})
    zips.write(Path("earlier.zip"), {"another_track.csv": b""})
    for target, members in {"by hand": [name], "notes": [name, "notes.txt"]}.items():
        with zipfile.ZipFile(f"{target}.zip", "w") as archive:
            for member in members:
                archive.writestr(member, "mine")
    Path("text.zip").write_text("mine")

    before, rows = repository.files(), pd.read_csv("data/a/why_pred.csv")
    for target in ("dist/why.zip", "code.zip", "notes.zip", "text.zip"):
        assert "not an output" in run(*pack, target, code=2)
        with pytest.raises(ValueError, match="not an output"):
            write_entry(rows, "data/final", target)
    run("pack", "entry.zip", *FINAL, "--output", "entry.zip", code=2)
    assert repository.files() == before
    for target in ("earlier.zip", "by hand.zip"):
        run(*pack, target)
        assert Path(target).read_bytes() == before["entry.zip"]
        write_entry(rows, "data/final", target)


SMALL = "msp-podcast-categorical"
ENTRY = f"starting_kit/examples/{SMALL}", "--reference", "reference_data/development", "--output"
RELEASED = [
    ("bundle", "--track", SMALL, "--output", "out"),
    ("audit", "--data", "few", "--output", "out"),
    ("score", *ENTRY, "out"),
    ("rank", *ENTRY, "out"),
    ("pack", *ENTRY, "out/entry.zip"),
    ("demo", "--output", "."),
]


@pytest.mark.slow
@pytest.mark.parametrize("commit", ["4881935", "3be89e5"])
def test_a_releases_outputs_are_our_own(run_release, run, monkeypatch, no_wheels, commit):
    script = f"""
import shutil
from affectbench_toolkit.bundle import wheels
from affectbench_toolkit.cli import main

wheels.wheel_files = lambda names, say: {{}}
main(["init", "."], standalone_mode=False)
shutil.copytree("reference_data/final/{SMALL}", "few/final/{SMALL}")
for arguments in {RELEASED}:
    main(list(arguments), standalone_mode=False)
"""
    monkeypatch.chdir(run_release(script, commit))
    for arguments in RELEASED:
        run(*arguments)
