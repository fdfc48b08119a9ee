import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from baselines.encoders.cache import cached
from baselines.reading.audio import Sound


class Lengths:
    """Computes each text's length, and notes what it was asked."""

    def __init__(self, stops_at=None):
        self.asked, self.stops_at = [], stops_at

    def __call__(self, inputs):
        for given in inputs:
            if given == self.stops_at:
                raise KeyboardInterrupt
            self.asked.append(given)
            yield np.array([len(str(given))])

    def of(self, inputs, recipe="a"):
        arrays = cached("Test", [recipe], inputs, self, lambda given: len(str(given)))
        return [int(array[0]) for array in arrays]


def test_a_stopped_run_resumes_and_each_text_is_computed_once_shortest_first(here):
    texts = ["ccc", "a", "dddd", "bb", "a"]
    with pytest.raises(KeyboardInterrupt):
        Lengths(stops_at="ccc").of(texts)
    again, other = Lengths(), Lengths()
    assert again.of(texts) == again.of(texts) == other.of(texts, "b") == [3, 1, 4, 2, 1]
    assert again.asked == ["ccc", "dddd"]
    assert other.asked == ["a", "bb", "ccc", "dddd"]


def test_a_recording_is_known_by_its_content_and_stretch_and_not_by_its_name(here):
    first, copy, other = map(Path, ("a.wav", "b.wav", "c.wav"))
    for path, content in {first: "same", copy: "same", other: "other"}.items():
        path.write_text(content)
    (lengths := Lengths()).of([Sound(first)])
    lengths.of([Sound(copy), Sound(other), Sound(copy, 1, 2)])
    first.write_text("changed")
    lengths.of([Sound(first)])
    assert set(lengths.asked[1:]) == {Sound(other), Sound(copy, 1, 2), Sound(first)}


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_damaged_file_is_computed_again(kept, here):
    (lengths := Lengths()).of(["abc"])
    [path] = here.glob("cache/features/*/*.npy")
    path.write_bytes(path.read_bytes()[:kept])
    assert (lengths.of(["abc"]), lengths.asked) == ([3], ["abc", "abc"])


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("encoder.py", {"audio", "image", "text", "video"}),
        ("audio.py", {"audio"}),
        ("faces.py", {"image", "video"}),
        ("videos.py", {"image", "video"}),
    ],
)
def test_an_edited_encoder_or_decoder_changes_the_recipe(edited, affected, checkout, here):
    copy = shutil.copytree(checkout / "starting_kit/baselines", here / "copy")
    code_hash = runpy.run_path(str(copy / "encoders/cache.py"))["code_hash"]
    (code := copy / "reading/encoder.py").write_text("pool = mean")
    before = {name: code_hash(name, code) for name in ("audio", "image", "text", "video")}
    (copy / "reading" / edited).write_text("pool = maximum")
    assert {name for name in before if code_hash(name, code) != before[name]} == affected
