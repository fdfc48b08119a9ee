"""From a model's output to a checked zip."""

import io
import json
import subprocess
import sys
import zipfile
from collections import namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import affectbench

FILES = pd.DataFrame({"FileName": ["a.wav", "b.wav", "c.wav"]})
IDS, ORDER = ["c", "a", "b"], ["neutral", "angry", "sad"]
LOGITS = np.array([[0.1, 2, -1], [3, 0, 0], [-2, -3, -1]])
pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")
ATTRIBUTES = ["Arousal", "Valence", "Dominance"]


class Writer:
    def __init__(self, folder):
        self.folder, self.output = folder, folder / "out" / "entry.zip"

    def declare(self, text):
        (path := self.folder / "own.yaml").write_text(text)
        return path

    def __call__(self, predictions, reference, track, **options):
        """The rows in the zip, as text."""
        self.written = affectbench.write_entry(
            predictions, reference, self.output, track=track, quiet=True, **options
        )
        self.changes = " ".join(self.written.changes)
        with zipfile.ZipFile(self.written) as archive:
            self.names = archive.namelist()
            return pd.concat([read(name, archive.read(name)) for name in self.names])

    def refuses(self, cause, *arguments, **options):
        self.output.unlink(missing_ok=True)
        with pytest.raises((ValueError, affectbench.Rejected), match=cause):
            self(*arguments, **options)
        assert not self.output.exists()


def read(name, content):
    if name.endswith(".jsonl"):
        return pd.DataFrame(map(json.loads, content.splitlines()))
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


@pytest.fixture
def write(tmp_path):
    return Writer(tmp_path)


Predicted = namedtuple("Predicted", "predictions label_ids metrics")
LABEL2ID = {"sad": 2, "neutral": 0, "angry": np.int64(1)}
CLASS_FORMS = {
    "label2id": (LOGITS, {"ids": IDS, "classes": LABEL2ID}),
    "label2id by target": ([1, 0, 2], {"ids": IDS, "classes": {"EmoClass": LABEL2ID}}),
    "a Trainer's result": (Predicted(LOGITS, [0, 0, 0], {}), {"ids": IDS, "classes": ORDER}),
    "answers": (["Angry.", "<think>sad?</think>It's neutral", "A sad voice"], {"ids": IDS}),
    "logits": (LOGITS, {"ids": IDS, "classes": ORDER}),
    "id2label": (LOGITS, {"ids": np.array(IDS), "classes": {2: "sad", "0": "N", 1: "anger"}}),
    "indices": ([1, 0, 2], {"ids": map(Path, ["x/c.wav", "x/a.wav", "x/b.wav"]), "classes": ORDER}),
    "a column of indices": (np.array([[1.0], [0], [2]]), {"ids": IDS, "classes": ORDER}),
    "names": (["Angry", "N", "sadness"], {"ids": pd.Series(IDS)}),
    "by id": (dict(zip(IDS, LOGITS, strict=True)), {"classes": {"EmoClass": ORDER}}),
    "batches of one": (dict(zip(IDS, LOGITS[:, None], strict=True)), {"classes": ORDER}),
    "by column": ({"filename": IDS, "EmoClass": LOGITS}, {"classes": ORDER}),
    "by target and id": ({"EmoClass": {"a": 0, "b": 2, "c": 1}}, {"classes": ORDER}),
    "scores by name": (
        {i: dict(zip(ORDER, r, strict=True)) for i, r in zip(IDS, LOGITS, strict=True)},
        {},
    ),
    "series": (pd.Series([1, 0, 2], IDS), {"classes": ORDER}),
    "class columns": (pd.DataFrame(LOGITS, IDS, ORDER), {}),
    "unnamed columns": (pd.DataFrame(LOGITS, IDS), {"classes": ORDER}),
    "a vector a cell": (pd.DataFrame({"FileName": IDS, "EmoClass": [*LOGITS]}), {"classes": ORDER}),
    "records": ([{"FileName": i, "EmoClass": c} for i, c in zip(IDS, "ANS", strict=True)], {}),
    "a class to skip": (np.c_[LOGITS, [9, 9, 9]], {"ids": IDS, "classes": [*ORDER, None]}),
}


@pytest.mark.parametrize("form", CLASS_FORMS)
def test_classes_in_any_form(write, form):
    predictions, options = CLASS_FORMS[form]
    write(predictions, FILES, "msp-podcast-categorical", **options)
    labels = FILES.assign(EmoClass=list("NSA"))
    result = affectbench.score(write.written, labels, track="msp-podcast-categorical")
    assert result.scores["pod_acc"] == 1


@pytest.mark.parametrize(
    ("predictions", "options", "cause"),
    [
        (LOGITS, {"classes": ORDER}, "pass ids="),
        (pd.Series([1, 0, 2], [2, 0, 1]), {"classes": ORDER}, "pass ids="),
        (LOGITS, {"ids": IDS}, r"classes=\['A', 'S'"),
        ([1, 0, 2], {"ids": IDS}, "which class each index"),
        ([1, 2, 3], {"ids": IDS, "classes": ORDER}, "3 is not the index"),
        ([1, -1, 2], {"ids": IDS, "classes": ORDER}, "-1 is not the index"),
        ([0.2, 0.9, 0.4], {"ids": IDS, "classes": ORDER}, "a column for each class"),
        (LOGITS, {"ids": IDS, "classes": ORDER[:2]}, "each of 2 classes"),
        (LOGITS, {"ids": IDS, "classes": ["neutrl", "A", "S"]}, "Did you mean 'neutral'"),
        (LOGITS, {"ids": IDS, "classes": set(ORDER)}, "takes a list"),
        (LOGITS, {"ids": set(IDS), "classes": ORDER}, "a set has no order"),
        (LOGITS * [[1], [np.nan], [1]], {"ids": IDS, "classes": ORDER}, "row 1 holds NaN"),
        ([LOGITS[:2], LOGITS[2:]], {"ids": IDS, "classes": ORDER}, "Join batches"),
        (LOGITS[:2], {"ids": IDS[:2], "classes": ORDER}, "An item is missing"),
        (LOGITS, {"ids": ["a", "b", "x"], "classes": ORDER}, "row 2, column FileName, value 'x'"),
        (list("ANS"), {"ids": ["a", "b", "a"]}, "appears twice"),
        (list("ANS"), {"ids": IDS, "hop": 0.02}, "hop= has no use"),
        ({"FileName": pd.Series(IDS), "EmoClass": pd.Series(list("ANS"))[::-1]}, {}, "indexes"),
        ({"FileName": IDS, "emotion": list("ANS")}, {}, "A column is missing"),
        ({}, {}, "missing"),
        (["angry", "not neutral", "sad"], {"ids": IDS}, "row 1, .*not neutral"),
        (LOGITS, {"ids": IDS, "classes": LABEL2ID | {"sad": 0}}, "one index for each"),
        (Predicted((LOGITS, LOGITS), None, {}), {"ids": IDS}, r"predictions\[0\]"),
        (pd.Series(list("ANS"), IDS), {"ids": sorted(IDS)}, "ids of their own"),
    ],
)
def test_no_order_is_guessed(write, predictions, options, cause):
    write.refuses(cause, predictions, FILES, "msp-podcast-categorical", **options)


def test_a_refusal_keeps_the_earlier_zip_and_success_says_what_changed(write, capsys):
    options = {"track": "msp-podcast-categorical", "classes": ORDER}
    affectbench.write_entry(LOGITS, FILES, write.output, ids=IDS, **options)
    assert "took the highest-scoring class of N, A, S" in capsys.readouterr().err
    before = write.output.read_bytes()
    with pytest.raises(affectbench.Rejected):
        affectbench.write_entry(LOGITS[:1], FILES, write.output, ids=IDS[:1], **options)
    assert [path.read_bytes() for path in write.output.parent.iterdir()] == [before]


def test_a_column_that_is_left_out_is_named(write):
    scores = pd.DataFrame(LOGITS, IDS, ["neutral", "angry", "joy"])
    write(scores, FILES, "msp-podcast-categorical")
    assert "does not ask for: joy." in write.changes
    assert "Add S, H, U" in str(write.written.warnings[0])


def test_each_target_takes_the_best_of_the_classes_that_it_scores(write):
    order, items = ["fear", "happy", "sad"], pd.DataFrame({"id": ["a", "b"]})
    scores = np.array([[0.6, 0.1, 0.3], [0.1, 0.8, 0.1]])
    given = {"emotion7": scores, "emotion4": scores, "sentiment": [-0.4, 1.0]}
    rows = write(given, items, "emotiontalk-recognition", ids=items, classes=order)
    assert rows.to_numpy().tolist() == [
        ["a", "fearful", "sad", "-0.4"],
        ["b", "happy", "happy", "1.0"],
    ]
    given["sentiment"] = [0, 1]
    write.refuses(
        "sentiment has no", given, items, "emotiontalk-recognition", ids=items, classes=order
    )


def test_numbers_are_rescaled_and_clipped_only_if_they_overshoot(write):
    values = np.array([[0, 0.5, 1.05], [0.25, 0.5, 0.75], [1, 0.5, 0]])
    arguments = values, FILES, "msp-podcast-attributes"
    options = {"ids": IDS, "columns": ["EmoVal", "EmoDom", "EmoAct"]}
    rows = write(*arguments, rescale=(0, 1), **options)
    assert rows["EmoAct"].astype(float).tolist() == [7, 5.5, 1]
    assert rows["EmoVal"].astype(float).tolist() == [1, 2.5, 7]
    assert "EmoAct: clipped 1 of 3" in write.changes and "from 0..1 to 1..7" in write.changes
    write.refuses("far outside 1..7", *arguments, **options)
    write.refuses("columns=", *arguments, ids=IDS, rescale=(0, 1))
    write.refuses("the targets are", *arguments, rescale={"arousal": (0, 1)}, **options)
    write.refuses("not a finite", values + np.inf, *arguments[1:], **options)


def test_numbers_are_read_as_cells_or_out_of_answers(write):
    track = write.declare(
        "id: [id]\ntargets: {v: {type: number, range: [-1, 1]}}\nscores: {e: {metric: mae}}"
    )
    items, ids = pd.DataFrame({"id": range(4)}), range(4)
    rows = write(["−0,5", "Valence: minus .25", 1, " 1,000"], items, track, ids=ids)
    assert rows["v"].astype(float).tolist() == [-0.5, -0.25, 1, 1]
    rows = write(["4 out of 5", "1", "five", 3], items, track, ids=ids, rescale=(1, 5))
    assert rows["v"].astype(float).tolist() == [0.5, -1, 1, 0]
    for unclear in ("0 or 1", "no answer", None):
        write.refuses("row 1", [0, unclear, 0, "1"], items, track, ids=ids)


@pytest.mark.parametrize(
    "classes",
    [{"3": 0, "1": 1, "2": 2}, {3: 0, 1: 1, 2: 2}, {0: 3, 1: 1, 2: 2}, {"0": 3, "1": 1, "2": 2}],
)
def test_mappings_of_classes_that_are_numbers(write, classes):
    track = write.declare(
        MULTI.replace("exact_match", "accuracy") % "type: class, classes: [1, 2, 3]"
    )
    rows = write(np.eye(3), pd.DataFrame({"id": range(3)}), track, ids=range(3), classes=classes)
    assert rows["felt"].tolist() == ["3", "1", "2"]


MULTI = "id: [id]\ntargets: {felt: {%s}}\nscores: {same: {metric: exact_match}}"
FELT = np.array([[0.9, 0.2, 0.7], [0.1, 0.1, 0.1], [0.2, 0.8, 0.1]])
FELT_ORDER = ["sad", "joyful", "fear"]


@pytest.mark.parametrize(
    "target",
    [
        "type: labels, columns: [joy, fear, sadness]",
        "type: labels, columns: [joy, fear, sadness], threshold: 0.3",
        "type: set, classes: [joy, fear, sadness]",
    ],
)
def test_labels_and_sets(write, target):
    track, ids = write.declare(MULTI % target), [7, 8, 9]
    labels = pd.DataFrame({"id": ids, "joy": [0, 0, 1], "fear": [1, 0, 0], "sadness": [1, 0, 0]})
    labels["felt"] = ["fear;sadness", "", "joy"]
    for predictions, options in [
        (FELT, {"classes": FELT_ORDER}),
        (FELT > 0.5, {"classes": FELT_ORDER}),
        (np.log(FELT / (1 - FELT)), {"classes": FELT_ORDER, "logits": True}),
        ([[0, 2], [], [1]], {"classes": FELT_ORDER}),
        ([["fear", "sad"], (), {"joy"}], {}),
        (["Sad and fearful, not joyful.", "[]", "['joy']"], {}),
        ({"felt": pd.DataFrame(FELT, columns=FELT_ORDER)}, {}),
        (labels.drop(columns="felt" if "labels" in target else []), {"ids": None}),
    ]:
        write(predictions, labels, track, **{"ids": ids} | options)
        assert affectbench.score(write.written, labels, track=track).scores["same"] == 1
    write.refuses("logits=True", FELT - 0.5, labels, track, ids=ids, classes=FELT_ORDER)
    write.refuses("leave out logits", FELT, labels, track, ids=ids, classes=FELT_ORDER, logits=True)
    write.refuses("feer", ["sad;feer", "", "joy"], labels, track, ids=ids)
    write.refuses("each of 3", np.eye(3, 2, dtype=int), labels, track, ids=ids, classes=FELT_ORDER)
    write.refuses("classes=", FELT, labels, track, ids=ids)
    write(FELT[:, :2], labels, track, ids=ids, classes=FELT_ORDER[:2])
    assert "Add fear" in str(write.written.warnings[0])


def test_sets_of_any_words(write):
    track, items = write.declare(MULTI % "type: set"), pd.DataFrame({"id": [7, 8, 9]})
    rows = write({7: {"tense", "on edge"}, 8: None, 9: "calm"}, items, track)
    assert rows["felt"].tolist() == ["on edge;tense", "", "calm"]
    rows = write(FELT, items, track, ids=[7, 8, 9], classes=FELT_ORDER)
    assert rows["felt"].tolist() == ["sad;fear", "", "joyful"]


def test_answers_find_their_dataset_and_lose_their_reasoning(write):
    questions = pd.DataFrame({"dataset": ["cas", "samm", "samm"], "video_id": list("abc")})
    questions = questions.assign(video="v", question="Why?")
    answers = {"c": 3, "a": ["<think>" + "hm " * 50_000 + "</think>fear"], "b": None}
    rows = write(answers, questions, "megc-vqa")
    assert dict(zip(rows["video_id"], rows["answer"], strict=True)) == {
        "a": "fear",
        "b": "",
        "c": "3",
    }
    assert len(write.names) == 2 and "removed reasoning markup from 1 of 3" in write.changes
    assert [warning.kind for warning in write.written.warnings] == ["An empty text scores 0"]
    write.refuses("Decode token ids", {"a": [5, 9], "b": [1], "c": []}, questions, "megc-vqa")


FRAMES = pd.concat(
    pd.DataFrame({"Conversation_part": part, "Central_Time": np.arange(count) / 10})
    for part, count in {"p1": 101, "p2": 51}.items()
)


def ramp(seconds, hop=0.02):
    """Arousal is the time, valence twice that, and dominance its negative."""
    return np.arange(round(seconds / hop))[:, None] * hop * [1, 2, -1] * 4


def test_traces_are_interpolated_and_their_ends_held(write):
    arrays = {"p2.wav": ramp(5, 0.03), "p1": ramp(10, 0.03)[None]}
    options = {"hop": 0.03, "offset": 0.25, "columns": ATTRIBUTES}
    rows = write(arrays, FRAMES, "msp-conversation", **options)
    time = rows["Central_Time"].astype(float).to_numpy()
    assert rows["Valence"].astype(float).to_numpy() == pytest.approx(8 * (time - 0.25).clip(0))
    assert "Held the first or last value for 6 frames" in write.changes
    assert write.written.warnings == ()

    by_target = {
        name: {"p1": ramp(9.5)[:, at], "p2": ramp(8)[:, at]} for at, name in enumerate(ATTRIBUTES)
    }
    rows = write(by_target, FRAMES, "msp-conversation", hop=0.02)
    time = rows["Central_Time"].astype(float).to_numpy()
    assert rows["Arousal"].astype(float).to_numpy() == pytest.approx(4 * time.clip(max=9.48))


@pytest.mark.parametrize("hop", [0.01, 0.04])
def test_a_wrong_hop_draws_a_warning(write, hop):
    write({"p1": ramp(10), "p2": ramp(5)}, FRAMES, "msp-conversation", hop=hop, columns=ATTRIBUTES)
    assert (write.written.warnings[0].kind, write.written.warnings[0].count) == (
        "An array's length does not fit its conversation part",
        2,
    )


def test_a_trace_that_rescaling_clips_draws_a_warning(write):
    wave = np.linspace([-0.4] * 3, [0.5] * 3, 101)
    options = {"hop": 0.1, "columns": ATTRIBUTES, "rescale": (0, 1)}
    write({"p1": wave, "p2": wave[::2]}, FRAMES, "msp-conversation", **options)
    assert [warning.kind for warning in write.written.warnings] == ["Many values were clipped"] * 3


def test_unclear_traces_are_refused(write):
    arrays, arguments = {"p1": ramp(10), "p2": ramp(5)}, (FRAMES, "msp-conversation")
    options = {"hop": 0.02, "columns": ATTRIBUTES}
    write.refuses("give hop=", arrays, *arguments, columns=ATTRIBUTES)
    write.refuses("p1: say which target each column", arrays, *arguments, hop=0.02)
    write.refuses(r"p2: .* shape \(3, 250\)", arrays | {"p2": ramp(5).T}, *arguments, **options)
    write.refuses("p2: there are no values", arrays | {"p2": ramp(0)}, *arguments, **options)
    write.refuses("conversation part is missing", {"p1": ramp(10)}, *arguments, **options)
    arrays["p2"][7, 1] = np.nan
    write.refuses("p2: value 7 of Valence is not finite", arrays, *arguments, **options)


def test_a_trace_of_classes_takes_the_nearest_value(write):
    track = write.declare(
        "kind: traces\nid: [clip]\ntime: {column: t, step: 1}\n"
        "targets: {mood: {type: class, classes: [sad, calm]}}\nscores: {a: {metric: accuracy}}"
    )
    frames = pd.DataFrame({"clip": "a", "t": range(4)})
    rows = write({"a": np.eye(2)[[0, 1, 0]]}, frames, track, hop=1.4, classes=["calm", "sad"])
    assert rows["mood"].tolist() == ["calm", "sad", "sad", "calm"]


VIDEOS = pd.DataFrame(
    {"dataset": ["cas", "cas", "samm"], "subject": [1, 2, 6], "video": list("aab")}
)
EVENTS = [
    ["1", "a", "30", "45", "negative"],
    ["2", "a", "", "", ""],
    ["6", "b", "200", "300", "surprise"],
]


@pytest.mark.parametrize(
    ("predictions", "options"),
    [
        (
            {
                (1, "a"): [(30, 45, "negative")],
                ("002", "a"): [],
                (6, "b"): [(200, 300, "surprise")],
            },
            {},
        ),
        (
            {
                "CAS": {(1, "a"): np.array([[1, 1.5, 1]]), (2, "a"): np.empty((0, 3))},
                "samm": {
                    "b": {
                        "onset": [1],
                        "offset": [1.5],
                        "emotion": np.array([[0.9, 0.1]]).argmax(1),
                    }
                },
            },
            {"unit": "seconds", "classes": ["surprise", "negative"]},
        ),
        (
            VIDEOS.assign(
                onset=[1000, None, 1000], offset=[1500, None, 1500], emotion=[1, None, 0]
            ),
            {"unit": "milliseconds", "classes": ["surprise", "negative"]},
        ),
    ],
)
def test_intervals(write, predictions, options):
    assert write(predictions, VIDEOS, "megc-str", **options).to_numpy().tolist() == EVENTS


def test_intervals_that_are_unclear_or_absent(write):
    write.refuses("some video more than once", {"a": []}, VIDEOS, "megc-str")
    write.refuses("not in whole frames", {(1, "a"): [(1.2, 1.6, "negative")]}, VIDEOS, "megc-str")
    write.refuses(r"rows of \(onset, offset, emotion\)", {(1, "a"): [(1, 6)]}, VIDEOS, "megc-str")
    assert write({}, VIDEOS, "megc-str").empty and len(write.names) == 2
    given = {(1, "a"): [{"onset": 0, "offset": 1, "emotion": "negative"}]}
    rows = write(given, VIDEOS, "megc-str", unit="seconds", settings={"first_frame": 1})
    assert rows[["onset", "offset"]].to_numpy().tolist() == [["1", "31"]]


def test_several_tracks_go_into_one_zip(write):
    manifests = dict.fromkeys(["msp-podcast-categorical", "msp-podcast-attributes"], FILES)
    given = {
        "msp-podcast-categorical": LOGITS,
        "msp-podcast-attributes": dict.fromkeys(["EmoAct", "EmoVal", "EmoDom"], (2, 3, 4)),
    }
    write(given, manifests, None, ids=IDS, classes=ORDER)
    assert len(write.names) == 2
    write.refuses("say which track", LOGITS, manifests, None, ids=IDS, classes=ORDER)


@pytest.mark.neural
def test_torch_tensors_with_gradients_and_in_bf16(write):
    import torch

    logits = torch.tensor(LOGITS, requires_grad=True).bfloat16()
    for given in (logits, logits.argmax(1), list(logits), list(logits.argmax(1))):
        rows = write(given, FILES, "msp-podcast-categorical", ids=IDS, classes=ORDER)
        assert rows["EmoClass"].tolist() == list("ANS")
    arrays = {
        p: torch.full((1, n, 3), 0.75, requires_grad=True).bfloat16()
        for p, n in (("p1", 500), ("p2", 250))
    }
    rows = write(arrays, FRAMES, "msp-conversation", hop=0.02, columns=ATTRIBUTES, rescale=(0, 1))
    assert set(rows["Arousal"]) == {"50.0"}
    assert affectbench.metrics.ccc(logits[:, :1], logits[:, 0].float()) == pytest.approx(1)
    assert affectbench.metrics.uar(torch.tensor([[1], [0], [2]]), logits.argmax(1)) == 1


def test_importing_the_package_loads_no_heavy_library():
    heavy = "{'torch', 'scipy', 'sklearn', 'nltk', 'affectbench_toolkit'}"
    code = f"import sys, affectbench; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
