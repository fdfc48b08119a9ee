import tracemalloc

import av
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import correlate, resample_poly

from affectbench_toolkit.recordings import Recording
from affectbench_toolkit.synthetic.media.voices import RATE, voice, write_wav
from baselines.console import InputError
from baselines.encoders import acoustics
from baselines.encoders.acoustics import DESCRIPTORS, FRAME_RATE, Acoustics
from baselines.folders import Media
from baselines.reading.audio import Sound
from baselines.reading.parts import find_sounds

PITCH, LOUDNESS = DESCRIPTORS.index("pitch"), DESCRIPTORS.index("loudness")
MSP = "msp-conversation"
PREDICT = "predict", "model.npz", "--reference", "test", "--output"


def descriptors(*stretch):
    return acoustics.descriptors(Sound(*stretch))


def utterance_features(media, names):
    return Acoustics().summaries(find_sounds(media, [Recording("", "", name) for name in names]))


def buzz(seconds=1, **traits):
    return voice(np.random.default_rng(0), seconds, **traits)


@pytest.mark.parametrize("hertz", [75, 110, 220, 400])
@pytest.mark.parametrize("brightness", [0.05, 0.7])
def test_pitch_is_found(hertz, brightness, tmp_path):
    write_wav(tmp_path / "a.wav", buzz(octaves=np.log2(hertz / 160), brightness=brightness))
    found = 160 * 2 ** np.median(descriptors(tmp_path / "a.wav")[:, PITCH])
    assert found == pytest.approx(hertz, rel=0.05)


@pytest.mark.parametrize(
    ("rate", "channels", "subtype"),
    [(22_050, 1, "PCM_16"), (44_100, 2, "PCM_24"), (48_000, 6, "FLOAT"), (96_000, 1, "PCM_32")],
)
def test_rate_channels_and_sample_format_change_little(rate, channels, subtype, tmp_path):
    samples = buzz(octaves=[0, 0.5], brightness=0.8)
    write_wav(tmp_path / "a.wav", samples)
    other = np.tile(resample_poly(samples, rate, RATE)[:, None], channels)
    soundfile.write(tmp_path / "b.wav", other, rate, subtype)
    one, two = utterance_features(Media([tmp_path]), ["a", "b"])
    assert two == pytest.approx(one, abs=0.05)


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100])
def test_a_sound_keeps_its_time_across_blocks(rate, tmp_path):
    samples = np.tile(buzz(rate=rate, decibels=-40), 32)
    samples[round(29.99 * rate) : round(30.01 * rate)] *= 40
    write_wav(tmp_path / "a.wav", samples, rate)
    whole, end = descriptors(tmp_path / "a.wav"), descriptors(tmp_path / "a.wav", 28, 32)
    assert (len(whole), whole[:, LOUDNESS].argmax()) == (32 * FRAME_RATE, 30 * FRAME_RATE)
    assert end[FRAME_RATE:] == pytest.approx(whole[29 * FRAME_RATE :], abs=1e-3)
    assert descriptors(tmp_path / "a.wav", 27.5, 30.5)[:, LOUDNESS].argmax() == 2.5 * FRAME_RATE


def write_film(path, samples, codec="aac", late=0):
    """Grey frames, and stereo sound that starts `late` seconds after them."""
    with av.open(str(path), "w", options={"movflags": "faststart"}) as film:
        picture = film.add_stream("mpeg4", 10, width=32, height=32)
        sound = codec and film.add_stream(codec, RATE, layout="stereo")
        grey = np.full((32, 32, 3), 99, np.uint8)
        for _ in range(round(10 * (late + len(samples) / RATE))):
            film.mux(picture.encode(av.VideoFrame.from_ndarray(grey, "rgb24")))
        film.mux(picture.encode())
        if sound:
            frame = av.AudioFrame.from_ndarray(np.float32([samples] * 2), "fltp", "stereo")
            frame.rate, frame.pts = RATE, round(late * RATE)
            film.mux(sound.encode(frame) + sound.encode())


@pytest.mark.parametrize(
    ("name", "codec", "late"), [("a.MP4", "aac", 0), ("a.mkv", "flac", 1.5), ("a.avi", "mp3", 0)]
)
def test_a_videos_sound_keeps_its_time_and_its_loudness(name, codec, late, tmp_path):
    samples = buzz(2, octaves=[0, 1], brightness=0.1)
    write_film(tmp_path / name, samples, codec, late)
    [window] = Sound(tmp_path / name).windows(10, 0)
    start = correlate(window.samples, samples, "valid").argmax()
    assert start / RATE == pytest.approx(late, abs=0.08)
    assert (window.samples[start:][: len(samples)] - samples).std() < 0.2 * samples.std()


def test_an_audio_file_comes_before_a_video_and_a_faulty_video_is_named(tmp_path):
    write_wav(tmp_path / "a.wav", buzz())
    for name, codec in {"a.mp4": "aac", "b.mp4": "aac", "mute.mp4": None}.items():
        write_film(tmp_path / name, buzz(3), codec)
    whole = (tmp_path / "a.mp4").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(whole[:20])
    (tmp_path / "half.mp4").write_bytes(whole[: len(whole) // 2])
    sounds = find_sounds(Media([tmp_path]), [Recording("", "", name) for name in "ab"])
    assert [sound.path.name for sound in sounds] == ["a.wav", "b.mp4"]
    for name, says in {
        "mute": "has no sound",
        "cut": "as a video",
        "half": "ends early|as a video",
    }.items():
        with pytest.raises(InputError, match=says):
            utterance_features(Media([tmp_path]), [name])


def test_a_long_recording_is_never_held_whole(tmp_path):
    def peak(seconds):
        write_wav(tmp_path / "a.wav", np.tile(buzz(), seconds))
        tracemalloc.start()
        descriptors(tmp_path / "a.wav")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # Less than half of what the further minute's samples take.
    assert peak(150) - peak(90) < 30 * RATE * 4


@pytest.mark.parametrize("samples", [np.zeros(RATE), np.full(1, 0.5), np.ones(300)])
def test_silence_and_clicks_give_finite_features(samples, tmp_path):
    write_wav(tmp_path / "a.wav", samples)
    assert np.isfinite(utterance_features(Media([tmp_path]), ["a"])).all()


@pytest.mark.parametrize(
    ("write", "says"),
    [
        (lambda path: path.write_bytes(b""), "cannot be read as audio"),
        (lambda path: path.write_text("not a sound" * 99), "cannot be read as audio"),
        (lambda path: path.symlink_to("gone.wav"), "cannot be read as audio"),
        (lambda path: write_wav(path, np.zeros(0)), "holds no sound"),
        (lambda path: soundfile.write(path, [0, np.nan], RATE, "FLOAT"), "not finite"),
    ],
)
def test_unusable_audio_is_named(write, says, tmp_path):
    write(tmp_path / "a.wav")
    with pytest.raises(InputError, match=f"a.wav .*{says}"):
        utterance_features(Media([tmp_path]), ["a"])


def test_files_are_found_by_name_through_links_and_litter(tmp_path):
    write_wav(tmp_path / "corpus/G1/深/A_1.WAV", buzz())
    (tmp_path / "corpus/G1/._A_1.wav").write_text("litter")
    (tmp_path / "media").mkdir()
    (tmp_path / "media/link").symlink_to(tmp_path / "corpus")
    (tmp_path / "corpus/loop").symlink_to(tmp_path / "media")
    for name in ("a_1", "x/A_1.wav"):
        assert len(utterance_features(Media([tmp_path / "media"]), [name])) == 1
    write_wav(tmp_path / "media/a_1.wav", buzz())
    with pytest.raises(InputError, match="Several recordings could be a_1"):
        utterance_features(Media([tmp_path / "media"]), ["a_1"])


def test_ids_that_are_paths_tell_files_of_one_name_apart(tmp_path):
    names = ["ann/1.wav", "bob\\1.wav"]
    for path in (paths := [tmp_path / "ann/1.wav", tmp_path / "bob/1.wav"]):
        write_wav(path, buzz())
    found = find_sounds(Media([tmp_path]), [Recording("", "", name) for name in names])
    assert [sound.path for sound in found] == paths


def test_the_tail_gets_no_rows_and_may_be_absent_but_a_short_file_is_refused(small, baselines):
    folder = small(MSP, 4)
    assert "Warning" not in baselines(*PREDICT, "entry")
    assert len(pd.read_csv("entry/msp_conversation_pred.csv")) == len(
        pd.read_csv(folder / "labels.csv")
    )
    path = min(folder.glob("media/*.wav"))
    samples, _ = soundfile.read(path)
    write_wav(path, samples[: -3 * RATE])
    baselines(*PREDICT, "entry")
    write_wav(path, samples[: 4 * RATE])
    assert "whose frames go on to 7.9 s" in baselines(*PREDICT, "short", exits=2)


def test_parts_are_cut_from_a_whole_conversation(small, baselines):
    folder = small(MSP, 2)
    baselines(*PREDICT, "by_part")
    second = max(folder.glob("media/*.wav"))
    samples = soundfile.read(second)[0]
    conversation = second.stem.rpartition("_")[0]
    write_wav(folder / f"media/Audio/{conversation}.wav", np.r_[samples[: 5 * RATE], samples])
    second.unlink()
    assert second.stem in baselines(*PREDICT, "whole", exits=2)

    times = folder / "media/test2_conversation_parts.txt"
    times.write_text(f"part;start;end\r\n{conversation}_0;100;105\r\n\r\n{second.stem};105;116,0")
    baselines(*PREDICT, "whole")
    whole, by_part = (pd.read_csv(f"{e}/msp_conversation_pred.csv") for e in ("whole", "by_part"))
    pd.testing.assert_frame_equal(whole, by_part)
    times.write_text(f"{second.stem},105,116\n")
    assert "its parts span 11.0 s" in baselines(*PREDICT, "whole", exits=2)
    times.write_text(f"{second.stem};105;116\n{second.stem};5;16\n")
    assert "line 2: other times were given" in baselines(*PREDICT, "whole", exits=2)
    times.write_text(f"{second.stem}\0;105;116\n")
    assert "is not text" in baselines(*PREDICT, "whole", exits=2)
    for line in (f"{second.stem};105;nan", ";105;116"):
        times.write_text(line)
        assert "line 1: write part;start;end" in baselines(*PREDICT, "whole", exits=2)
