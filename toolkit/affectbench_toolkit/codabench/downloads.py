"""Download each team's entry into a folder."""

from collections.abc import Mapping
from pathlib import Path

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench_toolkit.codabench import teams
from affectbench_toolkit.codabench.client import SiteError
from affectbench_toolkit.codabench.counting import ScoredEntry
from affectbench_toolkit.ranking.index import IndexRow, write_index
from affectbench_toolkit.terminal import Warn


def check_output(output: Path) -> None:
    """Refuse a folder with files in it: an old zip among the new would be ranked."""
    if any(not path.name.startswith(".") for path in output.glob("*")):
        raise OrganizerError(f"{output} is not empty. Name a new or empty folder.")


def fetch_all(chosen: Mapping[str, ScoredEntry], output: Path, warn: Warn) -> list[IndexRow]:
    """Fill `output` with a zip for each team and their index, or leave it alone."""
    rows = []
    with atomic.replacing_files(output, "affectbench collect") as draft:
        for file, scored in zip(teams.file_names(list(chosen)), chosen.values(), strict=True):
            try:
                scored.save(draft / file, warn)
            except SiteError as error:
                raise SiteError(f"{error}\nNothing was written.") from None
            entry = scored.entry
            rows.append(IndexRow(file, scored.team, entry.owner, entry.id, scored.sent_at))
        write_index(draft, rows)
    return rows
