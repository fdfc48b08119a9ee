"""Labels of seeded, random tracks get the best scores, in whatever form they are sent."""

import csv
import json
import random

import numpy as np
import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.metrics.registry import METRICS
from affectbench_toolkit.analysis.audit.round_trip import shortfalls

NAMES = [
    ["-1", "0", "+1", "2.5"],
    ["A", "B", "C", "I"],
    ["NA", "None", "null", "nan"],
    ["not sure", "no", "yes", "never"],
    ["happy", "not happy", "unhappy", "sad"],
    ["开心", "不开心", "难过", "中性"],
    ["sad, tired", 'so "so"', "it's fine", "a|b"],
    ["True", "False", "déçu", "#N/A"],
]
IDS = ["clip{}", "{:03}", "片段{}", "a b,{}", "{}.wav"]
SENTENCES = ["calm", "NA", 'she says "no", twice', "语速很快，声音很大", "one; two | three", "0.5"]
TYPES = {
    "items": ["class", "number", "labels", "set", "text"],
    "traces": ["class", "number", "labels", "set"],
    "intervals": ["class"],
    "asked": ["class", "number", "set"],
    "seconds": ["class"],
}
SHAPES = [(kind, type_) for kind, types in TYPES.items() for type_ in types]
ROWS = 12


def draw_target(rng, type_, names):
    """A declaration, and cells in which every class occurs among any four in a row."""
    if type_ == "class":
        return {"classes": names}, {"y": names * 3}
    if type_ == "number":
        unit = rng.choice([1, 0.125, 1200, 0.001])
        values = [round(unit * n, 6) for n in rng.sample(range(-9, 10), ROWS)]
        return {"range": [-10 * unit, 10 * unit]}, {"y": values}
    if type_ == "labels":
        columns = rng.choice([["AU1", "AU2"], ["开心", "难过"], ["None", "not sure"]])
        return {"columns": columns}, {columns[0]: [0, 1] * 6, columns[1]: [1, 1, 0, 0] * 3}
    if type_ == "set":
        cells = [";".join(rng.sample(names, n % 3 + 1)) for n in range(ROWS)]
        return {"classes": names}, {"y": cells}
    return {}, {"y": rng.sample(SENTENCES * 2, ROWS)}


def draw_track(rng, kind, type_, names):
    """A declaration, its labels, and the columns of an entry."""
    in_seconds, kind = kind == "seconds", kind.replace("seconds", "intervals")
    target, cells = draw_target(rng, type_, names)
    pattern, scored = rng.choice(IDS), "intervals" if kind == "intervals" else type_
    track = {"id": ["id"], "targets": {"y": {"type": type_, **target}}}
    rows = pd.DataFrame({"id": [pattern.format(n) for n in range(ROWS)], **cells})
    if kind in ("traces", "intervals"):
        track["kind"], rows["id"] = kind, [pattern.format(n // 4) for n in range(ROWS)]
    if kind == "traces":
        track["time"] = {"column": "time", "step": (step := rng.choice([0.04, 0.5, 1]))}
        rows["time"] = [round(n % 4 * step, 2) for n in range(ROWS)]
    if kind == "intervals":
        rows["onset"] = [500 * n + rng.randrange(400) for n in range(ROWS)]
        rows["offset"] = rows["onset"] + rng.choices([0, 7, 1200], k=ROWS)
        track["confidence"], rows["sure"] = "sure", [n / 8 - 1 for n in range(ROWS)]
    if in_seconds:
        track["time"] = "seconds"
        rows[["onset", "offset"]] = (rows[["onset", "offset"]] + np.arange(2)) / 8
    if kind == "asked":
        track["targets"]["y"] |= {"from": "answer", "question": "Which?"}
        track["targets"]["answer"], track["public"] = {"type": "text"}, ["question"]
        rows["answer"] = [str(cell).replace(";", ", ") for cell in rows.pop("y")]
    columns = list(rows)
    # These two have no one best score, and AUC needs a truth of 0 or 1.
    metrics = [
        name
        for name, metric in METRICS.items()
        if scored in metric.countings and not metric.model and not metric.best_varies
    ]
    scope = rng.choice([{}, {"per": "speaker"}, {"where": "speaker != 's0'"}])
    binary = [
        name for name in metrics if METRICS[name].truth_is == "binary" and kind != "intervals"
    ]
    track["scores"] = {
        name: {"metric": METRICS[name].declared_as or name, **scope}
        | ({} if kind == "intervals" else {"target": "y"})
        | ({"map": f"x > {rows['y'].astype(float).median():f}"} if name in binary else {})
        | ({"map": "x * 1000"} if name == "quadratic_kappa" else {})
        for name in metrics
        if name not in binary or "y" in rows
    }
    rows["speaker"], rows["question"] = [f"s{n // 4}" for n in range(ROWS)], "Which?"
    return track, rows, columns


def write_workbook(rows, path):
    with pd.ExcelWriter(path) as writer:
        rows.to_excel(writer, index=False)
        # openpyxl takes #N/A for an error, where a person's typed text stays text.
        for cell in (cell for row in writer.book.active for cell in row if cell.data_type == "e"):
            cell.data_type = "s"


def forms(rows, folder, reference):
    """Each form's name, with the entry."""
    yield "DataFrame", rows
    yield "write_entry", affectbench.write_entry(rows, reference, folder / "e.zip", quiet=True)
    records = rows.to_dict("records")
    writers = {
        "comma.csv": lambda path: rows.to_csv(path, index=False),
        "quoted.csv": lambda path: rows.to_csv(path, index=False, quoting=csv.QUOTE_ALL),
        "semicolon.csv": lambda path: rows.to_csv(path, index=False, sep=";", decimal=","),
        "bar.csv": lambda path: rows.to_csv(path, index=False, sep="|"),
        "tab.tsv": lambda path: rows.to_csv(path, index=False, sep="\t"),
        "lines.jsonl": lambda path: path.write_text("\n".join(map(json.dumps, records))),
        "array.json": lambda path: path.write_text(json.dumps(records, indent=1)),
        "sheet.xlsx": lambda path: write_workbook(rows, path),
    }
    for name, write in writers.items():
        (folder / name).mkdir()
        write(folder / name / f"own_pred.{name.partition('.')[2]}")
        yield name, folder / name


@pytest.mark.filterwarnings("ignore:The labels lack")
@pytest.mark.parametrize(
    ("kind", "type_", "seed"),
    [
        (kind, type_, seed)
        for at, (kind, type_) in enumerate(SHAPES)
        for seed in range(len(NAMES))
        if (type_ in ("class", "set") and kind in ("items", "asked")) or (at + seed) % 4 == 0
    ],
)
def test_the_labels_get_the_best_score_in_every_form(bench, tmp_path, kind, type_, seed):
    rng = random.Random(f"{kind} {type_} {seed}")
    track, labels, columns = draw_track(rng, kind, type_, rng.sample(NAMES[seed % len(NAMES)], 4))
    bench.declare(yaml.safe_dump(track, sort_keys=False), labels)
    reference = affectbench.load(bench.reference)
    best = {name: float(METRICS[name].better == "higher") for name in track["scores"]}
    rows = labels[columns].sample(frac=1, random_state=seed)
    for form, entry in forms(rows, tmp_path, reference):
        scores = affectbench.score(entry, reference, intervals=False).scores
        assert {name: scores[name] for name in best} == pytest.approx(best), form
    assert shortfalls(reference["own"]) == []
