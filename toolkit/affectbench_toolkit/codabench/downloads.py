"""Download what the scorer was given: for one entry, or for each team into a folder."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from affectbench import atomic, limits
from affectbench.errors import OrganizerError
from affectbench_toolkit.codabench import site, teams
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.counting import ScoredEntry
from affectbench_toolkit.ranking.index import IndexRow, write_index
from affectbench_toolkit.terminal import Warn


def check_output(output: Path) -> None:
    """Refuse a folder with files in it: an old zip among the new would be ranked."""
    if any(not path.name.startswith(".") for path in output.glob("*")):
        raise OrganizerError(f"{output} is not empty. Name a new or empty folder.")


def fetch_all(
    client: Client, chosen: Mapping[str, ScoredEntry], output: Path, warn: Warn
) -> list[IndexRow]:
    """Fill `output` with a zip for each team and their index, or leave it alone."""
    rows = []
    with atomic.replacing_files(output, "affectbench collect") as draft:
        for file, scored in zip(teams.file_names(list(chosen)), chosen.values(), strict=True):
            try:
                fetch(client, scored, draft / file, warn)
            except SiteError as error:
                raise SiteError(f"{error}\nNothing was written.") from None
            entry = scored.entry
            rows.append(IndexRow(file, scored.team, entry.owner, entry.id, scored.sent_at))
        write_index(draft, rows)
    return rows


def fetch(client: Client, scored: ScoredEntry, target: Path, warn: Warn) -> None:
    """Save what the scorer was given or, where the site does not store that, the upload."""
    try:
        if not _fetch_predictions(client, scored.files, target):
            client.download(scored.files.upload, target, limits.UNZIPPED_BYTES)
            warn(
                f"The site stores no prediction output for entry {scored.entry.id}, so this is "
                "its upload. Its sender could replace that for five days, and a code entry's "
                "holds no predictions: compare its score with the leaderboard's."
            )
        if not zipfile.is_zipfile(target):
            raise SiteError("The site's copy is not a zip. Re-run the entry there.")
    except SiteError as error:
        raise SiteError(f"Entry {scored.entry.id}: {error}") from None


def _fetch_predictions(client: Client, files: site.Files, target: Path) -> bool:
    if not files.scored:
        return False
    try:
        client.download(files.scored, target, 2 * limits.UNZIPPED_BYTES)
    except SiteError as error:
        if error.status != 404:
            raise
        return False
    # The site makes an empty file for the worker to fill.
    return target.stat().st_size > 0
