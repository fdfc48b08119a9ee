"""Pages as an organizer edits them."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from affectbench import OrganizerError
from affectbench.declarations.catalogue import built_in
from affectbench.reference import Manifest
from affectbench_toolkit.bundle.pages import render, render_terms
from affectbench_toolkit.challenge.overlay import Overlay
from plans import plan_for


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "pages").mkdir()
    return plan_for("msp-conversation", folder=tmp_path)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("{{ prize }}", "'prize' is undefined"),
        ("{{ 1 + }}", "unexpected"),
        ("{% endif %}", "unknown tag 'endif'"),
        ("{{ phases[7].name }}", "no element 7"),
        ("## Prizes {#prizes}\nText", "starts a comment"),
        ("## Prizes {#prizes}\nText {# a comment #}", "starts a comment"),
        ("{# never closed\nText", "starts a comment"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ 1 | shout }}", "No filter named 'shout'"),
        ('{% include "pages/prizes.md" %}', "there is no file pages/prizes.md"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(plan, fault, cause):
    (plan.overlay.folder / "pages/terms.md").write_text(f"# Terms\n\n{fault}\n")
    with pytest.raises(OrganizerError, match=f"pages/terms.md, line 3: .*{cause}"):
        render_terms(plan)


def test_a_fault_in_a_tracks_part_is_blamed_on_the_tracks_file(plan):
    text = "# Track\n{% macro rules() %}\n{{ oops }}\n{% endmacro %}\n"
    (plan.overlay.folder / "pages/msp-conversation.md").write_text(text)
    with pytest.raises(OrganizerError, match=r"pages/msp-conversation.md, line 3: 'oops'"):
        render(plan, "pages/rules.md")


def test_plain_markdown_from_notepad_passes_unchanged(plan):
    (plan.overlay.folder / "pages/terms.md").write_bytes(
        "# 条款\r\n\r\n$x_{1}$\r\n".encode("utf-8-sig")
    )
    assert render_terms(plan) == "# 条款\n\n$x_{1}$\n"


@pytest.mark.parametrize(
    "text",
    ["$500 and $250", "$5-$10", "500$ or 250$", "$ 500 and $ 250", "500 $ and 250 $", "US$5/US$6"],
)
def test_amounts_of_money_stay_text(plan, text):
    (plan.overlay.folder / "pages/terms.md").write_text(f"{text} for the best $F_1$")
    assert render_terms(plan) == text.replace("$", "&#36;") + " for the best $F_1$\n"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$2x$, $ a + b $ and $$\n1 + 1\n$$", None),
        ("```sh\necho $A $B\n```", None),
        ("`$A` and `$B`", "<code>&#36;A</code> and <code>&#36;B</code>"),
        (r"\$5", "&#36;5"),
        ("{% raw %}{#prizes}{% endraw %}{# {{ old }} #}", "{#prizes}"),
    ],
)
def test_formulas_and_code_keep_their_meaning(plan, text, shown):
    (plan.overlay.folder / "pages/terms.md").write_text(text)
    assert render_terms(plan) == f"{shown or text}\n"


def test_another_encoding_is_named_as_the_cause(plan):
    (plan.overlay.folder / "pages/terms.md").write_bytes("# 条款".encode("gb18030"))
    with pytest.raises(OrganizerError, match=r"pages/terms.md.*Save it as UTF-8"):
        render_terms(plan)


def test_a_title_that_another_row_mentions_still_has_its_row_in_the_overview(plan):
    meld = Manifest(built_in("meld"), pd.DataFrame())
    text = "{% macro summary() %}\n| Faces | Unlike TITLE | F1 |\n{% endmacro %}"
    (plan.overlay.folder / "pages/megc-str.md").write_text(text.replace("TITLE", meld.track.title))
    plan = plan_for("megc-str", folder=plan.overlay.folder)
    plan.phases[0].manifests["meld"] = meld
    rows = re.findall(r"^\| (Faces|MEGC|MELD)", render(plan, "pages/overview.md"), re.MULTILINE)
    assert rows == ["Faces", "MELD"]


def test_a_track_without_a_page_still_has_its_row_in_the_overview(plan):
    plan = replace(plan, overlay=Overlay(plan.overlay.folder, ["pages/msp-conversation.md"]))
    assert "---|\n| MSP-Conversation continuous attributes |" in render(plan, "pages/overview.md")
