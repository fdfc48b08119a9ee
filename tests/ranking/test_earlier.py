import shutil

import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.results.ranking.entries import Entry
from affectbench_toolkit.results.ranking.previous import read_ranking

TRACK = built_in("emotiontalk-recognition")
NAMES = ["=1+1", "007", "'x", "Zoë", "情感", "a;b, c", "NA"]


def test_a_label_fix_shows_what_moved(contest):
    a, b = contest.team("a", range(60)), contest.team("b", range(5, 62))
    contest.rank(a, b, contest.team("gone", range(10)))
    contest.labels(happy=range(5))
    run = contest.rank(a, b, contest.team("new", range(20)), "--previous", contest.output)
    assert run.stdout.split("emotiontalk-recognition:\n")[1].splitlines()[:4] == [
        "  b: from rank 2 to 1, score 0.5700 to 0.6200 (+0.0500)",
        "  a: from rank 1 to 2, score 0.6000 to 0.5500 (-0.0500)",
        "  new: new at rank 3",
        "  gone: no longer ranked, was rank 3",
    ]
    assert all(text in contest.text("ranking.html") for text in ("up 1", "down 1", "-0.0500"))


def _frame(path, encoding="utf-8"):
    return pd.read_csv(path, dtype={"team": str}, keep_default_na=False, encoding=encoding)


SAVED = {
    "untouched": lambda path: path.read_bytes(),
    "European Excel": lambda path: (
        _frame(path).to_csv(sep=";", decimal=",", index=False).encode("utf-8-sig")
    ),
    "Unicode text": lambda path: _frame(path).to_csv(sep="\t").encode("utf-16"),
    "four decimals": lambda path: _frame(path).round(4).to_csv().encode(),
    "apostrophes dropped": lambda path: path.read_bytes().replace(b",'", b","),
    "read as Western": lambda path: path.read_bytes().decode("cp1252").encode("utf-8-sig"),
    "read as Chinese": lambda path: path.read_bytes().decode("gb18030").encode("utf-8-sig"),
    "title": lambda path: (
        b"Final results\r\n\r\n" + path.read_bytes().replace(b"track,", b"Track,")
    ),
}


def test_saving_in_a_spreadsheet_changes_no_name_and_moves_nothing(contest):
    labels = contest.reference / "emotiontalk-recognition" / "labels.csv"
    # With one sentiment left out, the scores have many decimals.
    labels.write_text(labels.read_text().replace("\n0,sad,-1", "\n0,sad,0"))
    teams = [contest.team(name, range(90 - at)) for at, name in enumerate(NAMES)]
    contest.rank(*teams)
    entries = [Entry(team.name, team) for team in teams]
    for way, save in SAVED.items():
        earlier = contest.folder / f"{way}.csv"
        earlier.write_bytes(save(contest.output / "ranking.csv"))
        (places,) = read_ranking(
            earlier, entries, {TRACK.name: [TRACK.headline]}, {TRACK.name: "rec_acc"}
        ).values()
        assert list(places) == NAMES, way
        assert [place.rank for place in places.values()] == [1, 2, 3, 4, 5, 6, 7]
        assert places["=1+1"].score == pytest.approx((0.9 + 0.9 + 89 / 99) / 3, abs=5e-5)
    run = contest.rank(*teams, "--previous", contest.folder / "four decimals.csv")
    assert "recognition: nothing moved" in run.stdout


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("TRACK,a,first,0.5", "line 2, column rank"),
        ("TRACK,a,1,50", "out of range"),
        ("TRACK,,1,0.5", "empty"),
        ("other,a,1,0.5", "line 2, column track"),
        ("TRACK,a,1,0.5\nTRACK,a,2,0.4", "appears twice"),
    ],
)
def test_an_unusable_earlier_ranking_names_its_cause(contest, rows, cause):
    earlier = contest.folder / "earlier.csv"
    earlier.write_text(f"track,team,rank,score\n{rows}\n".replace("TRACK", TRACK.name))
    run = contest.rank(contest.team("a", range(50)), "--previous", earlier)
    assert (run.exit_code, cause in run.stderr) == (3, True)
    assert not contest.output.exists()


def test_a_ranking_that_the_first_release_wrote_still_opens(contest, checkout):
    (earlier := contest.folder / "released.csv").write_text(
        "track,team,rank,score,low,high,rank_low,rank_high\n"
        "megc-str,'=1+1,1,0.476385571122,0.415034103178,0.539769910142,1,1\n"
        "msp-podcast-categorical,Zoë,1,0.650416928133,0.587384988149,0.712893965946,1,1\n",
        "utf-8",
    )
    contest.reference = checkout / "reference_data" / "development"
    tracks = {"=1+1": "megc-str", "Zoë": "msp-podcast-categorical"}
    teams = [
        shutil.copytree(checkout / "starting_kit" / "examples" / track, contest.folder / team)
        for team, track in tracks.items()
    ]
    run = contest.rank(*teams, "--previous", earlier, "--resamples", 10_000)
    assert run.stdout.count("nothing moved") == 2
    pd.testing.assert_frame_equal(_frame(contest.output / "ranking.csv"), _frame(earlier))
