import html
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt

from affectbench import limits
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench_toolkit.bundle.pages import render, render_pages, render_terms
from affectbench_toolkit.bundle.pages.markdown import FILTERS, prose
from affectbench_toolkit.commands import gate
from plans import plan_for

TRACKS = {name: built_in(name) for name in FIRST_SEVEN}


def pages_of(plan):
    return {Path(file).stem: text for file, text in render_pages(plan).items()}


@cache
def own_pages(*names):
    return pages_of(plan_for(*names))


def track_page(name, **settings):
    return render(plan_for(name, settings=settings), f"pages/{name}.md")


@pytest.mark.parametrize("name", TRACKS)
def test_a_tracks_page_states_its_declaration(name):
    track, page = TRACKS[name], own_pages(name)[name]
    for file in track.files_for():
        assert f"`{file.name}`" in page and f"{file.max_rows:,}" in page
        assert all(f"`{c.name}`" in page and prose(c.about) in page for c in file.columns)
    assert f"`{track.headline.key}`" in page
    assert "Worked example" in page and "$$" in page


def test_the_pages_examples_of_answers_show_what_its_rules_say(checkout):
    environment = Environment(loader=FileSystemLoader(checkout), trim_blocks=True)
    environment.filters |= FILTERS

    def readings(name):
        section = environment.get_template("pages/shared/answers.md").render(track=built_in(name))
        return [cell for cell in re.findall(r"(?m)\| ([^|]+) \|$", section) if cell != "Read as"]

    def of(a, b):
        return [*[f"`{a}`"] * 4, f"`{b}`", f"`{b}`", f"`{a}`", *["Wrong"] * 3]

    assert "How an answer is read" in own_pages("megc-vqa")["megc-vqa"]
    assert readings("megc-vqa") == of("negative", "surprise")
    assert readings("megc2026-lvqa") == [
        *of("micro-expression", "macro-expression"),
        *["3", "3", "3", "1", "1", "3, with a warning", "0, with a warning"],
        *["`calm`, `tense`", "`calm`", "`tense`"],
    ]


@pytest.mark.parametrize("name", TRACKS)
def test_a_tracks_bundle_names_no_other_track(name):
    pages = own_pages(name)
    text = "\n".join(pages.values())
    for other in TRACKS.values():
        if other.name != name:
            assert not any(
                word in text for word in (other.title, other.name, other.files_for()[0].name)
            )
    assert "not the official site" in pages["overview"]
    assert "DEMO." not in text and "Overall" not in text
    assert all("\n## " in pages[general] for general in ("data", "citations"))


@pytest.mark.parametrize("name", ["all", *TRACKS])
def test_every_bundle_has_a_small_logo_with_its_source(checkout, name):
    logo = checkout / "logos" / f"{name}.png"
    assert logo.read_bytes().startswith(b"\x89PNG") and logo.stat().st_size < 50_000
    assert logo.with_suffix(".svg").is_file()


def test_pages_come_through_codabenchs_markdown_whole():
    """The site lifts out code blocks, then formulas, and only then reads Markdown."""
    for name, page in own_pages(*TRACKS).items():
        page = re.sub(r"```\w*\n.*?```", "CODE", page, flags=re.DOTALL)
        page = re.sub(r"\$\$[\s\S]+?\$\$|\$[^$\n]+?\$", "FORMULA", page)
        shown = MarkdownIt().enable("table").render(page.partition("<style>")[0])
        assert not re.search(r"[$|`]|\*\*|\{[{%#]|\\(?!boxed)[a-z]+", shown), name


def test_what_tracks_share_is_said_once():
    headings = re.findall(r"^## .*", own_pages(*TRACKS)["data"], re.MULTILINE)
    assert "## EmotionTalk" in headings and len(set(headings)) == len(headings)


def test_every_limit_on_entries_is_stated():
    text = "\n".join(own_pages(*TRACKS).values())
    # A track's own page states the first two in a sentence. The last is not about entries.
    elsewhere = ("TEXT_LENGTH", "WORDS", "BREAKDOWN_VALUES")
    for name, value in vars(limits).items():
        if name.isupper() and name not in elsewhere:
            stated = f"{value // 10**6:,} MB" if name.endswith("BYTES") else f"{value:,}"
            assert f"| {stated} |" in text, name


def test_a_tracks_pages_show_its_own_leaderboard_and_headline():
    plan = plan_for(name := "emotiontalk-recognition")
    assert plan.board["columns"][plan.board["primary_index"]]["key"] == "rec_acc"
    assert "ranked by **Mean accuracy**" in own_pages(name)[name]


def test_the_conversation_page_warns_of_flat_lines_and_of_tuned_encoders():
    page = " ".join(own_pages("msp-conversation")["msp-conversation"].replace(">", "").split())
    assert "a flat line at each part's true mean scores high. `msp_ccc_per_part`" in page
    assert "tuned on emotion data are against the rules" in page


def test_dates_and_quotas_come_from_the_competition():
    phase = {"end": "2031-03-02 11:59:00", "max_submissions_per_day": 7, "max_submissions": None}
    plan = plan_for("megc-str", phase=phase)
    assert "| 2 March 2031, 11:59 |" in render(plan, "pages/overview.md")
    assert "| Development | 7 | No limit |" in render(plan, "pages/rules.md")


def test_demo_gate_and_code_entries_are_mentioned_only_when_on():
    plan = plan_for("msp-conversation", demo=True, gate=True, code_entries=True)
    on, off = pages_of(plan), own_pages("msp-conversation")
    days = next(option.default for option in gate.run.params if option.name == "days")
    for page, words in [
        ("overview", "**DEMO.**"),
        ("msp-conversation", "**DEMO.**"),
        ("rules", f"one entry in {days} days"),
        ("submitting", "def predict("),
    ]:
        assert words in on[page] and words not in off[page]
    assert "DEMO" in render_terms(plan)


def test_spotting_settings_reach_the_page():
    default = own_pages("megc-str")["megc-str"]
    assert "have not said whether" in default and "uses **`strict`**" in default
    page = track_page("megc-str", first_frame=0, protocol="strs-2024", analysis_classes=["joy"])
    assert "first frame is number 0" in page and "uses **`strs-2024`**" in page
    assert "one of\n`joy`." in page and "one to one" not in page


def test_a_setting_that_differs_by_phase_is_pointed_out():
    plan = plan_for("megc-str", settings={"first_frame": 1})
    early = plan.phases[0].manifests["megc-str"]
    changed = replace(
        early, track=replace(early.track, settings={**early.settings, "first_frame": 0})
    )
    plan.phases[0].manifests["megc-str"] = changed
    assert "In the phase Development, `first_frame` is `0`" in render(plan, "pages/megc-str.md")


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        # Four hits of five; precision (1/2 + 1 + 0) / 3 and recall 2/3 give 4/7.
        ("megc-str", f"STRS is **{0.8 * 4 / 7:.4f}**"),
        ("megc-vqa", f"UF1 is {(4 / 5 + 2 / 3) / 2:.4f} and UAR is {(2 / 3 + 1) / 2:.4f}"),
        ("msp-conversation", f"by 20 | {2 * 125 / (125 + 125 + 20**2):.4f} |"),
        ("emotiontalk-recognition", f"mean, **{(3 / 5 + 3 / 4 + 3 / 4) / 3:.4f}**"),
        # The page's formulas, for seven of eight characters in one run.
        ("emotiontalk-caption", f"| {0.5**0.25:.4f} | 0.8750 | {7 / 8 * (1 - 0.5 / 7**3):.4f} |"),
    ],
)
def test_worked_examples_agree_with_the_formulas(name, figure):
    assert figure in own_pages(name)[name]


@pytest.mark.parametrize("name", [name for name in TRACKS if name.startswith("emotiontalk")])
def test_emotiontalk_pages_admit_that_the_labels_are_public(name):
    assert "rests on trust" in own_pages(name)[name]


def test_model_metrics_are_called_adaptations_where_they_are_on():
    name = "emotiontalk-caption"
    page = track_page(name, model_metrics=["spider", "fense"])
    assert "**adaptations**" in page and "`cap_spider`" in page and "dependency parse" in page
    assert "adaptations" not in own_pages(name)[name]


def test_the_organizers_values_stay_text():
    title = "$5 or $6 <img src=x> *big* | `prize` [a](b)"
    plan = plan_for("megc-str", settings={"analysis_classes": ["a|$b$", "<i>"]})
    plan.competition["title"] = title
    heading = render(plan, "pages/overview.md").splitlines()[0]
    assert "$" not in heading
    assert MarkdownIt().render(heading) == f"<h1>{html.escape(title)}</h1>\n"
    page = render(plan, "pages/megc-str.md")
    assert "<i>" not in page and "$b$" not in page
