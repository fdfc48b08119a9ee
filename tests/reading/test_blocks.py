"""A long table is read in blocks, and where they end changes nothing."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from audmetric import concordance_cc
from sklearn.metrics import f1_score

from affectbench.problems import Findings, describe
from affectbench.reading import blocks
from affectbench.reading.columns import Column
from affectbench.reading.delimited import parse_delimited

COLUMNS = Column("id", is_id=True), Column("level", numeric=True), Column("text")
ODD_IDS = [
    "abcdefg",
    "abcdefgh",
    "abcdefghi",
    "abcdefghj",
    "é" * 8,
    "x" * 70,
    "a,\nb",
    'a"b',
    "007",
]
ODD_TEXTS = ["one,\ntwo", "a\n\nb", "True", "NA", ""]


@pytest.fixture
def read(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 200)

    def read(text):
        findings = Findings()
        table = parse_delimited(text, "f", COLUMNS, findings)
        return describe(findings.problems) if findings.problems else table

    return read


@pytest.mark.parametrize("mark", ",;\t")
def test_cells_unlike_those_of_the_first_rows_are_read_as_written(read, mark):
    draw = random.Random(mark)
    for _ in range(8):
        rows = [[f"c{draw.randrange(9)}", draw.randrange(-9, 10), "hi"] for _ in range(100)]
        for row in draw.sample(rows[60:], 4):
            at = draw.randrange(3)
            row[at] = draw.choice([ODD_IDS, [0.25, 300, -129], ODD_TEXTS][at])
        text, starts = io.StringIO(), []
        writer = csv.writer(text, delimiter=mark, lineterminator="\n")
        writer.writerow(["id", "level", "text"])
        for row in rows:
            text.write("\n" * (draw.random() < 0.01))
            starts.append(text.getvalue().count("\n") + 1)
            writer.writerow(row)
        table = read(text.getvalue())
        cells = table.text("id"), table.numbers("level"), table.text("text")
        assert list(map(list, zip(*cells, strict=True))) == rows
        assert table.lines.tolist() == starts


@pytest.mark.parametrize("surplus", [",7", ",,7"])
def test_a_row_with_a_cell_too_many_is_found_wherever_it_stands(read, surplus):
    for at in range(60, 90):
        rows = [f"c{n},1,hi{surplus * (n == at)}\n" for n in range(90)]
        said = read("id,level,text\n" + "".join(rows))
        assert "more cells than the header" in said and f"line {at + 2}" in said


def test_many_shuffled_frames_score_as_in_the_libraries(bench, cli, tmp_path):
    rng, count = np.random.default_rng(0), 110_000
    ids = {
        "video": [f"the-video-{at // 500}" for at in range(count)],
        "frame": np.arange(count) % 500,
    }
    truth, given = (
        pd.DataFrame(ids).assign(
            level=rng.random(count).round(6),
            mood=rng.choice(["happiness", "happinest", "sad"], count),
            smile=rng.choice(2, count, p=[0.3, 0.7]),
        )
        for _ in range(2)
    )
    truth.loc[count - 99 :, "smile"], known = None, slice(count - 99)
    declaration = """
        id: [video, frame]
        group: video
        targets:
          level: {type: number}
          mood: {type: class, classes: [happiness, happinest, sad]}
          units: {type: labels, columns: [smile], ignore: [""]}
        scores:
          f1: {metric: macro_f1, target: units}
          ccc: {metric: ccc, target: level}
          moods: {metric: macro_f1, target: mood}
        """
    bench.declare(declaration, truth, given.sample(frac=1, random_state=0))
    run = cli("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    scores = pd.read_json(tmp_path / "out/scores.json", typ="series", precise_float=True)
    assert run.exit_code == 0
    assert scores["ccc"] == pytest.approx(concordance_cc(truth["level"], given["level"]))
    codes = (side["mood"].astype("category").cat.codes for side in (truth, given))
    assert scores["moods"] == pytest.approx(f1_score(*codes, average="macro"))
    assert scores["f1"] == pytest.approx(f1_score(truth["smile"][known], given["smile"][known]))
    constant = f1_score(truth["smile"][known], np.ones(count - 99))
    assert f"{constant:.4f}" in (tmp_path / "out/detailed_results.html").read_text("utf-8")
