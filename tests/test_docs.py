"""The manual says what the product does."""

import doctest
import re

from affectbench import limits
from affectbench.catalogue import catalogue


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
    for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
