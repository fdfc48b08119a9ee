"""From entries to a paper: several tables, the verdict, subgroups and the doubtful labels."""

import html
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

MOOD = """
title: Mood
description: Say the mood.
id: [id]
group: speaker
targets: {mood: {type: class, classes: [calm, sad]}}
scores: {mood_acc: {metric: accuracy, title: Accuracy}, mood_f1: {metric: macro_f1, title: F1}}
"""
LEVEL = """
title: Level
description: Say the level.
id: [id]
targets: {level: {type: number}}
scores: {level_mae: {metric: mae}, level_rho: {metric: spearman}}
"""
LANGUAGES = """
title: Languages
description: Say the mood.
id: [dataset, id]
file: pred_{dataset}.csv
partial: true
breakdown: dataset
datasets: {deu: {title: German}, ptbr: {title: Brazilian Portuguese}, rus: {title: Russian}}
targets: {mood: {type: class, classes: [calm, sad]}}
scores: {acc: {metric: accuracy, per: dataset, title: Accuracy}}
"""
IDS = np.arange(200)


class Study:
    """Tracks of one's own. Each speaker has five items in a row, and one of them is calm."""

    def __init__(self, contest):
        self.contest, self.entries = contest, {}
        contest.reference = contest.folder / "own"
        self.moods = np.where(IDS % 5, "sad", "calm")

    def track(self, name, declaration, **columns):
        (folder := self.contest.reference / name).mkdir(parents=True, exist_ok=True)
        (folder / "track.yaml").write_text(declaration + f"file: {name}.csv\n" * (name != "many"))
        pd.DataFrame({"id": IDS, **columns}).to_csv(folder / "labels.csv", index=False)

    def mood(self, **columns):
        self.track("mood", MOOD, mood=self.moods, speaker=IDS // 5, **columns)

    def answers(self, wrong):
        return np.where(np.isin(IDS, wrong) == (self.moods == "sad"), "calm", "sad")

    def enter(self, team, file="mood", wrong=(), rows=slice(None), **columns):
        self.entries[team] = self.contest.folder / "entries" / team
        self.entries[team].mkdir(parents=True, exist_ok=True)
        table = pd.DataFrame({"id": IDS, **(columns or {"mood": self.answers(wrong)})})
        table[rows].to_csv(self.entries[team] / f"{file}.csv", index=False)

    def rank(self, *arguments):
        run = self.contest.rank(*self.entries.values(), *arguments)
        assert run.exit_code == 0, run.output
        return run

    def rows(self, *columns, file="ranking.csv"):
        return [tuple(map(row.get, columns)) for row in self.contest.rows(file)]

    def verdict(self):
        page = self.contest.text("ranking.html").split("<nav>")[0].split("</style>")[1]
        return " ".join(html.unescape(re.sub("<.*?>", "", page)).split())


@pytest.fixture
def study(contest):
    return Study(contest)


def test_each_score_that_by_names_gets_the_table_it_would_get_alone(study, contest):
    study.mood()
    study.enter("sad", wrong=IDS[::5])
    study.enter("tries", wrong=range(50))
    alone = []
    for key in ("mood_acc", "mood_f1"):
        study.rank("--by", key)
        alone += contest.rows()
    study.rank("--by", "mood_f1", "--by", "mood_acc", "--previous", contest.output)
    assert contest.rows() == alone
    assert study.rows("team", "by", file="comparisons.csv") == [
        *(("sad", "mood_acc"), ("tries", "mood_f1"))
    ]
    assert study.rows("team", "rank", file="scores.csv") == [("sad", "1"), ("tries", "2")]
    assert "<b>mood, by mood_f1:</b> nothing moved" in contest.text("ranking.html")
    labels = re.findall(r"\\label\{.*\}", contest.text("ranking.tex"))
    assert len(set(labels)) == len(labels) == 3
    assert "nothing moved" in study.rank("--previous", contest.output).stdout


def test_a_partial_track_is_ranked_by_dataset_and_gives_the_papers_table(study, contest):
    datasets = np.array(["deu", "ptbr", "rus"])[IDS % 3]
    study.track("many", LANGUAGES, dataset=datasets, mood=study.moods, late=IDS > 99)
    for team, own, wrong in [("a_b", "deu", 0), ("c", "deu", 30), ("c", "ptbr", 60)]:
        study.enter(team, f"pred_{own}", range(wrong), datasets == own)
    study.enter("d", "pred_ptbr", range(90), datasets == "ptbr")
    run = study.rank("--percent", "--subgroup", "late", "--review", contest.folder / "review")
    assert study.rows("by", "team", "rank") == [
        *(("acc", "c", "1"), ("acc", "a_b", "2"), ("acc", "d", "3")),
        *(("acc_deu", "a_b", "1"), ("acc_deu", "c", "2")),
        *(("acc_ptbr", "c", "1"), ("acc_ptbr", "d", "2")),
    ]
    # In a subgroup too, a dataset that was left out counts 0.
    assert ("a_b", "'True", "0.333333333333") in study.rows(
        "team", "value", "score", file="subgroups.csv"
    )
    assert "Not ranked" not in run.stderr
    assert "first in 1 of the 2 parts" in study.verdict()
    table = contest.text("ranking-table.tex")
    assert table.count(r"\begin{table*}") == 1 and "ptbr: Brazilian Portuguese" in table
    assert " & Team & deu & ptbr & Accuracy" in table
    assert r"1 & c & $85.1$ & $\mathbf{70.1}$ & $\mathbf{51.7}$ \\" in table
    assert r"2 & a\_\allowbreak{}b & $\mathbf{100.0}$ & -- & $33.3$ \\" in table
    methods = contest.text("ranking-methods.tex")
    assert all(
        fact in methods
        for fact in ("200 items in 3 datasets", "3 teams", "out counts 0", "1,000 boot")
    )
    doubts = pd.read_csv(contest.folder / "review" / "doubtful-labels.csv")
    assert list(doubts["item"].str.split("/").str[1].astype(int).sort_values()) == [
        *range(1, 60, 3)
    ]
    assert study.rank("--decimals", 2, "--previous", contest.output).stdout.count("nothing m") == 3
    assert r"$0.85$ & $\mathbf{0.70}$" in contest.text("ranking-table.tex")


def test_the_verdict_claims_no_score_that_only_the_winner_has(study):
    datasets = np.array(["deu", "rus"])[IDS % 2]
    declaration = LANGUAGES.replace("scores: {", "scores: {pooled: {metric: macro_f1}, ")
    study.track(
        "many", declaration + "settings: {headline: acc}\n", dataset=datasets, mood=study.moods
    )
    for team, own in [("a", "deu"), ("a", "rus"), ("b", "deu")]:
        study.enter(team, f"pred_{own}", rows=datasets == own)
    said = study.rank("--resamples", 100).stdout
    assert "a is the clear winner" in said and "also first by" not in said


def test_a_dataset_that_the_mean_leaves_out_gets_no_table_and_no_column(study, contest):
    datasets, ill = np.array(["deu", "rus"])[IDS % 2], 1 * (IDS % 4 == 0)
    declaration = LANGUAGES.replace("class, classes: [calm, sad]", "number")
    study.track("many", declaration.replace("accuracy", "auc"), dataset=datasets, mood=ill)
    for own in ("deu", "rus"):
        study.enter("a", f"pred_{own}", rows=datasets == own, mood=ill)
    study.rank("--resamples", 100)
    assert study.rows("by", "score") == [("acc", "1.0"), ("acc_deu", "1.0")]
    assert "Russian" not in contest.text("ranking-table.tex")


def test_the_mean_rank_takes_an_error_and_puts_the_absent_last(study, contest):
    study.mood()
    study.track("level", LEVEL, level=IDS)
    for team, wrong in {"a": 0, "b": 60, "c": 120, "kit": 0}.items():
        study.enter(team, wrong=range(wrong))
    for team, off in {"a": 5, "c": 1}.items():
        study.enter(team, "level", level=IDS + off)
    options = "--by", "mean_rank", "--baseline", study.entries["kit"], "--percent"
    study.rank(*options)
    assert study.rows("track", "by", "team", "rank", "score", "low", "rank_low")[:3] == [
        ("overall", "mean_rank", "a", "1", "1.5", "", "1"),
        ("overall", "mean_rank", "c", "2", "2.0", "", "2"),
        ("overall", "mean_rank", "b", "3", "2.5", "", "3"),
    ]
    assert ("overall",) not in study.rows("track", file="comparisons.csv")
    assert r"1 & a & $5.000$ & $\mathbf{100.0}$ & $\mathbf{1.500}$" in contest.text(
        "ranking-table.tex"
    )
    assert "overall: nothing moved" in study.rank(*options, "--previous", contest.output).stdout


@pytest.mark.parametrize(
    ("first", "second", "sentences"),
    [
        (range(10), range(90), ["a is the clear winner", "also first by", "No team overtakes it"]),
        (IDS[::5], range(50), ["its lead over b could be chance", "would win by F1 (b)"]),
        ([6, 11, 16, 21], [0, 1, 2, 3, 4], ["can put b first, as it does in 1 case"]),
        ([1], [2], ["no single winner: a and b share"]),
    ],
)
def test_the_verdict_opens_the_page(study, first, second, sentences):
    study.mood()
    study.enter("a", wrong=first)
    study.enter("b", wrong=second)
    printed = study.rank().stdout
    assert [s for s in sentences if s not in study.verdict() or s not in printed] == []


def test_groups_are_left_out_of_an_error_and_of_a_score_without_sums(study, monkeypatch):
    study.track("level", LEVEL, level=IDS)
    study.enter("a", "level", level=IDS + 2.5 * (IDS % 10 == 0))
    study.enter("b", "level", level=IDS + 300 * (IDS == 0))
    options = "--by", "level_mae", "--by", "level_rho", "--resamples", 100
    study.rank(*options)
    assert study.verdict().count("can put b first, as it does in 1 case") == 2
    verdicts = "affectbench_toolkit.results.ranking.firmness.verdicts"
    monkeypatch.setattr(f"{verdicts}.MOST_RECOMPUTED_JACKKNIFE", 9)
    study.rank(*options)
    assert [study.verdict().count(text) for text in ("can put b first", "too slow")] == [1, 1]


def test_subgroups_agree_with_scikit_learn_and_change_no_table(study, contest):
    bands = np.array(["=young", "<b>old", "<B>OLD", "mid"])[IDS // 5 % 4]
    study.mood(Band=bands)
    wrong = {"even": IDS[::7], "biased": IDS[(bands == "mid") & (IDS % 5 < 3)]}
    for team, items in wrong.items():
        study.enter(team, wrong=items)
    others = "ranking.csv", "comparisons.csv", "scores.csv", "ranking.tex"
    study.rank("--by", "mood_f1", "--subgroup", "band")
    with_subgroups, page = list(map(contest.text, others)), contest.text("ranking.html")
    assert contest.text("subgroups.csv").startswith("track,team,column,value,score,low,high\n")
    found = pd.read_csv(contest.output / "subgroups.csv").set_index(["team", "value"])
    for team, items in wrong.items():
        values = {"'=young": "=young", "<b>old": "<b>old", "mid": "mid"}
        masks = [np.char.lower(bands) == value for value in values.values()]
        f1 = [f1_score(study.moods[at], study.answers(items)[at], average="macro") for at in masks]
        scores = found.loc[team].loc[[*values, "(gap)"], "score"]
        assert list(scores) == pytest.approx([*f1, np.ptp(f1)])
    assert ((found["low"] <= found["score"]) & (found["score"] <= found["high"])).all()
    assert found.loc[("even", "(gap)"), "low"] == 0 < found.loc[("biased", "(gap)"), "low"]
    assert "<bdi>&lt;b&gt;old</bdi>" in page
    study.rank("--by", "mood_f1")
    assert list(map(contest.text, others)) == with_subgroups
    assert not (contest.output / "subgroups.csv").exists()


def test_a_gap_that_rests_on_a_few_speakers_could_be_chance(study, contest):
    # Resampling items would call 15 errors against none a gap.
    study.mood(sex=np.where(IDS < 100, "f", "m"))
    study.enter("a", wrong=range(15))
    study.rank("--subgroup", "sex")
    gap = contest.rows("subgroups.csv")[-1]
    assert (gap["value"], gap["score"], gap["low"]) == ("(gap)", "0.15", "0.0")


@pytest.mark.parametrize("rare", ["Quenya", ""])
def test_a_small_subgroup_cannot_be_read_or_worked_out(study, contest, rare):
    study.mood(accent=np.repeat([rare, "north", "south", "west"], [1, 49, 70, 80]))
    study.enter("a", wrong=IDS[::3])
    run = study.rank("--subgroup", "accent", "--review", contest.folder / "review")
    public, private = (
        pd.read_csv(folder / "subgroups.csv", index_col="value")["score"].to_dict()
        for folder in (contest.output, contest.folder / "review")
    )
    # They cover all 200 items, so the whole score adds nothing to them.
    scores = {"north": 33 / 49, "south": 47 / 70, "west + rest": 53 / 81}
    assert public == pytest.approx(scores | {"(gap)": 33 / 49 - 53 / 81})
    shared = "".join(path.read_text() for path in contest.output.iterdir())
    assert "Quenya" not in shared and "includes 1 item" in run.stderr
    assert private == pytest.approx(public | {"west": 53 / 80} | ({rare: 0} if rare else {}))


def test_a_subgroup_without_a_positive_case_makes_no_gap(study, contest):
    ill = (IDS % 2) * (IDS >= 50)
    declaration = LEVEL.replace("metric: mae", "metric: auc")
    study.track("level", declaration, level=ill, age=np.digitize(IDS, [50, 120]))
    study.enter("a", "level", level=ill)
    assert "no value" in study.rank("--subgroup", "age", "--resamples", 100).stderr
    assert study.rows("value", "score", file="subgroups.csv") == [
        *(("1", "1.0"), ("2", "1.0"), ("(gap)", "0.0"))
    ]


def test_a_subgroup_is_small_if_the_lowest_of_its_scores_may_rest_on_one_item(study, contest):
    declaration = MOOD.replace("metric: accuracy", "metric: accuracy, per: site, over: min")
    columns = {"sex": np.where(IDS < 100, "f", "m"), "site": IDS >= 99, "speaker": IDS // 5}
    study.track("mood", declaration, mood=study.moods, **columns)
    study.enter("a", wrong=[99])
    study.rank("--subgroup", "sex", "--resamples", 100)
    assert study.rows("value", "score", file="subgroups.csv") == [("m + rest", "0.990099009901")]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("sexx", "Did you mean 'sex'"),
        ("mood", "holds labels"),
        ("id", "200 values"),
        ("sex", "1 v"),
    ],
)
def test_an_unusable_subgroup_column_names_its_cause(study, contest, column, cause):
    study.mood(sex="f")
    study.enter("a")
    run = contest.rank(study.entries["a"], "--subgroup", column)
    assert (run.exit_code, cause in run.stderr, contest.output.exists()) == (2, True, False)


def test_the_doubtful_labels_stay_apart_and_out_of_git(study, contest):
    study.mood()
    study.track("level", LEVEL, level=IDS)
    for at, team in enumerate("abcd"):
        study.enter(team, wrong=[7, 50, 51 + at, *range(100, 100 + 2 * at)][team == "d" :])
        far = np.select([IDS == 3, IDS == 9], [150, 150 * (-1) ** at])
        study.enter(team, "level", level=IDS + at + far)
    subprocess.run(["git", "init", "-q", contest.folder], check=True)
    review = contest.folder / "review"
    assert "Private" in study.rank("--review", review, "--resamples", 100).stdout
    assert (review / "doubtful-labels.csv").read_text("utf-8-sig").splitlines() == [
        "track,item,column,label,answers,teams",
        "level,3,level,3,153 | 154 | 155,a | b | c",
        "mood,7,mood,sad,calm,a | b | c",
        "mood,50,mood,calm,sad,a | b | c",
    ]
    assert "review" not in contest.text("ranking.html").split("</style>")[1]
    ignored = subprocess.run(["git", "check-ignore", "-q", "doubtful-labels.csv"], cwd=review)
    assert ignored.returncode == 0
    run = contest.rank(study.entries["a"], "--review", contest.output / "mine")
    assert (run.exit_code, "outside --output" in run.stderr) == (2, True)


@pytest.mark.slow
def test_the_page_prints_whole_and_a_tap_gives_the_p_value(contest, browser):
    contest.rank(*(contest.team(f"Team {at}", range(99 - 2 * at)) for at in range(45)))
    page = (contest.output / "ranking.html").as_uri()
    phone = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True)
    phone.goto(page)
    shown = "(element, part) => getComputedStyle(element, part).content"
    assert "Scroll" in phone.locator(".scroll:has(.pairs)").first.evaluate(shown, "::before")
    cell = phone.locator(".pairs td[title]").first
    assert cell.evaluate(shown, "::after") == "none"
    cell.tap()
    assert cell.evaluate(shown, "::after") == '"p = 1.0000"'

    # A4, less the margins.
    sheet = browser.new_page(viewport={"width": 703, "height": 1000})
    sheet.emulate_media(media="print")
    sheet.goto(page)
    assert sheet.evaluate("document.documentElement.scrollWidth") <= 703
    assert sheet.locator(".standings td.plot svg").first.bounding_box()["width"] > 100
