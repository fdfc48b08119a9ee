"""The leak check on the corpora's own files."""

import pandas as pd

import affectbench
from affectbench_toolkit.folders import files_in
from affectbench_toolkit.leaks import Secrets


def imported(cli, folder, *arguments):
    done = cli("import", *arguments, "--output", folder)
    assert done.exit_code == 0, done.output
    return list(affectbench.load(folder / "final").values())


def test_emotiontalk_stops_its_own_tables_and_passes_a_clean_kit(cli, shared, checkout, tmp_path):
    corpus = shared / "data/emotiontalk"
    (reference,) = imported(cli, tmp_path, "emotiontalk", corpus)
    assert len(Secrets([reference]).leaks(files_in(corpus))) == len(files_in(corpus)) == 5

    rows = pd.read_csv(corpus / "transcription.csv")
    is_test = rows["name"].str.rpartition("/")[2].isin(reference.manifest.items["id"])
    assert is_test.sum() == 1_929
    kit = files_in(checkout / "starting_kit") | files_in(checkout / "pages")
    kit["train.csv"] = rows[~is_test].to_csv().encode()
    kit["transcripts.csv"] = rows.drop(columns="emotion").to_csv().encode()
    assert Secrets([reference]).leaks(kit) == []


def test_a_real_entry_with_the_usual_answers_passes_and_its_reference_does_not(shared):
    case = shared / "cases/vqa-real-entry"
    secrets = Secrets(affectbench.load(case / "reference").values())
    assert secrets.leaks(files_in(case / "submission")) == []
    assert len(secrets.leaks(files_in(case / "reference"))) == 1
