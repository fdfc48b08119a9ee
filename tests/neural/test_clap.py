"""CLAPScore on a tiny model with random weights, against transformers' own output."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in
from affectbench.metrics.registry import MODELS

pytestmark = pytest.mark.neural

TRACK = built_in("emotiontalk-caption")
RATE = 48_000
PAIRS = [("语速很快", ["语速很慢", "声音低沉而沙哑"]), ("a calm voice", ["情绪平静"]), ("", ["好"])]


def tiny_clap(folder, fused):
    import torch
    import transformers as tf
    from tokenizers.pre_tokenizers import ByteLevel

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    tokenizer = tf.RobertaTokenizer(vocab={p: n for n, p in enumerate(pieces)}, merges=[])
    text = {"vocab_size": len(pieces), "hidden_size": 16, "intermediate_size": 16}
    text |= {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 79}
    audio = {"hidden_size": 32, "patch_embeds_hidden_size": 4, "enable_fusion": fused}
    audio |= {"depths": [1] * 4, "num_attention_heads": [1] * 4}
    config = tf.ClapConfig(text_config=text, audio_config=audio, projection_dim=16)
    torch.manual_seed(0)
    model = tf.ClapModel(config).eval()
    # With the usual small weights, all inputs would give nearly the same vector.
    for name, weights in model.named_parameters():
        if weights.dim() > 1 and "norm" not in name:
            torch.nn.init.normal_(weights, std=weights[0].numel() ** -0.5)
    extractor = tf.ClapFeatureExtractor(truncation="fusion" if fused else "rand_trunc")
    model.save_pretrained(folder)
    tf.ClapProcessor(extractor, tokenizer).save_pretrained(folder)
    return model, tf.ClapProcessor.from_pretrained(folder)


def chirp(seconds, pitch, rate=RATE):
    times = np.arange(int(seconds * rate)) / rate
    return (0.3 * np.sin(2 * np.pi * pitch * times * (1 + times / 4))).astype("float32")


def record(made, clips):
    import soundfile

    (made.folder / "media").mkdir(exist_ok=True)
    for at, clip in enumerate(clips):
        soundfile.write(made.folder / f"media/u{at}.wav", clip, RATE, subtype="FLOAT")


@pytest.mark.parametrize("fused", [False, True])
def test_both_scores_equal_transformers(fused, task):
    import torch

    made = task(PAIRS, model_metrics=["clapscore", "clap_text"], clap_model="clap")
    model, processor = tiny_clap(made.folder / "clap", fused)
    short, long = chirp(2, 200), chirp(14, 500)
    record(made, [short, long, short])

    def embed(text, clip):
        inputs = processor(text=text, audio=clip, sampling_rate=RATE, return_tensors="pt")
        # As in LAION's code, a clip that fits the window is never marked as long.
        inputs["is_longer"][:] = False
        with torch.no_grad():
            output = model(**inputs)
        return output.text_embeds[0].numpy(), output.audio_embeds[0].numpy()

    to_audio, to_text = [], []
    for (caption, truths), clip in zip(PAIRS, [short, long[2 * RATE : 12 * RATE]], strict=False):
        text, audio = embed(caption, clip)
        to_audio.append(text @ audio)
        to_text.append(np.mean([text @ embed(truth, clip)[0] for truth in truths]))
    assert made.items("clapscore") == pytest.approx([*to_audio, 0], abs=1e-5)
    assert made.items("clap_text") == pytest.approx([*to_text, 0], abs=1e-5)
    # Another crop gives another score, so the test can tell; and the cache sees the new file.
    record(made, [short, long[: 10 * RATE]])
    assert abs(made.items("clapscore")[1] - to_audio[1]) > 1e-4


def test_audio_becomes_mono_at_the_models_rate(tmp_path):
    import soundfile

    from affectbench.neural.clapscore import middle

    left = chirp(1, 200, 16_000)
    soundfile.write(tmp_path / "a.flac", np.stack([left, 0 * left], axis=1), 16_000)
    expected = chirp(1, 200)[RATE // 4 : -RATE // 4] / 2
    assert middle(tmp_path / "a.flac", RATE, RATE // 2) == pytest.approx(expected, abs=1e-3)


def test_long_text_is_cut_with_a_warning(task):
    # 75 bytes fit between the two marks, and a Han character has three.
    pairs = [("好" * 25, ["坏"]), ("好" * 25 + "坏", ["坏"])]
    made = task(pairs, model_metrics=["clap_text"], clap_model="clap")
    tiny_clap(made.folder / "clap", fused=False)
    (warning,) = [found for found in made.score().warnings if "too long" in found.kind]
    assert [example.value for example in warning.examples] == ["u1"]
    assert np.ptp(made.items("clap_text")) < 1e-6


def test_unusable_audio_is_the_organizers_fault(task, fault):
    made = task(PAIRS[:1], model_metrics=["clapscore"], clap_model="clap")
    tiny_clap(made.folder / "clap", fused=False)
    record(made, [np.zeros(0)])
    assert "u0.wav holds no sound" in fault(made)
    (made.folder / "media/u0.wav").write_text("not audio")
    assert "u0.wav cannot be read as audio" in fault(made)


def test_one_command_scores_the_example_on_all_seven(cli, checkout, tmp_path):
    import soundfile

    folder = tmp_path / "reference" / TRACK.name
    shutil.copytree(checkout / "reference_data/development" / TRACK.name, folder)
    with (folder / "settings.yaml").open("a") as settings:
        settings.write(f"model_metrics: [{', '.join(MODELS)}]\nclap_model: clap\n")
    tiny_clap(folder / "clap", fused=False)
    (folder / "media").mkdir(exist_ok=True)
    for at, name in enumerate(pd.read_csv(folder / "labels.csv")["id"].unique()):
        soundfile.write(folder / f"media/{name}.wav", chirp(0.5, 100 + at, 16_000), 16_000)
    entry, output = checkout / "starting_kit/examples" / TRACK.name, tmp_path / "output"
    run = cli("score", entry, "--reference", folder.parent, "--output", output)
    assert run.exit_code == 0, run.output
    scores = json.loads((output / "scores.json").read_text())
    for metric in ("bleu4", "rouge_l", "meteor", "spider", "fense", "bertscore", "clapscore"):
        mean = np.mean([scores[f"cap_{metric}_{name}"] for name in TRACK.targets])
        assert scores[f"cap_{metric}"] == pytest.approx(mean) != 0
    assert "SPIDEr (adapted)" in (output / "detailed_results.html").read_text("utf-8")
