"""Which tracks an entry takes part in: from its files before it runs, from its scores after."""

import tempfile
import zipfile
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from affectbench import limits
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.entries.checking import claim, expected
from affectbench.problems import Findings
from affectbench.reading.prediction_files import MODEL
from affectbench.reading.sources import list_sources
from affectbench.track import Track
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import TOO_LARGE, Client, SiteError
from affectbench_toolkit.codabench.entries.counting import Upload
from affectbench_toolkit.codabench.history import History

ANY: frozenset[str] = frozenset()
# The worker runs the command in one of these, which may then write any track's files.
_COMMAND_FILES = {"metadata", "metadata.yaml"}


class Tracks:
    """The tracks of one competition."""

    def __init__(self, client: Client, competition: site.Competition) -> None:
        self._client, self._competition = client, competition

    @cached_property
    def _declared(self) -> list[Track]:
        """As the latest bundle declares them. Without it, the board's columns have to tell."""
        if given := History(self._client).given:
            return [phase.track(name) for name, phase in given[-1].tracks.items()]
        keys = [column.key for board in self._competition.leaderboards for column in board.columns]
        return [track for track in map(built_in, FIRST_SEVEN) if _has_score(track, keys)]

    @property
    def names(self) -> frozenset[str]:
        """All of them."""
        return frozenset(track.name for track in self._declared)

    def in_scores(self, keys: Collection[str]) -> frozenset[str]:
        """The tracks that these score keys belong to."""
        return frozenset(track.name for track in self._declared if _has_score(track, keys))

    def of_scored(self, entry: site.Entry, upload: Upload) -> frozenset[str]:
        """The tracks of an accepted entry. Every entry of a blind phase has the ranking column."""
        if not entry.is_unscored and (scored := self.in_scores(entry.score_keys)):
            return scored
        return self.in_zip(upload.url, has_run=True) or self.names

    def in_zip(self, url: str, *, has_run: bool = False) -> frozenset[str]:
        """The tracks that the zip at `url` can score on, or `ANY` if its files do not tell."""
        if len(self.names) <= 1:
            return self.names
        findings = Findings()
        with ExitStack() as stack:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "entry.zip")
            try:
                self._client.download(url, path, limits.UNZIPPED_BYTES)
            except SiteError as error:
                if error.status != TOO_LARGE:
                    raise
                return ANY
            sources = list_sources([path], stack, findings)
            if findings.problems:
                return ANY
            members = stack.enter_context(zipfile.ZipFile(path)).namelist()
            if not has_run and any(Path(name).name in _COMMAND_FILES for name in members):
                return ANY
            files = [file for track in self._declared for file in track.files_for()]
            names = {source.base_name for source in sources}
            # A model may be run although its training table looks like predictions.
            if MODEL in names and not any(file.name in names for file in files):
                return ANY
            claims = claim(sources, {file: expected(file) for file in files}, findings)
        return frozenset(t.name for t in self._declared if claims.keys() & t.files_for())


def _has_score(track: Track, keys: Collection[str]) -> bool:
    return track.settings["headline"] in keys or any(s.key in keys for s in track.all_scores())
