"""The conformance cases in AFFECTBENCH_SHARED."""

import json
import os
from pathlib import Path

import pytest

FOLDER = os.environ.get("AFFECTBENCH_SHARED")
FAMILIES = ("cases/*", "new-cases/*")
CASES = [case for family in FAMILIES if FOLDER for case in sorted(Path(FOLDER).glob(family))]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.name, marks=[pytest.mark.neural] * case.match("neural-*"))
        for case in CASES
    ],
)
def test_case(case, cli, tmp_path):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    run = cli("score", case / "submission", "--reference", case / "reference", "--output", tmp_path)
    if "rejected" in expected:
        assert run.exit_code == 1
        assert not (tmp_path / "scores.json").exists()
        for text in expected["rejected"]:
            assert text in run.stderr
    else:
        assert run.exit_code == 0, run.output
        scores = json.loads((tmp_path / "scores.json").read_text())
        tolerance = 1e-4 if case.match("neural-*") else 1e-6
        found = {key: scores.get(key) for key in expected["scores"]}
        assert found == pytest.approx(expected["scores"], abs=tolerance)
