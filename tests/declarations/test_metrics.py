"""Each metric of a declared track, with `where`, `map` and `per`, against scikit-learn or scipy."""

import warnings

import audmetric
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from sklearn import metrics as sk

import affectbench
from affectbench.metrics.registry import METRICS
from affectbench.stats.statistics import bootstrap
from affectbench.stats.tally import counter

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")
CLASSES, WORDS = ["joy", "fear", "calm", "awe"], ["w", "x", "y", "z"]
TARGETS = {
    "kind": {"type": "class", "classes": CLASSES, "ignore": ["none"]},
    "level": {"type": "number", "ignore": [-9]},
    "flag": {"type": "number", "range": [0, 1]},
    "tags": {"type": "labels", "columns": WORDS},
    "words": {"type": "set"},
}


def rows(rng, size):
    tags = rng.random((size, len(WORDS))) < 0.3
    return pd.DataFrame(
        {
            "id": [f"item{n}" for n in range(size)],
            "kind": rng.choice(CLASSES, size, p=[0.5, 0.3, 0.17, 0.03]),
            "level": rng.integers(-8, 9, size) / 2,
            "flag": rng.integers(0, 11, size) / 10,
            **dict(zip(WORDS, tags.T.astype(int), strict=True)),
            "words": [";".join(np.array(WORDS)[row]) for row in tags],
        }
    )


def sample(seed, size=60):
    rng = np.random.default_rng(seed)
    truth, prediction = rows(rng, size), rows(rng, size)
    right = rng.random(size) < 0.4
    prediction[right] = truth[right]
    truth["flag"] = truth["flag"].round()
    truth["speaker"] = rng.choice([f"s{n}" for n in range(8)], size)
    truth["room"] = truth["speaker"] + "-" + rng.choice(["a", "b"], size, p=[0.95, 0.05])
    truth["language"] = rng.choice(["en", "de", "zh"], size)
    truth["weight"] = rng.integers(0, 5, size)
    truth.loc[rng.random(size) < 0.1, "kind"] = "none"
    truth.loc[rng.random(size) < 0.1, "level"] = -9
    return truth, prediction


def in_truth(score, average):
    return lambda x, y: score(x, y, labels=np.unique(x), average=average, zero_division=0)


def correlation(function):
    return lambda x, y: function(x, y)[0] if min(len(set(x)), len(set(y))) > 1 else 0


def ccc(x, y):
    return 1 if len({*x, *y}) == 1 else np.nan_to_num(audmetric.concordance_cc(x, y))


def kappa(x, y):
    x, y = np.rint(x).astype(int), np.rint(y).astype(int)
    return np.nan_to_num(sk.cohen_kappa_score(x, y, labels=range(-9, 10), weights="quadratic"))


def auc(x, y):
    return sk.roc_auc_score(x, y) if len(set(x)) > 1 else 0


def average_precision(x, y):
    return sk.average_precision_score(x, y) if x.any() else 0


def by_item(score):
    def mean(x, y):
        empty = ~(x | y).any(axis=1)
        rest = score(x[~empty], y[~empty], average="samples", zero_division=0) if any(~empty) else 0
        return empty.mean() + rest * (1 - empty.mean())

    return mean


OF_CLASSES = {
    "accuracy": sk.accuracy_score,
    "macro_f1": in_truth(sk.f1_score, "macro"),
    "weighted_f1": in_truth(sk.f1_score, "weighted"),
    "micro_f1": lambda x, y: sk.f1_score(x, y, average="micro"),
    "uar": in_truth(sk.recall_score, "macro"),
}
OF_NUMBERS = {
    "ccc": ccc,
    "pearson": correlation(stats.pearsonr),
    "spearman": correlation(stats.spearmanr),
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "quadratic_kappa": kappa,
}
OF_LABELS = {
    **{
        f"{average}_f1": lambda x, y, a=average: sk.f1_score(x, y, average=a, zero_division=0)
        for average in ("macro", "micro", "weighted")
    },
    "exact_match": sk.accuracy_score,
    "jaccard": by_item(sk.jaccard_score),
    "item_precision": by_item(sk.precision_score),
    "item_recall": by_item(sk.recall_score),
    "item_f1": by_item(sk.f1_score),
}
OF_SETS = OF_LABELS | {
    "macro_f1": lambda x, y: (
        sk.f1_score(x, y, average=None, zero_division=0)[x.any(axis=0)].mean() if x.any() else 0
    )
}
MAY_BE_UNDEFINED = [
    *(OF_NUMBERS[name] for name in ("pearson", "spearman", "quadratic_kappa")),
    *(auc, average_precision, OF_LABELS["weighted_f1"], OF_SETS["macro_f1"]),
]
"""They are where the truth itself gets 0."""
MAPS = {
    None: lambda x: x,
    "x > 0": lambda x: (x > 0) * 1,
    "round(clip(x, -2, 2))": lambda x: np.round(np.clip(x, -2, 2)),
    "abs(x) / 2 - 1": lambda x: np.abs(x) / 2 - 1,
    "x == 'joyful' or x == 'calm'": lambda x: np.isin(x, ["joy", "calm"]) * 1,
}
CASES = [
    *((m, f, "kind", None) for m, f in OF_CLASSES.items()),
    *((m, f, "kind", "x == 'joyful' or x == 'calm'") for m, f in OF_CLASSES.items()),
    *((m, f, "level", "x > 0") for m, f in OF_CLASSES.items()),
    *((m, f, "level", "round(clip(x, -2, 2))") for m, f in OF_CLASSES.items()),
    *((m, f, "level", None) for m, f in OF_NUMBERS.items()),
    *((m, f, "level", "abs(x) / 2 - 1") for m, f in OF_NUMBERS.items()),
    *(("auc", auc, target, mapping) for target, mapping in (("flag", None), ("level", "x > 0"))),
    ("average_precision", average_precision, "flag", None),
    ("average_precision", average_precision, "level", "x > 0"),
    *((m, f, "tags", None) for m, f in OF_LABELS.items()),
    *((m, f, "words", None) for m, f in OF_SETS.items()),
]
SCOPES = [
    {},
    {"where": "weight >= 1 and language != 'de'"},
    {"per": "language"},
    {"per": "room", "where": "-3 < level"},
    {"per": "language", "over": "min"},
]


def expected(function, target, mapping, scope, truth, prediction):
    kept = truth.eval(scope["where"]) if "where" in scope else truth["id"].notna()
    kept &= (
        truth[target] != {"kind": "none", "level": -9}[target]
        if target in truth.columns[1:3]
        else True
    )
    x, y = (
        side[WORDS].to_numpy(bool) if target in ("tags", "words") else side[target].to_numpy()
        for side in (truth, prediction)
    )
    x, y = MAPS[mapping](x), MAPS[mapping](y)
    parts = truth[scope["per"]] if "per" in scope else pd.Series("", truth.index)
    with warnings.catch_warnings(action="ignore"):
        masks = ((kept & (parts == part)).to_numpy() for part in parts[kept].unique())
        if "per" in scope:
            masks = (
                m for m in masks if function(x[m], x[m]) > 0 or function not in MAY_BE_UNDEFINED
            )
        over = getattr(np, scope.get("over", "mean"))
        return over([function(x[mask], y[mask]) for mask in masks])


def declared(folder, scores, **keys):
    content = {"id": ["id"], "group": "speaker", "targets": TARGETS, "scores": scores, **keys}
    (folder / "own.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    return folder / "own.yaml"


def every_case(scope):
    return {
        f"s{at}": {"metric": metric, "target": target, **scope, **({"map": m} if m else {})}
        for at, (metric, _, target, m) in enumerate(CASES)
    }


def test_the_cases_cover_every_metric_of_classes_numbers_labels_and_sets():
    others = {
        name
        for name, metric in METRICS.items()
        if {*metric.countings} <= {"text", "intervals", "distribution"}
    }
    assert {case[0] for case in CASES} == METRICS.keys() - others


@pytest.mark.parametrize("scope", SCOPES, ids=str)
def test_scores_are_the_libraries(tmp_path, scope):
    truth, prediction = sample(len(str(scope)))
    track = declared(tmp_path, every_case(scope))
    reference = affectbench.load(truth, track=track)
    scored = affectbench.api.scoring.score_rows(prediction[::-1], reference["own"]).scores
    quick = affectbench.score(prediction, reference, intervals=False).scores
    for at, (metric, *case) in enumerate(CASES):
        wanted = pytest.approx(expected(*case, scope, truth, prediction), abs=1e-9)
        assert (scored[f"s{at}"], quick[f"s{at}"]) == (wanted, wanted), (metric, *case[1:])


@pytest.mark.parametrize("scope", SCOPES, ids=str)
@pytest.mark.parametrize("most_sums", [counter._MOST_SUMS, 0], ids=["summed", "recomputed"])
def test_a_replicate_is_the_score_of_the_groups_drawn(tmp_path, monkeypatch, scope, most_sums):
    monkeypatch.setattr(counter, "_MOST_SUMS", most_sums)
    truth, prediction = sample(7)
    track = declared(tmp_path, every_case(scope))
    reference = affectbench.load(truth, track=track)["own"]
    statistics = affectbench.api.scoring.score_rows(prediction, reference).statistics
    [weights], [replicates] = next(statistics.draws(1, 3)), bootstrap([statistics], 1, 3)
    drawn = np.repeat(truth.index, weights[reference.groups].astype(int))
    copy = pd.Series(drawn).groupby(drawn).cumcount().astype(str).to_numpy()
    truth, prediction = (side.loc[drawn].reset_index(drop=True) for side in (truth, prediction))
    # A room belongs to one speaker, so a speaker drawn twice has each room twice.
    truth = truth.assign(id=truth["id"] + "-" + copy, room=truth["room"] + copy)
    again = affectbench.score(
        prediction.assign(id=truth["id"]), truth, track=track, intervals=False
    )
    assert len(set(weights)) > 2
    for key, [value] in replicates.items():
        assert value == pytest.approx(again.scores[key], abs=1e-9), every_case(scope)[key]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("per", [None, "room"])
def test_some_classes_count_and_the_others_make_false_alarms(tmp_path, seed, per):
    truth, prediction = sample(seed)
    some = {"kind": ["fear", "calm"], "tags": ["z", "x"], "words": ["z", "x"]}
    cases = [(f"{a}_f1", sk.f1_score, a, t) for a in ("macro", "micro", "weighted") for t in some]
    cases.append(("uar", sk.recall_score, "macro", "kind"))
    scores = {
        f"{metric}_{target}": {"metric": metric, "target": target, "classes": some[target]}
        | ({"per": per} if per else {})
        for metric, _, _, target in cases
    }
    targets = TARGETS | {"words": {"type": "set", "classes": WORDS}}
    track = declared(tmp_path, scores, targets=targets)
    found = affectbench.score(prediction, truth, track=track, intervals=False).scores
    for metric, function, average, target in cases:
        values, scored = [], truth[truth["kind"] != "none"] if target == "kind" else truth
        for _, part in scored.groupby(per) if per else [(None, scored)]:
            x, y = (
                np.array(
                    [s["kind"] == c if target == "kind" else s[c] for c in some[target]], int
                ).T
                for s in (part, prediction.loc[part.index])
            )
            counts_all = average == "micro" or (average, target) == ("macro", "tags")
            if len(labels := np.flatnonzero(x.any(axis=0) | counts_all)):
                values.append(function(x, y, labels=labels, average=average, zero_division=0))
        assert found[f"{metric}_{target}"] == pytest.approx(np.mean(values)), (metric, target)


@pytest.mark.parametrize("column", ["room", "weight"], ids=["within groups", "across groups"])
def test_between_scores_the_means_also_in_a_replicate(tmp_path, column):
    truth, prediction = sample(11, 90)
    scores = {m: {"metric": m, "target": "level", "between": column} for m in OF_NUMBERS}
    reference = affectbench.load(truth, track=declared(tmp_path, scores))["own"]
    scored = affectbench.api.scoring.score_rows(prediction, reference)
    weights = next(scored.statistics.draws(1, 3))[0]
    [replicates] = bootstrap([scored.statistics], 1, 3)
    group_of = dict(zip(reference.truth["speaker"], reference.groups, strict=True))
    rows = truth.assign(given=prediction["level"])[truth["level"] != -9]
    for found, times in ((scored.scores, np.ones(8)), (replicates, weights)):
        drawn = rows.loc[rows.index.repeat(times[rows["speaker"].map(group_of)].astype(int))]
        # A speaker drawn twice has each room twice.
        copy = drawn.groupby(level=0).cumcount() * (column == "room")
        means = drawn.groupby([column, copy])[["level", "given"]].mean().to_numpy().T
        for metric, function in OF_NUMBERS.items():
            assert found[metric] == pytest.approx(function(*means)), metric


def test_a_constant_has_no_correlation_between_people_and_a_mean_must_suit_the_metric(bench):
    labels = "id,user,x\n" + "".join(f"{n},{n**0.5 // 1},{n**0.5 // 1 % 2}\n" for n in range(50))
    entry = "id,x\n" + "".join(f"{n},0.1\n" for n in range(50))
    declaration = """
        id: [id]
        targets: {x: {type: number}}
        scores: {r: {metric: pearson, between: user}, auc: {metric: auc, between: user}}
        """
    assert bench.declare(declaration, labels, entry).scores() == {"overall": 0, "r": 0, "auc": 0.5}
    bench.declare(declaration, labels.replace("\n2,1.0,1.0", "\n2,1.0,0"))
    assert "needs a truth of 0 or 1, and x has other means" in bench.fault()


def test_the_best_group_is_taken_from_those_drawn(tmp_path):
    truth, prediction = sample(2)
    scores = {"most": {"metric": "mae", "target": "flag", "per": "speaker", "over": "max"}}
    scored = affectbench.score(prediction, truth, track=declared(tmp_path, scores)).tracks["own"]
    errors = (truth["flag"] - prediction["flag"]).abs().groupby(truth["speaker"]).mean()
    errors = errors[scored.reference.truth["speaker"].groupby(scored.reference.groups).first()]
    drawn = [errors[weights > 0].max() for weights in next(scored.statistics.draws(20, 3))]
    assert scored.scores["most"] == pytest.approx(errors.max()) and len(set(drawn)) > 1
    assert bootstrap([scored.statistics], 20, 3)[0]["most"] == pytest.approx(drawn)


def test_the_further_functions_of_a_formula(tmp_path):
    truth, prediction = sample(5)
    scores = {
        "z": {"formula": "tanh(mean(atanh(r), atanh(rho)))"},
        "span": {"formula": "max(r, rho, -1) - min(r, rho) + abs(-r)"},
        "r": {"metric": "pearson", "target": "level"},
        "rho": {"metric": "spearman", "target": "flag"},
    }
    result = affectbench.score(prediction, truth, track=declared(tmp_path, scores))
    r, rho = result.scores["r"], result.scores["rho"]
    assert result.scores["z"] == pytest.approx(np.tanh(np.arctanh([r, rho]).mean()))
    assert result.scores["span"] == pytest.approx(abs(r - rho) + abs(r))
    assert result.intervals["z"][0] < result.scores["z"] < result.intervals["z"][1]


@pytest.mark.parametrize("seed", range(8))
def test_corpus_bleu_is_sacrebleus_also_in_a_replicate(tmp_path, seed):
    from sacrebleu import corpus_bleu

    rng = np.random.default_rng(seed)

    def text(fewest):
        # With few words and short texts, some seeds share no run of four.
        return " ".join(rng.choice(WORDS[:3], rng.integers(fewest, 5 + seed)))

    texts = {f"{n:02}": [text(1) for _ in range(rng.integers(1, 4))] for n in range(20)}
    given = {name: text(0) for name in texts}
    truth = pd.Series(texts).explode().rename_axis("id").reset_index(name="text")
    keys = {"targets": {"text": {"type": "text"}}, "group": "id"}
    track = declared(tmp_path, {"bleu": {"metric": "corpus_bleu"}}, **keys)
    entry = pd.DataFrame(given.items(), columns=["id", "text"])
    scored = affectbench.score(entry, truth, track=track).tracks["own"]
    weights = next(scored.statistics.draws(1, 3))[0][scored.reference.groups].astype(int)
    for found, times in ((scored.scores, 1), (bootstrap([scored.statistics], 1, 3)[0], weights)):
        drawn = np.repeat(list(texts), times)
        streams = [[[*texts[name], None, None][n] for name in drawn] for n in range(3)]
        peer = corpus_bleu([given[n] for n in drawn], streams, "none", tokenize="none")
        assert found["bleu"] == pytest.approx(peer.score / 100, abs=1e-12)


def test_a_breakdown_is_the_score_of_each_part_and_keeps_groups_whole(tmp_path):
    truth, prediction = sample(3, 120)
    scores = {"rho": {"metric": "spearman", "target": "level"}, "twice": {"formula": "2 * rho"}}
    result = affectbench.score(
        prediction, truth, track=declared(tmp_path, scores, breakdown="language")
    )
    for language in ("en", "de", "zh"):
        scope = {"where": f"language == '{language}'"}
        rho = expected(OF_NUMBERS["spearman"], "level", None, scope, truth, prediction)
        assert result.scores[f"twice_{language}"] == pytest.approx(2 * rho)
        low, high = result.intervals[f"rho_{language}"]
        assert low < rho < high
    assert result.tracks["own"].reference.group_count == 8


def test_several_targets_give_the_mean_and_ignored_cells_count_nowhere(bench):
    bench.declare(
        """
        id: [id]
        targets:
          a: {type: number, ignore: [""]}
          b: {type: number}
          units: {type: labels, columns: [u1, u2, u3, u4], ignore: [-1], threshold: 0.3}
        scores:
          mae: {metric: mae, target: [a, b], each: true}
          f1: {metric: macro_f1, target: units}
          exact: {metric: exact_match, target: units}
        """,
        "id,a,b,u1,u2,u3,u4\np,1,1,1,-1,0,-1\nq,,2,0,1,0,-1\nr,3,3,-1,-1,-1,-1",
        "id,a,b,u1,u2,u3,u4\np,2,1,0.31,1,0,1\nq,50,2,0.3,0,0,1\nr,6,6,1,1,1,1",
    )
    # u3 has scored cells and no positive, so its F1 is 0; u4 has none and is left out.
    assert bench.scores() == pytest.approx(
        {"mae": 1.5, "mae_a": 2, "mae_b": 1, "f1": 1 / 3, "exact": 1 / 2}
    )


@pytest.mark.parametrize(
    ("truth", "prediction", "value"),
    [
        ([0, 1e-9, 2e-9], [2e-9, 1e-9, 0], -1),
        ([1e-200, 2e-200, 3e-200], [1e-200, 2e-200, 3e-200], 1),
        ([5, 5.0001, 5], [5, 5, 5], 0),
        ([1e9 + 1, 1e9 + 2, 1e9 + 3], [1e9 + 2, 1e9 + 3, 1e9 + 4], 4 / 7),
        ([0.1] * 3, [0.1] * 3, 1),
    ],
)
def test_ccc_does_not_depend_on_the_scale(bench, truth, prediction, value):
    bench.declare(
        "id: [id]\ntargets: {v: {type: number}}\nscores: {ccc: {metric: ccc}}",
        *(pd.DataFrame({"id": list("abc"), "v": side}) for side in (truth, prediction)),
    )
    assert bench.scores()["ccc"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("a - 0.25 * b", 0.25),
        ("-(a + b) / 2", -0.75),
        ("sqrt(mean(a, b, 0))", 0.5**0.5),
        ("harmonic_mean(a, b)", 2 / 3),
        ("harmonic_mean(a, b - 2)", 0),
        ("harmonic_mean(a, 1 / zero)", 1),
        ("1 / (1 / zero)", 0),
        ("1 / zero", None),
        ("sqrt(zero - 1)", None),
    ],
)
def test_formulas(bench, formula, value):
    bench.declare(
        f"""
        id: [id]
        targets: {{c: {{type: class, classes: [yes, no]}}, v: {{type: number}}}}
        scores:
          total: {{formula: "{formula}"}}
          a: {{metric: accuracy, target: c}}
          b: {{metric: mae, target: v}}
          zero: {{metric: mae, target: v, map: x * 0}}
        """,
        "id,c,v\np,yes,1\nq,no,1",
        "id,c,v\np,Yes,2\nq,YES,0",
    )
    if value is None:
        assert "total did not come out as finite" in bench.fault()
    else:
        assert bench.scores()["total"] == pytest.approx(value)


def test_very_many_groups_get_the_textbook_interval(tmp_path):
    right = np.random.default_rng(0).random(30_000) < 0.7
    truth = pd.DataFrame({"FileName": np.arange(len(right)), "EmoClass": "A"})
    entry = truth.assign(EmoClass=np.where(right, "A", "S"))
    result = affectbench.score(entry, truth, track="msp-podcast-categorical")
    low, high = result.intervals["pod_acc"]
    assert result.scores["pod_acc"] == pytest.approx(right.mean())
    assert high - low == pytest.approx(2 * 1.96 * right.std() / len(right) ** 0.5, rel=0.1)


def test_the_pages_example_of_ccc_is_right():
    assert f"2, 3, 4, 5 gets {ccc([1, 2, 3, 4], [2, 3, 4, 5]):.4f}." in METRICS["ccc"].explained
