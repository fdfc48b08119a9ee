"""Find each utterance's recording."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.files.walking import files_in
from affectbench.problems import printable
from affectbench.reading.columns import media_stem

_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")


def find_recordings(media: Path, ids: Sequence[str]) -> list[Path]:
    """For each id, the audio file of that name anywhere under `media`."""
    named = defaultdict(list)
    for path in files_in(media).values():
        if path.suffix.lower() in _SUFFIXES:
            named[path.stem.casefold()].append(path)
    found = [named[media_stem(name)] for name in ids]
    if missing := [name for name, paths in zip(ids, found, strict=True) if not paths]:
        raise OrganizerError(
            f"clapscore: {media} lacks the recordings of {len(missing):,} of {len(ids):,} "
            f"utterances, such as {printable(missing[0])}. Add them as <id>.wav (or .flac, .ogg, "
            ".mp3), or ask for clap_text, which needs no audio."
        )
    for paths in found:
        if len(paths) > 1:
            raise OrganizerError(f"clapscore: {paths[0]} and {paths[1]} have one id. Keep one.")
    return [paths[0] for paths in found]
