"""Which tracks an entry takes part in: from its files before it runs, from its scores after."""

import tempfile
import zipfile
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from affectbench import limits
from affectbench.entry import claim, expected
from affectbench.problems import Findings
from affectbench.reading.sources import list_sources
from affectbench.tracks import all_tracks
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client, TooLarge

ANY: frozenset[str] = frozenset()
# The worker runs the command in one of these, which may then write any track's files.
_COMMAND_FILES = {"metadata", "metadata.yaml"}


class Tracks:
    """The tracks of one competition."""

    def __init__(self, client: Client, competition: site.Competition) -> None:
        self._client, self._competition = client, competition

    @cached_property
    def names(self) -> frozenset[str]:
        """All of them."""
        return self.in_scores([c.key for b in self._competition.leaderboards for c in b.columns])

    def in_scores(self, keys: Collection[str]) -> frozenset[str]:
        """The tracks that these score keys belong to."""
        return frozenset(
            track.name
            for track in all_tracks().values()
            if any(score.key in keys for score in track.all_scores(track.defaults))
        )

    def of_scored(self, entry: site.Entry, files: site.Files) -> frozenset[str]:
        """The tracks of an accepted entry. In a blind phase, only its files tell."""
        if entry.is_unscored:
            return self.in_zip(files.upload) or self.names
        return self.in_scores(entry.score_keys)

    def in_zip(self, url: str) -> frozenset[str]:
        """The tracks that the zip at `url` can score on, or `ANY` if its files do not tell."""
        if len(self.names) == 1:
            return self.names
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "entry.zip")
            try:
                self._client.download(url, path, limits.UNZIPPED_BYTES)
            except TooLarge:
                return ANY
            return _in_zip(path)


def _in_zip(path: Path) -> frozenset[str]:
    tracks, findings = all_tracks().values(), Findings()
    with ExitStack() as stack:
        sources = list_sources([path], stack, findings)
        if findings.problems:
            return ANY
        with zipfile.ZipFile(path) as archive:
            if any(Path(name).name in _COMMAND_FILES for name in archive.namelist()):
                return ANY
        files = [file for track in tracks for file in track.files]
        names = {source.base_name for source in sources}
        # A model may be run although its training table looks like predictions.
        if "model.py" in names and not any(file.name in names for file in files):
            return ANY
        claims = claim(sources, {file: expected(file) for file in files}, findings)
    return frozenset(track.name for track in tracks if any(file in claims for file in track.files))
