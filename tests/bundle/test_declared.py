"""Challenges for tracks that are only declared: `init --track`, and what their bundles get."""

import io
import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from PIL import Image

from affectbench import score, validate
from affectbench.declarations.catalogue import catalogue
from affectbench.worker import program

STRESS = """\
title: Stress in $5 <calls>
description: Rate the caller's stress.
item_name: call
id: [call]
files: [weights]
targets:
  stress: {type: number, range: [0, 10]}
  urgent: {type: class, classes: [yes, no]}
scores:
  error: {metric: mae, target: stress}
  agreement: {metric: ccc, target: stress}
  bias: {function: "rules.py:bias", better: lower}
  both: {formula: error + bias, better: lower}
"""
RULES = """\
from pathlib import Path

def bias(truth, prediction):
    weight = float((Path(__file__).parent / "weights/w.txt").read_text())
    return weight * abs(truth["stress"].mean() - prediction["stress"].mean())  # SECRET
"""
AROUSAL = """\
kind: traces
id: [song]
time: {column: second, step: 0.5}
targets: {arousal: {type: number, range: [-1, 1]}}
scores: {fit: {metric: ccc}}
"""
LAUGHS = "kind: intervals\nid: [film]\nscores: {found: {metric: spotting_f1, iou: 0.3}}\n"
OTHER_CORPORA = re.compile(rb"\b(MEGC|MSP|EmotionTalk|SAMM|CASME|GoEmotions|MER2023|ABAW)", re.I)


@pytest.fixture
def declared(tmp_path):
    files = {"stress.yaml": STRESS, "rules.py": RULES, "weights/w.txt": "2.71828"}
    files |= {"arousal/track.yaml": AROUSAL, "laughs.yml": LAUGHS, "notes.txt": ""}
    for name, text in files.items():
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / name).write_text(text)
    return tmp_path / "mine"


def board_of(challenge, name):
    (board,) = challenge.built(name)["leaderboards"]
    sorting = {column["key"]: column["sorting"] for column in board["columns"]}
    return board["columns"][board["primary_index"]]["key"], sorting


def test_help_lists_the_catalogue_and_marks_what_is_second_hand(cli):
    lines = cli("init", "--help", terminal_width=200).output.splitlines()
    for name, track in catalogue().items():
        (line,) = (line for line in lines if line.split()[:1] == [name])
        assert ("(second hand)" in line) == bool(track.second_hand)


def test_a_catalogue_tracks_challenge_names_no_other_corpus(challenge_for):
    challenge = challenge_for("meld")
    assert challenge.build().count("Note") == 0
    assert {path.name for path in challenge.folder.glob("dist/*.zip")} == {"all.zip", "meld.zip"}
    assert challenge.built("meld")["title"] == "DEMO: MELD emotion in conversations"
    paths = [path for path in challenge.folder.rglob("*") if path.is_file()]
    files = {str(path.relative_to(challenge.folder)): path.read_bytes() for path in paths}
    files |= challenge.files("meld")
    assert not [
        name
        for name, content in files.items()
        if not name.endswith((".zip", ".whl", ".png")) and not name.startswith("scoring_program/")
        if OTHER_CORPORA.search(name.encode() + b" " + content)
    ]
    page = files["pages/meld.md"].decode()
    assert "`meld_pred.csv`" in page and "ranked by **Emotion weighted F1**" in page
    assert "Poria et al." in files["pages/citations.md"].decode()


@pytest.mark.slow
def test_an_error_ranks_ascending_and_a_function_stays_with_the_labels(
    challenge_for, declared, tmp_path
):
    challenge = challenge_for(declared / "stress.yaml")
    assert {path.name for path in challenge.folder.glob("tracks/*")} == {
        "stress.yaml",
        "rules.py",
        "weights",
    }
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build()
    sorting = {"error": "asc", "agreement": "desc", "bias": "asc", "both": "asc"}
    assert board_of(challenge, "stress") == ("error", sorting)
    assert board_of(challenge, "all") == ("error", {"error": "asc"})
    files = challenge.files("stress")
    assert [name for name, text in files.items() if b"# SECRET" in text or text == b"2.71828"] == [
        "reference_data/development/stress/rules.py",
        "reference_data/development/stress/weights/w.txt",
    ]
    page = files["pages/stress.md"].decode()
    assert page.startswith("# Stress in &#36;5 &#60;calls&#62;\n") and "lower is better" in page
    assert b"official" not in files["pages/overview.md"] + files["pages/terms.md"]

    shutil.unpack_archive("dist/stress.zip", tmp_path / "zip")
    kit = shutil.copytree(tmp_path / "zip/starting_kit", tmp_path / "kit")
    reference = shutil.copytree(tmp_path / "zip/reference_data/development", tmp_path / "ref")
    entry = Path("starting_kit/examples/stress")
    validate(kit / "examples/development", kit / "development")
    blind = tmp_path / "zip/reference_data/final"
    assert program.main(kit / "examples/final", blind, tmp_path / "output") == 0
    assert json.loads((tmp_path / "output/scores.json").read_text()) == {
        key: 999_999 if way == "asc" else -999_999 for key, way in sorting.items()
    }
    assert program.main(entry, reference, tmp_path / "output") == 0
    scores = json.loads((tmp_path / "output/scores.json").read_text())
    assert scores == score(entry, "reference_data/development").scores and scores["bias"] > 0
    assert score(kit / "demo/weak", kit / "demo/reference").scores.keys() == {"error", "agreement"}


def test_a_table_of_words_stays_with_the_labels(challenge_for, declared, tmp_path):
    (declared / "moods.csv").write_text("word,family\nhappy,up\nsad,down\nSECRETWORD,up\n")
    (declared / "says.yaml").write_text(
        "id: [id]\ntargets: {says: {type: text}}\n"
        "scores: {felt: {metric: emotion_overlap, words: moods.csv}, same: {metric: rouge_1}}"
    )
    challenge = challenge_for(declared / "says.yaml")
    challenge.build("--track", "says")
    files = challenge.files("says")
    holders = [name for name, text in files.items() if b"SECRETWORD" in text]
    assert holders == ["reference_data/development/says/moods.csv"]
    assert b"organizers' own list of words" in files["pages/says.md"]
    shutil.unpack_archive("dist/says.zip", tmp_path / "zip")
    kit = shutil.copytree(tmp_path / "zip/starting_kit", tmp_path / "kit")
    reference = shutil.copytree(tmp_path / "zip/reference_data/development", tmp_path / "ref")
    assert program.main(Path("starting_kit/examples/says"), reference, tmp_path / "output") == 0
    assert json.loads((tmp_path / "output/scores.json").read_text())["felt"] > 0
    assert score(kit / "demo/weak", kit / "demo/reference").scores.keys() == {"same", "overall"}


def test_a_function_that_would_fail_on_the_site_is_found_first(challenge_for, declared):
    challenge = challenge_for(declared / "stress.yaml")
    rules = challenge.folder / "tracks/rules.py"
    rules.write_text(f"import httpx, json, sklearn\n{RULES}")
    assert "imports httpx, which the stock image may lack" in challenge.build("--track", "stress")
    rules.write_text(
        RULES.replace("weight * abs", 'float(prediction["stress"].nunique() - 1) ** -1 * abs')
    )
    assert "A constant entry to stress would fail" in challenge.build("--track", "stress")
    rules.write_text(RULES.replace("def bias", "def other"))
    assert "rules.py" in challenge.refuse("--track", "stress")


def test_traces_and_intervals_get_pages_and_logos_that_files_replace(challenge_for, declared):
    challenge = challenge_for(declared / "arousal/track.yaml", declared / "laughs.yml")
    challenge.build()
    assert list(board_of(challenge, "all")[1]) == ["overall", "fit", "found"]
    files = challenge.files("arousal") | challenge.files("laughs")
    assert b"every 0.5 s of each recording" in files["pages/arousal.md"]
    assert (
        b"| Find the events in each recording. | Spotting F1 at IoU 0.3 |"
        in files["pages/overview.md"]
    )
    assert (
        b"\n\nPredict `arousal` over the course of each recording.\n\n" in files["pages/arousal.md"]
    )
    assert b"`development/laughs/manifest.csv`" in files["pages/laughs.md"]
    assert rb"\ge 0.3$$" in files["pages/laughs.md"]
    logos = [Image.open(io.BytesIO(files[f"logos/{name}.png"])) for name in ("arousal", "laughs")]
    assert logos[0].size == (256, 256) and logos[0].tobytes() != logos[1].tobytes()

    Path("pages/laughs.md").write_text('{% include "pages/shared/track.md" %}\n\n## Prizes\n')
    Image.new("RGB", (9, 9)).save("logos/laughs.png")
    challenge.build("--track", "laughs")
    own = challenge.files("laughs")
    assert b"## Prizes" in own["pages/laughs.md"] and b"## What to send" in own["pages/laughs.md"]
    assert own["logos/laughs.png"] == Path("logos/laughs.png").read_bytes()


def test_after_a_declaration_changes_the_way_to_new_demo_labels_is_named(challenge_for, declared):
    challenge = challenge_for(declared / "arousal/track.yaml")
    Path("tracks/arousal.yaml").write_text(AROUSAL.replace("arousal", "tension"))
    assert "`affectbench demo --output .`" in challenge.refuse()
    assert challenge.cli("demo", "--output", ".").exit_code == 0
    challenge.build("--track", "arousal")


def test_an_error_is_not_averaged_with_other_tracks(challenge_for, declared):
    challenge = challenge_for(declared / "stress.yaml", declared / "laughs.yml")
    assert "There is no all.zip" in challenge.refuse("--track", "all")
    assert "There is no all.zip" in challenge.build()
    assert {path.stem for path in challenge.folder.glob("dist/*.zip")} == {"stress", "laughs"}


def test_a_track_that_is_declared_only_beside_its_labels_gets_its_bundle(challenge):
    folder = challenge.folder / "data/final/laughs"
    folder.mkdir(parents=True)
    (folder / "track.yaml").write_text(
        LAUGHS.replace("}}", "}, " + "x" * 37 + ": {formula: found}}")
    )
    (folder / "labels.csv").write_text("film,onset,offset\na,1,5\nb,7,9\n")
    assert "cannot be on the leaderboard" in challenge.build("--data", "data")
    assert board_of(challenge, "laughs") == ("found", {"found": "desc"})
    assert "pages/laughs.md" in [page["file"] for page in challenge.built("laughs")["pages"]]


def test_a_track_cannot_take_the_name_of_a_general_page(challenge):
    (challenge.folder / "tracks").mkdir()
    (challenge.folder / "tracks/rules.yaml").write_text(LAUGHS)
    challenge.labels("meld")
    assert "'rules' cannot name a track" in challenge.refuse("--data", "data")


def test_a_first_class_track_keeps_its_own_page_and_labels(challenge_for, checkout):
    challenge = challenge_for("megc-str")
    labels = "reference_data/development/megc-str/labels.csv"
    challenge.build("--track", "megc-str")
    files = challenge.files("megc-str")
    assert files[labels] == (checkout / labels).read_bytes()
    assert b"Worked example" in files["pages/megc-str.md"]
    assert board_of(challenge, "megc-str")[0] == "str_strs"


def test_the_two_sources_of_competition_yaml_have_the_same_keys(challenge_for, checkout):
    ours, full = challenge_for("meld").content, (checkout / "competition.yaml").read_bytes()
    full = yaml.safe_load(full)
    assert list(ours) == list(full)
    assert [key for key in full if ours[key] != full[key]] == [
        *("title", "description", "pages", "leaderboards", "affectbench")
    ]


@pytest.mark.parametrize(
    ("tracks", "code", "words"),
    [
        (["mled"], 2, "'meld'"),
        (["none.yaml"], 2, "no file none.yaml"),
        (["megc-vqa", "megc2026-vqa"], 3, "both have the score key"),
        (["stress.yaml"], 3, "rules.py is missing"),
        (["laughs.yml", "arousal/laughs.yaml"], 2, "two tracks are called laughs"),
        (["data.yaml"], 3, "'data' cannot name a track"),
        (["arousal/laughs.yaml"], 3, "line 1, knd"),
    ],
)
def test_a_refused_init_writes_nothing(cli, declared, monkeypatch, tracks, code, words):
    monkeypatch.chdir(declared)
    Path("rules.py").unlink()
    Path("data.yaml").write_text(LAUGHS)
    Path("arousal/laughs.yaml").write_text(LAUGHS.replace("kind", "knd"))
    result = cli("init", "new", *(f"--track={track}" for track in tracks))
    assert (result.exit_code, words in result.output) == (code, True), result.output
    assert not Path("new").exists()


def test_init_takes_a_declaration_that_is_already_in_the_folder(cli, tmp_path):
    (tmp_path / "tracks").mkdir()
    (tmp_path / "tracks/laughs.yaml").write_text(LAUGHS)
    (tmp_path / "laughs.yaml").write_text(f"title: Another\n{LAUGHS}")
    assert cli("init", tmp_path, "--track", tmp_path / "laughs.yaml").exit_code == 2
    assert cli("init", tmp_path, "--track", tmp_path / "tracks/laughs.yaml").exit_code == 0
    assert (tmp_path / "tracks/laughs.yaml").read_text() == LAUGHS


@pytest.mark.slow
def test_a_model_may_write_the_layout_and_long_titles_stay_apart(challenge_for, cli, tmp_path):
    (tmp_path / "lines.yaml").write_text(
        "id: [id]\nfile: answer.txt\nlayout: {header: [level], set: {id: '{row}'}}\n"
        "targets: {level: {type: number}}\nscores:\n"
        "  mae: {metric: mae, title: The error of the level on each of the items}\n"
        "  rmse: {metric: rmse, title: The error of the level on each of the squares}\n"
    )
    challenge = challenge_for(tmp_path / "lines.yaml")
    challenge.edit("code_entries: false", "code_entries: true")
    Path("dev.txt").write_text("".join(f"{at + 0.5}\n" for at in range(30)))
    options = "--track lines --header level --set id={row} --output data"
    cli("import", "table", "dev.txt", *options.split())
    challenge.build("--data", "data")
    (board,) = challenge.built("lines")["leaderboards"]
    assert [column["title"] for column in board["columns"]] == ["mae", "rmse"]
    Path("entry").mkdir()
    Path("entry/model.py").write_text(
        "def predict(track, input_dir, output_dir):\n"
        "    (output_dir / 'answer.txt').write_text('\\n'.join(map(str, range(30))))\n"
    )
    cli("dry-run", "dist/lines.zip", "entry", "--worker", "later", "--output", "run")
    assert json.loads(Path("run/scores.json").read_text())["mae"] == 0.5
