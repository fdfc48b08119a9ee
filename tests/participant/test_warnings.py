"""`validate` warns, without labels, of what would waste an entry."""

import json
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

import affectbench

CAPTION = "一位青年不快不慢地讲话，情绪平静。"


def kinds(entry, manifest, track):
    return [warning.kind for warning in affectbench.validate(entry, manifest, track=track)]


def caption_warnings(text):
    entry = {"id": "a", "speaker": CAPTION, "style": CAPTION, "emotion": CAPTION, "overall": text}
    return kinds(pd.DataFrame([entry]), pd.DataFrame({"id": ["a"]}), "emotiontalk-caption")


def answer_warnings(text):
    rows = pd.DataFrame([{"dataset": "cas", "video_id": "a", "video": "v", "question": "Why?"}])
    return kinds(rows.assign(answer=text), rows, "megc-vqa")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("A young man speaks calmly.", "is in another script than the track's"),
        ("A young man says 好 in a calm voice.", "is in another script than the track's"),
        (CAPTION.encode().decode("latin-1"), "looks garbled"),
        (CAPTION.encode().decode("cp1252", "ignore"), "looks garbled"),
        (CAPTION.encode().decode("gbk", "ignore"), "looks garbled"),
        (CAPTION.encode("gbk").decode("utf-8", "replace"), "looks garbled"),
        (json.dumps(CAPTION), "looks escaped twice"),
        (str(CAPTION.encode()), "looks escaped twice"),
        (CAPTION.encode("ascii", "xmlcharrefreplace").decode(), "looks escaped twice"),
        (quote(CAPTION), "looks escaped twice"),
    ],
)
def test_a_wasted_caption_gets_one_warning(text, kind):
    assert caption_warnings(text) == [f"A text {kind}"]


def test_wasted_answers():
    assert answer_warnings("表情是消极的，有AU4") == [
        "A text is in another script than the track's"
    ]
    assert answer_warnings("It’s fear".encode().decode("cp1252")) == ["A text looks garbled"]
    assert answer_warnings(r"Class:\nnegative") == ["A text looks escaped twice"]


def test_sound_texts_get_none():
    for text in (
        CAPTION,
        "一位用iPhone的青年说OK。",
        "語速很快，情緒激動。",
        "[interrupted]语速快",
    ):
        assert caption_warnings(text) == []
    for text in ("3", "A naïve “café…” smile — 50% & more", "It is fear (恐惧).", "AU4\nAU7"):
        assert answer_warnings(text) == []


def trace_warnings(change):
    time = np.arange(200) / 10
    wave = np.sin(time)
    frames = pd.DataFrame({"Conversation_part": "p", "Central_Time": time})
    # As in real ratings, only valence goes below 0.
    true = {"Arousal": 40 + 20 * wave, "Valence": 5 + 30 * wave, "Dominance": 45 + 15 * wave}
    entry = frames.assign(**{name: change(values) for name, values in true.items()})
    return kinds(entry, frames, "msp-conversation")


@pytest.mark.parametrize(("low", "high"), [(0, 100), (0, 1), (-1, 1), (1, 7)])
def test_traces_on_another_scale(low, high):
    found = trace_warnings(lambda x: low + (x + 100) / 200 * (high - low))
    assert found == ["The values look like another scale"] * 3


def test_traces_on_the_tracks_scale_get_none():
    assert trace_warnings(lambda x: x) == []
    assert trace_warnings(lambda x: x.mean() + (x - x.mean()) / 10 + 5) == []
    assert trace_warnings(lambda x: np.full_like(x, 50)) == []


def test_items_on_another_scale(tmp_path):
    (track := tmp_path / "t.yaml").write_text(
        "id: [id]\ntargets: {v: {type: number, range: [-1, 1]}}\nscores: {c: {metric: ccc}}"
    )
    items = pd.DataFrame({"id": range(50)})
    assert len(kinds(items.assign(v=np.linspace(0.1, 0.9)), items, track)) == 1
    assert kinds(items.assign(v=np.linspace(-0.3, 0.9)), items, track) == []


@pytest.mark.parametrize(
    ("target", "wasted", "sound", "kind"),
    [
        ("number, range: [0, 4]", np.linspace(0, 1, 12), np.linspace(0, 2, 12), "another scale"),
        ("set", ["", "[]"], ["", "calm"], "No row has any label"),
        ("set, classes: [calm]", [[], []], [[], ["calm"]], "No row has any label"),
        ("labels, columns: [v1]", [0, 0], [0, 1], "No row has any label"),
        ("set", ["nan", "calm"], ["nan bread", "calm"], "missing value"),
        ("text", ["nan", "Calm."], ["Nan is calm.", "Calm."], "missing value"),
        ("text", ["None", "Calm."], ["None at all", "Calm."], "missing value"),
    ],
)
def test_what_a_failed_run_leaves(tmp_path, target, wasted, sound, kind):
    metric = {"num": "mae", "tex": "bleu"}.get(target[:3], "exact_match")
    (track := tmp_path / "t.yaml").write_text(
        f"id: [id]\ntargets: {{v: {{type: {target}}}}}\nscores: {{s: {{metric: {metric}}}}}"
    )
    items, column = pd.DataFrame({"id": range(len(sound))}), "v1" if "v1" in target else "v"
    [found] = kinds(items.assign(**{column: wasted}), items, track)
    assert kind in found
    assert kinds(items.assign(**{column: sound}), items, track) == []


def test_a_bad_class_lists_only_those_that_its_column_scores():
    row = {"id": "a", "emotion7": "sad", "emotion4": "glum", "sentiment": -1}
    with pytest.raises(affectbench.Rejected, match=r"one of: neutral, happy, sad, angry\."):
        kinds(pd.DataFrame([row]), pd.DataFrame({"id": ["a"]}), "emotiontalk-recognition")


def spotting(dataset, rate):
    videos = pd.DataFrame({"dataset": dataset, "subject": 1, "video": list("abcdefghijkl")})
    onset = np.arange(1, 13) * (7 * rate + 1)
    entry = videos.assign(onset=onset, offset=onset + round(0.4 * rate), emotion="negative")
    return videos, entry


@pytest.mark.parametrize("has_lengths", [False, True])
@pytest.mark.parametrize(("dataset", "rate"), [("cas", 30), ("samm", 200)])
def test_intervals_in_other_units(dataset, rate, has_lengths):
    videos, entry = spotting(dataset, rate)
    videos = videos.assign(total_frames=100 * rate) if has_lengths else videos
    assert kinds(entry, videos, "megc-str") == []
    for unit, factor in {"seconds": 1 / rate, "milliseconds": 1000 / rate}.items():
        for whole in (np.rint, np.floor):
            wrong = entry.assign(**{end: whole(entry[end] * factor) for end in ("onset", "offset")})
            assert kinds(wrong, videos, "megc-str") == [f"The intervals look like {unit}"]


def test_an_interval_past_the_end_names_its_row():
    videos, entry = spotting("cas", 30)
    videos["total_frames"] = [*entry["offset"][:10], None, 2000]
    (warning,) = affectbench.validate(entry[::-1], videos, track="megc-str")
    assert "ends after its video" in warning.kind
    assert (warning.count, warning.examples[0].row) == (1, 0)
    assert "2000 frames" in warning.examples[0].fix


@pytest.mark.filterwarnings("ignore:The labels lack")
def test_lengths_are_public_and_change_no_score():
    _, labels = spotting("cas", 30)
    plain, long = (
        affectbench.score(labels[1:], rows, track="megc-str")
        for rows in (labels, labels.assign(total_frames=9000.0))
    )
    assert (plain.scores, plain.signature) == (long.scores, long.signature)
    assert set(long.tracks["megc-str"].reference.manifest.items["total_frames"]) == {"9000"}


@pytest.mark.parametrize(("totals", "cause"), [([900, 800], "differ"), (["long"] * 2, "number")])
def test_faulty_lengths_are_the_organizers(totals, cause):
    labels = spotting("cas", 30)[1][:2].assign(video="a", total_frames=totals)
    with pytest.raises(affectbench.OrganizerError, match=cause):
        affectbench.load(labels, track="megc-str")


def test_an_entry_that_leaves_out_most_videos():
    videos, entry = spotting("cas", 30)
    (warning,) = affectbench.validate(entry[:3], videos, track="megc-str")
    assert warning.kind.startswith("Most videos have no row") and "9 of 12" in str(warning)
    assert kinds(entry[:6], videos, "megc-str") == []
    assert kinds(pd.concat([entry[:3], videos[3:]]), videos, "megc-str") == []
