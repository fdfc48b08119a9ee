"""Scores from the organizer's own Python."""

import numpy as np
import pandas as pd
import pytest

import affectbench

DECLARATION = """
    id: [id]
    files: [weights.py]
    targets: {mood: {type: class, classes: [1, 2]}, level: {type: number}, words: {type: set}}
    scores:
      own: {function: "rules.py:score", range: [0, 1]}
      acc: {metric: accuracy, target: mood}
"""
ROWS = pd.DataFrame({"id": [f"{n:03}" for n in range(40)], "mood": 1, "level": 2, "words": "A;b"})
ENTRY = ROWS.assign(mood=np.where(np.arange(40) % 4, 1, 2))[::-1]


@pytest.fixture
def with_rules(bench):
    def write(code, declaration=DECLARATION):
        bench.declare(declaration, ROWS.assign(note="secret", weight=0.5), ENTRY)
        (bench.reference / "own/weights.py").write_text("FACTOR = 2")
        (bench.reference / "own/rules.py").write_text(code)
        return bench

    return write


def test_a_function_gets_plain_values_and_the_same_interval_as_the_metric(with_rules):
    bench = with_rules("""
from weights import FACTOR

def score(truth, prediction):
    assert list(truth["id"]) == list(prediction["id"]) and list(truth.index) == [*range(len(truth))]
    assert sorted(prediction) == ["id", "level", "mood", "words"]
    first = truth.iloc[0]
    assert (len(first["id"]), first["mood"], first["note"]) == (3, "1", "secret")
    assert (first["level"], first["words"]) == (2.0, frozenset("ab"))
    found = (FACTOR * truth["weight"] * (truth["mood"] == prediction["mood"])).mean()
    truth["mood"] = "changed"
    return found
""")
    result = bench.result()
    assert result.scores["own"] == 0.75
    assert result.intervals["own"] == pytest.approx(result.intervals["acc"])
    assert not list(bench.reference.rglob("__pycache__"))


def test_where_and_per_apply_and_the_signature_follows_the_code(with_rules):
    declaration = DECLARATION.replace("range: [0, 1]", "where: id < 10, per: id")
    bench = with_rules("def score(truth, prediction): return float(truth['id'][0])", declaration)
    before = bench.result()
    assert before.scores["own"] == 4.5
    assert (
        with_rules("def score(t, p): return 1", declaration).result().signature != before.signature
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "def score(t, p):\n print(t['note'][0])\n raise KeyError(t['note'][0])",
            "line 3: score stopped with KeyError",
        ),
        ("def score(t, p):\n raise SystemExit(t['note'][0])", "line 2: score stopped"),
        ("def score(t, p): return t['note'][0]", "must return a float, not str"),
        ("def score(t, p): return float('nan')", "own did not come out as finite"),
        ("def scores(t, p): return 1", "Did you mean 'scores'?"),
        ("\ndef score(:", "line 2: loading it stopped with SyntaxError"),
        ("import absent_library", "ModuleNotFoundError (absent_library)"),
    ],
)
def test_a_failure_is_the_organizers_and_quotes_no_label(with_rules, cli, tmp_path, code, expected):
    bench = with_rules(code)
    run = cli("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    assert (run.exit_code, expected in run.stderr) == (3, True), run.output
    assert "secret" not in run.output + (tmp_path / "out/detailed_results.html").read_text()
    affectbench.validate(bench.entry, bench.reference)


def test_a_function_that_fails_on_most_resamples_gets_no_interval(with_rules):
    result = with_rules("def score(t, p):\n assert t['id'].is_unique\n return 1").result()
    assert (result.scores["own"], "own" in result.intervals) == (1, False)
