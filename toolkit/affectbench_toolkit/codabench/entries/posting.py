"""Score a phase at home, and write the scores over those that the site has stored.

Only what differs is written, so a run that was killed is finished by the next.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

import click

from affectbench.api.loading import is_demo
from affectbench.api.scoring import score_checked
from affectbench.errors import OrganizerError, Rejected
from affectbench.files.yaml_file import near
from affectbench.problems import printable
from affectbench.reading.table import fold
from affectbench.reference import Reference
from affectbench.track import OVERALL, Track
from affectbench.worker import blind, disclosure
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.built_bundle import DEMO
from affectbench_toolkit.codabench.client import Client, SiteError
from affectbench_toolkit.codabench.entries import ledger
from affectbench_toolkit.codabench.entries.collecting import pick_phase
from affectbench_toolkit.codabench.entries.counting import Counting, ScoredEntry
from affectbench_toolkit.codabench.history import History
from affectbench_toolkit.results.ranking.references import load_tracks
from affectbench_toolkit.terminal import Warn

Scores = dict[str, float]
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
        self._scored: dict[str, Scores] = {}

    def scores(self, found: ScoredEntry) -> Scores:
        """What the board may show for an entry: nothing, if it does not fit the labels."""
        identity = found.upload.runs[0].identity
        if identity not in self._scored:
            try:
                checked = found.checked({name: r.manifest for name, r in self._references.items()})
            except Rejected as rejection:
                cause = rejection.problems[0].kind
                found.warn(f"{found} does not fit these labels, and gets no score. {cause}.")
                return self._scored.setdefault(identity, {})
            result = disclosure.shown(score_checked(checked, self._references, intervals=False))
            self._scored[identity] = {
                key: value for key, value in result.scores.items() if key in self._placeholders
            }
        return self._scored[identity]

    def post(self, scores: Scores, rows: Iterable[site.Entry], *, dry_run: bool = False) -> bool:
        """Make these entries show the scores, or else placeholders. True if any differed."""
        writes = {}
        for run in (run for row in rows for run in row.runs or [row]):
            wanted = self._placeholders | scores
            for stored in run.scores:
                # An entry that ran twice has two scores for a column, and is ranked by their sum.
                value = max(-_LARGEST, min(_LARGEST, wanted.pop(stored.column_key, 0)))
                if stored.score is None or round(stored.score, _PLACES) != round(value, _PLACES):
                    writes[stored.id] = f"{value:.{_PLACES}f}"
        for number, text in () if dry_run else writes.items():
            self._client.call("PATCH", f"/submission_scores/{number}/", {"score": text})
        return bool(writes)


@dataclass
class HomeBoard:
    """Brings each account's row to the scores of its counting entry, as `collect` picks it."""

    client: Client
    reference: Path
    phase_name: str | None
    live: bool
    exclusions: Sequence[str]
    ledger_path: Path

    def __post_init__(self) -> None:
        competition = site.competition(self.client, site.LiveCompetition)
        likely = self.reference.resolve().name
        self.phase = pick_phase(competition.phases, self.phase_name, self.client.clock, likely)
        self._check_is_time(self.phase)
        self.references = self._labels(competition)
        board = competition.leaderboards[0].model_dump()
        self._poster = Poster(self.client, board, self.references)
        self._seen: dict[str, object] = {}
        self.has_scores: dict[str, bool] = {}
        """By account."""

    def _check_is_time(self, phase: site.Phase) -> None:
        """Refuse to show scores of an open phase, unless the organizer asked for just that."""
        if not self.live and not phase.is_over(self.client.clock):
            until = f"is open until {site.utc(phase.end)}" if phase.end else "has no end"
            raise click.UsageError(
                f"{printable(phase.name)} {until}, and teams can tune their systems on the scores "
                "that they see. Post after the deadline, or add --live."
            )

    def _labels(self, competition: site.LiveCompetition) -> dict[str, Reference]:
        """The labels to post from, once it is sure that they are this phase's, and may be shown."""
        name, folder = printable(self.phase.name), self.reference
        history = History(self.client)
        given = history.phase(self.phase.name)
        references = load_tracks(folder, None, list(given.declarations) if given else ())
        if is_demo(references) and not competition.title.startswith(DEMO):
            raise OrganizerError(f"{folder} has demo labels. Give your own, such as data/final.")
        for track, loaded in references.items():
            if given:
                _check_settings(given.track(track), loaded.track, folder)
            if given and track in given.private and loaded.public is None:
                raise OrganizerError(f"{name} has private rows of {track}, and {folder} has none.")
        is_split = any(loaded.public for loaded in references.values())
        if history.is_blind(self.phase) is False and not is_split:
            raise OrganizerError(
                f"the site scores {name} itself. --phase chooses another phase, and "
                "`affectbench update --rescore` scores this one again."
            )
        if self.live:
            references = {track: loaded.public or loaded for track, loaded in references.items()}
            for track, loaded in references.items():
                if loaded.track.headline.key in disclosure.telling_keys(loaded):
                    raise OrganizerError(
                        f"{track} has so few items that live scores would give its labels away."
                    )
        keys = {OVERALL, *(score.key for loaded in references.values() for score in loaded.scores)}
        if keys.isdisjoint(column.key for column in competition.leaderboards[0].columns):
            raise OrganizerError(f"the labels in {folder} give none of the leaderboard's scores.")
        return references

    def refresh(self, warn: Warn) -> list[str]:
        """One pass. Trouble with one account stops no other, and is returned."""
        client = self.client
        # The deadline may move while we watch.
        phases = site.competition(client, site.Competition).phases
        phase = next((one for one in phases if one.id == self.phase.id), self.phase)
        self._check_is_time(phase)
        counting = Counting(client, phase, ledger.read(self.ledger_path, client), warn)
        failures, due = [], []
        for account, own in counting.by_account(site.entries(client).values()).items():
            state = phase, own, [counting.ledger.records.get(entry.id) for entry in own]
            if self._seen.get(account) != state:
                try:
                    due.append((state, own, counting.scored(own)))
                except SiteError as error:
                    failures.append(str(error))
        if not self._seen:
            self._check([valid[-1] for *_, valid in due if valid], not failures)
        for state, own, valid in due:
            try:
                self._post(own, valid, warn)
                self._seen[own[0].owner] = state
            except SiteError as error:
                failures.append(str(error))
        return failures

    def _check(self, last: Sequence[ScoredEntry], is_whole: bool) -> None:
        """Stop before anything is written if a name or the folder of labels seems mistaken."""
        unknown = [name for name in self.exclusions if not any(_is_named(f, name) for f in last)]
        if unknown and is_whole:
            teams = [found.team for found in last]
            message = f"no team is called '{printable(unknown[0])}'.{near(unknown[0], teams)}"
            raise click.BadParameter(message, param_hint="--exclude")
        is_misfit = False
        for found in last:
            # `_post` reports an entry that cannot be fetched.
            with suppress(SiteError):
                if self._poster.scores(found):
                    return
                is_misfit = True
        if is_misfit:
            raise OrganizerError(
                "no entry fits these labels, though the site accepted them. "
                "Check --reference and --phase. Nothing was changed."
            )

    def _post(self, own: Sequence[site.Entry], valid: Sequence[ScoredEntry], warn: Warn) -> None:
        account = own[0].owner
        is_excluded = bool(valid) and any(_is_named(valid[-1], name) for name in self.exclusions)
        scores = self._poster.scores(valid[-1]) if valid and not is_excluded else {}
        # The site shows the run that ended last, which may be a late entry or an old one's re-run.
        shown = [entry for entry in own if entry.on_leaderboard]
        rows = {entry.id: entry for entry in (*shown, *(found.entry for found in valid[-1:]))}
        has_changed = self._poster.post(scores, rows.values())
        self.has_scores[account] = bool(scores)
        if shown and not valid:
            warn(f"{account} has no entry that counts, and stays last on the leaderboard.")
        if not scores:
            return
        last = valid[-1]
        if has_changed:
            key, value = next(iter(scores.items()))
            click.echo(f"{last}: {key} {value:.4f}")
        if not shown:
            warn(
                f"{last} is not on the leaderboard. `affectbench update --rescore` puts it there; "
                "then post again."
            )
        for row in shown:
            # A row has only the columns that its own entry got, and the site cannot add one.
            if blank := [k for k in last.entry.score_keys if k not in row.score_keys]:
                warn(
                    f"{last} counts, but the leaderboard shows entry {row.id}, which has no cell "
                    f"for {shorten(', '.join(blank), 100)}. Delete entry {row.id} on the site, run "
                    "`affectbench update --rescore`, and post again."
                )
        for found in valid[:-1] if self.live else ():
            if found.entry.id not in rows:
                self._poster.post(self._poster.scores(found), [found.entry])


def _is_named(found: ScoredEntry, text: str) -> bool:
    """Whether `text` is the team's name from `collect`, alone or with a reason as for `rank`."""
    names = fold(found.team), fold(f"{found.team} ({found.entry.owner})")
    return fold(text) in names or fold(text.partition("=")[0]) in names


def _check_settings(announced: Track, own: Track, folder: Path) -> None:
    """A blind task has the settings that participants know. The scores must keep to them."""
    theirs, ours = ({**track.public_settings, "demo": None} for track in (announced, own))
    if announced.settings["headline"]:
        theirs["headline"], ours["headline"] = announced.headline.key, own.headline.key
    if differing := [key for key in theirs | ours if theirs.get(key) != ours.get(key)]:
        raise OrganizerError(
            f"the site and {folder} differ in {', '.join(differing)} of {own.name}. Run this in "
            "the challenge folder. If you changed the setting, build and `update` first."
        )
