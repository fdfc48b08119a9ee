"""Each architecture runs as a tiny model with random weights; Whisper also as the real one."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.synthetic.media import write_set
from affectbench_toolkit.synthetic.media.faces import film, write_frames, write_image
from affectbench_toolkit.synthetic.media.voices import RATE, voice, write_wav
from baselines.encoders import encoder_for
from baselines.reading.audio import Sound
from baselines.reading.videos import Video
from tiny_models import tiny_model

pytestmark = pytest.mark.neural

PREDICT = "predict", "model.npz", "--reference", "test", "--output", "entry"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    return lambda name: str(tiny_model(name, root / name))


def sound(name, samples, rate=RATE):
    write_wav(Path(f"{name}.wav"), samples, rate)
    return Sound(Path(f"{name}.wav"))


def test_whispers_layers_are_those_of_its_own_forward_pass(tiny, rng):
    import torch
    import transformers

    network = encoder_for(tiny("whisper"))
    inputs = network.preprocessor(voice(rng, 2), sampling_rate=RATE, return_tensors="pt")
    whole = transformers.WhisperModel.from_pretrained(tiny("whisper"))
    with torch.inference_mode():
        expected = whole.encoder(inputs["input_features"], output_hidden_states=True)
        layers = network._layers(inputs["input_features"].to(network.module.device))
    for layer, own in zip(layers, expected.hidden_states[1:], strict=True):
        assert torch.allclose(layer.cpu(), own, atol=1e-3)


@pytest.mark.parametrize("name", ["whisper", "wav2vec2", "hubert", "wavlm"])
def test_speech_features_do_not_depend_on_the_batch(name, tiny, here, rng):
    lengths = 1.1, 0.001, 1.3, 0.5, 1.2
    sounds = [sound(at, voice(rng, s, octaves=at / 4)) for at, s in enumerate(lengths)]
    encoder = encoder_for(tiny(name))
    together = encoder.summaries(sounds)
    shutil.rmtree("cache")
    alone = np.concatenate([encoder.summaries([one]) for one in sounds])
    assert together.shape == (5, 3, 32)
    assert together == pytest.approx(alone, abs=5e-3)
    assert np.abs(together[0] - together[2]).max() > 0.02


@pytest.mark.parametrize("name", ["whisper", "wav2vec2"])
def test_long_audio_keeps_its_time_across_windows(name, tiny, here, rng):
    samples = np.zeros(round(45.25 * 22_050))
    samples[round(41.3 * 22_050) :][:2205] = voice(rng, 0.1, rate=22_050)
    samples[::4410] += 0.001
    silent = np.where(np.abs(samples) == 0.001, samples, 0)
    sounds = [sound("burst", samples, 22_050), sound("silent", silent, 22_050)]
    burst, quiet = encoder_for(tiny(name)).series(sounds)
    assert (len(burst.values), burst.rate) == (453, 10)
    assert np.array_equal(burst.values[:200], quiet.values[:200])
    change = (burst.values - quiet.values)[400:].astype(float)
    odd = np.abs(change - np.median(change, axis=0)).sum(axis=(1, 2)).argmax()
    assert burst.start + (400 + odd) / burst.rate == pytest.approx(41.35)


@pytest.mark.parametrize("name", ["bert", "llama", "t5"])
def test_padding_does_not_change_a_texts_features(name, tiny, here):
    texts, encoder = (
        ["loud", "", "it sounds quiet and deep " * 200, "it sounds"],
        encoder_for(tiny(name)),
    )
    together = encoder.summaries(texts)
    shutil.rmtree("cache")
    alone = np.concatenate([encoder.summaries([text]) for text in texts])
    assert together.shape == (4, 3, 16)
    assert together == pytest.approx(alone, abs=5e-3)


@pytest.mark.parametrize("name", ["vit", "resnet", "clip"])
def test_images_come_from_clips_and_stills(name, tiny, here, rng):
    frames = list(film(rng, rng.normal(size=(9, 8)), 30))
    write_frames(Path("clip"), frames)
    write_image(Path("middle.jpg"), frames[4])
    encoder = encoder_for(tiny(name))
    clip, still = encoder.summaries([Video(Path("clip")), Video(Path("middle.jpg"))])
    [series] = encoder.series([Video(Path("clip"), 30)])
    assert (len(series.values), series.rate) == (5, 15)
    expected = np.hstack([series.values.mean(axis=0), series.values[2] - series.values[0]])
    assert clip == pytest.approx(expected, abs=0.01)
    assert still == pytest.approx(np.hstack([series.values[2], 0 * series.values[2]]), abs=0.01)


@pytest.mark.parametrize(
    ("track", "size", "models"),
    [
        ("emotiontalk-recognition", 16, ["bert", "wav2vec2", "vit"]),
        ("emotiontalk-caption", 8, ["whisper", "bert"]),
        ("msp-conversation", 2, ["whisper"]),
        ("megc-vqa", 6, ["vit"]),
        ("megc-str", 2, ["vit"]),
    ],
)
def test_every_kind_takes_encoders_and_a_second_run_loads_none(
    track, size, models, tiny, small, baselines, monkeypatch
):
    small(track, size, *(f"--encoder={tiny(name)}" for name in models))
    assert "Wrote a valid entry" in baselines(*PREDICT)
    first = {path: path.read_bytes() for path in Path("entry").iterdir()}
    monkeypatch.setattr("affectbench.neural.networks.read_network", None)
    baselines(*PREDICT)
    assert first == {path: path.read_bytes() for path in Path("entry").iterdir()}


def test_a_model_folder_may_move_with_the_model_file_but_not_change(tiny, small, baselines):
    shutil.copytree(tiny("whisper"), "far/mine")
    small("ravdess", 16, "--encoder", "far/mine")
    Path("far/mine").rename("elsewhere")
    assert "no such folder" in baselines(*PREDICT, exits=2)
    Path("elsewhere").rename("mine")
    baselines(*PREDICT)
    with Path("mine/model.safetensors").open("ab") as weights:
        weights.write(b"tuned")
    assert "changed since training" in baselines(*PREDICT, exits=2)


def test_a_model_that_cannot_serve_is_explained(tiny, here, baselines):
    write_set(built_in("msp-conversation"), here, "train", 2)
    train = "train", "msp-conversation", "--data", "train", "--output", "model.npz", "--encoder"
    shutil.copytree(tiny("whisper"), "mixed")
    shutil.copy(Path(tiny("bert"), "model.safetensors"), "mixed")
    assert "without weights" in baselines(*train, "mixed", exits=2)
    assert "'train' cannot be loaded" in baselines(*train, "train", exits=2)
    assert "has no time axis" in baselines(*train, tiny("bert"), exits=2)


def test_a_code_entry_carries_its_encoder_and_passes_a_dry_run_offline(
    baselines, cli, here, monkeypatch
):
    assert cli("init", "challenge", "--track", "ravdess").exit_code == 0
    monkeypatch.chdir("challenge")
    write_set(built_in("ravdess"), Path(), "train", 48)
    write_set(built_in("ravdess"), Path(), "test", 16)
    for phase in ("development", "final"):
        shutil.copytree("test", Path("data", phase))
    encoder = "--encoder", "openai/whisper-tiny"
    baselines("train", "ravdess", "--data", "train", *encoder, "--output", "model.npz")
    baselines(*PREDICT)
    uar = affectbench.score("entry", "test").scores["ravdess_uar"]
    assert uar > 0.4
    baselines("code-entry", "model.npz", "--output", "code.zip")
    with zipfile.ZipFile("code.zip") as archive:
        assert sum(member.file_size for member in archive.infolist()) < 40e6

    source = Path("competition.yaml")
    source.write_text(source.read_text().replace("code_entries: false", "code_entries: true"))
    monkeypatch.setattr("affectbench_toolkit.bundle.wheels.wheel_files", lambda names, say: {})
    built = cli("bundle", "--track", "ravdess", "--data", "data")
    assert built.exit_code == 0, built.output
    for name, value in {"HF_HUB_OFFLINE": "1", "HF_HOME": str(here / "empty")}.items():
        monkeypatch.setenv(name, value)
    dry = cli("dry-run", "dist/ravdess.zip", "code.zip")
    assert dry.exit_code == 0, dry.output
    assert f"{uar:.4f}" in dry.output
