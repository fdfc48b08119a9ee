"""What holds without the neural extra."""

import builtins
import re
import subprocess
import sys

import pytest

import affectbench
from affectbench import OrganizerError
from affectbench.declarations.resolver import resolve
from affectbench.metrics.registry import MODELS
from affectbench.neural.locating import find_recordings, folder_hash
from affectbench.neural.settings import Setup, reference_files

PAIRS = [("语速很快", ["语速很慢"])]


def track(**stated):
    return resolve("emotiontalk-caption", settings=stated)


def settings(**stated):
    return track(**stated).settings


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


@pytest.mark.parametrize("stated", [["FENSE", "BERTScore", "fense"], "fense, bertscore"])
def test_metric_names_as_people_write_them(stated):
    assert settings(model_metrics=stated)["model_metrics"] == ["bertscore", "fense"]


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"model_metrics": ["bert_score"]}, "Did you mean 'bertscore'"),
        ({"model_metrics": True}, "write a list"),
        ({"bertscore_layer": 0}, "whole number"),
        ({"bertscore_model": None}, "a name or a path"),
        ({"clap_model": "../clap"}, "inside the track's folder"),
        ({"synonyms": "."}, "inside the track's folder"),
    ],
)
def test_bad_settings(stated, message):
    with pytest.raises(OrganizerError, match=message):
        settings(**stated)


def test_columns_fit_the_platform_and_mark_adaptations():
    scores = track(model_metrics=list(MODELS)).all_scores()
    assert scores[0] == track().headline
    assert max(len(text) for s in scores for text in (s.key, s.title)) <= 36
    adapted = {s.key.split("_")[1] for s in scores if "(adapted)" in s.title}
    assert adapted == {"spider", "spice", "fense"}


def test_only_model_metrics_need_another_image(task):
    made = task(PAIRS), task(PAIRS * 600, model_metrics=["bertscore"])
    plain, needs = (affectbench.load(m.reference)[m.folder.name] for m in made)
    assert not plain.track.models and not plain.scoring_seconds
    assert needs.track.models == [MODELS["bertscore"]] and needs.scoring_seconds > 600


def test_reference_files_are_those_that_scoring_reads(tmp_path):
    touch(tmp_path, "words.txt", "models/bert/config.json", "clap/config.json", "media/u0.wav")
    stated = {"synonyms": "words.txt", "bertscore_model": "models/bert", "clap_model": "clap"}

    def files(*metrics):
        return reference_files([*map(MODELS.get, metrics)], Setup(settings(**stated), tmp_path))

    assert files() == ["words.txt"]
    assert files("bertscore", "fense") == ["models/bert", "words.txt"]
    (tmp_path / "cache").mkdir()
    assert files("clapscore") == ["cache", "clap", "media", "words.txt"]
    (tmp_path / "words.txt").unlink()
    with pytest.raises(OrganizerError, match=r"words\.txt is missing"):
        files()


@pytest.mark.parametrize("metric", MODELS)
def test_a_metric_without_its_libraries_names_the_extra(metric, task, fault, monkeypatch):
    real_import = builtins.__import__

    def without_extra(name, *rest, **options):
        if name in {"torch", "spacy", "sentence_transformers", "soundfile"}:
            raise ModuleNotFoundError(f"No module named '{name}'")
        return real_import(name, *rest, **options)

    monkeypatch.setattr(builtins, "__import__", without_extra)
    monkeypatch.delitem(sys.modules, f"affectbench.neural.{metric}", raising=False)
    made = task(PAIRS, model_metrics=[metric])
    touch(made.folder, "media/u0.wav")
    message = fault(made)
    assert metric in message and ".[neural]" in message
    assert affectbench.validate(made.entry, made.reference) == ()


def test_nothing_else_imports_a_model_library(task):
    plain, with_models = task(PAIRS), task(PAIRS, model_metrics=list(MODELS))
    code = (
        "import sys, affectbench as a; a.score(*sys.argv[1:3]); a.validate(*sys.argv[3:]);"
        "print([m for m in sys.modules if m.startswith(('torch', 'spacy', 'transformers'))])"
    )
    paths = [plain.entry, plain.reference, with_models.entry, with_models.reference]
    assert subprocess.check_output([sys.executable, "-c", code, *paths]).strip() == b"[]"


def test_recordings_are_found_by_id(tmp_path):
    touch(tmp_path, "a/b/U1.WAV", "u0.flac", "u0.mp4", "u0.txt", "._u0.flac")
    found = find_recordings(tmp_path, ["u0", "u1"])
    assert found == [tmp_path / "u0.flac", tmp_path / "a/b/U1.WAV"]
    touch(tmp_path, "other/u1.wav")
    with pytest.raises(OrganizerError, match="have one id"):
        find_recordings(tmp_path, ["u1"])


def test_clapscore_without_audio_offers_the_text_variant(task, fault):
    message = fault(task(PAIRS, model_metrics=["clapscore"]))
    assert "1 of 1 utterances, such as u0" in message and "clap_text" in message


def test_a_folder_is_known_by_its_content(tmp_path):
    for name in ("here", "there"):
        touch(tmp_path / name, "config.json", "pooling/config.json")
    touch(tmp_path / "there", ".cache/download.lock", ".DS_Store")
    assert folder_hash(tmp_path / "here") == folder_hash(tmp_path / "there")
    (tmp_path / "there/config.json").write_text("other")
    assert folder_hash(tmp_path / "here") != folder_hash(tmp_path / "there")


def test_the_image_holds_the_default_models(checkout):
    arguments = re.findall(r"^ARG (\w+)=(.*)", (checkout / "Dockerfile").read_text(), re.M)
    named = {key for metric in MODELS.values() for key in metric.settings} - {"spice_parser"}
    baked = {name.lower(): value or None for name, value in arguments if name.lower() in named}
    assert baked == {key: settings()[key] for key in named}
