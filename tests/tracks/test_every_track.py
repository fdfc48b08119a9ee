"""Properties that hold for every track of the catalogue, on its demo data."""

import numpy as np
import pytest

from affectbench.api.loading import load_manifests
from affectbench.declarations.catalogue import FIRST_SEVEN, catalogue
from affectbench.entries.entry_files import example, template
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels
from workbench import Bench

every_track = pytest.mark.parametrize("track", catalogue().values(), ids=list(catalogue()))


def prepared(folder, track, labels, skill=0.6):
    bench = Bench(folder)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry, skill)
    return bench


def metrics_behind(score, scores):
    return {score.metric}.union(*(metrics_behind(scores[key], scores) for key in score.parts))


@every_track
def test_the_truth_gets_the_best_of_every_score(track, tmp_path):
    found = prepared(tmp_path, track, demo_labels(track), skill=1).scores()
    scores = {score.key: score for score in track.all_scores()}
    for key, score in scores.items():
        metrics = metrics_behind(score, scores)
        # The CIDEr-D of a perfect text depends on the texts, and its METEOR stays just below 1.
        if not score.optional and "cider_d" not in metrics:
            best = score.high if score.better == "higher" else score.low
            assert np.isfinite(best), f"give {key} a `range` that ends at its best value"
            assert found[key] == pytest.approx(best, abs=1e-3 if "meteor" in metrics else 1e-9), key


@every_track
def test_row_order_never_matters(track, tmp_path):
    bench = prepared(tmp_path, track, demo_labels(track))
    before = bench.result()
    rng = np.random.default_rng(0)
    for path in [*bench.entry.iterdir(), *bench.reference.glob("*/labels.csv")]:
        lines = path.read_text("utf-8").splitlines(keepends=True)
        fixed = int(path.suffix == ".csv")
        path.write_text("".join([*lines[:fixed], *rng.permutation(lines[fixed:])]), "utf-8")
    after = bench.result()
    assert (after.scores, after.intervals) == (before.scores, before.intervals)
    assert after.signature == before.signature


@pytest.mark.parametrize("name", FIRST_SEVEN)
def test_groups_change_the_intervals_and_no_score(name, tmp_path):
    track = catalogue()[name]
    labels = demo_labels(track).drop(columns="group", errors="ignore")
    apart = prepared(tmp_path / "apart", track, labels).result()
    units = labels.groupby(list(track.unit), observed=True).ngroup()
    pooled = prepared(tmp_path / "pooled", track, labels.assign(group=units % 3)).result()
    many, few = (result.tracks[name].reference.group_count for result in (apart, pooled))
    assert few <= 6 < many
    assert pooled.scores == pytest.approx(apart.scores)
    assert pooled.intervals != apart.intervals


@every_track
def test_keys_are_those_declared_and_intervals_surround_them(track, tmp_path):
    result = prepared(tmp_path, track, demo_labels(track)).result()
    declared = [score for score in track.all_scores() if not score.optional]
    optional = {score.key for score in track.all_scores() if score.optional}
    assert [key for key in result.scores if key not in optional] == [
        *(["overall"] if track.headline.better == "higher" else []),
        *(score.key for score in declared),
    ]
    for score in declared:
        low, high = result.intervals[score.key]
        assert score.low <= low <= result.scores[score.key] <= high <= score.high
        assert max(len(score.key), len(score.title)) <= 36, "too long for Codabench's leaderboard"


@every_track
def test_examples_are_valid_and_a_manifest_checks_as_the_labels_do(track, tmp_path, cli):
    bench = Bench(tmp_path)
    write_labels(track, demo_labels(track), bench.reference)
    manifest = load_manifests(bench.reference)[track.name]
    assert list(manifest.items) == [column.name for column in track.manifest_columns]
    for name, content in example(manifest).items():
        bench.put(name, content)
    assert track.headline.key in bench.scores()

    (bench.reference / track.name / "labels.csv").unlink()
    manifest.items.to_csv(bench.reference / track.name / "manifest.csv", index=False)
    public = load_manifests(bench.reference)[track.name]
    assert (template(public), example(public)) == (template(manifest), example(manifest))
    assert cli("validate", bench.entry, "--reference", bench.reference).exit_code == 0
    assert "not to score" in bench.fault()


def test_the_checkout_holds_what_the_demo_command_writes(checkout, cli, tmp_path):
    def files(folder):
        paths = [*folder.glob("reference_data/*/*/*"), *folder.glob("starting_kit/examples/*/*")]
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert cli("demo", "--output", tmp_path).exit_code == 0
    assert len(files(tmp_path)) > 4 * len(FIRST_SEVEN)
    assert files(tmp_path) == files(checkout)
