import shutil
import sys

import pytest

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench.stats.comparison import Comparison, Standing, without_noise
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.references import load_tracks
from affectbench_toolkit.synthetic import demo

FILES = ["comparisons.csv", "ranking-methods.tex", "ranking-table.tex", "ranking.csv"]
FILES += ["ranking.html", "ranking.tex", "scores.csv"]


def test_ranks_ties_and_plausible_ranks(contest):
    teams = {"top": range(95), "b": range(60), "a": range(40, 100), "c": range(58), "low": range(9)}
    run = contest.rank(*(contest.team(*team) for team in teams.items()))
    assert run.exit_code == 0
    assert not run.stderr.count("too few")
    assert contest.text("ranking.csv").startswith(
        "track,team,rank,score,low,high,rank_low,rank_high\n"
    )
    assert [
        (r["team"], r["rank"], r["score"], r["rank_low"], r["rank_high"]) for r in contest.rows()
    ] == [
        ("top", "1", "0.95", "1", "1"),
        ("a", "2", "0.6", "2", "4"),
        ("b", "2", "0.6", "2", "4"),
        ("c", "4", "0.58", "2", "4"),
        ("low", "5", "0.09", "5", "5"),
    ]
    assert len(contest.rows("comparisons.csv")) == 10
    assert sorted(path.name for path in contest.output.glob("[!.]*")) == FILES
    assert not any("DEMO" in contest.text(name) for name in FILES)


def test_pairing_tells_apart_teams_whose_intervals_overlap(contest):
    contest.rank(contest.team("a", range(60)), contest.team("b", range(50)))
    a, b = contest.rows()
    assert float(a["low"]) < float(b["high"])
    assert (a["rank_high"], b["rank_low"]) == ("1", "2")


def test_plausible_ranks_use_the_corrected_p_values(contest):
    contest.rank(*(contest.team(f"t{n}", range(n)) for n in (66, 60, 59, 58, 57)))
    first = contest.rows("comparisons.csv")[0]
    assert float(first["p"]) < 0.05 < float(first["p_holm"])
    assert contest.rows()[1]["rank_low"] == "1"


def test_the_order_of_entries_changes_no_file(contest):
    teams = [contest.team(name, range(n)) for name, n in {"x": 50, "y": 50, "z": 70}.items()]
    contest.rank(*teams)
    first = list(map(contest.text, FILES))
    contest.rank(*reversed(teams), teams[0])
    assert list(map(contest.text, FILES)) == first


def test_rounding_noise_is_a_tie_and_a_tiny_lead_is_not():
    noisy, exact, ahead = without_noise([0.1 + 0.2, 0.3, 0.3 + 1e-8])
    assert noisy == exact < ahead
    assert len(set(without_noise([0.1234567890125 - 1e-15, 0.1234567890125 + 1e-15]))) == 1


def test_every_track_agrees_with_score(contest, checkout):
    contest.reference = checkout / "reference_data" / "development"
    examples, other = checkout / "starting_kit" / "examples", contest.folder / "other"
    track = built_in("megc-str")
    demo.write_entry(track, demo.demo_labels(track), other, skill=0.1)
    run = contest.rank(examples, other)
    result = affectbench.score(examples, contest.reference)
    own = [row for row in contest.rows() if row["team"] == "examples"]
    assert [row["track"] for row in own] == list(result.tracks)
    for row in own:
        key = built_in(row["track"]).headline.key
        found = [float(row[column]) for column in ("score", "low", "high")]
        assert found == pytest.approx([result.scores[key], *result.intervals[key]], abs=1e-9)
    assert [row["track"] for row in contest.rows() if row["team"] == "other"] == [track.name]
    for name in set(FILES) - {"ranking.csv", "comparisons.csv"}:
        assert "DEMO" in contest.text(name)
        assert all(scored.signature in contest.text(name) for scored in result.tracks.values())
    assert "DEMO" in run.stdout


def test_invalid_entries_are_listed_and_the_rest_ranked(contest):
    good, bad = contest.team("good", range(50)), contest.team("bad", range(50))
    file = bad / "emotiontalk_pred.csv"
    file.write_text(file.read_text().replace("sad", "<i>", 1))
    zipped = shutil.make_archive(str(contest.folder / "v1.2"), "zip", good)
    run = contest.rank(good, bad, zipped)
    assert run.exit_code == 0
    assert contest.column("team") == ["good", "v1.2"]
    assert "not ranked: bad" in run.stderr
    assert "&lt;i&gt;" in contest.text("ranking.html").split("Invalid entries</h2>")[1]


def test_without_a_valid_entry_earlier_files_stay(contest):
    contest.rank(contest.team("a", range(50)), contest.team("b", range(60)))
    before = contest.text("ranking.csv")
    run = contest.rank(contest.folder / "entries")
    assert run.exit_code == 1
    assert "entries/*" in run.stderr
    assert contest.text("ranking.csv") == before


@pytest.mark.parametrize("blocked", FILES[::2])
def test_files_are_replaced_together_or_not_at_all(contest, blocked):
    (contest.output / blocked).mkdir(parents=True)
    assert contest.rank(contest.team("a", range(50))).exit_code == 2
    assert [path.name for path in contest.output.iterdir()] == [blocked]


def test_one_team_may_not_enter_a_track_twice(contest, checkout):
    first = contest.team("week1/Zoë", range(50))
    run = contest.rank(first, contest.team("week2/Zoe\u0308", range(60)))
    assert run.exit_code == 2
    assert "week1" in run.stderr and "week2" in run.stderr
    assert not contest.output.exists()
    shutil.copytree(
        checkout / "reference_data/development/megc-str", contest.reference / "megc-str"
    )
    second = shutil.copytree(checkout / "starting_kit/examples/megc-str", contest.folder / "Zoë")
    assert contest.rank(first, second).exit_code == 0
    assert contest.column("team") == ["Zoë", "Zoë"]


def test_few_groups_warn_and_one_group_gives_no_interval(contest):
    teams = contest.team("a", range(90)), contest.team("b", range(10))
    for groups, warned in {29: True, 30: False}.items():
        contest.labels(groups)
        texts = contest.rank(*teams).stderr, *map(contest.text, ["ranking.html", "ranking.tex"])
        assert ["too few to trust" in text for text in texts] == [warned] * 3
    contest.labels(1)
    assert "too few groups" in contest.rank(*teams).stderr
    assert [list(row.values())[4:] for row in contest.rows()] == [["", "", "1", "2"]] * 2


def test_model_metrics_replace_that_setting_alone(checkout, tmp_path):
    phase = shutil.copytree(checkout / "reference_data" / "development", tmp_path / "phase")
    (phase / "emotiontalk-caption" / "settings.yaml").write_text("bertscore_layer: 3\ndemo: true")
    plain = affectbench.load(phase)
    for name, loaded in load_tracks(phase, None, [], "fense, BERTScore").items():
        settings = dict(plain[name].manifest.settings)
        if "model_metrics" in settings:
            settings["model_metrics"] = ["bertscore", "fense"]
        assert loaded.track.settings == settings


def test_a_paper_gets_the_model_metrics_and_only_the_headlines_parts(checkout):
    def main_scores(track, models=None):
        scores = load_tracks(checkout / "reference_data/development", None, [track], models)[
            track
        ].scores
        comparison = Comparison(track, scores[0], [], None, None, 30, 100, [])
        board = Board(
            **vars(comparison), title=track, scores=scores, values={}, signature="", demo=False
        )
        return [score.key.split("_", 1)[1] for score in board.main_scores]

    assert main_scores("emotiontalk-caption", "spider clapscore") == [
        *("bleu4", "corpus_bleu4", "rouge_l", "meteor", "cider_d", "emotion_overlap"),
        *("spider", "spice", "clapscore"),
    ]
    assert main_scores("megc-str") == ["spotting_f1", "analysis_f1", "strs_cas", "strs_samm"]
    assert main_scores("msp-conversation") == [
        *("ccc_arousal", "ccc_valence", "ccc_dominance", "ccc_per_part")
    ]


def test_scores_that_differ_are_printed_apart():
    rows = [Standing("a", score, None, 1, (1, 1)) for score in (0.5, 0.500001)]
    comparison = Comparison("track", None, rows, None, None, 30, 100, [])
    board = Board(**vars(comparison), title="", scores=[], values={}, signature="", demo=False)
    assert board.decimals == 6


def test_model_metrics_that_cannot_be_had_are_never_skipped(contest, checkout, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    entry = checkout / "starting_kit" / "examples" / "emotiontalk-caption"
    assert "no track" in contest.rank(entry, "--model-metrics", "fense").stderr
    track = contest.reference / entry.name
    shutil.copytree(checkout / "reference_data" / "development" / entry.name, track)
    run = contest.rank(entry, "--model-metrics", "fence")
    assert (run.exit_code, "Did you mean 'fense'" in run.stderr) == (2, True)
    (track / "settings.yaml").write_text(f"fense_model: {track / 'absent'}")
    assert contest.rank(entry, "--model-metrics", "fense").exit_code == 3
    assert not contest.output.exists()
