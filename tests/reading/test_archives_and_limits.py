import json
import stat
import zipfile

import pytest

from affectbench import limits

HEADER = "subject,video,onset,offset,emotion\n"
GOOD = HEADER + "1,a,10,19,negative\n"
ANSWERS = "answers.jsonl"


@pytest.fixture
def bench(bench):
    return bench.labels("megc-str", f"dataset,{HEADER}cas,1,a,10,19,negative")


def zipped(bench, members, method=zipfile.ZIP_DEFLATED):
    bench.entry = bench.entry.with_name("entry.ZIP")
    with zipfile.ZipFile(bench.entry, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return bench


@pytest.mark.parametrize("name", ["run/final/CAS_Pred.CSV", "run\\cas_pred.csv", "./cas_pred.csv"])
def test_folders_letter_case_and_litter_do_not_matter(bench, name):
    litter = ["__MACOSX/run/._cas_pred.csv", ".DS_Store", "Thumbs.db", "metadata", "run/"]
    members = {name: GOOD, **dict.fromkeys(litter, ""), ".ipynb_checkpoints/cas_pred.csv": HEADER}
    assert zipped(bench, members).scores()["str_spotting_f1"] == 1
    assert "No track reads" not in bench.warnings()


def test_a_single_file_is_an_entry(bench):
    bench.entry = bench.put("cas_pred.csv", GOOD).entry / "cas_pred.csv"
    assert bench.scores()["str_spotting_f1"] == 1


def test_two_candidates_are_ambiguous_unless_they_are_equal(bench):
    bench.put("a/cas_pred.csv", GOOD).put("b/cas_pred.csv", GOOD)
    assert bench.scores()["str_spotting_f1"] == 1
    message = bench.put("b/cas_pred.csv", HEADER).rejection()
    assert "a/cas_pred.csv" in message
    assert "b/cas_pred.csv" in message


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("cas_preds (1).csv", "nearest expected name is cas_pred.csv"),
        ("answer.jsonl", f"nearest expected name is {ANSWERS}"),
        ("cas_pred.xls", "as CSV"),
        ("inner.zip", "one plain zip"),
        ("samm_pred.csv", "does not ask for it"),
    ],
)
def test_an_unclaimed_file_is_named(bench, answers, name, advice):
    answers()
    for message in (bench.put(name, GOOD).rejection(), bench.put("cas_pred.csv", GOOD).warnings()):
        assert name in message
        assert advice in message


def test_paths_and_links_never_lead_outside(bench):
    (bench.entry / "cas_pred.csv").symlink_to(bench.reference / "megc-str/labels.csv")
    assert "outside" in bench.rejection()
    link = zipfile.ZipInfo("cas_pred.csv")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    for name in ("../cas_pred.csv", "/cas_pred.csv", link):
        assert "outside" in zipped(bench, {name: GOOD}).rejection()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("cas_pred.csv/notes", "that of a folder"),
        ("metadata/notes", "named metadata"),
        ("affectbench_run/notes", "That name is ours"),
        (".git/" + "语" * 90, "too long"),
    ],
)
def test_what_the_worker_would_fail_on_is_rejected(bench, other, cause):
    assert cause in zipped(bench, {"cas_pred.csv": GOOD, other: ""}).rejection()


def test_a_zip_with_backslashes_is_read_as_the_worker_unpacks_it(bench):
    bench.put("entry\\", "").put(".\\entry\\cas_pred.csv", GOOD).put("__MACOSX\\cas_pred.csv", "")
    assert bench.scores()["str_spotting_f1"] == 1
    assert "No track reads" not in bench.warnings()


def test_unreadable_archives(bench):
    assert "no prediction file" in zipped(bench, {}).rejection()
    assert "Deflate" in zipped(bench, {"cas_pred.csv": GOOD}, zipfile.ZIP_BZIP2).rejection()
    whole = zipped(bench, {"cas_pred.csv": GOOD}, zipfile.ZIP_STORED).entry.read_bytes()
    bench.entry.write_bytes(whole.replace(b"10,19", b"11,19"))
    assert "cannot be read" in bench.rejection()
    bench.entry.write_bytes(whole[:40])
    assert "damaged" in bench.rejection()


def answer(text="yes", **more):
    return json.dumps({"video_id": "q", "answer": text, **more}) + "\n"


@pytest.mark.parametrize(
    ("what", "members"),
    [
        ("files", lambda: {f"{n}.log": "" for n in range(limits.FILES + 1)}),
        ("files", lambda: {f"{n}/": "" for n in range(10 * limits.FILES + 1)}),
        ("nested folders", lambda: {"a/" * 21 + "cas_pred.csv": GOOD}),
        ("rows", lambda: {"cas_pred.csv": HEADER + "1,a,1,2,others\n" * 200_001}),
        ("columns", lambda: {"cas_pred.csv": "x," * limits.COLUMNS + GOOD}),
        ("cells", lambda: {"cas_pred.csv": "x," * 900 + GOOD + "\n" * 60_000}),
        ("bytes a line", lambda: {"cas_pred.csv": GOOD + "1" * (limits.LINE_LENGTH + 1)}),
        ("characters a line", lambda: {ANSWERS: answer(note="x" * limits.LINE_LENGTH)}),
        ("characters a line", lambda: {ANSWERS: answer("x" * 5 * limits.LINE_LENGTH)}),
        ("rows", lambda: {ANSWERS: answer() * (limits.JSON_RECORDS + 1)}),
        ("levels of nesting", lambda: {ANSWERS: '{"a":' * 22 + "1" + "}" * 22}),
        ("levels of nesting", lambda: {ANSWERS: "[" * 90_000}),
        ("characters a text", lambda: {ANSWERS: answer("x" * 10_001)}),
        ("characters a text", lambda: {ANSWERS: answer("\ufdfa" * 1_000)}),
    ],
)
def test_limits(bench, answers, what, members):
    answers()
    message = zipped(bench, members()).rejection()
    assert "limit" in message
    assert what in message


@pytest.mark.parametrize(
    ("name", "limit"),
    [("notes.txt", limits.UNZIPPED_BYTES), ("cas_pred.xlsx", limits.WORKBOOK_BYTES)],
)
def test_size_is_refused_before_anything_is_read(bench, name, limit):
    with (bench.entry / name).open("wb") as sparse:
        sparse.truncate(limit + 1)
    assert f"limit of {limit:,}" in bench.rejection()
