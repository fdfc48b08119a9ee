"""Datasets that lack a target, and entries that leave datasets out."""

import json
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import f1_score

import affectbench
from affectbench.declarations.resolver import named_track
from affectbench_toolkit.synthetic import demo

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")
DECLARATION = """
id: [dataset, id]
file: pred_{dataset}.csv
modalities: [audio]
datasets:
  deu: {title: German}
  eng: {title: English, without: [awe, level, mood, words, why]}
  hau: {title: Hausa, without: [joy]}
breakdown: dataset
partial: true
targets:
  tags: {type: labels, columns: [joy, awe, fear]}
  level: {type: number, range: [0, 3]}
  mood: {type: class, classes: [calm, upset]}
  words: {type: set, classes: [irony, pun]}
  why: {type: text}
scores:
  f1: {metric: macro_f1, target: tags, per: dataset}
  worst: {metric: macro_f1, target: tags, per: dataset, over: min}
  r: {metric: pearson, target: level, per: dataset}
  both: {formula: "mean(f1, r)"}
  error: {metric: mae, target: level, per: dataset}
  pooled: {metric: accuracy, target: mood}
  mixed: {formula: f1 + pooled}
  shared: {metric: jaccard, target: words, per: dataset}
  bleu: {metric: corpus_bleu, target: why, per: dataset}
"""
TRACES = """
kind: traces
id: [dataset, id]
time: {column: time, step: 0.5}
file: pred_{dataset}.csv
datasets: {deu: {}, eng: {without: [level]}, hau: {}}
breakdown: dataset
partial: true
targets: {tension: {type: number}, level: {type: number}}
scores: {f1: {metric: ccc, target: [tension, level], per: dataset}}
"""
INTERVALS = """
kind: intervals
id: [dataset, id]
file: pred_{dataset}.csv
datasets: {deu: {}, eng: {}, hau: {}}
breakdown: dataset
partial: true
scores: {f1: {metric: spotting_f1, per: dataset}}
"""
TAGS = {"deu": ["joy", "awe", "fear"], "eng": ["joy", "fear"], "hau": ["awe", "fear"]}
FINAL = "data/final"


def prepare(run, declaration=DECLARATION, phases=("final",)):
    """A challenge with labels from a file a language, and the entries `whole` and `some`."""
    Path("own.yaml").write_text(declaration)
    run("init . --track own.yaml")
    track = named_track("tracks/own.yaml")
    for phase in phases:
        drawn = {"development": "train", "final": "test"}[phase]
        labels = demo.demo_labels(track, drawn, 9 if track.time else 60)
        labels["id"] = labels["id"].str.replace("DEMO", "take")
        Path(drawn).mkdir()
        for name, rows in labels.groupby("dataset"):
            lacked = ["dataset", *track.datasets[name].without]
            rows.drop(columns=lacked).to_csv(f"{drawn}/{name}.csv", index=False)
        run(f"import table {drawn} --track own --phase {phase} --output data")
    demo.write_entry(track, labels, Path("whole"), 0.6)
    shutil.copytree("whole", "some", ignore=shutil.ignore_patterns("*deu*"))


def scores(entry, reference=FINAL):
    return affectbench.score(entry, reference, intervals=False).scores


def test_a_dataset_is_scored_on_its_own_columns_whatever_the_others_hold(run):
    prepare(run)
    found = scores("whole")
    for name, columns in TAGS.items():
        x, y = (
            pd.read_csv(path, index_col="id").sort_index()[columns]
            for path in (f"test/{name}.csv", f"whole/pred_{name}.csv")
        )
        assert found[f"f1_{name}"] == pytest.approx(f1_score(x, y, average="macro"))
    assert found["r"] == pytest.approx((found["r_deu"] + found["r_hau"]) / 2)
    assert {key for key in found if key.endswith("_eng")} == {"f1_eng", "worst_eng"}

    for path in ("whole/pred_eng.csv", f"{FINAL}/own/labels.csv"):
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        is_english = rows["dataset"] == "eng" if "dataset" in rows else slice(None)
        rows.loc[is_english, ["awe", "level", "mood", "why"]] = "7"
        rows.to_csv(path, index=False)
    assert scores("whole") == found


def test_other_datasets_still_need_the_column(run):
    prepare(run)
    for path in ("whole/pred_deu.csv", f"{FINAL}/own/labels.csv", "test/hau.csv"):
        pd.read_csv(path).drop(columns="level").to_csv(path, index=False)
    assert "A column is missing" in run(f"validate whole --reference {FINAL}", exits=1)
    frame = pd.read_csv("whole/pred_deu.csv").assign(dataset="deu")
    with pytest.raises(affectbench.Rejected, match="A column is missing"):
        affectbench.validate(frame, FINAL)
    with pytest.raises(affectbench.OrganizerError, match="A column is missing"):
        scores("some")
    assert "hau.csv" in run("import table test --track own --phase final --output new", exits=3)


def test_a_dataset_left_out_counts_0_and_never_lowers_an_error(run):
    prepare(run)
    whole, result = affectbench.score("whole", FINAL), affectbench.score("some", FINAL)
    own = {key: value for key, value in whole.scores.items() if key.endswith(("_eng", "_hau"))}
    f1, r = (own["f1_eng"] + own["f1_hau"]) / 3, own["r_hau"] / 2
    across = {"overall": f1, "f1": f1, "worst": 0, "r": r, "both": (f1 + r) / 2}
    across |= {key: own[f"{key}_hau"] / 2 for key in ("shared", "bleu")}
    assert result.scores == pytest.approx(own | across)
    for key in own:
        assert result.intervals[key] == pytest.approx(whole.intervals[key])
    assert result.intervals["r"] == pytest.approx(np.array(whole.intervals["r_hau"]) / 2, abs=0.03)
    assert "They count 0 in f1: deu." in "".join(map(str, result.warnings))


def test_votes_are_lacked_whole_and_scored_on_some_classes(bench):
    declaration = """
        id: [dataset, id]
        file: pred_{dataset}.csv
        datasets: {deu: {}, eng: {without: [votes]}}
        targets: {x: {type: number}, votes: {type: distribution, classes: [a, b, c]}}
        scores: {f1: {metric: macro_f1, target: votes, classes: [b, a]}}
        """
    labels = "dataset,id,x,a,b,c\ndeu,1,0,3,1,0\ndeu,2,0,0,2,0\ndeu,3,0,0,0,5\neng,1,0,,,\n"
    bench.declare(declaration, labels).put("pred_eng.csv", "id,x\n1,0\n")
    bench.put("pred_deu.csv", "id,x,a,b,c\n1,0,1,0,0\n2,0,0,1,0\n3,0,1,0,0\n")
    assert bench.scores()["f1"] == pytest.approx((2 / 3 + 1) / 2)
    assert (
        "'a' is not known" in bench.declare(declaration.replace("[votes]", "[a]"), labels).fault()
    )


def test_an_entry_as_long_as_the_scored_rows_and_an_own_function(bench):
    declaration = TRACES.replace("kind: traces", "").replace("time: {column: time, step: 0.5}", "")
    declaration = re.sub("scores.*", "scores: {f: {function: 'f.py:f', per: dataset}}", declaration)
    labels = "dataset,id,tension,level,scored\ndeu,a,1,1,\neng,b,2,,\neng,c,3,,no\n"
    bench.declare(declaration, labels).put("pred_eng.csv", "id,tension\nb,4\nc,9\n")
    rule = "def f(x, y):\n    return float(x.tension.sum()) / float(y.tension.sum())\n"
    (bench.reference / "own" / "f.py").write_text(rule)
    assert bench.scores() == {"overall": 0.25, "f": 0.25, "f_eng": 0.5}


def test_frames_and_write_entry_take_some_datasets_with_or_without_their_lacked_columns(run):
    prepare(run)
    wanted = pytest.approx(scores("some"))
    frames = {name: pd.read_csv(f"some/pred_{name}.csv") for name in ("eng", "hau")}
    frames["hau"] = frames["hau"].fillna("")
    stacked = pd.concat(frames, names=["dataset"]).reset_index(level=0).reset_index(drop=True)
    for given in (frames, stacked, stacked.fillna({"awe": 1, "joy": 0})):
        assert scores(given) == wanted
        written = affectbench.write_entry(given, FINAL, "entry.zip", quiet=True)
        assert scores(written) == wanted and len(written.warnings) == 1
    assert ZipFile("entry.zip").read("pred_eng.csv") == Path("some/pred_eng.csv").read_bytes()
    for classes in (TAGS["eng"], TAGS["deu"]):
        array = {"tags": frames["eng"].assign(awe=1)[classes].to_numpy(float)}
        ids = [("eng", name) for name in frames["eng"]["id"]]
        written = affectbench.write_entry(array, FINAL, "entry.zip", ids=ids, classes=classes)
        assert scores(written)["f1_eng"] == scores("some")["f1_eng"]


@pytest.mark.parametrize(
    "declaration",
    [DECLARATION, *(pytest.param(other, marks=pytest.mark.slow) for other in (TRACES, INTERVALS))],
    ids=["items", "traces", "intervals"],
)
def test_the_commands(run, declaration):
    prepare(run, declaration)
    reference, whole = f"--reference {FINAL}", scores("whole")
    run(f"template {reference} --output blank")
    assert "level" not in Path("blank/pred_eng.csv").read_text()
    run(f"pack some {reference} --output some.zip")
    run(f"score some.zip {reference} --output report --diagnostics")
    assert not re.search(r"\b(nan|inf)\b", Path("report/detailed_results.html").read_text())

    run(f"rank some whole {reference} --output ranking --resamples 100")
    table = pd.read_csv("ranking/ranking.csv", index_col="team").query("by == 'f1'")
    assert table["score"].to_dict() == pytest.approx(
        {"whole": whole["f1"], "some": whole["f1"] - whole["f1_deu"] / 3}
    )
    assert "nan" not in Path("ranking/ranking.tex").read_text()
    tied = affectbench.compare(["some", "whole"], FINAL, by="f1_eng", resamples=100)
    assert tied["rank"].tolist() == [1, 1]
    alone = affectbench.compare(["some", "whole"], FINAL, by="f1_deu", resamples=100)
    assert alone["run"].tolist() == ["whole"]
    assert "Not ranked, for lack of f1_deu: some." in alone.attrs["warnings"]
    if declaration is DECLARATION:
        run(f"judge some whole {reference} --output judging --items 9")


@pytest.mark.slow
def test_the_audit_the_site_and_the_baseline(run):
    from baselines.cli import main

    prepare(run, phases=demo.PHASES)
    assert "not the best" not in run("audit --data data --output audit")
    run("bundle --data data --track own")
    page = ZipFile("dist/own.zip").read("pages/own.md").decode()
    assert "Hausa, without `joy`" in page and "counts 0" in page
    run(f"pack some --reference {FINAL} --output some.zip")
    run("dry-run dist/own.zip some.zip --phase final --output site")
    [stored] = Path("site").rglob("scores.json")
    assert json.loads(stored.read_text()).keys() - {"overall"} == scores("some").keys() - {
        "overall"
    }

    for command in (
        "demo own.yaml --output toy",
        "train own --data toy/train --output model.npz",
        "predict model.npz --reference toy/test --output entry",
    ):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert scores("entry", "toy/test")["r"] > 0


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("without: [joy]", "without: [joi]", "Did you mean 'joy'?"),
        ("[awe, level", "[tags, level", "leaves the dataset nothing"),
        ("breakdown: dataset", "", "this needs `datasets` and `breakdown: dataset`"),
        ("partial: true", "partial: true\nsettings: {headline: error}", "error is not like that"),
        ("partial: true", "partial: true\nsettings: {headline: f1_eng}", "f1_eng is not like"),
        ("partial: true", "partial: true\nsettings: {headline: mixed}", "mixed is not like that"),
    ],
)
def test_faults(bench, old, new, expected):
    assert expected in bench.declare(DECLARATION.replace(old, new), "").fault()
