import pandas as pd
import pytest

from affectbench.api.scoring import load, score
from affectbench.declarations.catalogue import built_in
from affectbench.declarations.resolver import named_track
from affectbench.reference import load_reference
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels
from declared_tracks import NAMES, track_named


@pytest.mark.parametrize("name", NAMES)
def test_every_score_has_rows_and_more_skill_scores_better(name, tmp_path):
    track = track_named(name, tmp_path)
    labels = demo_labels(track)
    write_labels(track, labels, tmp_path / "phase")
    reference = load(tmp_path / "phase")[name]
    assert reference.track.settings["demo"]
    assert not reference.warnings
    assert {s.key for s in track.scores} <= {s.key for s in reference.scores}
    values = []
    for skill in (0.1, 0.9):
        write_entry(track, labels, tmp_path / str(skill), skill)
        result = score(tmp_path / str(skill), tmp_path / "phase", intervals=False)
        values.append(result.scores[track.headline.key])
    assert (values[1] > values[0]) == (track.headline.better == "higher")


@pytest.mark.parametrize("name", NAMES)
def test_no_two_sets_share_an_item(name, tmp_path):
    track = track_named(name, tmp_path)
    sets = [demo_labels(track, phase, 20) for phase in ("development", "final", "practice")]
    ids = pd.concat([rows[list(track.id)].drop_duplicates() for rows in sets])
    assert not ids.duplicated().any()


def test_a_namesake_of_a_built_in_track_gets_labels_of_its_own(tmp_path):
    path = tmp_path / "megc-str.yaml"
    path.write_text(
        "id: [clip]\ntargets: {smile: {type: number}}\nscores: {r: {metric: pearson}}\n"
    )
    track = named_track(path)
    assert list(load_reference(track, demo_labels(track)).truth) == ["clip", "smile"]


def test_other_classes_in_the_settings_reach_the_labels():
    track = named_track("megc-vqa", settings={"fine_classes": ["awe", "shame"]})
    assert set(load_reference(track, demo_labels(track)).truth["fine"].dropna()) == {"awe", "shame"}


def test_an_items_labels_fit_together_and_frames_change_slowly():
    talk = demo_labels(built_in("meld"))
    assert (talk.loc[talk["emotion"] == "joy", "sentiment"] == "positive").mean() > 0.7
    frames = load_reference(built_in("abaw-frames"), demo_labels(built_in("abaw-frames"))).truth
    assert frames["valence"].autocorr() > 0.8
