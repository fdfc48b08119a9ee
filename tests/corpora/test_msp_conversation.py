import shutil

import numpy as np
import pytest

from affectbench_toolkit.terminal import with_progress

MSP = "msp-conversation"
ATTRIBUTES = {"Arousal": 0, "Valence": 10, "Dominance": 20}
PART = "MSP-Conversation_0021_1"
HEAD = "".join(f"Setting {n},x\n" for n in range(5)) + (
    "Minimum Value,-100\nMaximum Value,100\nSecond,Rating\n%%%%%%,%%%%%%\n"
)
OLD_HEAD = (
    "Filename,Lower Label,Upper Label,Minimum Value,Midpoint Value,Maximum Value,"
    "Number of Steps,Second,Rating\n"
)
WHOLE = ("--phase", "final")


def present(samples):
    return HEAD + "".join(f"{time},{value}\n" for time, value in samples)


def old(samples):
    return OLD_HEAD + "".join(f"C:\\a.avi,low,high,-100,0,100,9,{t},{v}\n" for t, v in samples)


def put_raters(importing, part=PART, layout=present, raters=2, seconds=5):
    """The mean of two raters at second s is s + 0.5, plus the attribute's offset."""
    for attribute, offset in ATTRIBUTES.items():
        for rater in range(raters):
            samples = [(s, s + rater + offset) for s in range(1, seconds + 1)]
            importing.put(f"Annotations/{attribute}/{part}_{rater:03d}.csv", layout(samples))


def put_traces(importing, part=PART, times=(0, 0.1, 0.2, 0.25)):
    for attribute, offset in ATTRIBUTES.items():
        rows = "".join(
            f"{t},{t - 0.06},{t + 0.06},{offset + n},{n},{2 * n}\n" for n, t in enumerate(times)
        )
        header = "Central_Time,Start_Time,End_Time,Mean,001,w2\n"
        importing.put(f"Traces/{attribute}/{part}.csv", header + rows)


def reasons(importing):
    return " | ".join(reason for _, _, reason in importing.remarks())


@pytest.mark.parametrize(
    "layout",
    [
        present,
        old,
        lambda samples: present(s[::-1] for s in samples).replace("Second,Rating", "Rating,Second"),
        lambda samples: present(samples).replace(",", ";").replace("\n", "\r\n"),
        lambda samples: present(samples).replace("\n", ",\n"),
        lambda samples: present((t, f"{v},7") for t, v in samples),
        lambda samples: "".join(
            f"{n},{row}\n" for n, row in enumerate(present(samples).splitlines())
        ),
        lambda samples: present(samples[::-1] + samples).encode("utf-16"),
        lambda samples: present((t, v / 2 + 50) for t, v in samples).replace("-100", "0"),
    ],
)
def test_raters_are_shifted_held_and_averaged(importing, layout):
    put_raters(importing, layout=layout)
    importing.run(MSP, *WHOLE)
    labels = importing.labels("final", MSP)
    assert list(labels["Central_Time"]) == [str(n / 10) for n in range(21)]
    assert list(labels["Valence"]) == ["13.5"] * 10 + ["14.5"] * 10 + ["15.5"]
    assert set(labels["Conversation_part"]) == {PART} and set(labels["group"]) == {PART[:-2]}
    assert list(labels.loc[0, ["Arousal_raters", "Arousal_alpha"]]) == ["2", "1.0"]


def test_the_listed_length_sets_the_last_frame(importing):
    put_raters(importing)
    importing.put("Time_Labels/conversation_parts.txt", f"{PART}.wav;100.5;112.0\n")
    importing.run(MSP, *WHOLE)
    last = importing.labels("final", MSP).iloc[-1]
    assert (last["Central_Time"], last["Arousal"]) == ("8.5", "5.5")
    assert reasons(importing).count("stops early") == 6


def test_bad_samples_and_empty_raters_are_dropped_by_line(importing):
    put_raters(importing, raters=7)
    importing.put(
        f"Annotations/Arousal/{PART}_000.csv", present([(1, 0), (2, 777), (3, "NaN"), (5, 1)])
    )
    importing.put(f"Annotations/Arousal/{PART}_007.csv", HEAD)
    importing.put(f"Annotations/Arousal/{PART}_008.csv", "")
    assert "777" not in importing.run(MSP, *WHOLE)
    assert [remark[:2] for remark in importing.remarks()] == [
        *(("dropped", 11), ("dropped", 12)),
        *[("dropped", None)] * 2,
    ]
    assert importing.labels("final", MSP)["Arousal_raters"][0] == "7"


def test_fused_traces_are_taken_as_they_are(importing):
    put_traces(importing)
    put_raters(importing)
    importing.run(MSP, *WHOLE)
    labels = importing.labels("final", MSP)
    assert list(labels["Central_Time"]) == ["0.0", "0.1", "0.2", "0.25"]
    assert list(labels["Dominance"].astype(float)) == [20, 21, 22, 23]
    assert list(labels.loc[0, ["Valence_raters", "Valence_alpha"]]) == ["2", "0.8889"]
    importing.run(MSP, *WHOLE, "--from-raters", "--overwrite")
    assert len(importing.labels("final", MSP)) == 21


@pytest.mark.parametrize(("end", "doubted"), [(103.3, False), (100.3, True)])
def test_a_trace_that_keeps_its_lag_is_doubted(importing, end, doubted):
    put_traces(importing)
    importing.put("Time_Labels/conversation_parts.txt", f"{PART}.wav;100;{end}\n")
    importing.run(MSP, *WHOLE)
    assert ("3 s before" in reasons(importing)) == doubted


def test_frames_and_parts_that_lack_an_attribute_are_dropped(importing):
    put_traces(importing)
    importing.put(f"Traces/Valence/{PART}.csv", "Central_Time;Mean\n0,0;1,5\n0,1;2\n0,2;3\n")
    importing.put("Traces/Valence/MSP-Conversation_0022_1.csv", "Central_Time,Mean\n0,1\n")
    importing.run(MSP, *WHOLE)
    assert list(importing.labels("final", MSP)["Valence"]) == ["1.5", "2.0", "3.0"]
    assert [line for _, line, _ in importing.remarks()] == [None, 5, 5]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1\n0.1,345\n", "out of range"),
        ("0,1\n1,1\n2,1\n", "by 0.1 s"),
        ("0,1\n0,345\n", "differ"),
    ],
)
def test_a_bad_trace_stops_the_import(importing, rows, message):
    put_traces(importing)
    importing.put(f"Traces/Valence/{PART}.csv", f"Central_Time,Mean\n{rows}")
    said = importing.run(MSP, *WHOLE, code=3)
    assert message in said and f"Valence/{PART}.csv, line 3" in said and "345" not in said


@pytest.mark.parametrize(
    "listed",
    [
        "MSP-Conversation_0001;Train\nMSP-Conversation_0002;Test1\nMSP-Conversation_0010;Test2\n",
        "Conversation,Partition\n1, train\n\n0002,Test 1\nMSP-Conversation_0010.wav,TEST2",
    ],
)
def test_partitions_become_phases(importing, listed):
    for part in ("0001_1", "0002_1", "0002_2", "0010_1", "0011_1"):
        put_traces(importing, f"MSP-Conversation_{part}")
    importing.put("partitions.txt", listed)
    assert "8 rows, 1 group" in importing.run(MSP)
    assert set(importing.labels("final", MSP)["group"]) == {"MSP-Conversation_0010"}
    assert reasons(importing).count("has no partition") == 3


def test_a_partition_that_is_not_held(importing):
    put_traces(importing)
    importing.put("partitions.txt", "0021;Test1\n0022;Test2\n")
    importing.run(MSP, "--phase", "test1=a,test2=b", code=3)
    assert "nothing goes into final" in importing.run(MSP)


@pytest.mark.parametrize("line", ["0022;Exam", "0022;Test2;x;y;z"])
def test_a_bad_partition_is_named_by_its_line(importing, line):
    put_traces(importing)
    importing.put("partitions.txt", f"0021;Test1\n{line}\n")
    assert "partitions.txt, line 2" in importing.run(MSP, code=3)


def test_a_split_keeps_conversations_whole(importing):
    for part in ("1_1", "1_2", "2_1", "2_2"):
        put_traces(importing, f"MSP-Conversation_000{part}")
    assert importing.run(MSP, "--split", "a=1,b=1").count("8 rows, 1 group") == 2


def test_a_terminal_gets_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert list(with_progress(range(3), 3, "Parts")) == [0, 1, 2]
    assert "100%" in capsys.readouterr().err


@pytest.mark.slow
def test_worker_processes_give_the_same_files(importing, monkeypatch):
    # Over 500 files, which are enough for workers.
    for part in np.arange(30) + 1:
        put_raters(importing, f"MSP-Conversation_0021_{part}", raters=6, seconds=4 + part)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    importing.run(MSP, *WHOLE)
    alone = importing.files()
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    importing.run(MSP, *WHOLE, "--overwrite")
    assert importing.files() == alone


def test_a_copied_file_is_no_further_rater(importing):
    put_raters(importing)
    original = importing.source / f"Annotations/Valence/{PART}_001.csv"
    importing.put(f"Annotations/Valence/{PART}_001 (1).csv", original.read_bytes())
    assert "001 (1).csv" in importing.run(MSP, *WHOLE)
    assert importing.labels("final", MSP)["Valence"][0] == "13.5"


def test_test2_has_a_list_of_parts_of_its_own(importing):
    put_raters(importing, seconds=9)
    importing.put("Time_Labels/conversation_parts.txt", "MSP-Conversation_0001_1;0;60\n")
    importing.put("Time_Labels/test2_conversation_parts.txt", f"{PART};10;15\n")
    assert "21 rows" in importing.run(MSP, *WHOLE)
    importing.put("Time_Labels/conversation_parts.txt", f"{PART};10;16\n")
    assert "Rows for one item differ" in importing.run(MSP, *WHOLE, "--overwrite", code=3)


def test_a_missing_attribute_is_named(importing):
    put_raters(importing)
    importing.put("partitions.txt", "0021;Test1\n")
    shutil.rmtree(importing.source / "Annotations" / "Dominance")
    assert "has no files for Dominance" in importing.run(MSP, code=3)
    importing.put("Annotations/Dominance/MSP-Conversation_0022_1_001.csv", HEAD)
    said = importing.run(MSP, code=3)
    assert "has no files for Dominance" in said and "--phase" not in said


def test_a_darma_export_is_named_as_the_cause(importing):
    put_raters(importing)
    darma = "Magnitude,100,,\nSecond,Valence,Arousal,Button\n" + ",".join(["%%%%%%"] * 4)
    importing.put(f"Annotations/Arousal/{PART}_000.csv", darma + "\n1,5,6,0\n")
    said = importing.run(MSP, *WHOLE, code=3)
    assert "DARMA" in said and "quotes" not in said


@pytest.mark.parametrize(
    "row", ["Total,,,,,,,15,17", "Total,low,high,-100,0,100,9,15,17", ",,,-500,0,500,45,15,17"]
)
def test_a_row_of_totals_is_no_sample(importing, row):
    put_raters(importing, layout=lambda samples: old(samples) + row)
    importing.run(MSP, *WHOLE)
    assert len(importing.labels("final", MSP)) == 21
    assert reasons(importing).count("is no sample") == 6
