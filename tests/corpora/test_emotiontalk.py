import json
import os

import numpy as np
import pandas as pd
import pytest

RECOGNITION, CAPTION = "emotiontalk-recognition", "emotiontalk-caption"
UTTERANCES = {
    "G00001_02_01_001": ("happy", 1, 0.4),
    "G00012_45_13_004": ("angry", 3, -1.6),
    "G00003_56_13_002": ("neutral", 0, 0.0),
    "G00003_56_02_003": ("fearful", 6, -1.0),
    "G00015_07_04_001": ("sad", 2, -0.2),
    "G00009_42_14_024": ("surprised", 4, 2.0),
}
FINAL = ["G00003_56_02_003", "G00003_56_13_002", "G00015_07_04_001"]
CAPTIONS = {"spe_cap": "青年", "style_cap": "很快", "emo_cap": "平静"} | {
    f"caption_{n}": f"第{n}句, 'a'" for n in range(1, 6)
}


def path_of(name):
    return "/".join([name[:6], name[:9], name[:12], name])


@pytest.fixture
def release(importing):
    rows = "".join(f"{path_of(n)}.mp4,{label[0]}\n" for n, label in UTTERANCES.items())
    importing.put("mm.csv", f"file_name,emotion\n{rows}")
    rows = "".join(f"{path_of(n)},disgusted,你好{n[-1]}\n" for n in UTTERANCES)
    importing.put("transcription.csv", f"name,emotion,chinese\n{rows}")
    corpus = {n: {"emo": number, "val": value} for n, (_, number, value) in UTTERANCES.items()}
    np.savez_compressed(importing.source / "mm_label.npz", test_corpus=corpus)
    return importing


def put_records(importing):
    for name, (emotion, _, value) in UTTERANCES.items():
        votes = {
            rater: {"emotion": e} for rater, e in zip("ABC", [emotion, "Sad", emotion], strict=True)
        }
        for folder, fields in {
            "Multimodal": {
                "emotion_result": emotion,
                "Continuous label_result": value,
                "data": votes,
            },
            "Audio": {"emotion_result": "anger", "sourceAttr": CAPTIONS, "content": "你好"},
            "Text": {"emotion_result": "sad", "content": "你好"},
            "Video": {"emotion_result": "happy", "data": {"A": {"emotion": "happy"}}},
        }.items():
            record = json.dumps({**fields, "file_path": f"{path_of(name)}.wav"}, indent=1)
            importing.put(f"{folder}/json/{path_of(name)}.json", record)


def edit(importing, name, old, new):
    text = (importing.source / name).read_text("utf-8")
    assert old in text
    importing.put(name, text.replace(old, new, 1))


def test_the_label_release_gives_two_phases_with_dialogues_as_groups(release):
    said = release.run("emotiontalk")
    assert release.labels("final", RECOGNITION).to_dict("list") == {
        "id": FINAL,
        "emotion": ["fearful", "neutral", "sad"],
        "sentiment": ["-1.0", "0.0", "-0.2"],
        "text_emotion": ["disgusted"] * 3,
        "group": ["G00003_56", "G00003_56", "G00015_07"],
    }
    assert list(release.labels("development", RECOGNITION)["emotion"]) == ["happy", "angry"]
    assert "rests on trust" in said and "left out: train" in said


def test_transcripts_go_to_media_without_their_label(release):
    release.run("emotiontalk")
    transcripts = release.labels("final", RECOGNITION, "media/transcription.csv")
    assert transcripts.to_dict("list") == {"name": FINAL, "chinese": ["你好3", "你好2", "你好1"]}


def test_phase_options_replace_the_default(release):
    release.run("emotiontalk", "--phase", "Train=train", "--phase", "validation=train")
    assert [path.name for path in release.output.iterdir() if path.is_dir()] == ["train"]
    assert len(release.labels("train", RECOGNITION)) == 3


@pytest.mark.parametrize("options", [["--phase", "final"], ["--split", "a=1,b=1"]])
def test_partitions_are_never_poured_together_unasked(release, options):
    assert "has partitions" in release.run("emotiontalk", *options, code=2)
    assert not release.output.exists()


def test_the_full_release_gives_both_tracks(importing):
    put_records(importing)
    importing.run("emotiontalk")
    first = importing.labels("final", RECOGNITION).iloc[0]
    assert list(first) == [
        *(FINAL[0], "fearful", "-1.0", "sad", "angry", "happy"),
        *("G00003_56", "fearful fearful sad", "happy"),
    ]
    captions = importing.labels("final", CAPTION).query(f"id == '{FINAL[0]}'")
    assert list(captions["dimension"]) == ["speaker", "style", "emotion", *["overall"] * 5]
    assert list(captions["caption"]) == list(CAPTIONS.values())
    assert importing.remarks() == []


@pytest.mark.parametrize("written", [repr, json.dumps])
def test_captions_in_audio_csv(release, written):
    cells = dict.fromkeys(UTTERANCES, CAPTIONS)
    cells[FINAL[1]] = {**CAPTIONS, "style_cap": "。"}
    cells[FINAL[2]] = {**CAPTIONS, "caption_5": ""}
    table = {"file_name": list(cells), "emotion": "sad", "content": map(written, cells.values())}
    pd.DataFrame(table).to_csv(release.source / "audio.csv", index=False)
    release.run("emotiontalk")
    counts = release.labels("final", CAPTION)["id"].value_counts().to_dict()
    assert counts == {FINAL[0]: 8, FINAL[2]: 7}
    assert [remark[:2] for remark in release.remarks()] == [("dropped", 4), ("doubted", 6)]


def test_a_caption_cell_is_never_run(release, tmp_path):
    cell = f"{{'spe_cap': open({str(tmp_path / 'ran')!r}, 'w')}}"
    release.put("audio.csv", f'file_name,emotion,content\n{FINAL[0]},sad,"{cell}"\n')
    assert "audio.csv, line 2" in release.run("emotiontalk", code=3)
    assert not (tmp_path / "ran").exists()


def test_a_pickle_is_never_run(release, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.savez(release.source / "mm_label.npz", test_corpus={FINAL[0]: {"val": MakesFolder()}})
    assert "more than plain labels" in release.run("emotiontalk", code=3)
    assert not (tmp_path / "ran").exists()


def test_labels_that_were_saved_as_numpy_numbers_are_read(release):
    release.run("emotiontalk")
    expected = release.labels("final", RECOGNITION)
    with np.load(release.source / "mm_label.npz", allow_pickle=True) as archive:
        corpus = archive["test_corpus"].item()
    corpus = {name: {k: np.array(v)[()] for k, v in of.items()} for name, of in corpus.items()}
    np.savez(release.source / "mm_label.npz", test_corpus=corpus)
    release.run("emotiontalk", "--overwrite")
    assert release.labels("final", RECOGNITION).equals(expected)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short"])
def test_a_damaged_archive(release, content):
    release.put("mm_label.npz", content)
    assert "mm_label.npz" in release.run("emotiontalk", code=3)


def test_without_sentiment_the_message_names_its_file(release):
    (release.source / "mm_label.npz").unlink()
    assert "mm_label.npz" in release.run("emotiontalk", code=3)


def test_a_correction_in_the_csv_counts_and_is_reported(release):
    edit(release, "mm.csv", "fearful", "Ａｎｇｅｒ")
    said = release.run("emotiontalk")
    assert release.labels("final", RECOGNITION)["emotion"][0] == "angry"
    assert f"mm_label.npz, {FINAL[0]}" in said and "fearful" not in said


def test_gaps_and_repeats_are_reported(release):
    edit(release, "transcription.csv", f"{FINAL[0]},disgusted", f"{FINAL[0]},")
    edit(release, "mm.csv", "surprised\n", f"surprised\n{FINAL[2]},sad\nG00015_07_04_002,sad\n")
    release.run("emotiontalk")
    labels = release.labels("final", RECOGNITION)
    assert list(labels["id"]) == FINAL and "text_emotion" not in labels
    assert {remark[:2] for remark in release.remarks()} == {
        *(("dropped", 8), ("dropped", 9)),
        *(("doubted", 9), ("doubted", 5)),
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fearful", "terrified", "not one of the seven"),
        ("fearful\n", f"fearful\n{FINAL[0]},surprised\n", "two different labels"),
        (f"{path_of(FINAL[0])}.mp4,fearful", "terrified,x", "not one of EmotionTalk's"),
    ],
)
def test_bad_labels_stop_the_import_unquoted(release, old, new, message):
    edit(release, "mm.csv", old, new)
    said = release.run("emotiontalk", code=3)
    assert message in said and "mm.csv, line 5" in said
    assert "terrified" not in said.lower() and not release.output.exists()


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{\n"emotion_result": ', "line 2"),
        ("[]", "emotion_result"),
        ('{"emotion_result": "sad", "Continuous label_result": 7}', "from -2 to 2"),
        ('{"emotion_result": "sad", "file_name": "G00003_01_01_001.mp4"}', "another utterance"),
    ],
)
def test_a_bad_record(importing, record, message):
    importing.put(f"{FINAL[0]}.json", record)
    assert message in importing.run("emotiontalk", code=3)
