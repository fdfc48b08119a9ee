"""A row with `scored` = no must be answered, and counts as if it were not there."""

import numpy as np
import pytest

import affectbench
from affectbench.declarations.catalogue import catalogue
from affectbench.stats.guesses import perfect
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")


@pytest.mark.parametrize("track", catalogue().values(), ids=list(catalogue()))
@pytest.mark.slow
def test_withdrawn_items_count_nowhere_and_may_have_no_labels(bench, track):
    labels = demo_labels(track)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry)
    whole = bench.result()
    withdrawn = labels.groupby(list(track.unit), observed=True).ngroup().to_numpy() % 3 == 1
    public = [column.name for column in track.manifest_columns]
    marked = labels.astype(object).assign(scored=np.where(withdrawn, "No", "yes"))
    marked.loc[withdrawn, [name for name in labels if name not in public]] = ""
    write_labels(track, marked, bench.reference)
    result = bench.result()

    before = whole.tracks[track.name]
    entry = before.reference.manifest.items.join(before.predictions, how="right")
    rest = affectbench.load(labels[~withdrawn], track=track.name)
    kept = rest[track.name].manifest.items[list(track.unit)].drop_duplicates()
    alone = affectbench.score(entry.merge(kept), rest)
    assert result.scores == pytest.approx(alone.scores)
    assert result.scores != whole.scores
    for key, interval in alone.intervals.items():
        assert result.intervals[key] == pytest.approx(interval)
    if track.kind != "intervals":
        with pytest.raises(affectbench.Rejected, match="is missing"):
            affectbench.validate(perfect(rest[track.name]), bench.reference)


def test_one_row_withdraws_a_whole_recording_of_intervals(bench):
    head = "dataset,subject,video,onset,offset,emotion,scored\n"
    bench.labels(
        "megc-str", head + "cas,1,a,1,9,others,\ncas,1,b,1,9,others,no\ncas,1,b,21,29,others,yes"
    )
    entry = "subject,video,onset,offset,emotion\n1,a,1,9,others\n1,b,50,59,others"
    assert bench.put("cas_pred.csv", entry).scores()["str_spotting_f1"] == 1


@pytest.mark.parametrize(
    ("value", "expected"), [("nope", "neither yes nor no"), ("no", "No row is")]
)
def test_a_faulty_column(bench, value, expected):
    bench.labels("msp-podcast-categorical", f"FileName,EmoClass,scored\na,N,{value}")
    assert expected in bench.put("a.csv", "FileName,EmoClass\na,N").fault()
