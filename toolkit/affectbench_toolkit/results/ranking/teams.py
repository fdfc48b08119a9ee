"""Team names: where they come from, and how they survive a spreadsheet."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from affectbench.reading.table import fold
from affectbench_toolkit.showing.cells import as_cell

_JOINERS = "\u200c\u200d"


def tidy(name: str) -> str:
    """A name on one line, in one Unicode form, with control characters spelled out."""
    words = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in words)


def team_name(entry: Path) -> str:
    """The name of an entry's folder, or of its file without the extension."""
    # Not `resolve`: a link's own name counts, but `.` needs its folder's.
    path = Path(os.path.abspath(entry))  # noqa: PTH100
    return tidy(path.name if path.is_dir() else path.stem) or repr(path.name)


def from_cells(cells: Iterable[str], teams: Iterable[str]) -> list[str]:
    """The teams that cells name, whether or not a spreadsheet saved them in between."""
    ours = {as_cell(team): team for team in teams}
    # Some spreadsheets drop the apostrophe, and Excel takes UTF-8 for the system's code page.
    known = {team: team for team in ours.values()} | ours
    for page in ("cp1252", "gb18030"):
        known = {tidy(c.encode().decode(page, "replace")): t for c, t in ours.items()} | known
    names = [known.get(cell, cell.removeprefix("'")) for cell in map(tidy, cells)]
    # A name retyped in other letter case is the same team, unless that could be someone else.
    today = set(ours.values())
    alike = Counter(map(fold, [*today, *set(names)]))
    retyped = {fold(team): team for team in today - set(names) if alike[fold(team)] == 2}
    return [retyped.get(fold(name), name) for name in names]
