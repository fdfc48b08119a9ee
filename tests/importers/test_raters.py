"""`import raters`: every layout of ratings gives the same traces."""

import pytest

WHOLE = ("--phase", "final")
TRACK = """
kind: traces
id: [video]
time: {column: time, step: 0.5}
targets:
  joy: {type: number, range: [0, 10]}
  fear: {type: number, range: [0, 10]}
scores:
  ccc: {metric: ccc, target: [joy, fear]}
"""
SECONDS, RATERS = (0, 1, 2), {"ann": 0, "bo": 2}


def joy(second, rater):
    return second + RATERS[rater]


def fear(second, rater):
    return 8 - second + RATERS[rater]


ATTRIBUTES = {"joy": joy, "fear": fear}


def long_table(put):
    lines = (
        f"clip_1,{r},{s},{joy(s, r) * 10},{fear(s, r) * 10}\n" for r in RATERS for s in SECONDS
    )
    put("all.csv", "Film,Who,T,X,Y\n" + "".join(lines))
    return "--scale 0,100 " + " ".join(
        f"--rename {pair}" for pair in ("Film=video", "Who=rater", "T=time", "X=joy", "Y=fear")
    )


def column_a_rater(put):
    for name, value in ATTRIBUTES.items():
        lines = (f"{s};{value(s, 'ann')};{value(s, 'bo')};9\n" for s in SECONDS)
        put(f"{name}/clip_1.csv", "time;FM1 ;FF1 ;Mean\n" + "".join(lines))
    return ""


def table_a_rater(put):
    for r in RATERS:
        lines = (f"{s},{joy(s, r)},{fear(s, r)}\n" for s in SECONDS)
        put(f"clip_1_{r}.csv", "time,Joy,Fear\n" + "".join(lines))
    return ""


def carma(put, name="{attribute}/clip_1_{rater}.csv", media="other.mp4"):
    head = f"Multimedia File,{media}\nMinimum Value,0\nMaximum Value,20\n"
    head += "Second,Rating\n%%%%%%,%%%%%%\n"
    for attribute, value in ATTRIBUTES.items():
        for rater in RATERS:
            lines = (f"{s},{value(s, rater) * 2}\n" for s in SECONDS)
            put(name.format(attribute=attribute, rater=rater), head + "".join(lines))
    return ""


def carma_in_raters_folders(put):
    return carma(put, "{rater}/clip_1 {attribute}.csv", media="clip_1.mp4")


def carma_in_recordings_folders(put):
    return carma(put, "clip_1/{attribute}-{rater}.csv") + "--set video={folder}"


def darma(put):
    head = "Magnitude,5,,\nSecond,Pleasure,Fear,Button\n%%%%%%,%%%%%%,%%%%%%,%%%%%%\n"
    for r in RATERS:
        lines = (f"{s},{joy(s, r) - 5},{fear(s, r) - 5},0\n" for s in SECONDS)
        put(f"{r}-clip_1.csv", head + "".join(lines))
    return "--rename Pleasure=joy --extract file={rater}-{video}"


@pytest.fixture
def raters(importing, tmp_path):
    (tmp_path / "films.yaml").write_text(TRACK)
    return lambda *options, code=0: importing.run(
        "raters", "--track", tmp_path / "films.yaml", *options, code=code
    )


def traces(importing, phase="final"):
    labels = importing.labels(phase, "films")
    return {name: list(labels[name].astype(float)) for name in ("time", *ATTRIBUTES)}


@pytest.mark.parametrize(
    "layout",
    [
        long_table,
        column_a_rater,
        table_a_rater,
        carma,
        carma_in_raters_folders,
        carma_in_recordings_folders,
        darma,
    ],
)
def test_layouts(importing, raters, layout):
    assert "Raters of each: 2 to 2" in raters(*WHOLE, *layout(importing.put).split())
    assert set(importing.labels("final", "films")["video"]) == {"clip_1"}
    assert traces(importing) == {
        "time": [0, 0.5, 1, 1.5, 2],
        "joy": [1, 1, 2, 2, 3],
        "fear": [9, 9, 8, 8, 7],
    }


def test_lag_and_window(importing, raters):
    table_a_rater(importing.put)
    raters(*WHOLE, "--lag", 1, "--window", 1)
    assert traces(importing) == {"time": [0, 0.5, 1], "joy": [2, 2.5, 3], "fear": [8, 7.5, 7]}


def test_ratings_on_another_scale_stop_the_import(importing, raters):
    options = long_table(importing.put).split()[2:]
    assert "--scale" in raters(*WHOLE, *options, code=3)
    assert "--scale" in raters(*WHOLE, *options, "--clip", code=3)


@pytest.mark.parametrize(("options", "last"), [((), 4), (("--clip",), 10)])
def test_a_rating_that_overshoots_is_dropped_or_clipped(importing, raters, options, last):
    lines = "".join(f"{second},{10.2 if second == 5 else second},1\n" for second in range(6))
    importing.put("clip_ann.csv", "time,joy,fear\n" + lines)
    raters(*WHOLE, *options)
    assert traces(importing)["joy"][-1] == last


def test_an_unknown_attribute_stops_and_a_missing_one_drops_the_recording(importing, raters):
    column_a_rater(importing.put)
    importing.put("joy/clip_2.csv", "time,a,b\n0,1,2\n1,2,\n")
    importing.put("fear/clip_2.csv", "")
    said = raters(*WHOLE)
    assert "has no rater for fear" in said and "has no ratings" in said
    importing.put("pride/clip_1.csv", "time,a,b\n0,1,2\n")
    assert "The rated attribute is not known" in raters(*WHOLE, "--overwrite", code=3)


def test_folders_name_the_partitions(importing, raters):
    for partition in ("Train", "Devel"):
        table_a_rater(lambda name, text, at=partition: importing.put(f"{at}/{name}", text))
    assert "left out: train" in raters()
    assert traces(importing, "development")["joy"] == [1, 1, 2, 2, 3]


def test_a_track_that_raters_cannot_give_is_refused(importing):
    assert "import table" in importing.run("raters", "--track", "goemotions", *WHOLE, code=2)


@pytest.mark.parametrize("option", ["--lag", "--window"])
def test_seconds_are_numbers(importing, raters, option):
    table_a_rater(importing.put)
    raters(*WHOLE, option, "nan", code=2)


def test_counters_and_summaries_are_no_raters(importing, raters):
    for name in ATTRIBUTES:
        importing.put(f"{name}/clip_1.csv", "frame,time,ann,bo,Median,SD\n9,0,1,3,2,1.4\n")
    assert "Columns read as ratings: ann and bo." in raters(*WHOLE)
    assert traces(importing)["joy"] == [2]


@pytest.mark.parametrize(
    ("separator", "end"), [(",", "2.5"), (",", '"2,5"'), (";", "2,5"), ("\t", "2,5")]
)
def test_an_exports_scale_keeps_its_decimals(importing, raters, separator, end):
    text = "Minimum Value|0\nMaximum Value|END\nSecond|Rating\n%%%%%%|%%%%%%\n0|1\n"
    for name in ATTRIBUTES:
        importing.put(f"{name}/clip_ann.csv", text.replace("|", separator).replace("END", end))
    raters(*WHOLE)
    assert traces(importing)["joy"] == [4]


@pytest.mark.parametrize(("name", "is_read"), [("Minimum\xa0value", True), ("Lowest", False)])
def test_an_end_of_the_scale_is_never_assumed_silently(importing, raters, name, is_read):
    carma(lambda file, text: importing.put(file, text.replace("Minimum Value", name)))
    assert ("is not stated" in raters(*WHOLE)) != is_read
    assert (traces(importing)["joy"][0] == 1) == is_read


def test_drop_takes_a_rater_out_of_exports(importing, raters):
    raters(*WHOLE, *darma(importing.put).split(), "--drop", "rater=bo")
    assert traces(importing)["joy"] == [0, 0, 1, 1, 2]


def test_drop_knows_a_recording_by_its_file_and_says_what_it_cannot_find(importing, raters):
    table_a_rater(importing.put)
    importing.put("clip_2_ann.csv", "time,joy,fear\n0,1,2\n")
    said = raters(*WHOLE, "--drop", "video=clip_2", "--drop", "speaker=x")
    assert set(importing.labels("final", "films")["video"]) == {"clip_1"}
    assert "lacks a column that --drop names" in said


@pytest.mark.parametrize(("scale", "other", "joy"), [("0,2000", "1,000.5", 6), ("0,10", "2", 1.2)])
def test_the_scale_or_the_other_cells_settle_a_comma(importing, raters, scale, other, joy):
    rows = f"clip_1\tann\t0\t1,200\t1\nclip_1\tann\t1\t{other}\t1\n"
    importing.put("all.tsv", "video\trater\ttime\tjoy\tfear\n" + rows)
    raters(*WHOLE, "--scale", scale)
    assert traces(importing)["joy"][0] == pytest.approx(joy)
