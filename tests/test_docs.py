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


def test_every_track_file_and_limit_is_documented(checkout):
    tracks, entries = (
        (checkout / f"docs/{n}.md").read_text("utf-8") for n in ("tracks", "entries")
    )
    for track in catalogue().values():
        assert f"`{track.name}`" in tracks
        assert f"`{track.headline.key}`" in tracks
        assert all(f"{file.max_rows:,}" in entries for file in track.files)
    for name, limit in vars(limits).items():
        if name.isupper():
            assert (f"{limit // 10**6} MB" if "BYTES" in name else f"{limit:,}") in entries, name


def test_links_lead_somewhere(checkout):
    for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
