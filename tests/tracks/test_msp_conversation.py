import audmetric
import numpy as np
import pandas as pd
import pytest

PART, TIME, ATTRIBUTES = "Conversation_part", "Central_Time", ("Arousal", "Valence", "Dominance")

GRID = [round(0.1 * step, 1) for step in range(20)]


def trace(part, times, seed):
    values = np.random.default_rng(seed).uniform(-90, 90, (3, 100))[:, : len(times)]
    return pd.DataFrame({PART: part, TIME: times, **dict(zip(ATTRIBUTES, values, strict=True))})


@pytest.fixture
def enter(bench):
    def run(rows, truth=None):
        truth = trace("p", GRID, 0) if truth is None else truth
        bench.labels("msp-conversation", truth.to_csv(index=False))
        return bench.put("any name.csv", rows.to_csv(index=False))

    return run


def test_joined_and_per_part_scores_are_audmetrics(enter):
    truth = pd.concat([trace("p", GRID, 0), trace("q", GRID[:9], 1)], ignore_index=True)
    rows = pd.concat([trace("p", GRID, 2), trace("q", GRID[:9], 3)], ignore_index=True)
    scores = enter(rows, truth).scores()
    for name in ATTRIBUTES:
        expected = audmetric.concordance_cc(truth[name], rows[name])
        assert scores[f"msp_ccc_{name.lower()}"] == pytest.approx(expected)
    per_part = [
        audmetric.concordance_cc(truth[name][truth[PART] == part], rows[name][rows[PART] == part])
        for name in ATTRIBUTES
        for part in "pq"
    ]
    assert scores["msp_ccc_per_part"] == pytest.approx(np.mean(per_part))


def test_constants(enter):
    flat = trace("p", GRID, 0).assign(**dict.fromkeys(ATTRIBUTES, 99.7))
    assert enter(flat).scores()["msp_ccc"] == 0
    assert enter(flat, flat).scores()["msp_ccc_per_part"] == 1
    assert enter(flat.assign(Arousal=99.6), flat).scores()["msp_ccc_arousal"] == 0


@pytest.mark.parametrize("shift", [0.02, -0.02, 1e-9])
def test_a_frame_takes_the_row_within_the_tolerance(enter, shift):
    assert enter(trace("p", np.add(GRID, shift), 0)).scores()["msp_ccc"] == pytest.approx(1)


@pytest.mark.parametrize("last", [1.81, 1.83, 1.86, 1.89, 1.93])
@pytest.mark.parametrize("tail", [0, 25])
def test_a_last_frame_off_the_grid_takes_the_nearest_free_row(enter, last, tail):
    truth = trace("p", [*GRID[:-1], last], 0)
    rows = trace("p", np.arange(20 + tail) / 10, 0)
    assert enter(rows, truth).scores()["msp_ccc"] == pytest.approx(1)
    assert enter(truth, truth).scores()["msp_ccc"] == pytest.approx(1)
    assert "no row" in enter(rows[:19], truth).rejection()


def test_two_close_frames_take_their_rows_in_order(enter):
    truth = trace("p", [0.05, 0.15, 0.16], 0)
    assert enter(trace("p", [0.04, 0.14, 0.15], 0), truth).scores()["msp_ccc"] == pytest.approx(1)


def test_the_tail_is_ignored_for_3_seconds_only(enter):
    assert "ignored (30 times)" in enter(trace("p", np.arange(50) / 10, 0)).warnings()
    assert "line 52" in enter(trace("p", np.arange(51) / 10, 0)).rejection()


def test_parts_may_come_in_several_files_but_only_once(enter):
    truth = pd.concat([trace("p", GRID, 0), trace("q", GRID, 1)])
    bench = enter(truth[:20], truth)
    assert "part is missing\n  any name.csv, value 'q'" in bench.rejection()
    assert bench.put("q.TSV", truth[20:].to_csv(sep="\t")).scores()["msp_ccc"] == pytest.approx(1)
    assert "two rows" in bench.put("z.csv", truth[25:26].to_csv()).rejection()


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (np.multiply(GRID, 5), "0.5 apart"),
        (np.multiply(GRID, 1000), "100 apart"),
        (np.arange(50) * 0.04, "0.04 apart"),
        (np.add(GRID, 0.05), "starts at 0.05"),
        (np.add(GRID, 3), "starts at 3"),
        ([*GRID, 0.5], "two rows"),
        ([*GRID, 0.51], "two rows"),
        ([*GRID, 0.55], "at no frame"),
        (GRID[:7] + GRID[8:], "p at 0.7 s"),
        ([*GRID[:-1], 2.0], "p at 1.9 s"),
        ([], "part is missing"),
    ],
)
def test_wrong_times_are_named(enter, times, expected):
    assert expected in enter(trace("p", times, 0)).rejection()


@pytest.mark.parametrize("value", ["100.01", "-101", "nan", "inf", "", "high", "True"])
def test_bad_values_are_rejected(enter, value):
    rows = trace("p", GRID, 0).astype({"Valence": object})
    rows.loc[3, "Valence"] = value
    assert f"line 5, column Valence, value '{value}" in enter(rows).rejection()


def test_values_on_another_scale_get_a_warning(enter):
    rows = trace("p", GRID, 0)
    assert "another scale" not in enter(rows).warnings()
    assert "another scale" in enter(rows.assign(Arousal=rows["Arousal"] / 100)).warnings()


def test_labels_off_the_grid_or_split_across_groups_are_the_organizers_error(enter):
    rows = trace("p", GRID, 0)
    assert "off the grid" in enter(rows, rows.drop(index=4)).fault()
    assert "differ in group" in enter(rows, rows.assign(group=[1, 2] * 10)).fault()
