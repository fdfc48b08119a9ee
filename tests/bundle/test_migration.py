"""Challenge folders that the releases really made, as they are and edited."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from affectbench_toolkit.challenge.overlay import defaults
from killing import contents

pytestmark = pytest.mark.slow
TRACK, BASELINES = "msp-podcast-categorical", "starting_kit/baselines"
# Between them, these have every page.
BUNDLES = ("all", TRACK, "msp-podcast-attributes")
INIT = "from affectbench_toolkit.cli import main; main(['init', '.'])"


@pytest.fixture(scope="module", params=["4881935", "3be89e5"])
def laid_out(run_release, request):
    """The fixture `challenge` is a copy of this."""
    return run_release(INIT, request.param)


def append(name, text="\n# Our own.\n"):
    with Path(name).open("a", encoding="utf-8") as file:
        file.write(text)


def built(challenge, name=TRACK):
    output = challenge.build("--track", name)
    return challenge.files(name), output


def test_unedited_copies_give_way_to_todays_files(challenge):
    for path in (*Path().rglob("*.md"), *Path().rglob("*.py")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = contents(challenge.folder)
    files, output = built(challenge)
    assert "Note" not in output
    shutil.rmtree("dist")
    assert contents(challenge.folder) == before
    for part in ("pages", "starting_kit", "scoring_program", "ingestion_program"):
        shutil.rmtree(part)
    assert built(challenge)[0] == files


@pytest.mark.parametrize("edited", ["**/*.md", "*.md", "*/*.md", "m*.md"])
def test_edited_pages_keep_their_effect_beside_todays(challenge, edited):
    """Each edit goes where it shows: into the file's first macro, or else to its end."""
    marks = {}
    for path in (*Path("pages").glob(edited), Path("starting_kit/README.md")):
        if path.stem not in ("track", "metrics") and path != Path("pages/README.md"):
            marks[path] = mark = f"Our own {len(marks)}."
            text, end = path.read_text("utf-8"), "{% endmacro %}"
            is_shared = len(path.parts) == 3 and end in text
            at = text.rindex(end) if is_shared else len(text)
            path.write_text(f"{text[:at]}\n{mark}\n{text[at:]}", "utf-8")
    shown = []
    for name in BUNDLES:
        files, _ = built(challenge, name)
        shown += [text.decode() for file, text in files.items() if file.endswith(".md")]
        assert files["pages/citations.md"].count(b"## MEGC") <= 1
    assert [path for path, mark in marks.items() if mark not in "".join(shown)] == []


def test_a_new_tracks_page_can_use_edited_tables(challenge):
    append("pages/shared/tables.md")
    Path("tracks").mkdir()
    Path("tracks/moods.yaml").write_text(
        "id: [clip]\ntargets: {mood: {type: number}}\nscores: {ccc: {metric: ccc, target: mood}}"
    )
    assert challenge.cli("demo", "--output", ".", "--track", "moods").exit_code == 0
    assert b"`ccc`" in built(challenge, "moods")[0]["pages/moods.md"]


def test_every_released_page_has_a_successor(challenge):
    """Otherwise an edit to it would have no effect."""
    names = {path.as_posix() for path in Path("pages").rglob("*.*")} - defaults().keys()
    assert {name.replace("shared", "corpora") for name in names} <= defaults().keys()


def test_added_and_deleted_files_keep_their_effect(challenge):
    shutil.rmtree(BASELINES)
    Path("pages/style.css").unlink()
    Path("starting_kit/tips.md").write_text("Tips")
    shutil.copy("logos/megc-str.png", f"logos/{TRACK}.png")
    files, _ = built(challenge)
    assert files["starting_kit/tips.md"] == b"Tips"
    assert files[f"logos/{TRACK}.png"] == Path("logos/megc-str.png").read_bytes()
    assert b"<style>" not in files["pages/faq.md"]
    assert not any(name.startswith(BASELINES) for name in files)
    challenge.edit("\naffectbench:\n", "\naffectbench:\n  omit: []\n")
    assert f"{BASELINES}/__main__.py" in built(challenge)[0]


def test_no_edit_of_a_baseline_is_lost_and_the_kit_runs(challenge, tmp_path):
    edited = [path.as_posix() for path in Path(BASELINES).rglob("*.py")]
    for name in (*edited, f"{BASELINES}/mine.py"):
        append(name)
    files, output = built(challenge)
    assert f"{BASELINES}/mine.py" in files
    for name in edited:
        is_beside = f"you edited {name} " in output
        assert files[name + ".txt" * is_beside] == Path(name).read_bytes()
    shutil.unpack_archive(f"dist/{TRACK}.zip", tmp_path / "bundle")
    command = [sys.executable, "-m", "baselines", "train", "--help"]
    subprocess.run(command, cwd=tmp_path / "bundle/starting_kit", check=True)


def test_an_edited_program_stops_the_build_until_the_change_is_carried_over(challenge, tmp_path):
    append(name := "ingestion_program/ingest.py")
    assert f"you edited {name} " in challenge.refuse()
    assert challenge.cli("customize", name).exit_code == 2
    shutil.move("ingestion_program", tmp_path)
    assert challenge.cli("customize", name, "pages/faq.md").exit_code == 0
    assert Path("pages/faq.md").read_bytes() == defaults()["pages/faq.md"].read_bytes()
    append(name)
    assert built(challenge)[0][name] == Path(name).read_bytes()
