"""A cell means the same on import, in `labels.csv` and in an entry."""

import csv
import io

import pandas as pd
import pytest

import affectbench

TRACK = "id: [id]\ntargets: {y: {%s}}\nscores: {s: {metric: %s}}"
NUMBER, NARROW = "type: number", "type: number, range: [-7, 7]"
WORDS, CLASSES = "type: set", "type: set, classes: [joy, fear]"


def saved(cells):
    csv.writer(text := io.StringIO()).writerows([("id", "y"), *enumerate(cells)])
    return text.getvalue()


class Cells:
    def __init__(self, bench, cli, target):
        metric = "mae" if "number" in target else "exact_match"
        self.best = int(metric != "mae")
        self.bench, self.cli = bench, cli
        self.declaration = TRACK % (target, metric)

    def declare(self, labels, entry):
        return self.bench.declare(self.declaration, saved(labels), saved(entry))

    def imported(self, cells):
        folder = self.bench.entry.parent
        (folder / "own.yaml").write_text(self.declaration)
        (folder / "source.csv").write_text(
            cells if isinstance(cells, str) else saved(cells), "utf-8"
        )
        self.output = folder / "imported"
        options = "--track", folder / "own.yaml", "--output", self.output, "--phase", "final"
        return self.cli("import", "table", folder / "source.csv", *options)


@pytest.mark.parametrize(
    ("target", "cells", "clean"),
    [
        (NUMBER, ["950.5", "1,200", "-2,350"], [950.5, 1200, -2350]),
        (NUMBER, ["1,200,000", "1,200", "1,200.5"], [1200000, 1200, 1200.5]),
        (NUMBER, ["950,5", "1,200", "1.200", "1.200,5"], [950.5, 1.2, 1200, 1200.5]),
        (NUMBER, ["1.200", "1\xa0200", "1'200", "–3", "１２"], [1.2, 1200, 1200, -3, 12]),
        (NARROW, ["1,200", "3"], [1.2, 3]),
        (NARROW, ["1,200", "2.5"], [1.2, 2.5]),
        (NARROW, ["1.200", "2,5"], [1.2, 2.5]),
        ("type: number, range: [100, 9000]", ["1,200", "950"], [1200, 950]),
        (WORDS, ["['Calm', \"at one's ease\"]", "[]"], ["calm;at one's ease", ""]),
        (WORDS, ["['a' 'b c']", "[a, b c]", "{'a'}", "('a', 'b')"], ["a;b c", "a;b c", "a", "a;b"]),
        (WORDS, ['["\\u5f00\\u5fc3"]', "［“平静”，“不安”］"], ["开心", "平静;不安"]),
        (WORDS, ["[np.str_('a'), np.str_('b')]", "[ 3 10]"], ["a;b", "3;10"]),
        (CLASSES, ["Joyful, fear", "joy|fear", "['fear']"], ["joy;fear", "joy;fear", "fear"]),
        (f"{WORDS}, ignore: ['']", ["[a]", "[]"], ["a", ""]),
    ],
)
def test_every_path_reads_a_cell_alike(bench, cli, target, cells, clean):
    track = Cells(bench, cli, target)
    assert track.declare(clean, cells).scores()["s"] == track.best
    assert track.declare(cells, clean).scores()["s"] == track.best
    run = track.imported(cells)
    assert run.exit_code == 0, run.output
    frame = pd.DataFrame({"id": range(len(cells)), "y": cells})
    for entry in (bench.entry, frame):
        assert affectbench.score(entry, track.output / "final").scores["s"] == track.best


@pytest.mark.parametrize("cells", [["1,200", "950"], ["1,200", "0.5", "0,5"]])
def test_a_comma_that_nothing_settles_is_refused_everywhere(bench, cli, cells):
    track, clean = Cells(bench, cli, NUMBER), [1] * len(cells)
    assert "thousands separator" in track.declare(clean, cells).rejection()
    assert "thousands separator" in track.declare(cells, clean).fault()
    run = track.imported(cells)
    assert run.exit_code == 3 and "thousands separator" in run.output and "line 2" in run.output


def test_semicolons_settle_a_comma_and_tabs_do_not(bench, cli):
    track, source = Cells(bench, cli, NUMBER), "id;y\n0;1,200\n1;950\n"
    assert track.declare([1.2, 950], []).put("own_pred.csv", source).scores()["s"] == 0
    assert track.imported(source).exit_code == 0
    assert affectbench.score(bench.entry, track.output / "final").scores["s"] == 0
    assert "thousands" in bench.put("own_pred.csv", source.replace(";", "\t")).rejection()


def test_words_in_brackets_of_their_own_are_no_list(bench, cli):
    track = Cells(bench, cli, "type: set, classes: ['[laugh]', '[sigh]']")
    assert (
        track.declare(["[laugh];[sigh]", "[sigh]"], ["[sigh];[laugh]", "[SIGH]"]).scores()["s"] == 1
    )
