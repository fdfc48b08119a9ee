import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from baselines.encoders import cache
from baselines.reading.audio import Sound
from baselines.reading.videos import Video


class Lengths:
    """Computes each text's length, and notes what it was asked."""

    def __init__(self, stops_at=None):
        self.asked, self.stops_at = [], stops_at

    def compute(self, inputs):
        for given in inputs:
            if given == self.stops_at:
                raise KeyboardInterrupt
            self.asked.append(given)
            yield np.array([len(str(given))])

    def of(self, inputs, recipe="a"):
        arrays = cache.cached("Test", self.compute, inputs, recipe)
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
    for path, content in {first: 0.1, copy: 0.1, other: 0.2}.items():
        soundfile.write(path, [content], 8000)
    (lengths := Lengths()).of([Sound(first)])
    lengths.of([Sound(copy), Sound(other), Sound(copy, 1, 2)])
    soundfile.write(first, [0.3, 0.3], 8000)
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
        ("encoder.py", {str, Sound, Video}),
        ("audio.py", {Sound}),
        ("faces.py", {Video}),
        ("videos.py", {Video}),
        ("frames/1.png", {Video}),
    ],
)
def test_an_edit_computes_anew_what_it_affects(edited, affected, checkout, here, monkeypatch):
    copy = shutil.copytree(checkout / "starting_kit/baselines/reading", here / "copy")
    monkeypatch.setattr(cache, "_READING", copy)
    (copy / "encoder.py").write_text("seen = []\ncompute = lambda new: seen.extend(new) or [[1]]")
    encoder = runpy.run_path(str(copy / "encoder.py"))
    soundfile.write("a.wav", [0.1], 8000)
    (copy / "frames").mkdir()
    (copy / "frames/1.png").touch()
    for _ in range(2):
        encoder["seen"].clear()
        for given in ("a", Sound(Path("a.wav")), Video(copy / "frames")):
            cache.cached("Test", encoder["compute"], [given])
        (copy / edited).write_text("edited")
    assert set(map(type, encoder["seen"])) == affected
