import base64
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from affectbench_toolkit.results.judging import media
from affectbench_toolkit.results.judging.scale import parse_scale
from affectbench_toolkit.results.judging.video import picture
from killing import assert_survives_kills, contents


def texts(items):
    return [[answer["text"] for answer in item["answers"]] for item in items]


def frames_of(clip):
    return [Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in clip["urls"]]


def greys(clip):
    return [frame.convert("L").getpixel((9, 9)) for frame in frames_of(clip)]


def test_pages_are_blind_and_only_the_key_names_the_teams(study):
    run = study.judge("--items", 30, "--judges", 2)
    assert "90 answers to rate" in run.stdout
    files = contents(study.pages)
    assert sorted(files) == ["judge-1.html", "judge-2.html", "private-key.json"]
    for team in (b"Kestrel", b"Lapwing", b"Merlin"):
        assert [name for name in files if team in files[name]] == ["private-key.json"]
    assert (study.pages / "private-key.json").stat().st_mode & 0o077 == 0
    first, second = texts(study.shown("judge-1")), texts(study.shown("judge-2"))
    assert first != second and list(map(sorted, first)) == list(map(sorted, second))
    assert {answers.index("no idea") for answers in first} == {0, 1, 2}
    item = study.shown()[0]
    clip = max(first[0]).split()[-1]
    assert dict(item["facts"]) == {
        "question": ["What happens?"],
        "Reference": [f"the brows rise and the jaw drops in {clip}"],
    }


def test_a_page_depends_on_the_seed_and_not_on_the_teams_names(study):
    study.judge("--items", 5)
    page = (study.pages / "judge-1.html").read_text()
    study.entries[0] = study.entries[0].rename(study.folder / "Zebra")
    study.judge("--items", 5)
    assert (study.pages / "judge-1.html").read_text() == page
    before = [item["facts"] for item in study.shown()]
    study.judge("--items", 5, "--seed", 1, "--overwrite")
    assert [item["facts"] for item in study.shown()] != before


def test_equal_answers_are_rated_once_and_excluded_teams_not_at_all(study):
    copy = study.team("Copy", lambda clip: "no idea")
    study.judge("--items", 1, "--baseline", copy, "--exclude", "Lapwing=Late")
    key = json.loads((study.pages / "private-key.json").read_text())
    assert sorted(answer["teams"] for answer in key["answers"]) == [["Copy", "Merlin"], ["Kestrel"]]


def test_withdrawn_items_are_not_drawn(study):
    study.labels(scored=["yes"] * 3 + ["no"] * 37)
    study.judge()
    assert sorted(max(answers)[-5:] for answers in texts(study.shown())) == [
        *("clip0", "clip1", "clip2")
    ]


def test_a_key_is_replaced_only_if_its_ratings_stay_readable(study):
    study.judge("--items", 5, "--judges", 2)
    first = study.shown()
    assert study.judge("--items", 8).exit_code == 0
    assert study.shown()[:5] == first
    before = contents(study.pages)
    for change in (["--scale", "1-7"], ["--judges", 1], ["--items", 7]):
        run = study.judge("--items", 8, *change)
        assert (run.exit_code, "--overwrite" in run.stderr) == (3, True)
    assert contents(study.pages) == before
    study.judge("--judges", 1, "--overwrite")
    assert sorted(contents(study.pages)) == ["judge-1.html", "private-key.json"]


@pytest.mark.slow
def test_a_kill_never_leaves_pages_with_another_key(study):
    study.judge("--items", 1, "--judges", 1)
    assert_survives_kills(lambda: study.judge("--items", 2, "--judges", 1), study.pages, study.rank)


def test_built_in_tracks_show_their_questions_and_captions(cli, checkout, tmp_path):
    def judge(*options):
        places = "--reference", checkout / "reference_data/development", "--output", tmp_path
        return cli("judge", checkout / "starting_kit/examples", *places, "--overwrite", *options)

    assert "--track megc-vqa or --track emotiontalk-caption" in judge().stderr
    assert "no free text" in judge("--track", "megc-str").stderr
    assert "50 answers to rate" in judge("--track", "megc-vqa").stdout
    page = (tmp_path / "judge-1.html").read_text("utf-8")
    assert "DEMO" in page and "What is the coarse expression class?" in page
    captions = "--track", "emotiontalk-caption", "--items", 3
    assert "12 answers to rate" in judge(*captions).stdout
    assert "3 answers to rate" in judge(*captions, "--target", "overall").stdout
    assert judge(*captions, "--target", "mood").exit_code == 2


def test_media_are_found_by_name_and_embedded(study, monkeypatch):
    study.labels(scored=["yes"] * 3 + ["no"] * 37)
    (frames := study.track / "media" / "clip1").mkdir(parents=True)
    for number, grey in {9: 0, 10: 120, 11: 240}.items():
        Image.new("L", (960, 480), grey).save(frames / f"img{number}.png")
    (study.track / "media" / "CLIP0.wav").write_bytes(b"sound")
    (study.track / "media" / "clip2.avi").write_bytes(b"video")
    assert "for 1 of 3 recordings, such as clip2" in study.judge().stderr
    clips = study.data()["media"]
    own = {max(texts([item])[0])[-5:]: item["media"] for item in study.shown()}
    assert own["clip2"] is None
    assert clips[own["clip0"]]["urls"] == ["data:audio/wav;base64,c291bmQ="]
    assert greys(clips[own["clip1"]]) == pytest.approx([0, 120, 240], abs=5)
    assert {frame.size for frame in frames_of(clips[own["clip1"]])} == {(480, 240)}

    monkeypatch.setattr(media, "MOST_BYTES", 4)
    assert "Lower --items" in study.judge().stderr
    (study.track / "media" / "clip0.mp3").touch()
    assert "could both be clip0" in study.judge().stderr


def test_a_link_has_the_format_of_its_own_name_and_a_broken_one_is_no_clip(tmp_path):
    (tmp_path / "blob").write_bytes(b"sound")
    for link, target in {"a.wav": "blob", "A.WAV": "blob", "b.wav": "absent.wav"}.items():
        (tmp_path / link).symlink_to(target)
    found = media.find_media(tmp_path, ["a", "b"])
    assert list(found) == ["a"]
    assert media.embed([found["a"]])[found["a"]].urls == ["data:audio/wav;base64,c291bmQ="]


@pytest.mark.parametrize("name", ["clip.gif", "clip.webp"])
def test_an_animated_picture_becomes_frames(tmp_path, name):
    first, *others = (Image.new("L", (16, 16), grey) for grey in (0, 120, 240))
    first.save(tmp_path / name, save_all=True, append_images=others, duration=50)
    (clip,) = media.embed([tmp_path / name]).values()
    assert (clip.kind, clip.rate) == ("frames", 20)
    assert greys(vars(clip)) == pytest.approx([0, 120, 240], abs=5)


@pytest.mark.parametrize(
    ("name", "kind", "is_announced"),
    [
        ("h264.mp4", "video", False),
        ("vp9.webm", "video", False),
        ("mpeg4.mp4", "video", True),
        ("sound.mp4", "audio", False),
    ],
)
def test_a_video_that_browsers_cannot_show_is_announced(study, name, kind, is_announced):
    study.add_video(name)
    assert ("libx264" in study.judge("--items", 1).stderr) == is_announced
    (clip,) = study.data()["media"]
    assert clip["kind"] == kind and (kind == "audio" or clip["rate"] == 50)


@given(st.integers(0, 3000), st.binary(max_size=8), st.booleans())
def test_a_damaged_video_has_a_usable_frame_rate_or_none(at, damage, is_cut):
    whole = (Path(__file__).with_name("clips") / "h264.mp4").read_bytes()
    found = picture(whole[:at] + damage + (b"" if is_cut else whole[at + len(damage) :]))
    assert found is None or found[0] is None or found[0] > 0


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("0-2", {0: "", 1: "", 2: ""}),
        ("1 to 2", {1: "", 2: ""}),
        ("1,2,3", {1: "", 2: "", 3: ""}),
        ("Wrong, Right", {1: "Wrong", 2: "Right"}),
        ("差，好", {1: "差", 2: "好"}),
        ("0=Bad,2=Good", {0: "Bad", 1: "", 2: "Good"}),
    ],
)
def test_scales(text, scale):
    assert parse_scale(text) == scale


@pytest.mark.parametrize("text", ["", "5", "Good", "5-1", "0-100", "1=a,b", "a,,b", "-1,0,1"])
def test_a_scale_that_is_not_one_is_refused(study, text):
    run = study.judge("--scale", text)
    assert (run.exit_code, "--scale" in run.stderr, study.pages.exists()) == (2, True, False)
