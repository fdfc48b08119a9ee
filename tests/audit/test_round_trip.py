"""The labels, sent as an entry, get the best score; or else the organizer is told why not."""

import pytest

import affectbench
from affectbench.declarations.catalogue import FIRST_SEVEN
from affectbench_toolkit.analysis.audit import round_trip
from affectbench_toolkit.analysis.audit.round_trip import shortfalls

TAGS = "id: [id]\ntargets: {t: {type: labels, columns: [p, q]}}\nscores: {f1: {metric: macro_f1}}"
NUMBER = "id: [id]\ntargets: {v: {type: number}}\nscores:\n  "
TEXT = "id: [id]\ntargets: {t: {type: text, max_length: 40}}\nscores: {s: {metric: %s}}"
EVENTS = """
    kind: intervals
    id: [video]
    targets: {k: {type: class, classes: [laugh, sob]}}
    scores: {named: {metric: analysis_f1}}
    """
ASKED = """
    id: [id]
    public: [question]
    targets:
      answer: {type: text}
      mood: {type: class, classes: [%s], from: answer, question: Which?}
    scores: {acc: {metric: accuracy, target: mood}}
    """


def told(bench, declaration, labels):
    reference = affectbench.load(bench.declare(declaration, labels).reference)["own"]
    return list(map(str, shortfalls(reference)))


@pytest.mark.parametrize("track", FIRST_SEVEN)
def test_the_demo_labels_raise_no_alarm(checkout, track):
    (reference,) = affectbench.load(checkout / "reference_data/final", track=track).values()
    assert shortfalls(reference) == []


@pytest.mark.parametrize(
    ("declaration", "labels", "words"),
    [
        (TAGS, "id,p,q\na,1,0\nb,0,0", ("0.5 on f1", "never 1")),
        (TAGS, "id,p,q,private\na,1,1,no\nb,1,0,yes", ("private rows", "0.5 on f1")),
        (NUMBER + "r: {metric: pearson}", "id,v\na,3\nb,3", ("0 on r", "all equal")),
        (NUMBER + "r: {metric: ccc, where: v > 9}", "id,v\na,3\nb,4", ("no item counts",)),
        (NUMBER + "e: {metric: mae}\n  f: {formula: 1 / e}", "id,v\na,3\nb,4", ("no value on f",)),
        (NUMBER + "e: {metric: mae}\n  f: {formula: e + 1}", "id,v\na,3\nb,4", ("`better`",)),
        (EVENTS, "video,onset,offset,k\na,1,9,laugh", ("0.5 on named", "no event has")),
        (TEXT % "cider_d", "id,t\na,secret words\nb,secret words", ("0 on s", "rare")),
        (TEXT % "meteor", "id,t\na,<think>secret</think> calm", ("1 label of t", "markup")),
        (TEXT % "bleu", "id,t\na," + "secret " * 9, ("rejected", "40")),
        (
            ASKED % "calm, well-being, well being",
            "id,question,answer\na,Which?,calm",
            ("'well-being'", "Rename"),
        ),
    ],
)
def test_a_shortfall_names_the_score_and_the_cause(bench, declaration, labels, words):
    [alert] = told(bench, declaration, labels)
    assert all(word in alert for word in words), alert
    assert "secret" not in alert


@pytest.mark.parametrize(
    ("declaration", "labels", "stops"),
    [
        (TAGS, "id,p,q\na,1,0\nb,0,0", False),
        (NUMBER + "f: {formula: e + 1}\n  e: {metric: mae}", "id,v\na,3\nb,4", True),
    ],
)
def test_a_cap_that_all_teams_share_does_not_stop_the_launch(bench, declaration, labels, stops):
    (alert,) = shortfalls(affectbench.load(bench.declare(declaration, labels).reference)["own"])
    assert alert.severity.stops_launch == stops


@pytest.mark.parametrize("metric", ["bleu", "meteor", "cider_d", "rouge_l"])
def test_short_texts_and_several_references_raise_no_alarm(bench, metric):
    assert told(bench, TEXT % metric, "id,t\na,calm\na,so very calm\nb,sad now\nc,开心") == []


def test_of_many_frames_a_sample_with_every_class_is_sent(bench, monkeypatch):
    sent, check = [], round_trip.check_entry

    def recording(paths, manifests):
        sent.extend(path.read_text() for path in paths[0].iterdir())
        return check(paths, manifests)

    monkeypatch.setattr(round_trip, "MOST_ROWS", 5)
    monkeypatch.setattr(round_trip, "check_entry", recording)
    declaration = """
        kind: traces
        id: [video]
        time: {column: time, step: 1}
        targets: {k: {type: class, classes: [calm, tense], aliases: {still: calm}}}
        scores: {acc: {metric: accuracy}}
        """
    rows = [f"v{n // 20},{n % 20},{'tense' if n == 33 else 'Still'}" for n in range(60)]
    assert told(bench, declaration, "\n".join(["video,time,k", *rows])) == []
    assert [text.count(word) for text in sent for word in ("calm", "tense")] == [5, 1]


@pytest.mark.slow
def test_audit_and_bundle_both_say_so(cli, tmp_path, monkeypatch):
    (tmp_path / "own.yaml").write_text(TAGS)
    assert cli("init", tmp_path / "c", "--track", tmp_path / "own.yaml").exit_code == 0
    monkeypatch.chdir(tmp_path / "c")
    for phase in ("development", "final"):
        (folder := tmp_path / "c/data" / phase / "own").mkdir(parents=True)
        rows = "".join(f"{phase}{n},{n % 2},0\n" for n in range(12))
        (folder / "labels.csv").write_text("id,p,q\n" + rows)
    for command in ("audit",), ("bundle", "--track", "own"):
        run = cli(*command, "--data", "data")
        assert run.exit_code == 0 and "gets 0.5 on f1" in run.output, run.output
        assert "development/own" in run.output and "final/own" in run.output
