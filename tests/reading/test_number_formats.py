"""Ids come out of a workbook as it shows them, and measurements with all their digits."""

from datetime import datetime, time

import openpyxl
import pandas as pd
import pytest

import affectbench

TRACK = "id: [id]\ntargets: {y: {type: number}}\nscores: {s: {metric: mae}}\n"
DAY = datetime(2024, 3, 5, 14, 7, 9)
SHOWN = [
    (7, "000", "007"),
    (8, '"S"00', "S08"),
    (123456, r"000\-00", "1234-56"),
    (1.1, "0.00", "1.10"),
    (1.234, "0.0", "1.234"),
    (12345, "#,##0", "12345"),
    (9, "0000_);[Red](0000)", "0009"),
    (10, "General", "10"),
    (DAY, "mm-dd-yy", "2024-03-05"),
    (DAY, "DD.MM.YYYY", "05.03.2024"),
    (DAY, "[$-409]d-mmm-yy;@", "5-Mar-24"),
    (DAY, 'yyyy"年"m"月"d"日"', "2024年3月5日"),
    (DAY, "yyyy/mm/dd h:mm:ss AM/PM", "2024/03/05 2:07:09 PM"),
    (time(0, 3, 5), "mm:ss", "03:05"),
]
MEASURED = ["0", "000", "0.00", "0%", '0 "ms"']


def test_a_workbook_is_imported_and_scored_as_shown(importing, tmp_path):
    book, numbers = openpyxl.Workbook(), [at + at % 2 * 0.123456789 for at in range(len(SHOWN))]
    book.active.append(["ID", "y"])
    for at, (value, code, _) in enumerate(SHOWN):
        book.active.append([value, numbers[at]])
        name, measured = book.active[at + 2]
        name.number_format, measured.number_format = code, MEASURED[at % len(MEASURED)]
    book.save(entry := importing.put("own_pred.xlsx", ""))
    (tmp_path / "own.yaml").write_text(TRACK)
    importing.run("table", "--track", tmp_path / "own.yaml", "--phase", "final")
    labels = importing.labels("final", "own")
    found = dict(zip(labels["id"], map(float, labels["y"]), strict=True))
    assert found == pytest.approx({s[2]: y for s, y in zip(SHOWN, numbers, strict=True)}, abs=1e-12)
    assert affectbench.score(entry, importing.output / "final").scores["s"] < 1e-12


@pytest.mark.parametrize("ids", [["2024-03-05", "2024-03-06"], ["2024-03-05 10:00:00"]])
@pytest.mark.parametrize("kind", ["datetime64[ns]", "datetime64[s]", object])
def test_dates_in_a_dataframe_are_read_as_it_shows_them(bench, ids, kind):
    bench.declare(TRACK, pd.DataFrame({"id": ids, "y": 1.0}))
    entry = pd.DataFrame({"id": pd.to_datetime(ids).astype(kind), "y": 1.5})
    assert affectbench.score(entry, bench.reference).scores["s"] == 0.5
