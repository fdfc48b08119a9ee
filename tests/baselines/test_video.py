import cv2
import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import get_sample_data

from affectbench.declarations.resolver import named_track
from affectbench_toolkit.recordings import Recording
from affectbench_toolkit.synthetic.media.faces import film, shifts, swell, write_frames, write_video
from baselines.console import InputError
from baselines.data import Data
from baselines.encoders.face_motion import REGIONS, activity, motion_series
from baselines.folders import VIDEO, Media
from baselines.kinds import motion_peaks
from baselines.reading import faces
from baselines.reading.faces import face_crops, find_face
from baselines.reading.videos import Video

RAISED_BROWS = np.eye(8)[0]


def find_videos(media, items):
    paths = [*media.frame_folders, *media.files(VIDEO)]
    return media.find([Recording(*item) for item in items], paths, "video file")


def frames(path, stride=1):
    return Video(path).frames(stride)


def grey(folder, names):
    """An image for each name, as bright as the name's value."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, level in names.items():
        cv2.imencode(".png", np.full((8, 8), level, np.uint8))[1].tofile(folder / name)
    return folder


def lay_out(root, *paths):
    for path in paths:
        if path.endswith("/"):
            grey(root / path, {"1.jpg": 1, "2.jpg": 2})
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).touch()
    return Media([root])


@pytest.mark.parametrize(
    ("item", "right", "others"),
    [
        (("cas", "1", "a"), "part_A/spNO.1/a/color/", ["part_A/spNO.1/a/depth/", "spNO.10/a/"]),
        (("cas", "dzw", "a1"), "CAS/DZW/A1.MP4", ["CAS/abc/a1.mp4", "CAS/dzw/a10.mp4"]),
        (("cas", "15", "anger1"), "s15/anger1/", ["s15/anger1.avi", "s16/anger1/"]),
        (("cas", "3", "v1"), "3_v1.avi", ["4_v1.avi"]),
        (("samm", "6", "006_1"), "SAMM_longvideos/006_1/", ["SAMM_longvideos/006_10/"]),
        (("samm", "1", "v"), "samm/001/v.mp4", ["cas/1/v.mp4"]),
        (("cas", "", "sub01_EP02_01f"), "CASME2/sub01/EP02_01f/", ["CASME2/sub02/EP02_01f/"]),
        (("samm", "", "SAMM-1"), "测试/SAMM-1/", ["测试/SAMM-10/", "__MACOSX/SAMM-1/"]),
    ],
)
def test_videos_are_found_in_the_layouts_of_the_corpora(item, right, others, tmp_path):
    assert find_videos(lay_out(tmp_path, right, *others), [item]) == [tmp_path / right]


@pytest.mark.parametrize(
    ("paths", "subjects", "says"),
    [
        (["2/a.mp4"], ["1"], "no video .* cas/1/a"),
        (["a.mp4"], ["x", "y"], "2 of 2 items"),
        (["x/a.mp4"], ["x", "y"], "1 of 2 items: cas/y/a"),
        (["1/a.mp4", "old/1/a.mp4"], ["1"], "Several recordings"),
    ],
)
def test_no_other_video_is_taken_for_a_missing_one(paths, subjects, says, tmp_path):
    with pytest.raises(InputError, match=says):
        find_videos(lay_out(tmp_path, *paths), [("cas", subject, "a") for subject in subjects])


@pytest.mark.parametrize(
    ("names", "levels"),
    [
        ({"img10.png": 10, "img9.png": 9, "img11.png": 11, "._img8.png": 0}, [9, 10, 11]),
        ({"6_1_098.png": 1, "6_1_099.png": 2, "6_1_101.png": 3}, [1, 2, 2, 3]),
        ({"33.png": 1, "67.png": 2, "100.png": 3, "cover.png": 0}, [1, 2, 3]),
    ],
)
def test_frames_come_in_the_order_of_their_numbers(names, levels, tmp_path):
    assert [frame[0, 0] for frame in frames(grey(tmp_path, names))] == levels


@pytest.mark.parametrize("copy", ["2 (1).png", "2 - Copy.png", "2.jpg"])
def test_a_copied_frame_is_refused(copy, tmp_path):
    with pytest.raises(InputError, match="Keep one image a frame"):
        list(frames(grey(tmp_path, {"1.png": 1, "2.png": 2, copy: 2, "3.png": 3})))


@pytest.mark.parametrize("length", [2, 9])
def test_key_frames_are_the_first_the_middle_and_the_last_in_rgb(length, tmp_path):
    reds = [np.full((16, 16, 3), (0, 0, 20 * n + 60), np.uint8) for n in range(length)]
    write_frames(tmp_path / "folder", reds)
    writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (16, 16))
    list(map(writer.write, reds))
    writer.release()
    expected = [20 * n + 60 for n in (0, (length - 1) // 2, length - 1)]
    for name in ("folder", "a.avi"):
        found = [frame[8, 8, 0] for frame in Video(tmp_path / name).key_frames(3)]
        assert found == pytest.approx(expected, abs=5)


def test_where_the_labels_number_the_frames_lost_ones_keep_their_places(tmp_path):
    video = Video(grey(tmp_path, {"003.png": 3, "007.png": 7, "008.png": 8}), first=1)
    assert [frame[0, 0] for frame in video.frames()] == [3, 3, 3, 3, 3, 3, 7, 8]


def test_unreadable_videos_and_frames_are_named(tmp_path):
    write_video(tmp_path / "whole.avi", film(np.random.default_rng(0), np.zeros((200, 8)), 30), 30)
    assert len(list(frames(tmp_path / "whole.avi", 4))) == 50
    content = (tmp_path / "whole.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(content[: len(content) // 2])
    (tmp_path / "empty.mp4").touch()
    (grey(tmp_path / "folder", {"1.png": 1}) / "2.png").touch()
    for name, says in {
        "cut.avi": "of 200 frames",
        "empty.mp4": "a video",
        "folder": "2.png",
    }.items():
        with pytest.raises(InputError, match=says):
            list(frames(tmp_path / name))


def shot(left, width=900):
    photo = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)), 0)
    return np.pad(photo, ((0, 0), (left, width - left - photo.shape[1])))


def wall():
    return np.tile(np.linspace(60, 200, 900).astype(np.uint8), (600, 1))


def test_crops_follow_a_face_across_cuts_and_show_no_wall(tmp_path):
    write_frames(tmp_path / "clip", [wall(), shot(0), shot(380), wall(), shot(380) // 2])
    crops, found = face_crops(Video(tmp_path / "clip"), 5)
    seen = np.array([cv2.resize(crop, (16, 16)).ravel() for crop in crops], float)
    assert found
    assert np.corrcoef(seen).min() > 0.7
    assert (seen[0] == seen[1]).all()
    assert (seen[3] == seen[2]).all()
    assert seen[4].mean() == pytest.approx(seen[2].mean() / 2, rel=0.2)


@pytest.mark.parametrize("way", [1, -1])
def test_a_face_turned_either_way_is_found_by_its_profile(way, monkeypatch):
    def profiles(small, name, find=faces._candidates, **options):
        return find(small, name, **options)[: 0 if name.startswith("frontal") else None]

    monkeypatch.setattr(faces, "_candidates", profiles)
    monkeypatch.setattr(faces, "_FEWEST_VOTES", 2)
    # One half of the photograph is narrowed, as when a head turns.
    photo = shot(0, 512)
    turned = np.hstack([cv2.resize(photo[:, :265], (60, 600)), photo[:, 265:]])
    _, columns = find_face(np.pad(turned, ((0, 0), (100, 300)))[:, ::way].copy())
    middle = (columns.start + columns.stop) / 2
    assert middle == pytest.approx(353 - 170 * way, abs=60)


@pytest.mark.parametrize("modality", ["video", "image"])
def test_a_clip_without_a_face_is_named_in_every_run(modality, declared, baselines):
    targets = {"mood": {"type": "class", "classes": ["sad", "happy"]}}
    scores = {"acc": {"metric": "accuracy", "target": "mood"}}
    declaration = {"id": ["clip"], "targets": targets, "scores": scores}
    folder = declared("train", declaration, clip=["her", "bare"], mood=["sad", "happy"])
    write_frames(folder / "media/her", [wall(), shot(0), shot(0)])
    write_frames(folder / "media/bare", [wall()] * 3)
    for _ in range(2):
        said = baselines("train", "own", "--data", "train", "--only", modality, "--output", "m.npz")
        assert "No face was found in 1 of 2 recordings" in said
        assert "to the face: bare." in said


def test_a_photographed_face_is_found_and_its_brows_outweigh_its_head():
    frame = shot(500, 1112)
    rows, columns = find_face(frame)
    assert abs(columns.start - 650) < 20
    assert abs(rows.start - 100) < 20
    place = np.indices(frame.shape[::-1]).T.astype(np.float32)
    size = rows.stop - rows.start
    place[rows, columns.start : columns.start + size] -= shifts(size)[0]
    raised = cv2.remap(frame, place, None, cv2.INTER_LINEAR)
    turned = np.roll(frame, 4, axis=1)
    series = motion_series([(one, (rows, columns)) for one in (turned, frame, raised)], 1)
    assert series.shape == (2, len(REGIONS), 2)
    assert activity(series)[1] > 5 * activity(series)[0]
    assert series[1, 0, 1] < -1


@pytest.mark.parametrize(("dataset", "fps", "half"), [("cas", 30, 6), ("samm", 200, 37)])
def test_the_spotter_reports_peak_and_half_event_in_the_labels_frames(dataset, fps, half, tmp_path):
    apex = fps * 3 // 4
    twitch = swell(fps * 3 // 2, apex - half, apex + half, RAISED_BROWS)
    write_frames(tmp_path / "1/v", film(np.random.default_rng(0), twitch, fps))
    write_frames(tmp_path / "1/short", film(np.random.default_rng(0), twitch[:2], fps))
    items = pd.DataFrame({"dataset": dataset, "subject": "1", "video": ["v", "short"]})
    linear = {"weights": np.zeros((1, 2 * len(REGIONS))), "bias": [0], "bands": [0]}
    always = {"names": ["surprise"], "shares": [1], "linear": {"0": linear}}
    model = {"half_event": 0.185, "heads": {"emotion": always}}

    def spotted(first_frame):
        track = named_track("megc-str", settings={"first_frame": first_frame})
        rows = motion_peaks.predict(Data(track, items, Media([tmp_path])), [], model)
        assert list(rows["video"]) == ["v", "short"]
        return rows[["onset", "offset"]].dropna().to_numpy(int)

    [[onset, offset]] = from_zero = spotted(0)
    assert offset - onset == 2 * half
    assert abs(onset + half - apex) <= half / 3
    assert (spotted(1) == from_zero + 1).all()
