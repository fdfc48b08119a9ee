"""Whatever saves memory changes no number, and a lack of memory is no entry's fault."""

import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from affectbench import limits
from affectbench.reading import delimited
from affectbench.stats import comparison, statistics, sums
from affectbench.stats.tally import parts
from affectbench_toolkit.results.ranking import scoring

ITEMS = 90
DECLARATION = """
    id: [id]
    breakdown: part
    targets: {mood: {type: class, classes: [a, b, c]}, level: {type: number}}
    scores:
      f1: {metric: macro_f1, target: mood, per: part}
      r: {metric: %s, target: level, per: part}
      both: {formula: f1 + r, range: [-1, 2]}
    """
SMALLEST = [
    (sums, "_FEW_CELLS", 0),
    (sums, "_SPARSE", 0.5),
    (parts, "_LARGE_PART", 1),
    (statistics, "_CELLS_AT_ONCE", 4_000),
    (statistics, "_BATCH_BYTES", 0),
    (comparison, "_ESTIMATES_BYTES", 0),
    (scoring, "_KEPT_BYTES", 0),
]


def answers(seed):
    rng = np.random.default_rng(seed)
    rows = {"mood": rng.choice(list("abc"), ITEMS), "level": rng.random(ITEMS)}
    return pd.DataFrame({"id": range(ITEMS), **rows})


def declare(bench, metric="pearson"):
    truth = answers(0).assign(part=np.resize(list("xyz"), ITEMS), group=np.arange(ITEMS) // 2)
    bench.declare(DECLARATION % metric, truth, answers(1))
    return truth


def rank(bench, cli, *more):
    teams = [bench.entry.with_name(f"team{number}") for number in (1, 2, 3)]
    for number, team in enumerate(teams, 1):
        team.mkdir(exist_ok=True)
        answers(number).to_csv(team / "own_pred.csv", index=False)
    output = bench.entry.with_name("results")
    places = "--reference", bench.reference, "--output", output
    return cli("rank", *teams, *places, "--resamples", 100, *more), output


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_a_ranking_is_the_same_in_the_least_memory(bench, cli, monkeypatch, metric):
    declare(bench, metric)
    found = []
    for settings in ([], SMALLEST):
        for setting in settings:
            monkeypatch.setattr(*setting)
        run, output = rank(bench, cli, "--by", "both", "--by", "f1_y")
        assert run.exit_code == 0, run.output
        found.append((run.stdout, {p.name: pd.read_csv(p) for p in output.glob("*.csv")}))
    (said, tables), (said_again, again) = found
    assert said == said_again and len(tables["ranking.csv"]) == 6
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, again[name], atol=1e-9, rtol=0)


def test_sparse_sums_give_the_scores_of_the_drawn_rows(bench, monkeypatch):
    for setting in SMALLEST:
        monkeypatch.setattr(*setting)
    rows = declare(bench).assign(given=answers(1)["mood"])
    own = bench.result().tracks["own"].statistics
    assert not all(isinstance(block.values, np.ndarray) for block in own.blocks.values())
    [drawn], [weights] = statistics.bootstrap([own], 1), next(own.draws(1, statistics.SEED))
    rows["weight"] = weights[rows["group"]]
    each = [
        f1_score(part["mood"], part["given"], average="macro", sample_weight=part["weight"])
        for _, part in rows.groupby("part")
    ]
    assert drawn["f1"] == pytest.approx([np.mean(each)])


def test_an_entry_that_changes_before_it_is_read_again_stops_the_ranking(bench, cli, monkeypatch):
    declare(bench, "spearman")
    monkeypatch.setattr(scoring, "_KEPT_BYTES", 0)
    change = lambda o: answers(9).to_csv(o.entry.path / "own_pred.csv", index=False)  # noqa: E731
    monkeypatch.setattr(scoring, "print_findings", change)
    run, output = rank(bench, cli, "--by", "r")
    assert (run.exit_code, "changed while" in run.stderr, output.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r", "utf-8"), ("\r\n", "utf-8"), ("\n", "utf-16")]
)
def test_a_large_file_is_measured_before_it_is_read(bench, monkeypatch, end, encoding):
    declare(bench)
    scores, text = bench.scores(), answers(1).assign(note="上" * 3000).to_csv(lineterminator=end)
    monkeypatch.setattr(delimited, "_LARGE_FILE", 0)
    assert bench.put("own_pred.csv", text.encode(encoding)).scores() == scores
    bench.put("own_pred.csv", (text + "1" * (limits.LINE_LENGTH + 1)).encode(encoding))
    assert f"line {ITEMS + 2}" in bench.rejection()


WITH_LITTLE_MEMORY = """
import json, os, resource, sys
from pathlib import Path
from affectbench.worker import program
from affectbench_toolkit.cli import main

entry, reference, output = sys.argv[1:]
places = [entry, "--reference", reference, "--output", output]
runs = {
    "score": lambda: main(["score", *places]),
    "rank": lambda: main(["rank", *places]),
    "worker": lambda: sys.exit(program.main(*map(Path, sys.argv[1:]))),
}
codes = {name: [] for name in runs}
for name, run in runs.items():
    for spare in (10, 50, 65, 80):
        if not (child := os.fork()):
            used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + spare * 2**20,) * 2)
            run()
        codes[name].append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
Path(output + ".json").write_text(json.dumps(codes))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the address space")
def test_running_out_of_memory_is_no_rejection_and_no_traceback(bench, tmp_path, monkeypatch):
    rows = answers(0).sample(190_000, replace=True).assign(id=range(190_000), part="x")
    bench.declare(DECLARATION % "pearson", rows, rows)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    places = bench.entry, bench.reference, tmp_path / "out"
    command = [sys.executable, "-c", WITH_LITTLE_MEMORY, *places]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    codes = json.loads((tmp_path / "out.json").read_text())
    # pandas does not check each of its allocations, and so may crash without a word.
    assert all(own[0] == 3 and {*own} <= {0, 3, -signal.SIGSEGV} for own in codes.values()), said
    assert "Traceback" not in said
    assert said.count("The memory ran out") == sum(own.count(3) for own in codes.values())
