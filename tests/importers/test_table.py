"""`import table`, on made-up files in the shapes that real corpora have."""

import json
import shlex

import openpyxl
import pytest

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench.files import atomic

WHOLE = ("--phase", "final")
CLIPS = """
id: [clip]
targets:
  emotion: {type: class, classes: [angry, happy, sad]}
  valence: {type: number, range: [-5, 5], ignore: [-10]}
scores:
  acc: {metric: accuracy, target: emotion}
  mae: {metric: mae, target: valence}
"""
TABLE = "clip,emotion,valence\n007,happy,2.5\n008,sad,-1\n009,angry,-10\n"
ROWS = [["007", "happy", "2.5"], ["008", "sad", "-1"], ["009", "angry", "-10"]]


@pytest.fixture
def table(importing, tmp_path):
    """Imports for a track declared in `clips.yaml`, or for the built-in `track`."""

    def run(*options, declaration=CLIPS, track=None, code=0):
        (tmp_path / "clips.yaml").write_text(declaration)
        return importing.run(
            "table", "--track", track or tmp_path / "clips.yaml", *options, code=code
        )

    return run


def rows(importing, phase="final", track="clips"):
    return importing.labels(phase, track).to_numpy().tolist()


def one_target(target, metric):
    return f"id: [clip]\ntargets:\n  y: {target}\nscores:\n  s: {{metric: {metric}, target: y}}\n"


def test_the_output_scores_by_itself(importing, table, tmp_path):
    (tmp_path / "rules.py").write_text(
        "def rule(truth, given):\n    return truth.age.astype(int).sum()"
    )
    source = importing.put("labels.csv", "clip,emotion,valence,age\n1,happy,2,30\n2,sad,1,12\n")
    table(*WHOLE, "--keep", "age", declaration=CLIPS + "  own: {function: 'rules.py:rule'}\n")
    (tmp_path / "rules.py").unlink()
    (tmp_path / "clips.yaml").unlink()
    entry = source.rename(tmp_path / "clips_pred.csv")
    scores = affectbench.score(entry, importing.output / "final").scores
    assert (scores["acc"], scores["mae"], scores["own"]) == (1, 0, 42)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", "Labels\n\nClip;Emotion;Valence\n007;happy;2,5\n008;sad;-1\n009;angry;-10\n", ""),
        ("a.csv", TABLE + "Total,,-8.5\n", ""),
        ("a.csv", TABLE + "008,sad,-1\n", ""),
        ("a.csv", TABLE + "010,xxx,0\n", "--drop emotion=XXX"),
        ("a.csv", TABLE.replace("\n", ",ok\n") + "010,sad,0,no\n", "--drop OK=no"),
        ("a.csv", TABLE.replace("clip,emotion", "id,y"), "--rename id=clip --rename y=emotion"),
        (
            "a.csv",
            "clip,valence,emotion\n007,happy,2.5\n008,sad,-1\n009,angry,-10\n",
            "--rename valence=emotion --rename emotion=valence",
        ),
        ("a.txt", "007;happy;2,5;\n008;sad;-1;\n009;angry;-10;", "--header clip,emotion,valence"),
        ("a.txt", "007 happy 2.5\n008 sad -1\n009 angry -10", "--header clip,emotion,valence"),
        ("a.csv", TABLE.replace("clip,emotion,", ""), "--header clip,emotion,valence --skip 1"),
        (
            "a.csv",
            "n,emotion,valence\n7,2,2.5\n8,3,-1\n9,1,-10",
            "--set clip={n:03} --class-numbers 1",
        ),
        (
            "a.csv",
            "path,valence\nx/007-happy.wav,2.5\nx/008-sad.wav,-1\ny/009-angry.wav,-10",
            "--extract path=*/{clip}-{emotion}.wav",
        ),
        (
            "a.tsv",
            'clip\ttext\temotion\tvalence\n007\t"So\thappy\t2.5\n'
            '008\tso"\tsad\t-1\n009\t"a" b\tangry\t-10',
            "",
        ),
        (
            "a.csv",
            'clip,text,emotion,valence\n007,"So\nwell, so",happy,2.5\n008,,sad,-1\n009,,angry,-10',
            "",
        ),
        (
            "a.jsonl",
            "\n".join(
                json.dumps({"clip": c, "emotion": e, "valence": float(v), "more": {"a": [1]}})
                for c, e, v in ROWS
            ),
            "",
        ),
    ],
    ids=range(15),
)
def test_forms_of_one_table(importing, table, name, content, options):
    importing.put(name, content)
    table(*WHOLE, *options.split())
    assert rows(importing) == ROWS


def test_a_workbook_with_a_sheet_of_notes(importing, table):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Labels")
    for row in (["clip", "y", "valence"], *([c, e, float(v)] for c, e, v in ROWS)):
        sheet.append(row)
    book.save(importing.source / "book.xlsx")
    table(*WHOLE, "--rename", "y=emotion")
    assert rows(importing) == ROWS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("\n" + TABLE + "001,secret,0\n", "", "a.csv, line 6, column emotion"),
        (TABLE + "001,sad,77\n", "", "a.csv, line 5, column valence"),
        ("1,sad,0\n2,secret,0", "--header clip,emotion,valence", "a.csv, line 2, column emotion"),
        ("1,secret\n", "--header clip,emotion,valence", "another number of cells"),
        (TABLE + "007,sad,2.5\n", "", "Rows for one item differ"),
        (TABLE + ",sad,2.5\n", "", "a.csv, line 5, column clip"),
        (TABLE.replace("emotion", "secret"), "", "--rename"),
        (TABLE, "--set clip=", "column clip"),
        (TABLE, "--rename clip=group", "column clip"),
        (TABLE, "--set group={actor}", "column actor"),
        (TABLE, "--extract clip=x{group}", "does not fit the pattern"),
        ("clip,emotion,valence\n1,0,0\n2,2,0\n", "", "--class-numbers"),
        ("clip,emotion,valence\n1,0,0\n2,2,0\n", "--class-numbers 1", "a.csv, line 2"),
        ("clip,emotion,valence\n", "", "No row is left"),
    ],
    ids=range(14),
)
def test_a_fault_names_the_source_and_no_label(importing, table, content, options, message):
    importing.put("a.csv", content)
    said = table(*WHOLE, *options.split(), code=3)
    assert message in said and "secret" not in said and "77" not in said
    assert not importing.output.exists()


@pytest.mark.parametrize(
    "options",
    ["--rename emotion=label", "--rename y", "--set clip={a", "--set clip=a --rename b=clip"],
)
def test_wrong_usage(importing, table, options):
    importing.put("a.csv", TABLE)
    table(*WHOLE, *options.split(), code=2)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["joy;Fear", "", "pride"], ""),
        (["['joy', 'fear']", "[]", "['proud']"], ""),
        (["0,1", "", "2"], "--class-numbers 0"),
        (["[1 2]", "[]", "[3]"], "--class-numbers 1"),
        ([["joy", "fear"], [], ["pride"]], ""),
        ([[0, 1], [], [2]], "--class-numbers 0"),
        ([[1, 1, 0], [0, 0, 0], [0, 0, 1]], ""),
    ],
    ids=range(7),
)
def test_labels_listed_in_one_column(importing, table, cells, options):
    importing.put("a.json", json.dumps([{"clip": n, "y": y} for n, y in enumerate(cells)]))
    declaration = one_target("{type: labels, columns: [joy, fear, pride]}", "micro_f1")
    table(*WHOLE, *options.split(), declaration=declaration)
    assert ["".join(row[1:]) for row in rows(importing)] == ["110", "000", "001"]


@pytest.mark.parametrize(
    ("target", "metric", "cell", "expected"),
    [
        ("{type: set}", "item_f1", "['calm', 'let down']", [["1", "calm;let down"]]),
        ("{type: set, separator: '|'}", "item_f1", ["calm", "sad"], [["1", "calm|sad"]]),
        (
            "{type: text}",
            "rouge_l",
            ["Calm; quiet.", "Sad."],
            [["1", "Calm; quiet."], ["1", "Sad."]],
        ),
    ],
)
def test_lists_of_words_and_of_references(importing, table, target, metric, cell, expected):
    importing.put("a.jsonl", json.dumps({"clip": 1, "y": cell}))
    table(*WHOLE, declaration=one_target(target, metric))
    assert rows(importing) == expected


def test_partitions_in_file_names_may_share_ids(importing, table):
    header = "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n"
    for name, emotion in {"train": "not read", "dev": "joy", "test": "fear"}.items():
        importing.put(f"{name}_sent_emo.csv", f'{header}1,"Oh, no",A,{emotion},neutral,4,0\n')
    importing.put("README.txt", "About these files")
    made = ("--set", "id=dia{Dialogue_ID}_utt{Utterance_ID}", "--rename", "Dialogue_ID=dialogue")
    assert "Partitions left out: train." in table(*made, track="meld")
    assert rows(importing, "development", "meld") == [["dia4_utt0", "4", "joy", "neutral", "A"]]
    assert rows(importing, "final", "meld")[0][2] == "fear"
    assert [path.name for path in (importing.output / "final/meld").iterdir()] == ["labels.csv"]


def test_texts_go_beside_the_labels_and_hold_none(importing, table):
    importing.put("a.csv", 'clip,Utterance,emotion,valence\n1,"Oh, no",sad,0\n')
    table(*WHOLE, "--text", "Emotion", code=2)
    table(*WHOLE, "--text", "utterance")
    texts = importing.labels("final", "clips", "media/transcription.csv")
    assert texts.to_dict("list") == {"name": ["1"], "text": ["Oh, no"]}
    assert rows(importing) == [["1", "sad", "0"]]


@pytest.mark.parametrize(
    "option", ["--rename=tag=emotion", "--set=emotion={tag}", "--extract=tag={emotion}"]
)
def test_a_column_that_a_label_is_made_from_is_no_text(importing, table, option):
    importing.put("a.csv", "clip,tag,valence\n1,sad,0\n")
    assert "holds a label" in table(*WHOLE, option, "--text", "tag", code=2)


@pytest.mark.parametrize(
    ("column", "names"), [("frame", ["a"]), ("question", ["a"]), ("turn", ["a_1", "a_2"])]
)
def test_texts_have_the_names_that_the_baselines_look_for(importing, table, column, names):
    importing.put("a.csv", f"clip,{column},y,said\na,1,0,Hi\na,2,1,Hi\n")
    declaration = one_target("{type: number}", "mae").replace("[clip]", f"[clip, {column}]")
    table(*WHOLE, "--text", "said", declaration=declaration)
    assert list(importing.labels("final", "clips", "media/transcription.csv")["name"]) == names
    importing.put("a.csv", f"clip,{column},y,said\na,1,0,Hi\na,2,1,Bye\n")
    said = table(*WHOLE, "--text", "said", "--overwrite", declaration=declaration)
    assert ("has a second text" in said) == (len(names) == 1)


def test_partitions_with_other_names_are_listed_and_can_be_chosen(importing, table):
    for number in (1, 2):
        importing.put(
            f"test-labels/test{number}-label.csv", f"name,discrete,valence\ns{number},sad,1"
        )
    assert "left out: test1, test2" in table(track="mer2023", code=3)
    table("--phase", "test1=development,test2=final", track="mer2023")
    assert rows(importing, "final", "mer2023") == [["s2", "sad", "1"]]


def test_a_name_and_a_folder_that_state_two_partitions(importing, table):
    for number, file in enumerate(("dev/a.csv", "test/b_test.csv", "train/c_test.csv")):
        importing.put(file, f"clip,emotion,valence\n{number},sad,0\n")
    assert "c_test.csv is test by its name and train by its folder" in table(code=3)


def test_a_column_of_partitions(importing, table):
    importing.put("a.csv", "clip,emotion,valence,Split\n1,sad,0,Train\n2,sad,0,Val\n3,sad,0,test\n")
    assert "has partitions" in table(*WHOLE, code=2)
    table("--phase", "dev=open")
    assert rows(importing, "open") == [["2", "sad", "0"]]
    table(*WHOLE, "--set", "split=")
    assert len(rows(importing)) == 3


def test_a_file_for_each_video_with_a_row_for_each_frame(importing, table):
    for video in ("a", "b"):
        importing.put(f"Validation_Set/{video}.txt", "y\n0.5\n0.25\n")
    declaration = one_target("{type: number}", "ccc").replace("[clip]", "[video, frame]")
    table("--set", "video={file}", "--set", "frame={row}", declaration=declaration)
    assert rows(importing, "development")[1:3] == [["a", "2", "0.25"], ["b", "1", "0.5"]]


@pytest.mark.parametrize(("column", "sizes"), [("group", 20), ("speaker", 20), ("other", 18)])
def test_a_split_keeps_groups_or_subjects_whole(importing, table, column, sizes):
    lines = "".join(f"{n},sad,0,{n // 10}\n" for n in range(60))
    importing.put("a.csv", f"clip,emotion,valence,{column}\n{lines}")
    table("--split", "a=30,b=70")
    assert len(rows(importing, "a")) == sizes and len(rows(importing, "b")) == 60 - sizes


def test_a_split_keeps_a_subject_whole_however_it_is_spelled(importing, table):
    lines = (f"{n},sad,0,{name}\n" for n, name in enumerate(["Ann", "ann", "01", "1"]))
    importing.put("a.csv", "clip,emotion,valence,speaker\n" + "".join(lines))
    table("--split", "a=1,b=3")
    assert {row[-1] for row in rows(importing, "a")} in ({"Ann", "ann"}, {"01", "1"})


def test_a_challenges_own_track_is_copied_only_outside_it(importing, cli, tmp_path, monkeypatch):
    source, challenge = importing.put("a.csv", TABLE), tmp_path / "challenge"
    (challenge / "tracks").mkdir(parents=True)
    (challenge / "competition.yaml").write_text("title: Clips\n")
    (challenge / "tracks" / "clips.yaml").write_text(CLIPS)
    monkeypatch.chdir(challenge)
    for output, copied in (("data", False), ("../data", True)):
        result = cli("import", "table", source, "--track", "clips", *WHOLE, "--output", output)
        assert result.exit_code == 0, result.output
        assert (challenge / output / "final/clips/track.yaml").exists() == copied
    assert "Did you mean 'clips'?" in importing.run("table", "--track", "clip", *WHOLE, code=3)


def test_overwriting_takes_the_changed_declaration(importing, table):
    importing.put("a.csv", TABLE)
    table(*WHOLE)
    changed = CLIPS.replace("sad]", "sad, calm]")
    assert "track.yaml" in table(*WHOLE, declaration=changed, code=2)
    table(*WHOLE, "--overwrite", declaration=changed)
    assert (importing.output / "final/clips/track.yaml").read_text() == changed


def test_the_dataset_may_be_in_the_files_name(importing, table):
    for name in ("cas_events.csv", "samm.csv"):
        importing.put(name, "subject,video,onset,offset,emotion\n1,a,5,9,negative\n1,b,,,\n")
    table(*WHOLE, track="megc-str")
    assert [row[0] for row in rows(importing, track="megc-str")] == ["cas", "cas", "samm", "samm"]


def test_the_commands_of_the_catalogue_run(cli, tmp_path, monkeypatch):
    meld = "Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\nHi,A,joy,positive,0,0\n"
    abaw = f"image,valence,arousal,expression,aus\nv1/00001.jpg,0.5,-5,4{',1' * 12}\n"
    files = {
        "mmad.json": '{"v": {"subset": "val", "duration": 5.6, "actions": [[9, 0.5, 2.25]]}}',
        "MELD/test_sent_emo.csv": meld,
        "goemotions/test.tsv": '"""Oh"", no"\t3,10\tab1\nFine\t27\tab2\n',
        **{f"test-labels/test{n}-label.csv": "name,discrete,valence\ns,sad,-1" for n in (1, 2)},
        "validation_set_annotations.txt": abaw,
    }
    for name, text in files.items():
        atomic.write(tmp_path / name, text)
    monkeypatch.chdir(tmp_path)
    names = {"meld", "goemotions", "mer2023", "abaw-frames", "micro-actions"}
    for name in names:
        result = cli(*shlex.split(built_in(name).import_command)[1:])
        assert result.exit_code == 0, result.output
    written = {path.parent.name: path.read_text() for path in tmp_path.glob("data/*/*/labels.csv")}
    assert written.keys() == names
    assert "\nab1,0,0,0,1,0,0,0,0,0,0,1,0," in written["goemotions"]
    assert "\nv1,00001,0.5,-5,4,1," in written["abaw-frames"]
    assert "\nv,0.5,2.25,9" in written["micro-actions"]


BY_LANGUAGE = """
id: [clip]
public: [language]
breakdown: language
targets:
  joy: {type: number, ignore: [""]}
  fear: {type: number, ignore: [""]}
scores:
  mae: {metric: mae, target: [joy, fear]}
"""


def test_a_language_that_lacks_a_target_is_scored_on_the_others(importing, table, tmp_path):
    importing.put("deu.csv", "clip,joy,fear\n1,1,3\n")
    importing.put("eng.csv", "clip,joy\n2,5\n")
    importing.put("esp.csv", "clip,joy,fear\n3,,\n")
    table(*WHOLE, "--set", "language={file}", declaration=BY_LANGUAGE)
    doubts = (importing.output / "import-clips-final.csv").read_text()
    assert "deu.csv" not in doubts
    assert "eng.csv,,fear" in doubts
    assert 'esp.csv,,"joy, fear"' in doubts
    entry = tmp_path / "clips_pred.csv"
    entry.write_text("clip,joy,fear\n1,0,0\n2,0,9\n3,0,0\n")
    scores = affectbench.score(entry, importing.output / "final").scores
    assert (scores["mae"], scores["mae_deu"], scores["mae_eng"]) == (3, 2, 5)
    assert "mae_esp" not in scores


def test_a_column_that_no_file_has_is_missing_even_if_blanks_are_allowed(importing, table):
    importing.put("eng.csv", "clip,joy,afraid\n2,5,1\n")
    table(*WHOLE, "--set", "language={file}", declaration=BY_LANGUAGE, code=3)
    assert not list(importing.output.rglob("labels.csv"))
