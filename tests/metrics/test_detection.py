"""Intervals in seconds, with classes that pair apart and with confidences."""

from fractions import Fraction
from itertools import permutations
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.declarations.resolver import named_track
from affectbench.errors import OrganizerError, Rejected
from affectbench.stats.statistics import bootstrap

IOUS = ["0.1", "0.3", "0.5", "0.75"]
KIND = {"kind": {"type": "class", "classes": ["nod", "shrug", "yawn"]}}
DECLARED = {
    "kind": "intervals",
    "id": ["video"],
    "time": "seconds",
    "confidence": "score",
    "targets": KIND,
    "scores": {"map": {"metric": "average_precision"}},
}
SCORES = {
    "map": {"metric": "average_precision", "iou": list(map(float, IOUS))},
    "by_room": {"metric": "average_precision", "per": "room"},
    "in_room": {"metric": "average_precision", "where": "room == 'r0'"},
    "apart": {"metric": "spotting_f1", "same_class": True, "iou": 0.3},
    "anywhere": {"metric": "spotting_f1", "iou": 0.3},
}
COLUMNS = ["video", "onset", "offset", "kind", "score"]


def phase(folder, labels, **keys):
    (folder / "t").mkdir(exist_ok=True)
    declared = {key: value for key, value in (DECLARED | keys).items() if value}
    (folder / "t/track.yaml").write_text(yaml.safe_dump(declared, sort_keys=False))
    (folder / "t/labels.csv").write_text(labels)
    return folder


def iou(one, other, last):
    """Exact, of the numbers as they are written."""
    a, b, c, d = (Fraction(str(end)) for end in (*one[1:3], *other[1:3]))
    shared = max(min(b, d) - max(a, c) + last, 0)
    return shared / (b - a + d - c + 2 * last - shared)


def plain_precision(events, rows, least, last):
    free, hits = sorted(events), []
    for row in sorted(rows, key=lambda row: (-row[4], row[1], row[2])):
        own = [event for event in free if event[0] == row[0]]
        best = max(own, key=lambda event: iou(event, row, last), default=None)
        if best and iou(best, row, last) >= Fraction(least):
            free.remove(best)
            hits.append(row[4])
    levels = sorted({row[4] for row in rows}, reverse=True)
    right = [sum(hit >= level for hit in hits) for level in levels]
    precision = [r / sum(row[4] >= at for row in rows) for r, at in zip(right, levels, strict=True)]
    gains = np.diff(right, prepend=0) / len(events)
    return sum(gain * max(precision[at:]) for at, gain in enumerate(gains))


def having(rows, at, values):
    return [row for row in rows if row[at] in values]


def plain_map(events, rows, ious, last):
    return fmean(
        plain_precision(having(events, 3, [kind]), having(rows, 3, [kind]), least, last)
        for kind in {event[3] for event in events}
        for least in ious
    )


def plain_f1(events, rows, last, apart):
    def most(left, free):
        if not left:
            return 0
        event, *others = left
        own = [row for row in free if row[0] == event[0] and (row[3] == event[3] or not apart)]
        fits = [free.index(row) for row in own if iou(event, row, last) >= Fraction("0.3")]
        return max(
            [most(others, free), *(1 + most(others, free[:i] + free[i + 1 :]) for i in fits)]
        )

    videos = {event[0] for event in events}
    pairs = sum(most(having(events, 0, [v]), having(rows, 0, [v])) for v in videos)
    return 2 * pairs / (len(events) + len(rows))


def drawn(rng, count, step, kinds):
    """On a coarse grid, so that IoUs and confidences tie."""
    onsets = rng.integers(6, size=count)
    ends = (np.array([onsets, onsets + rng.integers(1, 6, count)]) * step).round(1).tolist()
    videos, sure = rng.choice(["v0", "v1", "v2", "v3"], count), rng.integers(-1, 3, count) / 2
    return list(zip(videos.tolist(), *ends, rng.choice(kinds, count).tolist(), sure, strict=True))


def labels_of(events, rng):
    rows = [event[:4] for event in events] + [(f"v{n}", "", "", "") for n in range(5)]
    rows = pd.DataFrame(rows, columns=COLUMNS[:4]).sample(frac=1, random_state=rng)
    return rows.assign(room=[f"r{int(v[1]) // 2}" for v in rows["video"]]).to_csv(index=False)


@pytest.mark.parametrize("seed", range(16))
def test_against_brute_force(seed, tmp_path):
    rng, last = np.random.default_rng(seed), seed % 2
    events = sorted({row[:4] for row in drawn(rng, 14, last or 0.1, ["nod", "shrug"])})
    rows = drawn(rng, 30, last or 0.1, ["nod", "nod", "shrug", "yawn"])
    phase(tmp_path, labels_of(events, rng), scores=SCORES, time="frames" if last else "seconds")
    found = affectbench.score(pd.DataFrame(rows, columns=COLUMNS), tmp_path, intervals=False).scores
    rooms = [
        plain_map(having(events, 0, videos), having(rows, 0, videos), ["0.5"], last)
        for videos in (["v0", "v1"], ["v2", "v3"])
    ]
    expected = {
        "map": plain_map(events, rows, IOUS, last),
        "by_room": fmean(rooms),
        "in_room": rooms[0],
        "apart": plain_f1(events, rows, last, apart=True),
        "anywhere": plain_f1(events, rows, last, apart=False),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)


def test_a_resample_is_the_score_of_the_videos_drawn(tmp_path):
    from affectbench.api.scoring import score_rows

    rng = np.random.default_rng(0)
    events = sorted({row[:4] for row in drawn(rng, 12, 0.1, ["nod", "shrug", "yawn"])})
    rows = drawn(rng, 30, 0.1, ["nod", "shrug", "yawn"])
    reference = affectbench.load(phase(tmp_path, labels_of(events, rng), scores=SCORES))["t"]
    statistics = score_rows(pd.DataFrame(rows, columns=COLUMNS), reference).statistics
    [replicates], [weights] = bootstrap([statistics], 12), statistics.draws(12, 2025)
    for value, of_groups in zip(replicates["map"], weights, strict=True):
        times = dict(
            zip(reference.truth["video"], of_groups[statistics.groups.of_row], strict=True)
        )
        copies = (
            [(f"{row[0]} {n}", *row[1:]) for row in side for n in range(int(times[row[0]]))]
            for side in (events, rows)
        )
        assert value == pytest.approx(plain_map(*copies, IOUS, 0))


def test_without_classes_or_predictions(tmp_path):
    phase(tmp_path, "video,onset,offset\nv,0,1\nv,2,3", targets=None)
    for rows, expected in (("v,0,1,1\nv,5,6,2", 0.25), ("v,,,", 0), ("", 0)):
        (entry := tmp_path / "t_pred.csv").write_text("video,onset,offset,score\n" + rows)
        assert affectbench.score(entry, tmp_path).scores["map"] == expected


def test_the_order_of_events_that_share_an_interval_does_not_matter(tmp_path):
    entry, found = pd.DataFrame([("v", 0, 1, "nod", 1)], columns=COLUMNS), set()
    for rows in permutations(["v,0,1,nod", "v,0,1,shrug"]):
        labels = "\n".join(["video,onset,offset,kind", *rows])
        phase(tmp_path, labels, scores={"f1": {"metric": "analysis_f1"}})
        found.add(affectbench.score(entry, tmp_path).scores["f1"])
    assert len(found) == 1
    with pytest.raises(OrganizerError, match="same interval"):
        affectbench.load(phase(tmp_path, labels + "\nv,0.0,1,Nod"))


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("v,1,1,nod,1", "not after the onset"),
        ("v,0,1,nod,", "not a finite number"),
        ("v,0,1,nod,inf", "not a finite number"),
        ("v,,,,0.5", "not a finite number"),
        ("v,0,1,nod,1\nv,0.5,2,nod,1", "Overlapping"),
        ("v,0,1,nod,1\nv,0,1,shrug,1\nv,1,2,nod,-7", ""),
        ("v,0,11.5,nod,1", "ends after"),
        ("\n".join(f"v,{n}00,{n}30,nod,1" for n in range(1, 6)), "look like frames"),
    ],
)
def test_what_an_entry_is_told(rows, said, tmp_path):
    labels = "video,onset,offset,kind,total_frames\nv,0,1,nod,300"
    phase(tmp_path, labels, settings={"frame_rate": 30})
    (entry := tmp_path / "t_pred.csv").write_text(",".join(COLUMNS) + "\n" + rows)
    try:
        told = affectbench.score(entry, tmp_path, intervals=False).warnings
    except Rejected as rejected:
        told = rejected.problems
    assert said in str(told[0]) if said else not told


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"confidence": None}, "average precision needs this"),
        ({"confidence": "kind"}, "is taken"),
        ({"time": "minutes"}, "frames, seconds"),
        ({"settings": {"first_frame": 1}}, "Seconds count from 0"),
        ({"settings": {"protocol": "strs-2024"}}, "that script has no"),
        ({"targets": {"kind": KIND["kind"] | {"ignore": ["?"]}}}, "each event needs a class"),
        ({"targets": None, "scores": {"s": SCORES["apart"]}}, "needs a target"),
        ({"scores": {"s": SCORES["map"] | {"iou": [0.5, 0.5]}}}, "each once"),
        ({"scores": {"s": SCORES["map"] | {"iou": []}}}, "above 0"),
        ({"scores": {"s": SCORES["apart"] | {"iou": [0.3, 0.5]}}}, "one value"),
        ({"kind": "items", "time": None, "scores": {"s": {"metric": "uar"}}}, "only `kind: interv"),
    ],
)
def test_faults_of_a_declaration(keys, said, tmp_path):
    with pytest.raises(OrganizerError, match=said):
        named_track(phase(tmp_path, "", **keys) / "t/track.yaml")


@pytest.mark.parametrize(("unit", "scale"), [(None, 1), ("milliseconds", 1000), ("frames", 30)])
def test_write_entry(unit, scale, tmp_path):
    labels = "video,onset,offset,kind\nv,0.5,1.5,nod\nw,0,1,nod"
    phase(tmp_path, labels, settings={"frame_rate": 30})
    given = {"v": [(0.5 * scale, 1.5 * scale, "nod", 0.2), (0, 9 * scale, "nod", 0.7)], "w": []}
    written = affectbench.write_entry(given, tmp_path, tmp_path / "e.zip", unit=unit, quiet=True)
    assert affectbench.score(written, tmp_path).scores["map"] == 0.25


def test_a_score_may_cover_no_recording(tmp_path):
    scores = {"all": SCORES["map"], "none": SCORES["map"] | {"where": "room == 'r9'"}}
    phase(tmp_path, "video,onset,offset,kind,room\nv,0,1,nod,r0", scores=scores)
    found = affectbench.score(pd.DataFrame([("v", 0, 1, "nod", 1)], columns=COLUMNS), tmp_path)
    assert (found.scores["all"], found.scores["none"]) == (1, 0)
