import pandas as pd
import pytest

CONSENSUS = """FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set
a.wav,X,2.2,4,2.6,Unknown,Male,Train
b.wav,U,5.5,4.25,5,31,Female,Development
c.wav,X,3,3.5,4,Unknown,Unknown,Development
d.wav,h,6,7,6.5,32,Male,Test3
e.wav,O,1,2,3,32,Male,Test3
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def imported(text, *options):
        source = tmp_path / "labels_consensus.csv"
        source.write_text(text)
        return cli("import", "msp-podcast", source, "--output", tmp_path / "data", *options)

    return imported


def labels(tmp_path, phase, task):
    path = tmp_path / "data" / phase / f"msp-podcast-{task}" / "labels.csv"
    return pd.read_csv(path, dtype={"group": str})


@pytest.mark.parametrize("separator", [",", ";"])
def test_partitions_become_phases_and_speakers_groups(run, tmp_path, separator):
    result = run(CONSENSUS.replace(",", separator))
    assert result.exit_code == 0, result.output
    assert "Dropped (2): The class is not one of the eight" in result.output
    assert "2 dropped, 1 doubted" in result.output
    assert labels(tmp_path, "final", "categorical")["EmoClass"].tolist() == ["H"]
    development = labels(tmp_path, "development", "attributes")
    assert development["EmoVal"].tolist() == [4.25, 3.5]
    assert development["group"].tolist() == ["31", "c.wav"]


def test_one_task_without_partitions_goes_into_the_named_phase(run, tmp_path):
    result = run("FileName,EmoClass\nt1.wav,A\nt2.wav,\nt1.wav,A\n", "--phase", "final")
    assert result.exit_code == 0, result.output
    assert labels(tmp_path, "final", "categorical").to_numpy().tolist() == [["t1.wav", "A"]]
    assert [path.name for path in (tmp_path / "data/final").iterdir()] == [
        "msp-podcast-categorical"
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONSENSUS.replace(",U,", ",marker,"), "line 3, column EmoClass"),
        (CONSENSUS.replace("4.25", "42.5"), "line 3, column EmoVal"),
        (CONSENSUS + "b.wav,A,5.5,4.25,5,31,Female,Development", "Rows for one item differ"),
        (CONSENSUS.replace("EmoDom", "Power"), "column EmoDom"),
        ("FileName,Gender\na.wav,Male", "EmoClass or"),
        (CONSENSUS.replace("Train", "Training"), "line 2, column Split_Set"),
    ],
    ids=range(6),
)
def test_faults_write_nothing_and_quote_no_label(run, tmp_path, text, expected):
    result = run(text)
    assert result.exit_code == 3
    assert expected in result.stderr
    assert "marker" not in result.output
    assert "42.5" not in result.output
    assert not list(tmp_path.glob("data/*/*/labels.csv"))


@pytest.mark.parametrize(
    "detailed",
    [
        "FileName,WorkerID,EmoClass,EmoAct,EmoVal,EmoDom\nd.wav,W1,H,6,7,6\nd.wav,W2,O,6,2,1\n",
        'FileName,EmoDetail\nd.wav,"W1; Happy; Happy,Amused; A:6.0; V:7.0; D:6.0;"\n'
        "d.wav,W2; Other-bored; ; A:6.0; V:2.0; D:1.0;\n",
    ],
)
def test_single_raters_votes_are_kept_beside_the_consensus(importing, detailed):
    importing.put("Labels/labels_consensus.csv", CONSENSUS)
    importing.run("msp-podcast")
    alone = {path: pd.read_csv(path) for path in importing.output.glob("*/*/labels.csv")}
    importing.put("Labels/labels_detailed.csv", detailed)
    importing.run("msp-podcast", "--overwrite")
    votes = {}
    for path, before in alone.items():
        rows = pd.read_csv(path)
        assert rows[list(before)].equals(before)
        votes |= {n: cell for n in rows if n not in before for cell in rows[n].dropna()}
    names = [f"Emo{name}_votes" for name in ("Class", "Act", "Val", "Dom")]
    assert votes == dict(zip(names, ["H O", "6*2", "2 7", "1 6"], strict=True))


def test_other_tables_in_the_labels_folder_change_nothing(importing):
    importing.put("Labels/labels_consensus.csv", CONSENSUS)
    importing.run("msp-podcast")
    alone = {path: path.read_bytes() for path in importing.output.glob("*/*/labels.csv")}
    importing.put("Labels/lengths.csv", "FileName,Seconds\nd.wav,4.5\n")
    assert "lengths.csv" in importing.run("msp-podcast", "--overwrite")
    assert len(alone) == 4 and alone == {path: path.read_bytes() for path in alone}
