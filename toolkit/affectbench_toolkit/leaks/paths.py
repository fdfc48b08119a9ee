"""What a file's path says, and how to list many paths."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import PurePosixPath

from affectbench.problems import printable
from affectbench_toolkit.leaks.tables import Columns, IsId

_MOST_CUTS, _FOLDERS, _MOST_LISTED = 20, 3, 8


def as_row(path: PurePosixPath, is_id: IsId) -> Columns:
    """If a path names an item: that id, the rest of the file's name, and its nearest folders."""
    cuts = [0, *(mark.end() for mark in re.finditer(r"[-_. ]", path.stem)), len(path.stem) + 1]
    spans = (path.stem[start : end - 1] for start, end in combinations(cuts[:_MOST_CUTS], 2))
    folders = path.parent.parts[::-1][:_FOLDERS]
    name = max(filter(is_id, spans), key=len, default=None) or next(filter(is_id, folders), None)
    cells = (name, path.stem.replace(name, "", 1), *folders) if name else ()
    return {f"path {at}": [cell] for at, cell in enumerate(cells)}


def listed(paths: Iterable[str]) -> str:
    """The paths, with a count in place of the names in a folder that has many."""
    by_folder = defaultdict(list)
    for path in dict.fromkeys(paths):
        # Four levels reach input_data/<phase>/<track>/media.
        by_folder["/".join(path.split("/")[:-1][:4])].append(printable(path))
    return ", ".join(
        f"{printable(folder)}/ ({len(names):,} files)" if names[_MOST_LISTED:] else ", ".join(names)
        for folder, names in by_folder.items()
    )
