"""Check the leaderboards against the tracks' declarations, and fit one to a bundle."""

from collections.abc import Iterable, Mapping
from typing import Any

from affectbench.problems import suggestion
from affectbench.reference import Manifest
from affectbench.tracks import all_tracks
from affectbench.tracks.declaration import Score
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import BoardColumn, Competition, Leaderboard

ALL = "all"
OVERALL = Score("overall", "Overall", "The mean of the tracks' headline scores.")
Manifests = Mapping[str, Mapping[str, Manifest]]
"""By phase folder, then by track."""


def check_boards(config: CompetitionFile, competition: Competition, manifests: Manifests) -> None:
    """Record in `config` the leaderboards and columns that would not work."""
    tracks = all_tracks()
    keys = [board.key for board in competition.leaderboards]
    for at, board in enumerate(competition.leaderboards):
        if board.key in keys[:at] or (at and board.key not in tracks):
            problem = "no bundle would use this leaderboard: Codabench ranks on one alone"
            fix = f"remove it, or give it a key of its own out of {', '.join(tracks)}"
            config.fault(("leaderboards", at, "key"), problem, fix)
            continue
        scores = {OVERALL.key: OVERALL}
        # A column of a track that all.zip does not list is dropped, not wrong.
        for name in [board.key] if board.key in tracks else tracks:
            stated = (competition.affectbench.settings or {}).get(name) or {}
            used = [phase[name].settings for phase in manifests.values() if name in phase]
            parsers = {setting.name: setting.parse for setting in tracks[name].settings}
            parsed = {key: parsers[key](stated[key]) for key in stated if key in parsers}
            for settings in used or [tracks[name].defaults | parsed]:
                scores |= {score.key: score for score in tracks[name].all_scores(settings)}
        _check_columns(config, at, board, scores)
        _check_primary(config, at, board, manifests)


def _check_columns(
    config: CompetitionFile, at: int, board: Leaderboard, scores: dict[str, Score]
) -> None:
    for number, column in enumerate(board.columns):
        place = ("leaderboards", at, "columns", number)
        for field in ("key", "index"):
            if any(getattr(c, field) == getattr(column, field) for c in board.columns[:number]):
                config.fault((*place, field), f"another column has this {field}", "change one")
        if column.key not in scores:
            hint = suggestion(column.key, scores).strip(" ?").replace("Did you mean", "write")
            problem = "no track of this leaderboard computes this key, with the settings given"
            config.fault((*place, "key"), problem, hint or f"use one of {', '.join(scores)}")
        if column.hidden:
            config.note((*place, "hidden"), "Codabench's API shows hidden columns to anyone")
        if column.precision < 4:
            config.note((*place, "precision"), "close entries will look tied; we suggest 4")
    if board.hidden:
        text = "this makes no phase blind: Codabench's API shows a hidden leaderboard to anyone"
        config.note(("leaderboards", at, "hidden"), text)


def _check_primary(
    config: CompetitionFile, at: int, board: Leaderboard, manifests: Manifests
) -> None:
    place = ("leaderboards", at, "primary_index")
    primary = next((c for c in board.columns if c.index == board.primary_index), None)
    if primary is None or primary.hidden:
        fix = "give the index of the visible column that ranks"
        return config.fault(place, "no visible column has this index", fix)
    certain = primary.key == OVERALL.key
    if track := all_tracks().get(board.key):
        used = (phase[track.name] for phase in manifests.values() if track.name in phase)
        certain |= all(primary.key in {s.key for s in _computed(m) if not s.optional} for m in used)
    if not certain:
        problem = f"a valid entry may lack {primary.key}, and Codabench would rank it first"
        config.fault(place, problem, f"rank by {(track.headline if track else OVERALL).key}")


def _computed(manifest: Manifest) -> list[Score]:
    track = manifest.track
    datasets = [file.dataset for file in track.files_for(manifest.items) if file.dataset]
    return track.all_scores(manifest.settings, datasets)


def _main_scores(scores: Iterable[Score]) -> list[Score]:
    """Without those that only some entries get, or that are another's share of one dimension."""
    return [score for score in scores if not score.optional and not score.partial]


def board_for(competition: Competition, name: str, manifests: Manifests) -> dict[str, Any]:
    """The bundle's one leaderboard: the stated columns that it computes, and those it gains."""
    tracks = all_tracks()
    used = [manifest for phase in manifests.values() for manifest in phase.values()]
    keyed = {b.key if b.key in tracks else ALL: b for b in competition.leaderboards}
    stated = keyed.get(name)
    computed = {OVERALL.key, *(score.key for m in used for score in _computed(m))}
    columns = sorted(stated.columns, key=lambda column: column.index) if stated else []
    primary = next((c.key for c in columns if stated and c.index == stated.primary_index), None)

    due = [OVERALL, *(m.track.headline for m in used)] if name == ALL else []
    for manifest in used:
        track = manifest.track
        if name != ALL and not stated:
            due += _main_scores(_computed(manifest))
        usual = {score.key for score in track.scores(track.defaults)}
        due += _main_scores(s for s in track.scores(manifest.settings) if s.key not in usual)
    shown = {column.key: column for column in columns if column.key in computed}
    for score in due:
        shown.setdefault(score.key, BoardColumn(index=0, key=score.key, title=score.title[:36]))
    return {
        "key": stated.key if stated else name,
        "title": stated.title if stated else tracks[name].title if name in tracks else "All tracks",
        "submission_rule": "Force_Last",
        "hidden": bool(stated and stated.hidden),
        "primary_index": list(shown).index(primary) if primary else 0,
        "columns": [c.model_dump() | {"index": at} for at, c in enumerate(shown.values())],
    }
