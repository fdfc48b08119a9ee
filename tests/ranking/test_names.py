import html
import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from affectbench_toolkit.results.ranking.previous import from_cells
from affectbench_toolkit.showing.cells import as_cell
from affectbench_toolkit.showing.sentences import tidy

AWKWARD = [
    "<script>alert(1)",
    'a"b, c;d',
    "=1+1",
    "007",
    "'quoted'",
    "R&D_100%#$",
    r"\input{x}^~",
    "[a]--b|!`",
    "Zoë",
]
CHINESE = "语音情感组"


@pytest.mark.parametrize(
    "name", ["=A1", "+x", "-x", "@x", "＝A1", "'x", "007", "1e5", "1-2", "Mar-1", "50%", "TRUE"]
)
def test_what_a_spreadsheet_would_alter_gets_an_apostrophe(name):
    assert as_cell(name) == f"'{name}"


@pytest.mark.parametrize("name", ["alpha", "42", "team-1", "3M", "e1", "May", "a=b", CHINESE])
def test_other_names_are_written_as_they_are(name):
    assert as_cell(name) == name


@given(st.lists(st.text("'=01e -aé语\n", max_size=4).map(tidy).filter(bool), unique=True))
def test_cells_read_back_as_their_teams(teams):
    assert from_cells(map(as_cell, teams), teams) == teams
    assert from_cells(map(as_cell, teams), []) == teams


def test_a_retyped_name_is_its_team_unless_that_is_ambiguous():
    assert from_cells(["ALPHA", "ｂｅｔａ"], ["alpha", "beta"]) == ["alpha", "beta"]
    assert from_cells(["ALPHA", "alpha"], ["alpha"]) == ["ALPHA", "alpha"]
    assert from_cells(["ALPHA"], ["alpha", "Alpha"]) == ["ALPHA"]


def test_names_stay_text_in_every_file(contest):
    names = [*AWKWARD, CHINESE]
    teams = [contest.team(name, range(90 - at)) for at, name in enumerate(names)]
    assert contest.rank(*teams).exit_code == 0
    page = contest.text("ranking.html")
    assert "<script" not in page
    assert all(f"<bdi>{name}</bdi>" in html.unescape(page) for name in names)
    for file in ("ranking.csv", "scores.csv"):
        assert [row["team"] for row in contest.rows(file)] == list(map(as_cell, names))
    assert "'=1+1" in {row["other"] for row in contest.rows("comparisons.csv")}
    assert r"& \textbackslash{}input\{x\}\textasciicircum{}" in contest.text("ranking.tex")


def test_control_characters_and_stray_bytes_are_spelled_out(contest):
    run = contest.rank(contest.team("a\x1b[2J\nb\udcff\u202e", range(50)))
    assert contest.column("team") == [r"a\x1b[2J b\udcff\u202e"]
    assert "\x1b" not in run.output


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_the_tables_compile_and_print_the_names(contest, engine):
    # CI installs pdfLaTeX alone: XeLaTeX with Chinese fonts is a large download.
    if not shutil.which(engine) and not (engine == "pdflatex" and os.environ.get("CI")):
        pytest.skip(f"{engine} is not installed")
    chinese = engine == "xelatex"
    names = [*AWKWARD, *[CHINESE] * chinese, "Long" * 20, *(f"t{n}" for n in range(30))]
    contest.labels(10, settings="demo: true")
    teams = [contest.team(name, range(90 - at)) for at, name in enumerate([*names, "out"])]
    contest.rank(*teams, "--baseline", teams[2], "--exclude", r"out=50% of \par & [more]")
    fonts = r"\usepackage{xeCJK}" if chinese else r"\usepackage[T1]{fontenc}\usepackage{lmodern}"
    (contest.output / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,tabularx,graphicx}}{fonts}"
        r"\begin{document}\input{ranking}\input{ranking-table}\input{ranking-methods}\end{document}"
    )

    def run(*command):
        return subprocess.run(command, cwd=contest.output, capture_output=True, check=True).stdout

    log = run(engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
    assert b"Overfull" not in log and b"too large" not in log
    printed = run("pdftotext", "-raw", "paper.pdf", "-").decode()
    assert [name for name in names if name not in printed] == ["Long" * 20]
    assert "DEMO" in printed and r"50% of \par & [more]" in " ".join(printed.split())
