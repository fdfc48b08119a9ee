"""A challenge folder holds the organizer's files, and the installation gives the others."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from affectbench.declarations.catalogue import catalogue
from affectbench_toolkit.synthetic.media import write_set
from declared_tracks import DECLARATIONS, track_named

TRACK = "msp-podcast-categorical"


def append(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with Path(name).open("a", encoding="utf-8") as file:
        file.write(text)


@pytest.mark.parametrize("name", ["megc-str", "meld", next(iter(DECLARATIONS))])
def test_a_new_folder_has_few_files_and_no_python(challenge_for, tmp_path, name):
    if name not in catalogue():
        track_named(name, tmp_path)
        name = tmp_path / f"{name}.yaml"
    files = [path for path in challenge_for(name).folder.rglob("*") if path.is_file()]
    assert len(files) <= 15
    assert not [path for path in files if path.suffix in (".py", ".ipynb")]
    assert {"terms.md", "data.md"} < {path.name for path in files}


def test_a_default_is_copied_in_then_edited_and_never_overwritten(challenge_for, cli):
    challenge = challenge_for("meld")
    challenge.build("--track", "meld")
    before = challenge.files("meld")
    names = ["pages/submitting.md", "pages/meld.md", "pages/shared/tables.md"]
    names += ["starting_kit/README.md", "scoring_program/score.py"]
    names += ["starting_kit/baselines/console.py"]
    assert set(names) < set(cli("customize").output.split())
    assert cli("customize", *names).exit_code == 0
    challenge.build("--track", "meld")
    assert challenge.files("meld") == before

    names.remove("pages/shared/tables.md")
    for name in names:
        append(name, "\n# Our own.\n")
    refused = cli("customize", "pages/faq.md", names[0])
    assert refused.exit_code == 2 and names[0] in refused.output
    assert not Path("pages/faq.md").exists()
    assert "pages/faq.md" in cli("customize", "pages/fag.md").output
    challenge.build("--track", "meld")
    after = challenge.files("meld")
    assert {name for name in after if after[name] != before[name]} == set(names)
    assert all(b"# Our own." in after[name] for name in names)


def test_omitted_files_stay_out_and_a_misspelt_one_stops_the_build(challenge_for):
    challenge = challenge_for("meld")
    challenge.edit("  public: []", "  omit: [starting_kit/baselines/, starting_kit/walkthrough]")
    assert "omit[1]: there is no starting_kit/walkthrough." in challenge.refuse()
    challenge.edit("walkthrough]", "walkthrough.ipynb]")
    challenge.build("--track", "meld")
    assert not [
        name for name in challenge.files("meld") if "/baselines/" in name or "ipynb" in name
    ]


def test_the_organizers_logo_comes_before_ours_for_the_track(challenge_for, checkout):
    challenge, ours = challenge_for(TRACK), f"logos/{TRACK}.png"
    challenge.build("--track", TRACK)
    assert challenge.files(TRACK)[ours] == (checkout / ours).read_bytes()
    Image.new("RGB", (9, 9)).save("logos/all.png")
    challenge.build("--track", TRACK)
    assert challenge.built(TRACK)["image"] == "logos/all.png"


def test_another_track_of_a_built_in_name_does_not_get_our_page(challenge_for, tmp_path):
    (tmp_path / "megc-str.yaml").write_text("extends: ravdess\n")
    challenge = challenge_for(tmp_path / "megc-str.yaml")
    challenge.build("--track", "megc-str")
    pages = [text for name, text in challenge.files("megc-str").items() if name.endswith(".md")]
    assert b"SAMM" not in b"".join(pages[:7])


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("scoring_program/score.py", "from affectbench.gone import main", "affectbench.gone.main"),
        ("starting_kit/baselines/mine.py", "from affectbench import gone", "affectbench.gone"),
        ("starting_kit/baselines/mine.py", "from .gone import it", "baselines.gone.it"),
        ("starting_kit/baselines/console.py", "", "baselines.console.InputError"),
        ("ingestion_program/ingest.py", "def (", "ingest.py cannot run"),
    ],
)
def test_code_that_would_fail_on_import_stops_the_build(challenge, name, code, words):
    challenge.edit("  omit: [starting_kit/baselines]\n", "")
    append(name, code)
    assert words in challenge.refuse()


@pytest.mark.slow
def test_a_folder_outlives_the_renaming_of_a_module(challenge_for, checkout, tmp_path):
    challenge, copy = challenge_for(TRACK), tmp_path / "copy"
    parts = ("scoring_program", "toolkit", "starting_kit", "ingestion_program", "pages", "logos")
    for part in parts:
        shutil.copytree(checkout / part, copy / part)
    shutil.copy(checkout / "competition.yaml", copy)
    # The baselines, the builder and the scorer all import this one.
    (module,) = (copy / "scoring_program").rglob("problems.py")
    old = ".".join(module.with_suffix("").relative_to(copy / "scoring_program").parts)
    module.rename(module.with_stem("renamed"))
    importing = [path for path in copy.rglob("*.py") if old in path.read_text("utf-8")]
    assert any("baselines" in path.parts for path in importing)
    for path in importing:
        new = old.replace("problems", "renamed")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    def run(*arguments, cwd, path):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
        command = [sys.executable, "-m", *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    packages = [copy / "scoring_program", copy / "toolkit"]
    run("affectbench_toolkit", "bundle", "--track", TRACK, cwd=challenge.folder, path=packages)
    shutil.unpack_archive(f"dist/{TRACK}.zip", tmp_path / "bundle")
    kit, installed = tmp_path / "bundle/starting_kit", tmp_path / "installed"
    shutil.unpack_archive(next(kit.glob("*.whl")), installed, "zip")
    assert list(installed.rglob("renamed.py")) and not list(installed.rglob("problems.py"))
    write_set(catalogue()[TRACK], tmp_path, "train", 6)
    train = ("train", TRACK, "--data", tmp_path / "train", "--output", "model.npz")
    run("baselines", *train, cwd=kit, path=[installed])
    assert (kit / "model.npz").is_file()
