import html
import re
from dataclasses import replace

import pytest

import affectbench
from affectbench.problems import Findings
from affectbench.track import Score
from affectbench.worker.report import Row, failure_page, result_page, rows_of

HOSTILE = "<img src=x onerror=alert(1)>开心" + "W" * 80
TRACE = "Conversation_part,Central_Time,Arousal,Valence,Dominance\np,0,20,30,40\np,0.1,50,60,70\n"


@pytest.fixture(scope="module")
def result(checkout):
    return affectbench.score(
        checkout / "starting_kit/examples", checkout / "reference_data/development"
    )


@pytest.fixture(scope="module")
def rejection():
    findings = Findings()
    for line in range(2, 1202):
        findings.add("A bad label", "Use <b>sad</b>.", file=HOSTILE, line=line, value=HOSTILE)
    findings.add("A stray file", "Rename it.", file="笔记.xlsx", column=HOSTILE, warning=True)
    return affectbench.Rejected(findings.problems, findings.warnings)


def words(page):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.DOTALL))


def test_every_score_is_shown_once_with_its_title_and_interval(result):
    page = result_page(result)
    rows = dict(re.findall(r'<tr id="(\w+)"(.*?)</tr>', page, re.DOTALL))
    assert page.count("<tr id=") == len(rows) and {"overall", *rows} == set(result.scores)
    for scored in result.tracks.values():
        for key, title in ((row.score.key, row.score.title) for row in rows_of(scored, result)):
            low, high = result.intervals[key]
            assert title in rows[key] and f">{result.scores[key]:.4f}<" in rows[key]
            assert f"{low:.4f} to {high:.4f}" in rows[key]
    assert f"Overall{result.scores['overall']:.4f}" in words(page)
    assert result.signature in words(page)


def test_a_datasets_score_follows_the_pooled_one(result):
    keys = [row.score.key for row in rows_of(result.tracks["megc-str"], result)]
    assert keys[:4] == ["str_strs", "str_strs_cas", "str_strs_samm", "str_spotting_f1"]


def test_a_bar_spans_its_scores_own_range():
    row = Row(Score("ccc", "CCC", "", low=-1), 0.5, None)
    assert [row.percent(value) for value in (-1.2, 0, 0.5, 1)] == [0, 50, 75, 100]


def test_demo_is_said_of_demo_labels_only(result):
    assert "DEMO" in words(result_page(result))
    assert "DEMO" not in result_page(replace(result, demo=False))


def test_the_page_names_no_item(result):
    page = result_page(result)
    for scored in result.tracks.values():
        names = scored.reference.manifest.items.select_dtypes(exclude="number").stack().unique()
        assert not [name for name in names if len(name) > 8 and name in page]


def test_a_lone_track_with_one_group_has_no_overall_and_no_band(bench):
    page = result_page(bench.labels("msp-conversation", TRACE).put("a.csv", TRACE).result())
    assert "Overall" not in page and 'class="interval"' not in page
    assert "may be too narrow" in page


def test_a_rejection_gives_places_counts_and_each_fix_once(rejection):
    page = failure_page(rejection)
    text = words(page)
    assert f"{HOSTILE}, line 2, value {HOSTILE}" in text
    assert "(1,200 times)" in text and "and 1,195 more" in text
    assert text.count("Fix: Use <b>sad</b>.") == 1 and "笔记.xlsx" in text
    assert "<img" not in page


def test_the_organizers_fault_is_not_blamed_on_the_entry():
    page = failure_page(affectbench.OrganizerError("<labels.csv> is missing."))
    assert "not in your entry" in page and "&lt;labels.csv&gt; is missing." in page


@pytest.mark.slow
def test_the_report_in_a_browser(result, rejection, browser, tmp_path):
    pages = {
        "result": result_page(replace(result, warnings=rejection.warnings)),
        "rejection": failure_page(rejection),
    }
    tab = browser.new_page()
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    for width in (1100, 320):
        tab.set_viewport_size({"width": width, "height": 700})
        for name, page in reversed(pages.items()):
            # A file has no charset header, as on Codabench.
            (path := tmp_path / f"{name}.html").write_text(page, "utf-8")
            requests.clear()
            tab.goto(path.as_uri())
            assert requests == [path.as_uri()]
            assert tab.locator("script, img").count() == 0
            assert HOSTILE in tab.inner_text("body")
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        bar, band, point = (
            tab.locator(f"#msp_ccc .{part}").bounding_box() for part in ("bar", "interval", "point")
        )
        drawn = band["x"], point["x"] + point["width"] / 2, band["x"] + band["width"]
        low, high = result.intervals["msp_ccc"]
        values = [2 * (x - bar["x"]) / bar["width"] - 1 for x in drawn]
        assert bar["width"] > 80
        assert values == pytest.approx([low, result.scores["msp_ccc"], high], abs=0.01)
