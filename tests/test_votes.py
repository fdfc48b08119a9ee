"""Raters' votes: the type `distribution`, importing votes, and one rater against the rest."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import distance
from scipy.special import softmax, xlogy
from scipy.stats import energy_distance, wasserstein_distance
from sklearn.metrics import accuracy_score, f1_score, recall_score

import affectbench
from affectbench_toolkit.agreement import Raters
from affectbench_toolkit.analysis.diagnostics import classes

MOODS = ["calm", "happy", "very sad"]
SHARES = {"votes": {"type": "distribution", "classes": MOODS}}
CLASS = {"mood": {"type": "class", "classes": MOODS}}
NUMBER = {"strength": {"type": "number", "range": [1, 3]}}
COUNTS = "id,calm,happy,very sad\na,3,1,0\nb,0,2,2\nc,0,0,4\n"
RATERS = {
    "a": ["calm", "Calm", "calm", "happiness"],
    "b": ["happy", "very sad"] * 2,
    "c": ["very sad"] * 4,
}
OF_SCIPY = {
    "brier": distance.sqeuclidean,
    "cross_entropy": lambda t, p: -xlogy(t, p.clip(1e-12)).sum(),
    "ranked_probability": lambda t, p: (
        energy_distance(*[range(len(t))] * 2, t, p) ** 2 / 2 / (len(t) - 1)
    ),
    "manhattan": distance.cityblock,
    "wasserstein": lambda t, p: wasserstein_distance(*[range(len(t))] * 2, t, p),
    "jensen_shannon": lambda t, p: np.nan_to_num(distance.jensenshannon(t, p)) ** 2,
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(cli):
    def run(command, exits=0):
        result = cli(*command.split())
        assert result.exit_code == exits, result.output
        return " ".join(result.output.split())

    return run


def declare(targets, *metrics, **keys):
    scores = {metric: {"metric": metric} for metric in metrics}
    declaration = {"id": ["id"], "targets": targets, "scores": scores, **keys}
    Path("t.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))


def scored(entry, labels=COUNTS, name="t_pred.csv"):
    Path("ref/t").mkdir(parents=True, exist_ok=True)
    shutil.copy("t.yaml", "ref/t/track.yaml")
    Path("ref/t/labels.csv").write_text(labels)
    if isinstance(entry, str):
        Path(name).write_text(entry)
    return affectbench.score(
        name if isinstance(entry, str) else entry, "ref", intervals=False
    ).scores


def imported(run, command, text, exits=0):
    Path("source.csv").write_text(text)
    shutil.rmtree("data", ignore_errors=True)
    said = run(f"import {command} source.csv --track t.yaml --phase final --output data", exits)
    if exits:
        return said
    return pd.read_csv("data/final/t/labels.csv", dtype=str, keep_default_na=False), said


def by_rater(column):
    rows = (f"{id},r{at},{vote}\n" for id, votes in RATERS.items() for at, vote in enumerate(votes))
    return f"id,rater,{column}\n" + "".join(rows)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(2, 11))
def test_the_metrics_are_those_of_scipy(seed, count):
    rng, names = np.random.default_rng(seed), [str(at - 5) for at in range(count)]
    votes, guesses = (rng.multinomial(n, np.ones(count) / count, 30) for n in (4, 5))
    true, said = votes / 4, guesses / 5
    declare(
        {"v": {"type": "distribution", "classes": names}}, *OF_SCIPY, "accuracy", "uar", "macro_f1"
    )
    labels, entry = (
        pd.DataFrame(x, columns=names).assign(id=range(30)) for x in (votes, 1.009 * said)
    )
    found = affectbench.score(entry, labels, track="t.yaml", intervals=False).scores
    expected = {key: np.mean(list(map(each, true, said))) for key, each in OF_SCIPY.items()}
    clear = (votes == votes.max(1, keepdims=True)).sum(1) == 1
    x, y = votes.argmax(1)[clear], guesses.argmax(1)[clear]
    macro = {"labels": np.unique(x), "average": "macro"}
    expected |= {"accuracy": accuracy_score(x, y), "uar": recall_score(x, y, **macro)}
    expected["macro_f1"] = f1_score(x, y, **macro)
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-9)


def test_a_part_with_nothing_but_ties_is_left_out():
    declare(SHARES, scores={"accuracy": {"metric": "accuracy", "per": "id"}})
    assert scored("id,calm,happy,very sad\na,1,0,0\nb,1,0,0\nc,0,0,1\n")["accuracy"] == 1


@pytest.mark.parametrize(
    "cell",
    [
        [0.5, 0.5, 0],
        {"Happiness": 0.5, "calm": 0.5},
        "[0.5 0.5 0. ]",
        "{'calm': 0.5, 'happy': 0.5, 'very sad': 0}",
        "[np.float64(0.5), np.float64(0.5), np.float64(0.0)]",
        "0,5; 0,5; 0",
    ],
)
def test_one_column_may_hold_the_shares(cell):
    declare(SHARES, "brier")
    rows = pd.DataFrame({"id": list("abc"), "votes": [cell] * 3})
    listed = 'id,votes\na,"[3,1,0]"\nb,"[0, 0.5, 0.5]"\nc,"{""very sad"": 4}"\n'
    found = [scored(rows), scored(rows.to_csv(index=False), listed)]
    found.append(scored(rows.to_json(orient="records", lines=True), name="t_pred.jsonl"))
    assert [of["brier"] for of in found] == pytest.approx([(0.125 + 0.5 + 1.5) / 3] * 3)


@pytest.mark.parametrize(
    ("layout", "line"),
    [({"header": ["id", "votes"]}, ""), ({"rename": {"soft": "votes"}}, "id\tsoft\n")],
)
def test_a_layout_may_give_the_list(layout, line):
    declare(SHARES, "manhattan", file="p.tsv", layout=layout)
    entry = line + "".join(f"{id}\t[0.0, 0.0, 1.0]\n" for id in "abc")
    assert scored(entry, name="p.tsv")["manhattan"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ([0.5, 0.5, 0.02], "do not sum to 1"),
        ([3, 1, 0], "do not sum to 1"),
        ([1.1, -0.1, 0], "negative"),
        ([0.5, 0.5], "does not fit"),
        (["calm"], "does not fit"),
        ([float("nan"), 1, 0], "does not fit"),
        ({"calm": 0.5, "rage": 0.5}, "does not fit"),
        ({"happy": 1, "happiness": 1}, "does not fit"),
        (None, "not a finite number"),
    ],
)
def test_other_values_are_rejected(cell, words):
    declare(SHARES, "brier")
    rows = [{"id": id, "votes": cell if id == "b" else [1, 0, 0]} for id in "abc"]
    with pytest.raises(affectbench.Rejected, match=f"(?s){words}.*line 2"):
        scored("\n".join(map(json.dumps, rows)), name="t_pred.jsonl")


def test_labels_need_votes_unless_blank_rows_are_ignored():
    entry = "id,calm,happy,very sad\na,0,0,1\nb,0,0,1\nc,0,0,1\n"
    declare({"votes": SHARES["votes"] | {"ignore": [""]}}, "manhattan")
    assert scored(entry, COUNTS.replace("3,1,0", ",,"))["manhattan"] == 0.5
    with pytest.raises(affectbench.OrganizerError, match="has no vote"):
        scored(entry, COUNTS.replace("3,1,0", "0,0,0"))


def test_write_entry_takes_probabilities_or_logits():
    declare(SHARES, "brier")
    logits = np.array([[1, 0, 900, 2.0], [3, 1, 0, -np.inf], [0, 0, 0, 0]])
    shares, order = softmax(logits[:, [3, 1, 0]], axis=1), ["very sad", "happiness", None, "calm"]
    expected = scored(pd.DataFrame(shares, columns=MOODS).assign(id=list("abc")))

    def written(values, **options):
        entry = affectbench.write_entry(
            values, "ref", "e.zip", ids=list("abc"), quiet=True, **options
        )
        return scored(entry)

    assert written(logits, classes=order, logits=True) == pytest.approx(expected)
    assert written(shares, classes=MOODS) == pytest.approx(expected)
    for values, options, words in (
        (logits, {"classes": order}, "pass logits=True"),
        (shares, {"classes": MOODS, "logits": True}, "leave out logits"),
        (shares, {}, "say which class"),
        (MOODS, {}, "a probability for each class"),
    ):
        with pytest.raises(ValueError, match=words):
            written(values, **options)


@pytest.mark.parametrize("command", ["table", "raters"])
def test_votes_give_the_shares_or_the_plurality(run, command):
    declare(SHARES, "brier")
    rows, _ = imported(run, command, COUNTS if command == "table" else by_rater("votes"))
    assert rows.to_csv(index=False, lineterminator="\n") == COUNTS
    declare(CLASS, "accuracy")
    rows, said = imported(run, command, COUNTS if command == "table" else by_rater("mood"))
    assert rows.to_dict("list") == {
        "id": ["a", "b", "c"],
        "mood": ["calm", "", "very sad"],
        "mood_votes": ["calm*3 happy", "happy*2 very_sad*2", "very_sad*4"],
        "scored": ["", "no", ""],
    }
    assert "Doubted (1): An item's votes for mood tie" in said
    assert not re.search("calm|happy|sad", said + Path("data/import-t-final.csv").read_text())


def test_the_import_reads_votes_by_class_in_nested_json(run):
    declare(SHARES, "brier")
    records = {"a": {"soft": {"happy": 1, "calm": 3}}, "b": {"soft": [0, 0.5, 0.5]}}
    Path("s.json").write_text(json.dumps(records))
    run("import table s.json --track t.yaml --phase x --output . --rows {id} --rename soft=votes")
    assert Path("x/t/labels.csv").read_text().splitlines()[1:] == ["a,3,1,0", "b,0,0.5,0.5"]


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("table", "calm,happy,very sad\nen,a,2,1,0,0\nde,a,2,,,"),
        ("raters", "votes\nen,a,2,calm\nDE,a,2,"),
    ],
)
def test_a_dataset_without_the_target_needs_no_votes(run, command, text):
    datasets = {"en": {"title": "En"}, "de": {"title": "De", "without": ["votes"]}}
    scores = {"mae": {"metric": "mae", "target": "strength"}}
    declare(
        SHARES | NUMBER,
        scores=scores,
        id=["dataset", "id"],
        file="{dataset}.csv",
        datasets=datasets,
    )
    rows, said = imported(run, command, f"dataset,id,strength,{text}\n")
    assert "scored" not in rows and "0 doubted" in said


def test_ratings_give_the_mean(run):
    declare(NUMBER, "mae")
    counted, _ = imported(run, "table", "id,1,2,3\na,1,,2\nb,,1,\nc,0,0,0\n")
    ratings = "id,strength,x\na,3,1\na,1,2\nb,2,1\na,3,1\nc,,1\nb,1,1\n"
    listed, said = imported(run, "raters --drop strength,x=1", ratings)
    assert counted.equals(listed) and "An item has no vote" in said
    assert list(listed["strength"]) == ["2.33333333333333", "2", ""]


@pytest.mark.parametrize(
    ("command", "text", "words"),
    [
        ("table", "id,calm,happy\na,1,2\n", "column very sad"),
        ("table", "id,feeling\na,calm\n", "column mood"),
        ("table", "id,calm,happy,very sad\na,1,-2,0\n", "out of range"),
        ("table", "id,calm,happy,very sad\na,,,\n", "No row has a vote"),
        ("raters", "id,mood\na,marker\n", "not in the track's list"),
        ("raters", "id,rater,mood\na,x,calm\na,x,happy\n", "A rater's rows for one item differ"),
        ("raters", "id,private,mood\na,yes,calm\na,no,calm\n", "Rows for one item differ"),
    ],
)
def test_unclear_votes_stop_the_import(run, command, text, words):
    declare(CLASS, "accuracy")
    said = imported(run, command, text, exits=3)
    assert words in said and "marker" not in said


def test_audit_and_rank_show_one_rater_against_the_rest(run):
    # Of a's votes 3 in 4 match the rest, of b's none, and of c's all.
    declare(SHARES, "manhattan", "accuracy")
    imported(run, "table", COUNTS)
    said = run("audit --data data --output audit")
    assert re.search(r"votes 3 4.0 0.430 33.3% 0.583 .*not a ceiling.* accuracy 0.583", said)
    assert "does not reward honest probabilities" in said
    assert re.search(r"calm 1 33.3% .*sad 1 33.3% .*happy 0 0.0% .*tied or not scored. 1 33", said)

    declare(CLASS, "accuracy")
    imported(run, "table", COUNTS)
    Path("team").mkdir()
    Path("team/t_pred.csv").write_text("id,mood\na,calm\nb,calm\nc,calm\n")
    assert "the rest: 0.583" in run("rank team --reference data/final --output ranking")
    assert "the rest: 0.583" in Path("ranking/ranking.html").read_text()
    assert list(pd.read_csv("ranking/ranking.csv")["team"]) == ["team"]


def test_diagnostics_show_how_far_the_probabilities_are_from_the_votes(run):
    # Of nine probabilities, the three of 1 meet a mean share of 1/2, and the others one of 1/4.
    declare(SHARES, "brier")
    scored("id,calm,happy,very sad\na,0,0,1\nb,0,0,1\nc,0,0,1\n")
    run("score t_pred.csv --reference ref --output report --diagnostics")
    assert "Yours are 0.333 from it" in Path("report/detailed_results.html").read_text()


def test_diagnostics_count_ties_as_the_scores_do():
    declare(SHARES, "accuracy")
    assert scored("id,calm,happy,very sad\na,0.5,0.5,0\nb,0,1,0\nc,0,0.5,0.5\n")["accuracy"] == 0.5
    [table] = classes.counts(affectbench.score("t_pred.csv", "ref", intervals=False).tracks["t"])
    found = {row["name"]: (row["true"], row["said"], row["right"]) for row in table["rows"]}
    assert found == {"calm": (1, 1, 1), "happy": (0, 1, 0), "very sad": (1, 0, 0)}


def test_one_rater_is_each_vote_left_out_in_turn(run):
    def one_rater(key):
        return Raters.of(affectbench.load("data/final")["t"]).one_against_the_rest([key])[0][key]

    declare(NUMBER, "mae")
    imported(run, "raters", "id,strength\na,1\na,3\na,3\nb,2\nc,1\nc,2\n")
    assert one_rater("mae") == pytest.approx(((2 + 1 + 1) / 3 + 1) / 2)
    # Without one of the two calm votes, the rest tie. Only the private rows count.
    declare(CLASS, "accuracy")
    imported(run, "table", "id,private,calm,happy,very sad\na,yes,2,1,0\nb,no,0,0,3\n")
    assert one_rater("accuracy") == pytest.approx(1 / 3)


@pytest.mark.slow
@pytest.mark.parametrize("targets", [SHARES, CLASS], ids=["shares", "class"])
def test_votes_stay_hidden(run, targets):
    declare(targets, "accuracy")
    run("init . --track t.yaml")
    counts = pd.DataFrame(
        np.random.default_rng(0).permutation(480).reshape(160, 3) + 5000, columns=MOODS
    )
    counts.index = pd.Index([f"clip{at}" for at in range(160)], name="id")
    counts.to_csv("source.csv")
    run(
        "import table source.csv --track t --split development=50 --split final=50 "
        "--private 50 --output data"
    )
    stated = Path("competition.yaml").read_text()
    Path("competition.yaml").write_text(re.sub(r"(?m)^  blind:.*\n", "", stated))
    run("bundle --data data --track t")
    shutil.unpack_archive("dist/t.zip", "site")
    labels = pd.read_csv("data/final/t/labels.csv", index_col="id")
    on_site = "".join(path.read_text() for path in Path("site").glob("**/final/**/*.csv"))
    private = counts.loc[labels.index[labels["private"] == "yes"], "calm"]
    assert "clip" in on_site and not any(
        f"{count}," in on_site or f"*{count}" in on_site for count in private
    )
    assert not any("*" in path.read_text() for path in Path("site/starting_kit").glob("**/*.csv"))
    shares = counts.div(counts.sum(axis=1), axis=0).round(3)
    Path("starting_kit").mkdir(exist_ok=True)
    few = counts.sub(counts.min(axis=1), axis=0)
    for leak in (counts, shares, counts.agg(list, axis=1)) if targets is SHARES else (few,):
        leak.to_csv("starting_kit/notes.csv")
        assert "notes.csv" in run("bundle --data data --track t", exits=3)
