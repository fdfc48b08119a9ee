"""`rank` on labels with private rows."""

import pandas as pd


def mark(contest, rows=range(50, 100)):
    file = contest.reference / "emotiontalk-recognition/labels.csv"
    labels = pd.read_csv(file)
    labels.assign(private=labels["id"].isin(rows)).to_csv(file, index=False)


def test_the_private_rows_decide_and_the_public_place_is_beside(contest):
    mark(contest)
    teams = {"prober": range(60), "honest": range(10, 90), "twin": range(10, 70)}
    entries = [contest.team(name, right) for name, right in teams.items()]
    run = contest.rank(*entries, "--baseline", contest.team("all", range(100)), "--by", "overall")
    names = "team", "rank", "score", "public_score", "public_rank", "moved"
    assert [tuple(row[name] for name in names) for row in contest.rows()] == 2 * [
        ("all", "", "1.0", "1.0", "", ""),
        ("honest", "1", "0.8", "0.8", "2", "1"),
        ("twin", "2", "0.4", "0.8", "2", "0"),
        ("prober", "3", "0.2", "1.0", "1", "-2"),
    ]
    assert "on the private rows" in run.stdout and "1.0000 1 down 2 prober" in " ".join(
        run.stdout.split()
    )
    assert "rank 1, ▼ down 2" in contest.text("ranking.html")
    assert "$1.0000$ (1)" in contest.text("ranking.tex")
    assert "nothing moved" in contest.rank(*entries, "--previous", contest.output).stdout


def test_without_private_rows_there_are_no_public_columns(contest):
    mark(contest, [])
    contest.rank(contest.team("one", range(60)))
    assert list(contest.rows()[0])[-1] == "rank_high"
