"""Every kind of track with every type of target, through every command that needs no site.

The pairs come from the registries, so a new type or kind is tested without being listed here.
"""

import json
import re
import shutil
import warnings
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import affectbench
from affectbench.declarations.resolver import named_track
from affectbench.entries.entry_files import render
from affectbench.kinds import CHECKS
from affectbench.metrics.registry import METRICS
from affectbench.stats.guesses import constant, perfect
from affectbench.targets import TYPES
from affectbench_toolkit.synthetic import demo

KINDS = {
    "items": {"id": ["clip"]},
    "traces": {"id": ["clip"], "time": {"column": "second", "step": 0.1}},
    "intervals": {"id": ["clip"], "settings": {"frame_rate": 10, "first_frame": 0}},
    "detections": {"kind": "intervals", "id": ["clip"], "time": "seconds", "confidence": "sure"},
}
# A type gets those of these keys that it takes.
KEYS = {"classes": ["happy", "sad", "calm"], "columns": ["happy", "sad", "calm"], "range": [-3, 3]}
FINAL = "data/final"


def is_valid(kind, name):
    return {"items": True, "traces": not TYPES[name].is_text, "intervals": name == "class"}[kind]


PAIRS = [pair for pair in product(CHECKS, TYPES) if is_valid(*pair)] + [("detections", "class")]


def declare(kind, name):
    """Write own.yaml, with every metric of the type that needs no model and takes any truth."""
    target = {"type": name} | {key: KEYS[key] for key in TYPES[name].keys if key in KEYS}
    metrics = [key for key, of in METRICS.items() if name in of.countings and not of.model]
    metrics = ["spotting_f1", "analysis_f1"] if kind == "intervals" else metrics
    scores = {f"own_{key}": {"metric": key} for key in metrics if METRICS[key].truth_is != "binary"}
    if kind == "detections":
        scores = {"own_map": {"metric": "average_precision", "iou": [0.3, 0.5]}}
        scores["own_f1"] = {"metric": "spotting_f1", "same_class": True}
    declaration = {"kind": kind, **KINDS[kind], "targets": {"feeling": target}, "scores": scores}
    Path("own.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))


# The quick tests take each type, and each kind, once.
_QUICK = {*product(["items"], TYPES), ("traces", "number"), *PAIRS[-2:]}


@pytest.fixture(
    params=[pytest.param(p, marks=() if p in _QUICK else pytest.mark.slow) for p in PAIRS],
    ids="-".join,
)
def track(request, run):
    """The working folder becomes its challenge, with imported labels and two teams' entries."""
    declare(*request.param)
    run("init . --track own.yaml")
    track = named_track("tracks/own.yaml")
    for phase, drawn in zip(demo.PHASES, ("train", "test"), strict=True):
        labels = demo.demo_labels(track, drawn, 6 if track.time else 60)
        labels["clip"] = labels["clip"].str.replace("DEMO", "take")
        labels.to_csv("source.csv", index=False)
        run(f"import table source.csv --track own --phase {phase} --output data")
    for team, skill in (("weak", 0.1), ("strong", 0.9)):
        demo.write_entry(track, labels, Path(team), skill)
    return track


def merit(track, entry, reference=FINAL):
    """The headline, with the sign that makes higher better."""
    value = affectbench.score(entry, reference, intervals=False).scores[track.headline.key]
    return value if track.headline.better == "higher" else -value


def guess(how, track, reference=FINAL):
    """The folder of an entry that is made from the labels."""
    (folder := Path(how.__name__)).mkdir()
    for name, content in render(track, how(affectbench.load(reference)["own"])).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(("kind", "name"), sorted({*product(CHECKS, TYPES)} - {*PAIRS}))
def test_other_pairs_are_refused(kind, name, run):
    declare(kind, name)
    assert "targets.feeling" in run("init . --track own.yaml", exits=3)


@pytest.mark.slow
def test_the_commands(track, run):
    target, reference = track.targets["feeling"], f"--reference {FINAL}"
    run("demo --output .")
    run("pack starting_kit/examples/own --reference reference_data/development --output demo.zip")

    run(f"template {reference} --output blank")
    assert set(pd.read_csv(Path("blank", track.file))) == {c.name for c in track.entry_columns}
    run(f"pack strong {reference} --output strong.zip")
    run(f"validate strong.zip {reference}")

    run(f"score strong.zip {reference} --output report --diagnostics")
    assert set(json.loads(Path("report/scores.json").read_text())) >= {s.key for s in track.scores}
    diagnostics = Path("report/detailed_results.html").read_text().partition('id="diagnostics"')[2]
    assert "feeling" in diagnostics and not re.search(r"\b(nan|inf|None)\b", diagnostics)
    assert ("Timelines" in diagnostics) == (track.kind == "intervals")
    assert ("Traces, from" in diagnostics) == (track.kind == "traces" and target.is_single)
    assert len(pd.read_csv("report/mistakes.csv")) == len(affectbench.mistakes("strong", FINAL))
    best = merit(track, guess(perfect, track))
    assert best >= merit(track, "strong") > merit(track, "weak")
    assert best > merit(track, guess(constant, track))

    shutil.rmtree("data/development")
    run("audit --data data --output audit")
    audit = Path("audit/audit.html").read_text()
    assert re.search("Class balance|Values|Texts", audit) and "gets no value" not in audit

    run(f"rank weak strong {reference} --output ranking --review review --resamples 100")
    assert pd.read_csv("ranking/ranking.csv")["team"][0] == "strong"
    if target.is_text:
        run(f"judge weak strong {reference} --output judging --items 5")
        assert list(Path("judging").glob("*.html"))

    rows = pd.read_csv(Path("strong", track.file))
    affectbench.write_entry(rows, FINAL, "written.zip", quiet=True)
    assert merit(track, "written.zip") == pytest.approx(merit(track, "strong"))
    check_mistakes_and_subsets(track)


def check_mistakes_and_subsets(track):
    reference, labels = affectbench.load(FINAL), pd.read_csv(f"{FINAL}/own/labels.csv")
    assert affectbench.mistakes("perfect", reference).empty
    weak, strong = (affectbench.mistakes(team, reference) for team in ("weak", "strong"))
    assert list(weak) == ["track", *track.key, "group", "target", "truth", "prediction", "error"]
    assert weak["error"].sum() > strong["error"].sum() and weak["error"].is_monotonic_decreasing
    assert weak["error"].between(0, 1, "right").all() and weak["group"].notna().all()

    some, rows = labels["clip"].unique()[1::2], pd.read_csv(Path("weak", track.file))
    rows = rows.merge(pd.DataFrame({"clip": some}), how="right")
    with warnings.catch_warnings(action="ignore"):
        part = affectbench.score(rows, reference, subset=True)
        alone = affectbench.score(rows, labels[labels["clip"].isin(some)], track="tracks/own.yaml")
        own = affectbench.mistakes(rows, reference, subset=True)
    assert part.scores == {key: value for key, value in alone.scores.items() if key != "overall"}
    assert all(part.intervals[key] == alone.intervals[key] for key in part.intervals)
    columns = [*track.key, "truth", "prediction"]
    expected = weak[weak["clip"].isin(some)]
    assert sorted(map(str, own[columns].values)) == sorted(map(str, expected[columns].values))


@pytest.mark.slow
def test_the_bundle_and_its_kit(track, run, monkeypatch):
    Path("starting_kit").mkdir(exist_ok=True)
    shutil.copy("source.csv", "starting_kit/notes.csv")
    assert "starting_kit/notes.csv" in run("bundle --data data --track own", exits=3)
    Path("starting_kit/notes.csv").unlink()
    run("bundle --data data --track own")
    run("pack strong --reference dist/own.zip --phase final --output strong.zip")
    assert "strong" in run("dry-run dist/own.zip strong.zip --phase final --worker later")

    shutil.unpack_archive("dist/own.zip", "site")
    assert (
        track.targets["feeling"].fault.rpartition("}")[2] in Path("site/pages/own.md").read_text()
    )
    shutil.copytree("site/starting_kit", "kit")
    monkeypatch.chdir("kit")
    for code in re.findall(r"^```python\n(.*?)^```", Path("README.md").read_text(), re.M | re.S):
        exec(code, {})
    run("validate entry.zip --reference development")
    run("pack examples/development --reference development --output example.zip")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), PAIRS)
def test_the_baseline(kind, name, run):
    from baselines import model_file
    from baselines.cli import main

    declare(kind, name)
    for command in (
        "demo own.yaml --output toy",
        "train own --data toy/train --output model.npz",
        "predict model.npz --reference toy/test --output entry",
    ):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    learned, track = model_file.load(Path("model.npz"))[1]["learned"], named_track("own.yaml")
    assert "feeling" in (
        learned["retrieval"]["targets"] if TYPES[name].is_text else learned["heads"]
    )
    flat = guess(constant, track, "toy/test")
    assert merit(track, "entry", "toy/test") > merit(track, flat, "toy/test")
