"""Scoring a model's output or a part of a track, mistakes, and systems of several runs."""

import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import affectbench
from plans import CHECKOUT

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")
PHASE, EXAMPLES = CHECKOUT / "reference_data/development", CHECKOUT / "starting_kit/examples"
POD, CLASSES = "msp-podcast-categorical", list("NSAHUFDC")


@pytest.fixture(scope="module")
def pod():
    """Labels of 30 speakers in a shuffled order, as a reference and as indices; the keywords."""
    rng = np.random.default_rng(0)
    truth, ids = rng.integers(8, size=600), [f"t{n}.wav" for n in rng.permutation(600)]
    labels = {"FileName": ids, "EmoClass": np.take(CLASSES, truth), "Speaker": np.arange(600) % 30}
    reference = affectbench.load(pd.DataFrame(labels), track=POD)
    return reference, truth, {"ids": ids, "classes": CLASSES}


def logits_for(truth, skill, seed=0):
    return np.random.default_rng(seed).normal(size=(len(truth), 8)) + skill * np.eye(8)[truth]


def test_logits_score_as_their_zip_does_and_nothing_is_written(pod, run, capsys):
    reference, truth, keywords = pod
    logits = logits_for(truth, 1)
    result = affectbench.score(logits, reference, **keywords)
    assert not list(Path().iterdir()) and not capsys.readouterr().err
    assert result.scores["pod_f1"] == pytest.approx(
        f1_score(truth, logits.argmax(1), average="macro")
    )
    written = affectbench.write_entry(logits, reference, "entry.zip", **keywords)
    packed = affectbench.score(written, reference)
    assert (result.intervals, result.signature) == (packed.intervals, packed.signature)
    assert result.changes == written.changes != ()
    loose = [name.upper() for name in keywords["ids"]]
    for form in (
        pd.DataFrame(logits, loose, CLASSES),
        dict(zip(loose, logits.argmax(1), strict=True)),
    ):
        stated = {"classes": CLASSES} if isinstance(form, dict) else {}
        assert affectbench.score(form, reference, **stated).scores == result.scores


def test_arguments_that_would_be_dropped_are_refused(pod):
    reference, truth, keywords = pod
    with pytest.raises(ValueError, match="goes with a model's output"):
        affectbench.score(EXAMPLES / POD, PHASE, classes=CLASSES)
    with pytest.raises(TypeError, match="no argument clases="):
        affectbench.score(truth, reference, clases=CLASSES)
    with pytest.raises(ValueError, match="some of: EmoClass"):
        affectbench.score(truth, reference, targets=["emotion"], **keywords)
    with pytest.raises(affectbench.Rejected, match="appears twice"):
        affectbench.score([0, 1], reference, ids=["t1.wav"] * 2, classes=CLASSES, subset=True)
    with pytest.raises(affectbench.Rejected, match="not in the manifest"):
        affectbench.score(
            pd.DataFrame({"FileName": ["x"], "EmoClass": "N"}), reference, subset=True
        )


def test_a_subset_says_so_and_is_no_entry(pod):
    reference, truth, keywords = pod
    given, own = logits_for(truth, 1)[:200], keywords | {"ids": keywords["ids"][:200]}
    result = affectbench.score(given, reference, subset=True, **own)
    assert result.scores["pod_acc"] == pytest.approx((given.argmax(1) == truth[:200]).mean())
    assert result.subset == {POD: (200, 600)} and "subset=200/600" in result.signature
    assert "200 of 600" in str(result.warnings[0]) and "overall" not in result.scores
    with pytest.raises(affectbench.Rejected, match="An item is missing"):
        affectbench.score(given, reference, **own)


def test_a_subset_may_be_the_file_of_one_dataset():
    whole = affectbench.score(EXAMPLES / "megc-vqa", PHASE, intervals=False).scores
    file = EXAMPLES / "megc-vqa/me_vqa_samm_test_pred.jsonl"
    part = affectbench.score(file, PHASE, subset=True, intervals=False).scores
    own = {key: value for key, value in whole.items() if key.endswith("_samm")}
    assert own and all(part[key] == part[key[:-5]] == value for key, value in own.items())


def test_one_target_gets_the_scores_that_need_no_other():
    track = "msp-podcast-attributes"
    rows = pd.read_csv(next((EXAMPLES / track).iterdir()))
    reference = affectbench.load(PHASE, track=track)
    whole = affectbench.score(rows, reference)
    for entry, keywords in ((rows, {}), (rows["EmoVal"].to_numpy(), {"ids": rows["FileName"]})):
        part = affectbench.score(entry, reference, targets=["EmoVal"], **keywords)
        [(key, value)] = part.scores.items()
        assert (value, part.intervals[key]) == (whole.scores[key], whole.intervals[key])
        assert value == pytest.approx(
            affectbench.metrics.ccc(reference[track].truth["EmoVal"], rows["EmoVal"])
        )
        assert "targets=EmoVal" in part.signature
    assert set(affectbench.mistakes(rows, reference, targets="EmoVal")["target"]) == {"EmoVal"}
    with pytest.raises(affectbench.Rejected, match="A column is missing"):
        affectbench.score(rows[["FileName", "EmoVal"]], reference)


def test_mistakes_name_each_wrong_item_with_its_speaker(pod):
    reference, truth, keywords = pod
    said = logits_for(truth, 2).argmax(1)
    found = affectbench.mistakes(said, reference, **keywords)
    assert set(map(tuple, found[["FileName", "group", "truth", "prediction"]].to_numpy())) == {
        (keywords["ids"][at], str(at % 30), CLASSES[truth[at]], CLASSES[said[at]])
        for at in np.flatnonzero(said != truth)
    }


def test_mistakes_of_intervals():
    video = {"dataset": "cas", "subject": "1", "video": "v"}
    labels, entry = (
        pd.DataFrame(rows, columns=["onset", "offset", "emotion"]).assign(**video)
        for rows in (
            [(10, 19, "positive"), (50, 59, "negative"), (90, 99, "surprise")],
            [(11, 19, "positive"), (50, 60, "positive"), (200, 210, "negative")],
        )
    )
    found = affectbench.mistakes(entry, labels, track="megc-str").fillna("")
    assert found[["truth", "prediction", "error"]].to_numpy().tolist() == [
        ["90 to 99 surprise", "", 1],
        ["", "200 to 210 negative", 1],
        ["50 to 59 negative", "50 to 60 positive", 0.5],
    ]


def test_diagnostics_write_a_private_list_and_each_groups_score(run):
    (folder := Path("labels", POD)).mkdir(parents=True)
    rows = pd.DataFrame({"FileName": ["=1+1", "b", "c", "d"], "EmoClass": list("ANAN")})
    rows.assign(group=["<i>", "<i>", "007", "007"]).to_csv(folder / "labels.csv", index=False)
    rows.assign(EmoClass=list("NNAN")).to_csv("entry.csv", index=False)
    command = "score entry.csv --reference labels --output ."
    subprocess.run(["git", "init", "-q"], check=True)
    run(f"{command} --diagnostics")
    listing = Path("mistakes.csv")
    assert listing.read_text("utf-8-sig").splitlines()[1:] == [f"{POD},'=1+1,<i>,EmoClass,A,N,1.0"]
    subprocess.run(["git", "check-ignore", "-q", listing], check=True)
    page = Path("detailed_results.html").read_text("utf-8").partition("for each group")[2]
    assert re.findall(r"<bdi>(.*?)</bdi>.*?>([\d.]+)</td></tr>", page) == [
        ("&lt;i&gt;", "0.3333"),
        ("007", "1.0000"),
    ]
    run(command)
    assert not listing.exists()
    listing.write_text("my notes")
    run(command)
    assert "would be lost" in run(f"{command} --diagnostics", exits=2)
    assert listing.read_text() == "my notes"


def test_a_list_under_one_name_is_a_systems_runs(pod):
    reference, truth, keywords = pod
    skills = {"wild": [3, 0.5, 2.5], "steady": [1.2, 1.2, 1.2], "chance": [0, 0, 0]}
    seeds = iter(range(9))
    runs = {name: [logits_for(truth, s, next(seeds)) for s in of] for name, of in skills.items()}
    table = affectbench.compare(runs, reference, resamples=200, **keywords).set_index("run")
    for name, own in runs.items():
        scores = [f1_score(truth, logits.argmax(1), average="macro") for logits in own]
        row = table.loc[name]
        assert list(row[["runs", "score", "spread"]]) == pytest.approx(
            [3, np.mean(scores), np.std(scores, ddof=1)]
        )
        assert row["low"] <= max(stats.t.interval(0.95, 2, row["score"], stats.sem(scores))[0], 0)
    for by in (None, "overall"):
        pairs = affectbench.compare(runs, reference, pairs=True, by=by, resamples=200, **keywords)
        assert list(pairs["run"][:3]) == ["wild", "wild", "steady"]
        assert pairs["p"][0] > 0.2 and pairs["p"][2] < 0.01
    single = {"wild": runs["wild"][:1], "steady": runs["steady"][0]}
    table = affectbench.compare(single, reference, resamples=200, **keywords)
    assert table["p"][1] < 1e-6 and "wild has one run" in table.attrs["warnings"][0]


def test_the_runs_of_a_system_have_the_same_tracks():
    with pytest.raises(ValueError, match="same tracks"):
        affectbench.compare({"ours": [EXAMPLES / POD, EXAMPLES / "megc-str"]}, PHASE)


@pytest.mark.slow
def test_equal_systems_are_rarely_called_different_and_unequal_ones_are():
    rate = runpy.run_path(str(CHECKOUT / "benchmarks/calibration.py"))["called_different"]
    rng = np.random.default_rng(0)
    assert rate((5, 5), (0, 0), 0, 300, rng)[0] <= 7
    for runs, spreads in ((2, 5), (0.06, 0.01)), ((3, 3), (0.06, 0.06)):
        ours, by_items_alone = rate(runs, spreads, 0, 400, rng)
        assert ours <= 7 < 30 < by_items_alone
    assert rate((5, 5), (0.01, 0.01), 0.05, 100, rng)[0] > 60


@pytest.mark.parametrize("track", ["megc-str", "megc-vqa", "emotiontalk-recognition"])
def test_categorical_columns_count_as_their_texts(track):
    labels = pd.read_csv(PHASE / track / "labels.csv", dtype=str, keep_default_na=False)
    coded = labels.astype("category").apply(lambda column: column.cat.add_categories("unused"))
    plain, found = (affectbench.load(rows, track=track) for rows in (labels, coded))
    one, other = (affectbench.score(EXAMPLES / track, of, intervals=False) for of in (plain, found))
    assert one == other
