"""Choose each team's final entry in a phase, and download what the scorer was given."""

import csv
import hashlib
import io
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from affectbench import atomic, limits
from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench_toolkit.codabench import entered, rules, site, teams
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.ledger import Decision, Record

INDEX = "entries.csv"


@dataclass(frozen=True)
class Choice:
    """A scored entry. `original` is the one that it re-runs, or itself."""

    team: str
    entry: site.Entry
    original: site.Entry
    files: site.Files


def pick_phase(competition: site.Competition, name: str | None, now: datetime) -> site.Phase:
    """The phase of that name, or else the latest that has begun."""
    if name is None:
        found = [phase for phase in competition.phases if phase.start <= now]
    else:
        found = [phase for phase in competition.phases if teams.key(phase.name) == teams.key(name)]
    if not found:
        lacking = "has begun" if name is None else f"is named '{printable(name)}'"
        known = ", ".join(f"'{printable(phase.name)}'" for phase in competition.phases)
        raise OrganizerError(f"no phase {lacking}. The phases are {known}.")
    return max(found, key=lambda phase: phase.start)


def eligible(
    client: Client,
    phase: site.Phase,
    entries: Sequence[site.Entry],
    ledger: Mapping[int, Record],
    warn: Callable[[str], None],
) -> list[Choice]:
    """The phase's entries that were scored and keep the rules, in the order they were sent."""
    files = cache(partial(site.files, client))
    own: dict[str, list[site.Entry]] = defaultdict(list)
    choices = []
    for entry in entries:
        if entry.phase != phase.id or entry.is_soft_deleted or not entry.has_file:
            continue
        own[entry.owner].append(entry)
        about = f"Entry {entry.id} of {entry.owner} is left out:"
        if entry.status not in site.ENDED:
            warn(f"{about} it is still {'held' if entry.is_held else 'running'}.")
        if entry.status != site.FINISHED:
            continue
        # A re-run has a new number and date, but must stand where its original stood.
        original = next(
            other
            for other in own[entry.owner]
            if other.filename == entry.filename
            and files(other.id).identity == files(entry.id).identity
        )
        record = ledger.get(original.id)
        if not entry.scores or not files(entry.id).scored:
            warn(f"{about} it has no scores.")
        elif phase.end and original.created_when > phase.end:
            warn(f"{about} it is dated after the deadline, {site.utc(phase.end)}.")
        elif record and record.decision is Decision.BREACH and not record.waived:
            warn(f"{about} the gate found a breach. {record.reason}")
        else:
            if ledger and (record is None or record.decision is Decision.OUTSIDE):
                warn(f"Entry {entry.id} of {entry.owner} counts, but the gate did not release it.")
            bound = rules.bound_team(record, ledger.values()) if record else ""
            choices.append(
                Choice(bound or entry.team or entry.owner, entry, original, files(entry.id))
            )
    return sorted(choices, key=lambda choice: (choice.original.id, choice.entry.id))


def finals(
    choices: Sequence[Choice], track: str | None, merge: bool, warn: Callable[[str], None]
) -> dict[str, Choice]:
    """Each team's last entry, by the name that it is to be ranked under."""
    if track:
        choices = [choice for choice in choices if track in _tracks(choice)]
    last_of_account = {choice.entry.owner: choice for choice in choices}
    namesakes = defaultdict(list)
    for choice in sorted(last_of_account.values(), key=choices.index):
        namesakes[teams.key(choice.team)].append(choice)

    chosen: dict[str, Choice] = {}
    for group in namesakes.values():
        team = group[-1].team
        accounts = {choice.entry.owner for choice in group}
        # Anyone can type a rival's name, so accounts are joined only on request.
        if len(group) > 1 and not merge:
            warn(
                f"The accounts {', '.join(sorted(accounts))} all call themselves '{team}', and are "
                "kept apart. If they are one team, use --merge-accounts."
            )
        for choice in group[-1:] if merge else group:
            name = team if merge or len(group) == 1 else f"{team} ({choice.entry.owner})"
            while name in chosen:
                name += f" ({choice.entry.owner})"
            chosen[name] = choice
            senders = accounts if merge else {choice.entry.owner}
            ever = {t for other in choices if other.entry.owner in senders for t in _tracks(other)}
            if not track and (lacking := ever - _tracks(choice)):
                warn(
                    f"The last entry of '{name}' lacks {', '.join(sorted(lacking))}, which an "
                    "earlier one had. Use --track to collect each track's last entry."
                )
    return chosen


def check_output(output: Path) -> None:
    """Refuse a folder with files in it: an old zip among the new would be ranked."""
    if output.exists() and any(output.iterdir()):
        raise OrganizerError(f"{output} is not empty. Name a new or empty folder.")


def download(client: Client, chosen: Mapping[str, Choice], output: Path) -> list[str]:
    """Fill `output` with a zip a team and an index, or leave it alone. Returns the zips' names."""
    names = teams.file_names(list(chosen))
    index = io.StringIO()
    rows = csv.writer(index)
    rows.writerow(["file", "team", "account", "entry", "dated", "sha256"])
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".collect-", dir=output.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, choice in zip(names, chosen.values(), strict=True):
            digest = _fetch(client, choice, draft / name)
            dated = choice.original.created_when.isoformat(timespec="seconds")
            cells = [name, choice.team, choice.entry.owner, str(choice.entry.id), dated, digest]
            rows.writerow(f"'{cell}" if cell[0] in "=+-@" else cell for cell in cells)
        atomic.write(draft / INDEX, "\ufeff" + index.getvalue())
        if output.exists():
            for path in list(draft.iterdir()):
                path.rename(output / path.name)
        else:
            draft.rename(output)
    return names


def _fetch(client: Client, choice: Choice, target: Path) -> str:
    # Not the upload: its sender can overwrite it for days, and a code entry's holds no predictions.
    try:
        client.download(choice.files.scored or "", target, 2 * limits.UNZIPPED_BYTES)
        if not zipfile.is_zipfile(target):
            raise SiteError("The site's copy is not a zip. Re-run the entry there.")
    except SiteError as error:
        raise SiteError(f"Entry {choice.entry.id}: {error}\nNothing was written.") from None
    with target.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _tracks(choice: Choice) -> frozenset[str]:
    return entered.in_scores(choice.entry.score_keys)
