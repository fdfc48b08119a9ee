"""Properties that hold for every track, on its demo data."""

import numpy as np
import pandas as pd
import pytest

from affectbench.catalogue import catalogue
from affectbench.entry_files import example, template
from affectbench.phases import load_manifests
from affectbench_toolkit.demo import demo_labels, write_entry, write_labels
from workbench import Bench

pytestmark = pytest.mark.parametrize("track", catalogue().values(), ids=list(catalogue()))


def prepared(folder, track, labels, skill=0.6):
    bench = Bench(folder)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry, skill)
    return bench


def test_the_truth_scores_1(track, tmp_path):
    scores = prepared(tmp_path, track, demo_labels(track), skill=1).scores()
    for score in track.all_scores(track.defaults):
        if "meteor" in score.key or score.key == "cap_score":
            assert 0.999 < scores[score.key] < 1
        elif score.high == 1 and not score.optional:
            assert scores[score.key] == pytest.approx(1), score.key


def test_row_order_never_matters(track, tmp_path):
    bench = prepared(tmp_path, track, demo_labels(track))
    before = bench.result()
    rng = np.random.default_rng(0)
    for path in [*bench.entry.iterdir(), *bench.reference.glob("*/labels.csv")]:
        lines = path.read_text("utf-8").splitlines(keepends=True)
        fixed = int(path.suffix == ".csv")
        path.write_text("".join([*lines[:fixed], *rng.permutation(lines[fixed:])]), "utf-8")
    assert bench.result() == before


def test_pooled_statistics_are_the_sum_of_their_parts(track, tmp_path):
    labels = demo_labels(track).drop(columns="group", errors="ignore")
    apart = prepared(tmp_path / "apart", track, labels).result()
    units = labels.groupby(list(track.unit), observed=True).ngroup()
    pooled = prepared(tmp_path / "pooled", track, labels.assign(group=units % 3)).result()
    many, few = (result.tracks[track.name].statistics.table for result in (apart, pooled))
    assert len(few) <= 6 < len(many)
    assert few.sum(axis=0) == pytest.approx(many.sum(axis=0))
    assert pooled.scores == pytest.approx(apart.scores)


def test_keys_are_those_declared_and_intervals_surround_them(track, tmp_path):
    result = prepared(tmp_path, track, demo_labels(track)).result()
    declared = [score for score in track.all_scores(track.defaults) if not score.optional]
    assert list(result.scores) == ["overall", *(score.key for score in declared)]
    for score in declared:
        low, high = result.intervals[score.key]
        assert score.low <= low <= result.scores[score.key] <= high <= score.high
        assert max(len(score.key), len(score.title)) <= 36


def test_examples_are_valid_and_a_manifest_checks_as_the_labels_do(track, tmp_path, cli):
    bench = Bench(tmp_path)
    write_labels(track, demo_labels(track), bench.reference)
    manifest = load_manifests(bench.reference)[track.name]
    assert list(manifest.items) == [column.name for column in track.manifest_columns]
    for name, content in example(manifest).items():
        bench.put(name, content)
    assert bench.scores()["overall"] < 0.5

    (bench.reference / track.name / "labels.csv").unlink()
    manifest.items.to_csv(bench.reference / track.name / "manifest.csv", index=False)
    assert template(load_manifests(bench.reference)[track.name]) == template(manifest)
    assert cli("validate", bench.entry, "--reference", bench.reference).exit_code == 0
    assert "not to score" in bench.fault()


def test_the_checkout_holds_what_the_demo_command_writes(track, checkout):
    committed = pd.read_csv(checkout / "reference_data/development" / track.name / "labels.csv")
    assert list(committed) == list(demo_labels(track))
    assert (
        "demo: true"
        in (checkout / "reference_data/final" / track.name / "settings.yaml").read_text()
    )
    assert len(list((checkout / "starting_kit/examples" / track.name).iterdir())) == len(
        track.files
    )
