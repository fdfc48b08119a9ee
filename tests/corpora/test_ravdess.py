import pandas as pd

from affectbench.api.loading import load_references


def lay_out(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_names_give_the_class_the_actor_and_the_fold(cli, tmp_path):
    clips = [
        f"Actor_{actor:02}/03-01-0{actor % 8 + 1}-01-02-01-{actor:02}.wav" for actor in range(1, 25)
    ]
    song, copy = "Actor_01/03-02-03-01-01-01-01.wav", f"again/{clips[0].upper()}"
    source = lay_out(tmp_path / "audio", *clips, song, copy, "notes.wav")
    done = cli("import", "ravdess", source, "--phase", "all", "--output", tmp_path / "data")
    assert done.exit_code == 0, done.output
    assert "Dropped (2): The file is not named as a clip" in done.output
    assert "Found 24 of the 1,440 clips" in done.output
    rows = pd.read_csv(tmp_path / "data/all/ravdess/labels.csv").sort_values("actor")
    classes = "calm happy sad angry fearful disgust surprised neutral"
    assert " ".join(rows["emotion"][:8]) == classes
    folds = rows.groupby("fold")["actor"].agg(set)
    assert (folds[1], folds[6], set(folds.map(len))) == ({1, 11, 20, 21}, {6, 13, 17, 22}, {4})
    assert load_references(tmp_path / "data/all")["ravdess"].group_count == 24


def test_a_folder_without_clips_is_explained(cli, tmp_path):
    source = lay_out(tmp_path / "audio", "a.wav")
    done = cli("import", "ravdess", source, "--phase", "all", "--output", tmp_path / "data")
    assert (done.exit_code, "Actor_01 to Actor_24" in done.output) == (3, True)
