"""Phases, overwriting and whole writes, which all corpora share."""

import json
from pathlib import Path

import pytest

from affectbench.errors import OrganizerError
from affectbench_toolkit.commands.import_ import command
from affectbench_toolkit.importers import writing
from killing import assert_survives_kills

VQA = "megc-vqa"
SPLIT = ("--split", "development=30", "--split", "final=70%")


def put_questions(importing, subjects=10, order=1):
    for dataset in ("cas", "samm"):
        records = [
            {
                "id": f"{s}_{c}",
                "image_id": f"{s}_{c}",
                "subject": s,
                "question": "Q?",
                "answer": "a",
            }
            for s in range(subjects)
            for c in range(3)
        ]
        importing.put(f"{dataset}.jsonl", "\n".join(map(json.dumps, records[::order])))


def subjects(importing, phase):
    return set(importing.labels(phase, VQA)[["dataset", "subject"]].itertuples(index=False))


def test_a_source_without_partitions_needs_a_phase(importing):
    put_questions(importing)
    assert "--phase final" in importing.run(VQA, code=2)
    importing.run(VQA, "--phase", "open")
    assert len(importing.labels("open", VQA)) == 60


def test_a_split_keeps_subjects_apart_and_each_dataset_on_both_sides(importing):
    put_questions(importing)
    importing.run(VQA, *SPLIT)
    development, final = subjects(importing, "development"), subjects(importing, "final")
    assert not development & final and len(final) == 14
    assert sorted(dataset for dataset, _ in development) == ["cas"] * 3 + ["samm"] * 3


def test_only_the_seed_decides_a_split(importing):
    found = []
    for order, seed in ((1, 0), (-1, 0), (1, 1)):
        put_questions(importing, order=order)
        importing.run(VQA, *SPLIT, "--seed", seed, "--overwrite")
        found.append(subjects(importing, "development"))
    assert found[0] == found[1] != found[2]


def test_a_tiny_share_still_gets_a_subject_and_one_subject_is_refused(importing):
    put_questions(importing, subjects=1)
    assert "cas has 1" in importing.run(VQA, *SPLIT, code=3)
    put_questions(importing, subjects=2)
    importing.run(VQA, "--split", "a=0.001,b=0.999")
    assert len(subjects(importing, "a")) == 2


@pytest.mark.parametrize(
    ("corpus", "options"),
    [
        (VQA, "--phase ../up"),
        (VQA, "--phase a --phase b"),
        (VQA, "--phase test=final"),
        (VQA, "--phase a --split a=1,b=1"),
        (VQA, "--split a=1"),
        (VQA, "--split a=1,b=0"),
        (VQA, "--split a=1,b=nan"),
        (VQA, "--split a=1,A=2"),
        ("emotiontalk", "--phase exam=final"),
        ("emotiontalk", "--phase test=a --phase test=b"),
        ("emotion-talk", ""),
    ],
)
def test_wrong_usage(importing, corpus, options):
    put_questions(importing)
    importing.run(corpus, *options.split(), code=2)
    assert not importing.output.exists()


def test_nothing_is_overwritten_unasked(importing):
    put_questions(importing)
    importing.run(VQA, "--phase", "final")
    before = importing.files()
    assert "--overwrite" in importing.run(VQA, *SPLIT, code=2)
    assert importing.files() == before


def test_overwriting_keeps_media_and_settings_but_not_the_demo_mark(importing):
    put_questions(importing)
    folder = importing.output / "final" / VQA
    (folder / "media").mkdir(parents=True)
    (folder / "media" / "clip.mp4").write_text("frames")
    (folder / "labels.csv").write_text("old")
    (folder / "settings.yaml").write_text("demo: true\nfine_classes: [anger]\n")
    importing.run(VQA, "--phase", "final", "--overwrite")
    assert len(importing.labels("final", VQA)) == 60
    assert (folder / "media" / "clip.mp4").read_text() == "frames"
    assert (folder / "settings.yaml").read_text() == "fine_classes:\n- anger\n"


@pytest.mark.parametrize("failing", range(1, 6))
def test_a_failed_move_is_undone(importing, monkeypatch, failing):
    put_questions(importing)
    importing.run(VQA, "--phase", "final")
    before, calls, replace = importing.files(), [], Path.replace

    def flaky(path, target):
        calls.append(path)
        if len(calls) == min(failing, 4):
            raise OSError(28, "No space left on device") if failing < 5 else KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", flaky)
    importing.run(VQA, *SPLIT, "--overwrite", code=2 if failing < 5 else 1)
    assert importing.files() == before


@pytest.mark.slow
def test_a_kill_at_any_rename_mixes_no_phases(importing, cli, tmp_path):
    put_questions(importing)
    importing.run(VQA, *SPLIT)
    final = importing.output / "final"
    assert_survives_kills(
        lambda: importing.run(VQA, *SPLIT, "--seed", 1, "--overwrite"),
        importing.output,
        read=lambda: cli("template", "--reference", final, "--output", tmp_path / "template"),
    )


def test_labels_that_the_scorer_refuses_are_not_written(importing, monkeypatch):
    def refuse(*arguments, **options):
        raise OrganizerError("the reference cannot be used.")

    put_questions(importing)
    monkeypatch.setattr(writing, "load_reference", refuse)
    importing.run(VQA, *SPLIT, code=3)
    assert not importing.output.exists()


def test_the_report_has_every_row_and_no_formula(importing):
    records = [
        {"id": f"={n}", "video": "v", "question": f"{n}?", "answer": "a" * (n == 0)}
        for n in range(41)
    ]
    importing.put("cas.jsonl", "\n".join(map(json.dumps, records)))
    assert "and 37 more" in importing.run(VQA, "--phase", "final")
    assert [line for _, line, _ in importing.remarks()] == list(range(2, 42))
    assert ",'=40\n" in (importing.output / "import-megc-vqa-final.csv").read_text()


def test_an_archive_is_to_be_unpacked(importing):
    assert "Unpack" in importing.run(VQA, sources=[importing.put("all.zip", "PK")], code=3)


@pytest.mark.parametrize("corpus", command.commands)
def test_every_corpus_has_help_and_refuses_an_empty_folder(importing, cli, corpus):
    assert "--overwrite" in cli("import", corpus, "--help").output
    result = cli("import", corpus, importing.source, "--output", importing.output)
    assert result.exit_code in (2, 3) and not importing.output.exists()
