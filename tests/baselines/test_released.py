"""Models, data and code entries made by releases 4881935 and 3be89e5 keep working."""

import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import affectbench
from baselines import model_file

pytestmark = pytest.mark.slow

SIZES = {
    "megc-str": 3,
    "megc-vqa": 12,
    "msp-conversation": 3,
    "emotiontalk-recognition": 60,
    "emotiontalk-caption": 16,
    "msp-podcast-categorical": 24,
    "msp-podcast-attributes": 24,
}
MAKE = f"""
from pathlib import Path
from affectbench.tracks import all_tracks
from affectbench_toolkit.demo_media import write_set
from baselines.cli import main

def run(line):
    main(line.split(), standalone_mode=False)

for name, size in {SIZES}.items():
    for phase in ("train", "test"):
        write_set(all_tracks()[name], Path(), phase, size)
    run(f"train {{name}} --data train --output {{name}}.npz")
    run(f"predict {{name}}.npz --reference test --output entry/{{name}}")
run("train emotiontalk-recognition --data train --with audio --output fused.npz")
run("predict fused.npz --reference test --output entry/fused")
run("code-entry {" ".join(f"{name}.npz" for name in SIZES)} --output code.zip")
"""


@pytest.fixture(scope="module")
def released(run_release):
    """A folder in which the release wrote train/, test/, models, their entries and code.zip."""
    return run_release(MAKE)


def tables(folder):
    return {
        path.name: pd.read_csv(path) if path.suffix == ".csv" else pd.read_json(path, lines=True)
        for path in Path(folder).iterdir()
    }


@pytest.mark.parametrize("name", [*SIZES, "fused"])
def test_a_released_model_predicts_the_same(name, released, baselines, tmp_path):
    model = released / f"{name}.npz"
    baselines("predict", model, "--reference", released / "test", "--output", tmp_path)
    given, expected = tables(tmp_path), tables(released / "entry" / name)
    assert given.keys() == expected.keys()
    for file, rows in expected.items():
        pd.testing.assert_frame_equal(given[file], rows, check_like=True, rtol=0, atol=1e-9)


FILMED_TRACKS = "items-video", "items-image", "traces-video", "traces-image", "spans-video"
FILMED = """
import cv2, numpy as np, pandas as pd, yaml
from pathlib import Path
from matplotlib.cbook import get_sample_data
from baselines.cli import main

photo = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))[::3, ::3]
rng, clips = np.random.default_rng(0), list("abcd")
scores = {"ccc": {"metric": "ccc", "target": "level"}}
items = {"id": ["clip"], "targets": {"level": {"type": "number"}}, "scores": scores}
traces = items | {"kind": "traces", "time": {"column": "t", "step": 0.5}}
spans = {"kind": "intervals", "id": ["clip"], "scores": {"f1": {"metric": "spotting_f1"}}}
spans["targets"] = {"mood": {"type": "class", "classes": ["sad", "happy"]}}
labels = {
    "items": (items, {"clip": clips, "level": rng.random(4)}),
    "traces": (traces, {"clip": clips * 4, "t": np.arange(16) // 4 / 2, "level": rng.random(16)}),
    "spans": (spans, {"clip": clips, "onset": 5, "offset": 12, "mood": ["sad", "happy"] * 2}),
}
Path("media").mkdir()
for at, clip in enumerate(clips):
    film = cv2.VideoWriter(f"media/{clip}.avi", cv2.VideoWriter.fourcc(*"MJPG"), 15, (320, 200))
    # The face drifts, and in two clips it comes late.
    for n in range(45):
        shift = np.float32([[1, 0, 3 * n + rng.integers(3)], [0, 1, 0]])
        film.write(cv2.warpAffine(photo, shift, (320, 200)) // (99 if n < 4 * (at % 2) else 1))
    film.release()
for name in FILMED_TRACKS:
    kind, modality = name.split("-")
    declaration, columns = labels[kind]
    (folder := Path(name, name)).mkdir(parents=True)
    (folder / "track.yaml").write_text(yaml.safe_dump(declaration | {"modalities": [modality]}))
    pd.DataFrame(columns).to_csv(folder / "labels.csv", index=False)
    for line in (
        f"train {name} --data {name} --media media --output {name}.npz",
        f"predict {name}.npz --reference {name} --media media --output entry/{name}",
    ):
        main(line.split(), standalone_mode=False)
"""


def test_a_released_model_keeps_its_way_of_cropping_a_real_face(run_release, baselines, here):
    made = run_release(f"{FILMED_TRACKS=}{FILMED}", "3be89e5")
    for name in FILMED_TRACKS:
        given = "--reference", made / name, "--media", made / "media", "--output"
        [expected] = tables(made / "entry" / name).values()
        # A code entry has its own copy of the model.
        baselines("code-entry", made / f"{name}.npz", "--output", "code.zip")
        with zipfile.ZipFile("code.zip") as code:
            packed = Path(code.extract(f"{name}.npz"))
        for model in (made / f"{name}.npz", packed):
            baselines("predict", model, *given, name)
            pd.testing.assert_frame_equal(*tables(name).values(), expected, rtol=0, atol=1e-9)
        # Today's crops would give other numbers.
        parameters = model_file.load(packed)[1]
        del parameters["frontal"]
        model_file.save(packed, name, parameters)
        baselines("predict", packed, *given, name)
        assert not expected.equals(*tables(name).values())


def test_released_commands_train_on_released_data(released, baselines, tmp_path):
    name, model, test = "emotiontalk-recognition", tmp_path / "m.npz", released / "test"
    sets = "--data", released / "train", "--validation", test, "--media", tmp_path
    baselines("train", name, *sets, "--with", "audio", "--output", model)
    baselines("predict", model, "--reference", test, "--output", tmp_path / "entry")
    baselines("code-entry", model, released / "megc-str.npz", "--output", tmp_path / "code.zip")
    scores, before = (
        affectbench.score(entry, test).scores
        for entry in (tmp_path / "entry", released / "entry/fused")
    )
    assert scores.keys() >= before.keys()
    assert scores["rec_acc"] > before["rec_acc"] - 0.1


def test_a_released_code_entry_runs_on_a_new_bundle(released, cli, tmp_path, monkeypatch):
    assert cli("init", tmp_path / "challenge").exit_code == 0
    monkeypatch.chdir(tmp_path / "challenge")
    for phase in ("development", "final"):
        shutil.copytree(released / "test", Path("data", phase))
    source = Path("competition.yaml")
    source.write_text(source.read_text().replace("code_entries: false", "code_entries: true"))
    monkeypatch.setattr("affectbench_toolkit.bundle.wheels.wheel_files", lambda names, say: {})
    built = cli("bundle", "--track", "all", "--data", "data")
    assert built.exit_code == 0, built.output
    dry = cli("dry-run", "dist/all.zip", released / "code.zip")
    assert dry.exit_code == 0, dry.output
    headlines = {"megc-str": "str_strs", "megc-vqa": "vqa_score", "msp-conversation": "msp_ccc"}
    for name, key in headlines.items():
        score = affectbench.score(released / "entry" / name, released / "test").scores[key]
        assert f"{score:.4f}" in dry.output
