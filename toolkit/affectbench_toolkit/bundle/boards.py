"""Check the leaderboards against the tracks' declarations, and fit one to a bundle."""

import json
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

from affectbench.reference import Manifest
from affectbench.reference.selection import values_of
from affectbench.track import Score, Track, has_overall
from affectbench.worker import blind
from affectbench.worker.disclosure import FEWEST_ITEMS, hidden_keys, telling_keys
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import References
from affectbench_toolkit.bundle.schema import (
    BOARD_TITLE_LENGTH,
    KEY_LENGTH,
    BoardColumn,
    Leaderboard,
    Place,
    name_fix,
)

ALL = "all"
OVERALL = Score("overall", "Overall", "The mean of the tracks' headline scores.")
Scores = Mapping[str, Sequence[Score]]
"""By track, the scores that its labels give in any phase."""

_SORTING = {"higher": "desc", "lower": "asc"}
# With more values than this, a breakdown is left to the report.
_MOST_BREAKDOWN_COLUMNS = 12


def check_boards(config: CompetitionFile, tracks: Mapping[str, Track], given: Scores) -> None:
    """Record in `config` the leaderboards and columns that would not work."""
    keys = [board.key for board in config.stated.leaderboards]
    for at, board in enumerate(config.stated.leaderboards):
        if board.key in keys[:at] or (at and board.key not in tracks):
            problem = "no bundle would use this leaderboard: Codabench ranks on one alone"
            fix = f"remove it, or give it a key of its own out of {', '.join(tracks)}"
            config.fault(("leaderboards", at, "key"), problem, fix)
            continue
        listed = [board.key] if board.key in tracks else config.stated.affectbench.tracks
        # A column of a track that all.zip does not list is dropped, not wrong.
        names = listed if board.key in tracks else [*tracks, *listed]
        scores = {s.key: s for n in names for s in (*tracks[n].all_scores(), *given.get(n, ()))}
        _check_columns(config, ("leaderboards", at), board, scores | {OVERALL.key: OVERALL})
        _check_primary(config, ("leaderboards", at), board, [tracks[name] for name in listed])


def _check_columns(
    config: CompetitionFile, of_board: Place, board: Leaderboard, scores: dict[str, Score]
) -> None:
    for number, column in enumerate(board.columns):
        place = (*of_board, "columns", number)
        for field in ("key", "index"):
            if any(getattr(c, field) == getattr(column, field) for c in board.columns[:number]):
                config.fault((*place, field), f"another column has this {field}", "change one")
        if not (score := scores.get(column.key)):
            problem = "no track of this leaderboard computes this key, with the settings given"
            config.fault((*place, "key"), problem, name_fix(column.key, scores))
        elif column.sorting not in (None, _SORTING[score.better]):
            problem = f"a {score.better} {score.key} is better"
            config.fault((*place, "sorting"), problem, f"write {_SORTING[score.better]}")


def _check_primary(
    config: CompetitionFile, of_board: Place, board: Leaderboard, tracks: list[Track]
) -> None:
    """The resolver has made the primary column of a track's own leaderboard its headline."""
    place, primary = (*of_board, "primary_index"), board.primary
    if primary is None or primary.hidden:
        fix = "give the index of the visible column that ranks"
        config.fault(place, "no visible column has this index", fix)
    elif primary.key != OVERALL.key and len(tracks) > 1:
        problem = f"a valid entry may lack {primary.key}, and Codabench would rank it first"
        config.fault(place, problem, f"rank by {OVERALL.key}")
    elif primary.key not in (OVERALL.key, (headline := tracks[0].headline.key)):
        problem = f"the board would rank by {primary.key}, and `rank` and the pages by {headline}"
        fix = f"write `headline: {primary.key}` under affectbench.settings.{tracks[0].name}"
        config.fault(place, problem, fix)


def scores_of(references: References) -> Scores:
    """Of private rows, the site scores only the public side."""
    found = [loaded.public or loaded for phase in references.values() for loaded in phase.values()]
    return {
        name: list({s.key: s for r in found if r.track.name == name for s in r.scores}.values())
        for name in dict.fromkeys(loaded.track.name for loaded in found)
    }


def showable(config: CompetitionFile, references: References) -> Scores:
    """The scores that every phase may show. Phases share one board."""
    left_out: set[str] = set()
    headlines = {n: r.track.headline.key for found in references.values() for n, r in found.items()}
    for phase, found in references.items():
        for name, loaded in found.items():
            if headlines[name] not in (score.key for score in (loaded.public or loaded).scores):
                config.faults.append(
                    f"{phase}/{name} has no {headlines[name]}, by which the last phase ranks, and "
                    "all phases share one board. Fix: give them the same `headline`."
                )
        # Private rows may be posted in the end, so both sides count.
        for loaded in (side for one in found.values() for side in (one, one.public) if side):
            track, hidden = loaded.track, hidden_keys(loaded)
            place = f"{phase}/{track.name}" + (f", {loaded.side} rows" if loaded.side else "")
            few = f"under {FEWEST_ITEMS} items"
            if track.headline.breakdown and track.headline.key in telling_keys(loaded):
                config.faults.append(
                    f"{place}: {track.headline.key} rests on {few}, so the board "
                    "would tell their labels. Fix: add items, or choose another `headline`."
                )
            elif track.headline.over and track.headline.key in telling_keys(loaded):
                config.notes.append(
                    f"{place}: a value of {track.headline.per} has {few}, and {track.headline.key} "
                    "may be its score, which tells their labels. Add items, or merge such values."
                )
            if keys := [score.key for score in loaded.scores if score.key in hidden]:
                config.notes.append(
                    f"{place}: the site does not show {shorten(', '.join(keys), 150)}, which "
                    f"would tell the results of {few}. `score` and `rank` give all scores."
                )
                left_out |= hidden
    return {
        name: [s for s in own if s.key not in left_out]
        for name, own in scores_of(references).items()
    }


def board_for(
    config: CompetitionFile, name: str, tracks: list[Track], given: Scores
) -> dict[str, Any]:
    """The bundle's one leaderboard: the stated columns that it computes, and those it gains."""
    # The first leaderboard is all.zip's, unless it has a track's name as its key.
    first = config.stated.leaderboards[0].key
    wanted = first if name == ALL and first not in config.track_names else name
    stated = next((board for board in config.stated.leaderboards if board.key == wanted), None)
    scores = {OVERALL.key: OVERALL} if has_overall(tracks) else {}
    scores |= {s.key: s for track in tracks for s in (track.headline, *given[track.name])}
    main = [score for score in scores.values() if not (score.optional or score.partial)]
    due = [OVERALL] if name == ALL and OVERALL.key in scores else []
    due += [track.headline for track in tracks]
    if stated or name == ALL:
        due += [score for score in main if score.definition.model and not score.breakdown]
    else:
        due += _default_columns(tracks[0], [score for score in main if score != OVERALL])

    columns = sorted(stated.columns, key=lambda column: column.index) if stated else []
    shown = {column.key: column for column in columns if column.key in scores}
    titles = {score.key: score.title[:KEY_LENGTH] for score in due}
    for score in due:
        if len(score.key) <= KEY_LENGTH:
            title = titles[score.key]
            # The end that is cut off may be all that tells two columns apart.
            if title != score.title and [*titles.values()].count(title) > 1:
                title = score.key
            shown.setdefault(score.key, BoardColumn(index=0, key=score.key, title=title))
        else:
            problem = f"Codabench takes keys of up to {KEY_LENGTH} characters, so {score.key} "
            said = config.faults if score == due[0] else config.notes
            said.append(f"{problem}cannot be on the leaderboard. Fix: shorten it.")
    config.stop_at_faults()
    primary = stated.primary.key if stated and stated.primary else None
    title = "All tracks" if name == ALL else tracks[0].title[:BOARD_TITLE_LENGTH]
    return {
        "key": stated.key if stated else name[:KEY_LENGTH],
        "title": stated.title if stated else title,
        "submission_rule": "Force_Last",
        "hidden": bool(stated and stated.hidden),
        "primary_index": list(shown).index(primary if primary in shown else due[0].key),
        "columns": [
            column.model_dump() | {"index": at, "sorting": _SORTING[scores[key].better]}
            for at, (key, column) in enumerate(shown.items())
        ],
    }


def _default_columns(track: Track, scores: list[Score]) -> list[Score]:
    """Every score on all items, and as much of the breakdown as a page can show."""
    whole = [score for score in scores if not score.breakdown]
    copies = [score for score in scores if score.breakdown]
    if not 0 < len(track.datasets) <= _MOST_BREAKDOWN_COLUMNS:
        copies = [score for score in copies if score.parent == track.headline.key]
    if not track.datasets:
        copies = copies if len(copies) <= _MOST_BREAKDOWN_COLUMNS else []
    return whole + copies


def blind_mark(board: dict[str, Any], manifests: Mapping[str, Manifest], given: Scores) -> bytes:
    """Which columns a blind phase fills for an entry. It is made from no label."""
    columns = board["columns"]
    values = {c["key"]: blind.placeholder(ascending=c["sorting"] == "asc") for c in columns}
    by_track = {}
    for name, manifest in manifests.items():
        needs = _needs(manifest, given[name])
        by_track[name] = {key: [values[key], *needs[key]] for key in needs if key in values}
    always = {
        key: values[key]
        for key in values
        if key in (columns[board["primary_index"]]["key"], OVERALL.key)
    }
    return json.dumps({**always, blind.BY_TRACK: by_track}).encode()


def _needs(manifest: Manifest, in_any_phase: Sequence[Score]) -> dict[str, list[object]]:
    """The keys that this phase may give, each with its optional columns, then its datasets."""
    track, items = manifest.track, manifest.items
    values = list(dict.fromkeys(s.breakdown for s in in_any_phase if s.breakdown is not None))
    if track.breakdown and track.breakdown in items:
        present = set(values_of(track, items, track.breakdown).unique())
        values = [value for value in values if value in present]
    scores = {score.key: score for score in track.all_scores(values)}
    optional = {target.name: target.columns[0].name for target in track.answered if target.optional}
    datasets = track.datasets_in(items) if track.partial else []
    return {
        key: [
            [column for name, column in optional.items() if any(name in s.targets for s in parts)],
            *sorted({name for score in parts for name in score.needs(datasets)}),
        ]
        for key, parts in ((key, _behind(key, scores)) for key in scores)
    }


def _behind(key: str, scores: Mapping[str, Score]) -> list[Score]:
    return [scores[key], *(s for part in scores[key].parts for s in _behind(part, scores))]
