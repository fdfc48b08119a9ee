"""`pages/README.md` says exactly which names a template may use."""

import re

import pytest

from affectbench import OrganizerError
from affectbench_toolkit.bundle.pages import facts, render
from affectbench_toolkit.bundle.pages.fields import FIELDS
from plans import CHECKOUT, plan_for


def documented(table, column):
    """The names in each row of a table."""
    text = (CHECKOUT / "pages/README.md").read_text("utf-8")
    rows = text.partition(f"| {table} |")[2].partition("\n\n")[0].splitlines()[2:]
    return [sorted(re.findall(r"`(\w+)[`(]", row.split("|")[column])) for row in rows]


def test_the_documented_names_are_the_offered_ones():
    plan = plan_for("megc-str")
    general = facts.of_bundle(plan)
    assert set().union(*documented("In every file", 1)) == {*general, "parts", "defines"}
    assert set().union(*documented("In a track's file", 1)) == {*facts.of_track(plan, "megc-str")}
    fields = [names.split() for names in FIELDS.values()]
    fields += [general[name] for name in ("limits", "metrics", "statistics")]
    assert sorted(documented("After a dot", 2)) == sorted(map(sorted, fields))


@pytest.mark.parametrize("kind", FIELDS)
def test_every_offered_field_exists(kind):
    def names(kind):
        own = {*dir(kind), *getattr(kind, "__annotations__", ())}
        return own.union(*map(names, kind.__subclasses__()))

    assert set(FIELDS[kind].split()) <= names(kind)


@pytest.mark.parametrize(
    "use",
    [
        "tracks[0].folder",
        "tracks[0]['folder']",
        "tracks | map(attribute='folder') | join",
        "statistics.np",
    ],
)
def test_an_internal_name_is_refused(tmp_path, use):
    (tmp_path / "page.md").write_text(f"{{{{ {use} }}}}")
    with pytest.raises(OrganizerError, match=r"page.md, line 1: .* has no attribute"):
        render(plan_for("megc-str", folder=tmp_path), "page.md")
