"""The manual says what the product does."""

import doctest
import re

import pytest

from affectbench import limits
from affectbench.declarations.catalogue import catalogue
from affectbench.metrics.registry import METRICS

PACKAGES = ("scoring_program/affectbench/", "toolkit/affectbench_toolkit/")


def test_the_api_examples_run(checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    result = doctest.testfile("docs/api.md", module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


def test_every_track_is_documented(checkout):
    page = (checkout / "docs/tracks.md").read_text("utf-8")
    for track in catalogue().values():
        assert f"`{track.name}`" in page
        assert f"`{track.headline.key}`" in page


def test_the_default_page_explains_every_metric(checkout):
    page = (checkout / "pages/shared/metrics.md").read_text("utf-8")
    assert all(f'"{metric.topic}"' in page for metric in METRICS.values() if metric.topic)
    # The metrics of intervals share one passage, and those with a model have only their `about`.
    plain = [name for name, m in METRICS.items() if not m.model and "intervals" not in m.countings]
    assert [name for name in plain if not METRICS[name].explained] == []


def test_each_limit_is_documented_in_its_own_row(checkout):
    rows = {
        "UNZIPPED_BYTES": "An entry, unzipped",
        "FILES": "Files",
        "FOLDER_DEPTH": "Nested folders",
        "ROWS": "Rows of a trace, or of labels",
        "USUAL_ROWS": "Rows of other tracks, or twice the manifest's if that is more",
        "JSON_RECORDS": "The same, for a track whose file is JSON Lines",
        "COLUMNS": "Columns",
        "CELLS": "Cells",
        "LINE_LENGTH": "Bytes in a line, or characters in a JSON record",
        "JSON_BYTES": "A JSON file",
        "JSON_DEPTH": "Levels of JSON",
        "WORKBOOK_BYTES": "A workbook, unzipped",
        "WORKBOOK_CELLS": "Cells in a workbook",
        "WORKBOOK_CHARACTERS": "Characters in a workbook",
        "TABLE_MEMORY_BYTES": "A file plus its texts in memory",
        "TEXT_LENGTH": "Characters in a text, unless the track sets fewer",
        "WORDS": "Words in a set",
        "BREAKDOWN_VALUES": "Values of a breakdown",
    }
    section = (checkout / "docs/entries.md").read_text("utf-8").partition("## Limits")[2]
    stated = dict(re.findall(r"^\| (.+) \| (\d.*) \|$", section.partition("\n## ")[0], re.M))
    assert stated == {
        rows[name]: f"{limit // 10**6} MB" if name.endswith("BYTES") else f"{limit:,}"
        for name, limit in vars(limits).items()
        if name.isupper()
    }


def test_links_lead_somewhere(checkout):
    for page in [*checkout.glob("*.md"), *checkout.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = page.parent / (name or page.name)
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{page.name}: {name}#{anchor}"


@pytest.mark.parametrize("page", ["contributor-guide.md", "architecture.md"])
def test_the_files_named_for_contributors_exist(checkout, page):
    paths = re.findall(r"`([\w./]+(?:/|\.py|\.md))`", (checkout / "docs" / page).read_text("utf-8"))
    roots = [checkout / root for root in ("", *PACKAGES)]
    assert paths
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_the_architecture_names_every_part_of_a_package(checkout, package):
    page = (checkout / "docs/architecture.md").read_text("utf-8")
    table = page.partition(f"| In `{package}` |")[2].partition("\n\n")[0]
    modules = {path.name for path in (checkout / package).glob("*.py")}
    parts = {f"{path.parent.name}/" for path in (checkout / package).glob("*/__init__.py")}
    named = re.findall(r"`([\w./]+)`", " ".join(re.findall(r"^\|([^|]+)", table, re.M)))
    assert set(named) == (modules | parts) - {"__init__.py"} and len(modules) <= 8
