"""Team names as participants type them, and the file that each team gets."""

import re
import unicodedata
from collections.abc import Sequence

from affectbench.reading.table import fold

LONGEST_NAME = 100
_LONGEST_STEM_BYTES = 200
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def from_answer(answer: object) -> str:
    """The name in a fact sheet's answer: on one line, without what cannot be seen."""
    if not isinstance(answer, str):
        return ""
    seen = "".join(c for c in answer if c.isprintable() or c.isspace())
    return unicodedata.normalize("NFC", " ".join(seen.split()))[:LONGEST_NAME].rstrip()


def file_names(names: Sequence[str]) -> list[str]:
    """A zip's name for each team: valid on any system, and distinct where case is ignored."""
    chosen: dict[str, str] = {}
    for name in names:
        stem = re.sub(r'[<>:"/\\|?*]', "_", name)
        stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(". ")
        # As a first character, these would make a hidden file, an option or a formula.
        if not stem or stem[0] in ".~-=+@" or _DEVICE.match(stem):
            stem = f"_{stem}"
        free, count = stem, 1
        while fold(free) in chosen:
            count += 1
            free = f"{stem} ({count})"
        chosen[fold(free)] = f"{free}.zip"
    return list(chosen.values())
