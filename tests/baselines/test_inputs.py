"""Transcripts, recordings and models that are easily taken for something else."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from affectbench.declarations.resolver import named_track
from baselines.console import InputError
from baselines.data import Data
from baselines.encoders import encoder_for
from baselines.folders import Media
from baselines.reading.audio import Sound
from baselines.reading.transcripts import find_texts

TRACK = (
    "id: [show, scene, turn]\ntargets: {mood: {type: class, classes: [calm, upset]}}\n"
    "scores: {s: {metric: accuracy}}"
)
IDS = "1,1,1 2,1,1 1_1,2,3 1,1_2,3 a,b,c A,b,c x/1,5,5 y/1,5,5 甲,1,1 乙,1,1 7,7,a.wav 7,7,a.mp3"


def texts_of(rows, folder):
    return find_texts(Data(named_track("own.yaml", None), rows, Media([folder])))


def test_each_id_has_its_own_transcript(importing, here):
    Path("own.yaml").write_text(TRACK)
    lines = [f"{name},said {at},calm" for at, name in enumerate(IDS.split())]
    importing.put("a.csv", "\n".join(["show,scene,turn,words,mood", *lines]))
    importing.run("table", "--track", "own.yaml", "--phase", "final", "--text", "words")
    names = importing.labels("final", "own", "media/transcription.csv")["name"]
    assert names.str.casefold().is_unique and {"2_1_1", "甲_1_1"} < set(names)
    rows, media = importing.labels("final", "own"), importing.output / "final/own/media"
    said = {name: f"said {at}" for at, name in enumerate(IDS.split())}
    expected = [said[",".join(row[:3])] for row in rows.to_numpy()]
    assert texts_of(rows, media) == expected
    assert texts_of(rows[::2], media) == expected[::2]


def test_transcripts_named_by_the_last_two_id_columns_are_found(here):
    Path("own.yaml").write_text(TRACK)
    Path("transcription.csv").write_text("name,text\n1_1,first\n1_2,second\n")
    rows = pd.DataFrame({"show": "9", "scene": "1", "turn": ["2", "1"]})
    assert texts_of(rows, here) == ["second", "first"]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize(("loud", "header"), [("lt(t,1)", 0), ("gt(t,1)", 0), ("lt(t,1)", 1)])
def test_an_mp3_of_variable_bitrate_is_read_whole(here, loud, header, capfd):
    source = f"aevalsrc='if({loud},random(0)-0.5,0.3*sin(1000*t))':d=9:s=32000"
    options = f"-v error -f lavfi -i {source} -q:a 2 -write_xing {header} a.mp3"
    subprocess.run(["ffmpeg", *options.split()], check=True)
    sound = Sound(Path("a.mp3"))
    assert sound.seconds() == pytest.approx(9, abs=0.1)
    windows = list(sound.windows(4, 0))
    assert sum(len(window.samples) for window in windows) == round(sound.seconds() * 32_000)
    assert np.abs(windows[-1].samples).max() > 0.2
    assert "Xing" not in capfd.readouterr().err


def test_a_timm_model_gets_the_way_to_use_it(here):
    Path("saved").mkdir()
    Path("saved/config.json").write_text('{"architecture": "resnet18", "pretrained_cfg": {}}')
    with pytest.raises(InputError, match=r"`pretrained` extra.*timm's.*--features"):
        encoder_for("saved")
