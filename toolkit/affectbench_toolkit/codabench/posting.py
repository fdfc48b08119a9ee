"""Score entries on this machine, and write the scores over those that the site has stored.

Only what differs is written, so a run that was killed is finished by the next.
"""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from affectbench.api.scoring import score_checked
from affectbench.entries.checking import check_entry
from affectbench.errors import Rejected
from affectbench.reference import Reference
from affectbench.worker import blind, disclosure
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client
from affectbench_toolkit.codabench.counting import ScoredEntry
from affectbench_toolkit.terminal import Warn

_LARGEST, _PLACES = 9_999_999_999, 10
"""What the site can store."""


class Poster:
    """Writes one phase's scores. Each upload is scored once."""

    def __init__(
        self, client: Client, board: Mapping[str, Any], references: Mapping[str, Reference]
    ) -> None:
        self._client, self._references = client, references
        self._placeholders = {
            column["key"]: blind.placeholder(ascending=column.get("sorting") == "asc")
            for column in board["columns"]
        }
        self._scored: dict[str, dict[str, float]] = {}
        self.rejected: dict[int, str] = {}
        """The first problem of each entry that does not fit the labels."""

    def scores(self, found: ScoredEntry, warn: Warn) -> dict[str, float]:
        """What the board may show for an entry: nothing, if it does not fit the labels."""
        identity = found.upload.runs[0].identity
        if identity not in self._scored:
            manifests = {name: loaded.manifest for name, loaded in self._references.items()}
            with tempfile.TemporaryDirectory() as folder:
                found.save(path := Path(folder, "entry.zip"), warn)
                try:
                    checked = check_entry([path], manifests)
                except Rejected as rejection:
                    self.rejected[found.entry.id] = rejection.problems[0].kind
                    return {}
            result = disclosure.shown(score_checked(checked, self._references, intervals=False))
            self._scored[identity] = {
                key: value for key, value in result.scores.items() if key in self._placeholders
            }
        return self._scored[identity]

    def writes(self, scores: Mapping[str, float], rows: Iterable[site.Entry]) -> dict[int, str]:
        """By the number of a stored score, its new value. One without any gets the placeholder."""
        found = {}
        for run in (run for row in rows for run in row.runs or [row]):
            wanted = self._placeholders | dict(scores)
            for stored in run.scores:
                # An entry that ran twice has two scores for a column, and is ranked by their sum.
                value = max(-_LARGEST, min(_LARGEST, wanted.pop(stored.column_key, 0)))
                if stored.score is None or round(stored.score, _PLACES) != round(value, _PLACES):
                    found[stored.id] = f"{value:.{_PLACES}f}"
        return found

    def post(self, scores: Mapping[str, float], rows: Iterable[site.Entry]) -> bool:
        """Make these entries show the scores. True if that changed any."""
        writes = self.writes(scores, rows)
        for number, value in writes.items():
            self._client.call("PATCH", f"/submission_scores/{number}/", {"score": value})
        return bool(writes)
