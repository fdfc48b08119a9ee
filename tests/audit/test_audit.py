import re

import pandas as pd
import pytest

from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench_toolkit.agreement import krippendorff_alpha
from affectbench_toolkit.analysis.audit import run
from affectbench_toolkit.analysis.audit.report import page
from affectbench_toolkit.analysis.audit.run import audit
from affectbench_toolkit.analysis.audit.trials import gap
from affectbench_toolkit.analysis.audit.trials.probing import Board
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.synthetic.demo import demo_labels, write_labels
from declared_tracks import DECLARATIONS, track_named

RECOGNITION = "emotiontalk-recognition"


@pytest.fixture(autouse=True)
def few_simulations(monkeypatch):
    monkeypatch.setattr(gap, "MOST_PAIRS", 1)
    monkeypatch.setattr(run, "MOST_DRAWS", 2)


@pytest.fixture
def put(tmp_path):
    def write(track, text, phase="final", settings=None, declaration=None):
        folder = tmp_path / phase / track
        folder.mkdir(parents=True)
        (folder / "labels.csv").write_text(text, encoding="utf-8")
        if settings:
            (folder / "settings.yaml").write_text(settings)
        if declaration:
            (folder / "track.yaml").write_text(declaration)

    return write


def alerts(report):
    return "\n".join(str(alert) for found in report.alerts.values() for alert in found)


def rows(report, title):
    (section,) = (s for s in report.chapters[-1].sections if s.title.startswith(title))
    return [tuple(row) for row in section.rows]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*FIRST_SEVEN, "megc2026-lvqa", *DECLARATIONS])
def test_every_track_gets_guesses_and_a_gap(name, tmp_path):
    track = track_named(name, tmp_path)
    write_labels(track, demo_labels(track, size=24), tmp_path / "final")
    report = audit(tmp_path, lambda *_: [Board("Final", 20, 4, decides=True)])
    assert track.kind == "intervals" or float(rows(report, "What probing")[0][3]) >= 0
    title, *guessed, perfect = rows(report, "Constant")[0]
    assert title.startswith(track.headline.key)
    if track.headline.better == "higher":
        assert float(perfect) > 0.99 and max(map(float, guessed[:2])) < 0.8
    else:
        assert "lower is better" in title and float(perfect) == 0 < min(map(float, guessed))
    assert float(rows(report, "The smallest gap")[0][2]) > 0
    assert "DEMO" in alerts(report)
    assert not re.search("rests on trust|manifest alone|gets no value", alerts(report))


def utterances(session, speakers):
    emotions = ["happy,-1", "happy,-0.2", "happy,1", "neutral,0", *["sad,-2"] * 6]
    lines = (
        f"{session}_{n // 2:02d}_{speakers[n % 2]}_{n:03d},{labels},sad {'sad' if n else 'happy'}\n"
        for n, labels in enumerate(emotions)
    )
    return "id,emotion,sentiment,votes\n" + "".join(lines)


def test_recognition(put, tmp_path):
    put(RECOGNITION, utterances("G00001", ["01", "02"]), "development")
    put(RECOGNITION, utterances("G00003", ["02", "03"]))
    report = audit(tmp_path)
    for expected in (
        "rests on trust",
        '2 of the 3 "happy" rows have negative sentiment',
        "A constant answer scores 88.9% on rec_acc_sentiment",
        "speakers in both development and final: 02.",
        "angry (0)",
        "With 10 groups",
    ):
        assert expected in alerts(report)
    assert '"sad" rows' not in alerts(report)
    assert rows(report, "Class balance")[0] == ("emotion", "sad", "6", "60.0%")
    assert rows(report, "Constant")[1][:2] == ("rec_acc_emotion7", "0.6000")
    assert rows(report, "Rater agreement") == [("emotion", "10", "2.0", "0.000", "90.0%", "0.900")]


def test_krippendorffs_alpha_by_hand():
    # Six unequal ordered pairs among three raters weigh 3, and among two, two weigh 2.
    votes = [list("aaa"), list("abc"), list("bb"), list("bc")]
    assert krippendorff_alpha(votes, "nominal") == pytest.approx(
        1 - (5 / 10) / ((100 - 16 - 16 - 4) / 90)
    )


def test_a_column_with_nothing_to_score(put, tmp_path):
    put(RECOGNITION, "id,emotion,sentiment\na,fearful,0\nb,fearful,0\n")
    assert rows(audit(tmp_path), "Constant")[3] == ("rec_acc_sentiment", *["0.0000"] * 3)


def test_spotting(put, tmp_path):
    header = "dataset,subject,video,onset,offset,emotion\n"
    put("megc-str", f"{header}cas,001,a,1,9,positive\nsamm,2,q,,,\n", "development")
    events = "cas,1,a,0,9,negative\ncas,1,a,5,90,others\ncas,2,anger1_1,4,4,negative\n"
    put("megc-str", header + events, settings="first_frame: 1")
    said = alerts(audit(tmp_path))
    for expected in (
        "single frame: cas 2/anger1_1 at 4.",
        "overlap an earlier one: cas 1/a at 5.",
        "before the first frame: cas 1/a at 0.",
        "positive (0) and surprise (0)",
        "name an emotion: anger1_1.",
        "subjects in both development and final: cas 1.",
        "items in both development and final: 1.",
    ):
        assert expected in said
    assert said.count("first_frame is not stated") == 1


def test_questions(put, tmp_path):
    put(
        "megc-vqa",
        "dataset,video_id,video,question,answer\n"
        "cas,1,v,What is the coarse expression class?,positive\n"
        "cas,2,v,What is the fine-grained expression class?,fear\n"
        + "".join(
            f"samm,{n},w{n // 2},Left?,{a}\n" for n, a in enumerate(["no", "no", "No.", "yes"])
        ),
    )
    report = audit(tmp_path)
    for expected in (
        "No samm item has the fine",
        "twice about w0 and w1",
    ):
        assert expected in alerts(report)
    assert 'For example: cas 1 ("What is the coarse expression class?"), positive.' in str(
        [list(finding.cases) for finding in report.findings]
    )
    assert ("yes-or-no questions", "no", "3", "75.0%") in rows(report, "Class balance")
    assert rows(report, "Constant")[-1][:2] == ("vqa_rouge1", "0.5000")


def test_traces(put, tmp_path):
    header = (
        "Conversation_part,Central_Time,Arousal,Valence,Dominance,Arousal_raters,Arousal_alpha\n"
    )
    first = "c_1,0,50,20,1,6,-0.5\nc_1,0.1,50,30,2,,\n"
    second = "c_2,0,40,20,1,8,0.7\nc_2,0.1,20,30,2,,\n"
    put("msp-conversation", header + first.replace("c_1", "c_3"), "development")
    put("msp-conversation", header + first + second)
    report = audit(tmp_path)
    for expected in (
        "Arousal never changes in c_1",
        "Dominance stays within",
        "(alpha under 0) in c_1",
        "resampled apart",
        "conversations in both development and final: c.",
    ):
        assert expected in alerts(report)
    assert rows(report, "Rater") == [("Arousal", "2", "6 to 8", "0.100", "0.100", "-0.500")]
    assert rows(report, "Values")[0] == ("Arousal", "40.00", "12.25", "20.00", "50.00")


def test_captions_are_audited_without_models(put, tmp_path):
    track = built_in("emotiontalk-caption")
    labels = demo_labels(track, size=4)
    labels = pd.concat([labels, labels[labels["dimension"] == "overall"][:1]])
    put(track.name, labels.to_csv(index=False), settings="model_metrics: [bertscore]")
    report = audit(tmp_path)
    assert not any("bertscore" in row[0] for row in rows(report, "Constant"))
    repeats = labels[labels["dimension"] == "overall"].duplicated(["id", "caption"]).sum()
    assert f"overall that repeat another of their item: {repeats}." in alerts(report)


def test_a_flat_line_for_each_recording(tmp_path):
    track = built_in("msp-conversation")
    write_labels(track, demo_labels(track), tmp_path / "development")
    report = audit(tmp_path)
    assert re.search(r"flat line .* 0\.86 on msp_ccc.* Report msp_ccc_per_part", alerts(report))
    assert rows(report, "Constant")[-1][3] == "0.0000"


RATINGS = """
id: [clip]
targets: {rating: {type: number}}
scores: {error: {metric: mae}, ratio: {formula: 1 / r}, r: {metric: pearson}}
"""


def test_a_declared_track_whose_headline_is_an_error(put, tmp_path):
    lines = [f"c{n},{n % 4},s{n}\n" for n in range(12)]
    header = "clip,rating,Speaker\n"
    put(
        "ratings", header + "".join(lines[:2]).replace("s", "S"), "development", declaration=RATINGS
    )
    put("ratings", header + "".join(lines), declaration=RATINGS)
    report = audit(tmp_path)
    assert rows(report, "Constant")[0][:2] == ("error (lower is better)", "1.0000")
    assert "on error" not in alerts(report)
    assert "The constant entry gets no value for ratio" in alerts(report)
    assert "subjects in both development and final: s0 and s1." in alerts(report)
    assert "items in both development and final: 2." in alerts(report)


def test_a_namesake_of_a_built_in_track_gets_none_of_its_hooks(put, tmp_path):
    put("megc-str", "clip,rating\nanger1,1\nfear2,2\n", "test", declaration=RATINGS)
    assert "name an emotion" not in alerts(audit(tmp_path))


def test_the_challenges_settings_count(put, tmp_path):
    put("megc-str", "dataset,subject,video,onset,offset,emotion\ncas,1,a,0,9,negative\n")
    settings = "affectbench: {settings: {megc-str: {first_frame: 1}}}"
    (tmp_path / "competition.yaml").write_text(settings)
    assert "before the first frame" in alerts(audit(tmp_path))


def test_the_page_and_the_terminal_are_private_and_keep_names_as_text(cli, put, tmp_path):
    name = "<b>[/red]\x1b[2J fear"
    put("megc-str", f"dataset,subject,video,onset,offset,emotion\ncas,1,{name},1,9,negative\n")
    result = cli("audit", "--data", tmp_path, "--output", tmp_path / "report")
    page = (tmp_path / "report" / "audit.html").read_text("utf-8")
    assert result.exit_code == 0 and "PRIVATE" in result.output and "PRIVATE" in page
    assert "<b>[/red]\\x1b[2J" in result.output and "&lt;b&gt;[/red]" in page
    assert "1 row in 1 group" in page and "With 1 group," in page
    assert "<b>" not in page and not re.search(r'(src|href)="http', page)


def test_folders_that_cannot_be_audited(cli, put, tmp_path):
    put(RECOGNITION, "id,emotion,sentiment\na,elated,1\n")
    result = cli("audit", "--data", tmp_path / "final")
    assert result.exit_code == 3 and "folder above" in result.output
    result = cli("audit", "--data", tmp_path, "--output", tmp_path / "report")
    assert result.exit_code == 3 and "line 2" in result.output and "elated" not in result.output
    assert not (tmp_path / "report").exists()


def test_the_references_and_items_that_the_word_list_covers_are_counted(put, tmp_path):
    declaration = "id: [id]\ntargets: {says: {type: text}}\nscores: {s: {metric: emotion_overlap}}"
    put("own", "id,says\na,A door\na,Glad\nb,难过\nc,Not sad\n", declaration=declaration)
    report = audit(tmp_path)
    assert rows(report, "Words of emotion") == [
        ("says", "built-in", "2 of 4 (50%)", "2 of 3 (67%)")
    ]
    assert "covers only 2 of 3" in alerts(report)
    assert "not the best" not in alerts(report)


ASKED = """
id: [id]
public: [question]
targets:
  answer: {type: text}
  said: {type: class, classes: ["yes", "no"], from: answer, question: Is *}
scores: {rouge: {metric: rouge_1, target: answer}, acc: {metric: accuracy, target: said}}
"""


def test_a_hedge_beats_a_sentence_unless_the_answer_is_read_as_a_class(put, tmp_path):
    text = "id,question,answer\na,Is it?,Yes.\nb,Is it?,no\nc,Is it?,no\nd,What?,a frown\n"
    put("asked", text, declaration=ASKED)
    report = audit(tmp_path)
    # Of two words one is right, for an F1 of 2/3; of four, for 2/5.
    assert [row[1:] for row in rows(report, "Hedging")] == [
        ("1.0000", "1.0000"),
        ("0.5500", "0.4000"),
        ("0.7500", "0.6667"),
        ("0.7500", "0.6667"),
    ]
    assert '"yes no" for 3 yes-or-no questions and all else right, an entry scores 0.750' in alerts(
        report
    )
    (tmp_path / "final/asked/settings.yaml").write_text("headline: acc")
    assert '"yes no"' not in alerts(audit(tmp_path))


@pytest.mark.parametrize("target", ["{type: set}", "{type: labels, columns: [p, q, r, s]}"])
def test_an_entry_that_names_every_class(put, tmp_path, target):
    lines = [
        f"{n},{'pqrs'[n % 4]},{','.join('01'[n % 4 == at] for at in range(4))}" for n in range(400)
    ]
    declaration = f"id: [id]\ntargets: {{t: {target}}}\nscores: {{f1: {{metric: micro_f1}}}}"
    put("tags", "\n".join(["id,t,p,q,r,s", *lines]), declaration=declaration)
    report = audit(tmp_path)
    assert rows(report, "Hedging") == [("f1", "0.4000")]
    assert "names every class for every item scores 0.40" in alerts(report)


def test_findings_come_worst_first_and_alike_ones_together(put, tmp_path):
    for phase, shift in ("a", 0), ("b", 0), ("c", 1):
        lines = "".join(f"c{n},{n + shift}\n" for n in range(6))
        put("ratings", "clip,rating\n" + lines, phase, declaration=RATINGS)
    found = {finding.first.title: finding for finding in audit(tmp_path).findings}
    names = [finding.first.severity.name for finding in found.values()]
    assert list(dict.fromkeys(names)) == ["LEAK", "FAULT", "WEAKNESS", "NOTE"]
    assert list(found["Items are in two phases"].cases) == [
        "ratings: items in both a and b: 6. For example: c0."
    ]
    assert len(found["Two phases use the same ids"].cases) == 2
    assert list(found["Few groups"].cases.values()) == [["a/ratings", "b/ratings", "c/ratings"]]


def test_an_alert_needs_a_reason_and_an_action_and_keeps_its_example_from_bundle():
    with pytest.raises(ValueError, match="what to do"):
        Alert(Severity.NOTE, "Title", "What.", why="Why.", action="")
    alert = Alert(Severity.NOTE, "Title", "What.", why="Why.", action="Act.", example="secret")
    assert str(alert) == "What. Act."


def test_the_plots_show_the_counts(put, tmp_path):
    put(RECOGNITION, utterances("G00001", ["01", "02"]))
    put("ratings", "clip,rating\na,1\nb,1\nc,2\nd,4\n", declaration=RATINGS)
    report = audit(tmp_path)
    (plot,) = (plot for section in report.chapters[-1].sections for plot in section.histograms)
    assert (plot.axis.low, plot.axis.high, plot.counts) == (0.5, 4.5, [2, 1, 0, 1])
    bars = dict(re.findall(r'<span>([\d.]+%)</span><svg.*? width="([\d.]+)%"', page(report)))
    longest = max(float(share[:-1]) for share in bars)
    assert float(bars["60.0%"]) == pytest.approx(100 * 60 / longest, abs=0.1)
