"""Team names: when two are the same, and which file each gets."""

import re
import unicodedata
from collections.abc import Sequence

LONGEST_NAME = 100
_LONGEST_STEM_BYTES = 200
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def tidy(answer: object) -> str:
    """A typed name on one line, without what cannot be seen."""
    if not isinstance(answer, str):
        return ""
    seen = "".join(c for c in answer if c.isprintable() or c.isspace())
    return unicodedata.normalize("NFC", " ".join(seen.split()))[:LONGEST_NAME].rstrip()


def key(name: str) -> str:
    """Equal for names that differ only in letter case or character width."""
    return unicodedata.normalize("NFKC", name).casefold()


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
        while key(free) in chosen:
            count += 1
            free = f"{stem} ({count})"
        chosen[key(free)] = f"{free}.zip"
    return list(chosen.values())
