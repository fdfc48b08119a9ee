"""The report shows what a constant answer scores, where that tells no single label."""

import pandas as pd
import pytest

import affectbench
from affectbench.stats.guesses import constant, public_constant_score
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.scorer import Entry


@pytest.mark.filterwarnings("ignore:The labels lack")
@pytest.mark.parametrize(
    ("classes", "settings", "expected"),
    [
        ("N" * 30 + "A" * 10, {}, (2 * 30 / 70) / 2),
        ("N" * 30 + "A" * 10, {"show_constant": False}, None),
        ("N" * 15 + "A" * 5, {}, None),
        ("N" * 40, {}, None),
    ],
)
def test_the_constants_score_is_public_only_where_it_tells_no_label(classes, settings, expected):
    labels = pd.DataFrame({"FileName": range(len(classes)), "EmoClass": list(classes)})
    (loaded,) = affectbench.load(
        labels, track="msp-podcast-categorical", settings=settings
    ).values()
    assert public_constant_score(loaded) == pytest.approx(expected)


@pytest.mark.parametrize("track", ["emotiontalk-recognition", "megc-vqa", "msp-conversation"])
def test_it_is_what_that_entry_would_score(checkout, track):
    loaded = affectbench.load(checkout / "reference_data/development", track=track)
    scores = affectbench.score(constant(loaded[track]), loaded, intervals=False).scores
    assert public_constant_score(loaded[track]) == pytest.approx(scores["overall"])


@pytest.mark.parametrize("is_shown", [True, False])
def test_the_report_shows_it_unless_the_organizer_turns_it_off(bench, cli, tmp_path, is_shown):
    rows = "FileName,EmoClass\n" + "".join(f"{n},{'NNNA'[n % 4]}\n" for n in range(40))
    bench.labels("msp-podcast-categorical", rows, show_constant=is_shown).put("a.csv", rows)
    cli("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    report = (tmp_path / "out/detailed_results.html").read_text("utf-8")
    assert ("0.429" in report or "0.4286" in report) == is_shown


def test_the_report_and_the_audit_answer_each_question_alike(checkout):
    (loaded,) = affectbench.load(checkout / "reference_data/development", track="megc-vqa").values()
    audited = Entry.of(loaded, entries.constant(loaded, entries.perfect(loaded)))
    assert public_constant_score(loaded) == audited.scores(["vqa_score"])["vqa_score"]
    assert public_constant_score(loaded) == pytest.approx(0.31, abs=0.01)


def test_a_headline_of_few_items_among_many_shows_no_constant(bench):
    rows = "id,part,v\n" + "".join(f"{n},{'ab'[n < 4]},{n}\n" for n in range(40))
    score = "{metric: mae, where: part == 'b'}"
    bench.declare(f"id: [id]\ntargets: {{v: {{type: number}}}}\nscores: {{e: {score}}}", rows)
    assert public_constant_score(affectbench.load(bench.reference)["own"]) is None
