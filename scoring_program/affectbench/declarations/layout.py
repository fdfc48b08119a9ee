"""The key `layout`."""

from affectbench.files.yaml_file import Field
from affectbench.reading.columns import plain, spellings
from affectbench.reading.formats import format_of
from affectbench.reading.layout import MOST_SKIPPED, Layout
from affectbench.reading.lists import with_lists
from affectbench.reading.nested import key_column
from affectbench.track import Track


def declared_layout(place: Field) -> Layout:
    """Without the key, one that changes nothing."""
    place.entries(Layout.signed)
    skip = place.at("skip").number(0)
    if skip % 1 or not 0 <= skip <= MOST_SKIPPED:
        place.at("skip").fail(f"write a whole number from 0 to {MOST_SKIPPED}.")
    header = tuple(field.text() for field in place.at("header").items())
    if len(set(map(plain, header))) < len(header):
        place.at("header").fail("give each column a name of its own.")
    rename, extract, made = (
        tuple((name, field.text()) for name, field in place.at(key).entries().items())
        for key in ("rename", "extract", "set")
    )
    return Layout(int(skip), place.at("rows").text(""), header, rename, extract, made)


def check_layout(place: Field, track: Track) -> None:
    """Stop at a layout that no entry could meet."""
    layout, columns = track.layout, with_lists(track.entry_columns)
    if not layout:
        return
    place.attempt(layout.check, columns)
    if layout.rows and any(format_of(file.name) != ".jsonl" for file in track.files_for()):
        place.at("rows").fail("this is a path in JSON, so `file` must end in .json or .jsonl.")
    asked = layout.asked(columns, ["file"])
    given = {plain(name) for name in (*layout.header, *map(key_column, layout.steps))}
    # A named step may have further columns beside it.
    is_complete = layout.header and all(key_column(s) or s == "*" for s in layout.steps)
    for column in (column for column in asked if is_complete and not column.optional):
        if given.isdisjoint([*spellings([column]), plain(column.list_field or column.name)]):
            place.at("header").fail(f"this lacks {column.name}, and no other step makes it.")
    needed = [column for column in columns if column.holds_list or not column.optional]
    is_flat = not (layout.rows or layout.header) and layout != Layout(layout.skip)
    if is_flat and all(plain(c.name) in spellings(asked) for c in needed):
        place.fail("a file in this layout has the track's own columns, so it would be read as is.")
    made = {*layout.origins(columns), *(c.name for c in columns if layout.makes(c))}
    for column in (c for c in columns if not c.optional and c.name not in made):
        place.at("rename").fail(f"this renames {column.name}, and no step makes it again.")
