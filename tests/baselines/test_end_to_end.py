import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from importlib import metadata

import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.api.loading import load_manifests, load_references
from affectbench.api.scoring import score_rows
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.stats.guesses import constant
from affectbench_toolkit.synthetic.demo import PHASES
from affectbench_toolkit.synthetic.media import write_set
from declared_tracks import NAMES, track_named

pytestmark = pytest.mark.slow

TRACKS = {name: built_in(name) for name in FIRST_SEVEN}


# Video is slow to draw and to read, so those tracks get few recordings.
SIZES = {
    "megc-str": 3,
    "megc-vqa": 16,
    "megc2026-vqa": 4,
    "megc2026-lvqa": 4,
    "msp-conversation": 6,
}
TOO_SMALL_TO_LEARN = ("megc2026-lvqa",)


@pytest.mark.parametrize("name", NAMES)
def test_every_track_has_a_baseline_that_beats_a_constant_answer(name, baselines, here):
    track = track_named(name, here)
    for phase in ("train", "test"):
        write_set(replace(track, modalities=track.modalities[:1]), here, phase, SIZES.get(name))
    reference, seen = load_references(here / "test")[name], load_manifests(here / "train")[name]
    assert pd.merge(seen.items, reference.manifest.items, on=list(track.key)).empty
    baselines("train", name, "--data", "train", "--output", "model.npz")
    baselines("predict", "model.npz", "--reference", "test", "--output", "entry")
    result, headline = affectbench.score("entry", "test", intervals=False), seen.track.headline
    ours, flat = result.scores[headline.key], score_rows(constant(reference), reference).scores
    print(f"{name}: {ours:.4f}, constant {flat[headline.key]:.4f}")
    assert result.demo
    gain = (ours - flat[headline.key]) * (1 if headline.better == "higher" else -1)
    assert gain > 0.05 or name in TOO_SMALL_TO_LEARN


def modules_outside_the_extra(checkout):
    """The installed top-level modules that neither the extra nor its requirements bring."""

    def project(requirement):
        return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()

    declared = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    due, brought = list(declared["optional-dependencies"]["baselines"]), set()
    installed = metadata.packages_distributions()
    present = {project(name) for names in installed.values() for name in names}
    while due:
        if (name := project(due.pop())) in present - brought:
            brought.add(name)
            due += [need for need in metadata.requires(name) or [] if "extra ==" not in need]
    outside = {m for m, names in installed.items() if brought.isdisjoint(map(project, names))}
    return outside - {"affectbench", "affectbench_toolkit"} - set(sys.stdlib_module_names)


WORKER = """
import sys
from pathlib import Path

class Blocker:
    def find_spec(name, path, target=None):
        if name in sys.argv[1].split():
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Blocker)
import model
for track in sys.argv[2:]:
    model.predict(track, Path("../data/development", track), Path("../by_code"))
for name, module in sys.modules.items():
    if module and name.startswith(("affectbench", "baselines")):
        assert Path(module.__file__).is_relative_to(Path.cwd()), module
"""


def test_a_code_entry_needs_only_the_extra_and_scores_as_its_predictions_do(
    baselines, cli, checkout, tmp_path, monkeypatch
):
    assert cli("init", tmp_path / "challenge").exit_code == 0
    monkeypatch.chdir(tmp_path / "challenge")
    folder = tmp_path / "challenge"
    for name, track in TRACKS.items():
        write_set(track, tmp_path, "train", 6 if track.kind == "items" else 2)
        baselines("train", name, "--data", tmp_path / "train", "--output", f"{name}.npz")
    for phase in PHASES:
        shutil.copytree(tmp_path / "train", folder / "data" / phase)
    models = [f"{name}.npz" for name in TRACKS]
    baselines("predict", *models, "--reference", "data/development", "--output", "by_hand")
    baselines("code-entry", *models, "--output", "code.zip")

    with zipfile.ZipFile("code.zip") as archive:
        archive.extractall("unzipped")
    blocked = modules_outside_the_extra(checkout)
    assert {"click", "nltk", "jinja2"} <= blocked
    command = [sys.executable, "-c", WORKER, " ".join(blocked), *TRACKS]
    run = subprocess.run(command, cwd="unzipped", capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    by_code, by_hand = (
        {path.name: path.read_bytes() for path in (folder / name).iterdir()}
        for name in ("by_code", "by_hand")
    )
    assert by_code == by_hand

    source = folder / "competition.yaml"
    source.write_text(source.read_text().replace("code_entries: false", "code_entries: true"))
    # A dry run uses the libraries that are installed, so the bundle can do without wheels.
    monkeypatch.setattr("affectbench_toolkit.bundle.wheels.wheel_files", lambda names, say: {})
    built = cli("bundle", "--track", "all", "--data", "data")
    assert built.exit_code == 0, built.output
    dry = cli("dry-run", "dist/all.zip", "code.zip", "--worker", "later")
    assert dry.exit_code == 0, dry.output
    scores = affectbench.score("by_hand", "data/development").scores
    for name in yaml.safe_load(source.read_text())["affectbench"]["tracks"]:
        assert re.search(rf"{name} .* {scores[TRACKS[name].headline.key]:.4f}", dry.output)
    assert "No track reads this file" not in dry.output


def test_the_text_baseline_on_the_real_corpus(baselines, cli, shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    phases = [f"--phase={name}={name}" for name in ("train", "validation", "test")]
    imported = cli("import", "emotiontalk", shared / "data/emotiontalk", *phases, "--output", ".")
    assert imported.exit_code == 0, imported.output
    sets = "--data", "train", "--validation", "validation"
    baselines("train", "emotiontalk-recognition", *sets, "--output", "text.npz")
    baselines("predict", "text.npz", "--reference", "test", "--output", "entry")
    scores = affectbench.score("entry", "test").scores
    assert scores["rec_acc_text_emotion7"] >= 0.475
    assert scores["rec_acc_text_emotion4"] >= 0.59
