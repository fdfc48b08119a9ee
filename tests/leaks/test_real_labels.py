"""The leak check on the corpora's own files."""

import pandas as pd
import pytest

import affectbench
from affectbench.files.walking import files_in
from affectbench_toolkit.bundle.leaks import Secrets


def imported(cli, folder, *arguments):
    done = cli("import", *arguments, "--output", folder)
    assert done.exit_code == 0, done.output
    return list(affectbench.load(folder / "final").values())


def refused(references, files):
    return [objection.paths[0] for objection in Secrets(references).search(files)]


@pytest.mark.slow
def test_emotiontalk_stops_its_own_tables_and_passes_a_clean_kit(cli, shared, checkout, tmp_path):
    corpus = shared / "data/emotiontalk"
    (reference,) = imported(cli, tmp_path, "emotiontalk", corpus)
    found = {path.partition("/")[0] for path in refused([reference], files_in(corpus))}
    assert found == files_in(corpus).keys()
    assert len(found) == 5

    rows = pd.read_csv(corpus / "transcription.csv")
    is_test = rows["name"].str.rpartition("/")[2].isin(reference.manifest.items["id"])
    assert is_test.sum() == 1_929
    kit = files_in(checkout / "starting_kit") | files_in(checkout / "pages")
    kit["train.csv"] = rows[~is_test].to_csv().encode()
    kit["transcripts.csv"] = rows.drop(columns="emotion").to_csv().encode()
    assert refused([reference], kit) == []


def test_a_real_entry_with_the_usual_answers_passes_and_its_reference_does_not(shared):
    case = shared / "cases/vqa-real-entry"
    references = affectbench.load(case / "reference").values()
    assert refused(references, files_in(case / "submission")) == []
    assert len(refused(references, files_in(case / "reference"))) == 1
