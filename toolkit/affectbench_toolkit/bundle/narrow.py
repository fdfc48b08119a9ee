"""Narrow the root `competition.yaml` to one bundle's tracks and phases."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from affectbench.api.loading import is_demo
from affectbench.declarations.catalogue import position
from affectbench.reference import Manifest
from affectbench.track import Track
from affectbench_toolkit.bundle import checks
from affectbench_toolkit.bundle.boards import ALL, Scores, board_for
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.plan import Plan, PlannedPhase
from affectbench_toolkit.bundle.schema import (
    NAME_LENGTH,
    Competition,
    Leaderboard,
    PhaseConfig,
    Quota,
)
from affectbench_toolkit.challenge.overlay import defaults

# Of a phase's time limit, the worker needs this much around a code entry's run.
_WORKER_SECONDS = 30
_BLIND = (
    "This phase is blind: the site accepts or rejects an entry, and the organizers post its scores."
)
_PRIVATE = "The board scores a public part of the items. The other, private part decides the ranks."
_HIDDEN = "To read why an entry failed, add detailed_results/ and its ID to this site's address."


@dataclass(frozen=True)
class PhaseData:
    """What a plan may know of one folder of labels."""

    manifests: Mapping[str, Manifest]
    private: Collection[str] = ()
    """The tracks that have private rows."""
    has_media: bool = False


def plan_for(
    config: CompetitionFile,
    name: str,
    data: Mapping[str, PhaseData],
    scores: Scores,
) -> Plan:
    """The plan of `all` or of one track. Faults that only this bundle has go into `config`."""
    own = config.stated.affectbench
    manifests = {folder: found.manifests for folder, found in data.items()}
    used = {track: m.track for phase in manifests.values() for track, m in phase.items()}
    tracks = [used[track] for track in sorted(used, key=position)]
    demo = any(map(is_demo, manifests.values()))
    titles = ["DEMO"] * demo + [config.stated.title] + [tracks[0].title] * (name != ALL)
    phases = {
        at: phase
        for at, phase in config.stated.ordered_phases().items()
        if config.stated.folder_of(phase) in manifests
    }
    if all(phase.is_over for phase in phases.values()):
        whose = "" if all(p.is_over for p in config.stated.phases) else f" of {name}.zip"
        text = f"all phases{whose} are over, so nobody can enter. To reopen, set later dates"
        config.note(("phases", list(phases)[-1], "end"), text)
    planned = [_planned(config.stated, name, phase, data) for phase in phases.values()]
    _note_hiding(config, phases, planned)
    content = {
        key: value for key, value in config.content.items() if key in Competition.model_fields
    }
    content |= {
        "title": ": ".join(dict.fromkeys(titles))[:NAME_LENGTH],
        "image": _logo(config, name, tracks),
        "pages": _pages(config, tracks),
        "tasks": [_task(config.stated, phase, at) for at, phase in enumerate(phases.values())],
        "phases": [
            _phase(config.stated, p, planned[at], at) for at, p in enumerate(phases.values())
        ],
        "leaderboards": [board_for(config, _stated_board(config, name), name, tracks, scores)],
        "auto_run_submissions": not own.gate,
        "affectbench": {
            "tracks": [track.name for track in tracks],
            "code_entries": own.code_entries,
            "gate": own.gate,
            "blind": [phase.name for phase in planned if phase.blind],
            "withheld": [phase.name for phase in planned if phase.withheld],
            "private": {phase.name: phase.private for phase in planned if phase.private},
            "demo": demo,
        },
    }
    return Plan(name, config.overlay, content, planned, scores, demo, own.code_entries, own.gate)


def _planned(
    competition: Competition, name: str, phase: PhaseConfig, data: Mapping[str, PhaseData]
) -> PlannedPhase:
    own, folder = competition.affectbench, competition.folder_of(phase)
    found, is_blind = data[folder], competition.is_blind(phase)
    has_media = own.code_entries and found.has_media
    # Without it, anyone can download the entries on the board, and a model can print the media.
    hides = is_blind or bool(found.private) or has_media
    quota = _quota(competition, name, phase, found.manifests)
    # Phases with the same labels share their input data, which states this limit.
    limit = min(
        other.execution_time_limit
        for other in competition.phases
        if competition.folder_of(other) == folder
    )
    return PlannedPhase(
        name=phase.name,
        folder=folder,
        start=_in_words(phase.start),
        end=_in_words(phase.end) if phase.end else None,
        daily=quota["max_submissions_per_day"],
        total=quota["max_submissions"],
        model_seconds=limit - min(_WORKER_SECONDS, limit // 2),
        manifests=dict(found.manifests),
        blind=is_blind,
        withheld=competition.is_listed(phase, own.withheld),
        private=list(found.private),
        has_media=has_media,
        hides_output=phase.hide_output if "hide_output" in phase.model_fields_set else hides,
    )


def _note_hiding(
    config: CompetitionFile, phases: Mapping[int, PhaseConfig], planned: list[PlannedPhase]
) -> None:
    for (at, phase), plan in zip(phases.items(), planned, strict=True):
        flags = [flag for flag in ("hide_output", "hide_score_output") if getattr(phase, flag)]
        if flags and not (plan.blind or plan.private or plan.has_media):
            config.note(
                ("phases", at, flags[0]),
                "this does not make the phase blind: anyone can still read its scores and "
                "reports. List the phase under `affectbench.blind` to keep its labels off the site",
            )


def _in_words(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y, %H:%M}"


def _stated_board(config: CompetitionFile, name: str) -> Leaderboard | None:
    """The first leaderboard is all.zip's, unless it has a track's name as its key."""
    key = config.stated.leaderboards[0].key
    if name != ALL or key in config.track_names:
        key = name
    return next((board for board in config.stated.leaderboards if board.key == key), None)


def _logo(config: CompetitionFile, name: str, tracks: list[Track]) -> str:
    """The organizer's logo for the track, else their general one, else ours for the track."""
    if len(tracks) > 1:
        return config.stated.image
    own = PurePosixPath(config.stated.image).with_name(f"{tracks[0].name}.png").as_posix()
    if name != ALL and (config.folder / own).is_file():
        checks.check_logo(config, own)
        return own
    general = config.overlay.file(config.stated.image)
    is_default = general and general.read_bytes() == defaults()["logos/all.png"].read_bytes()
    return own if is_default else config.stated.image


def _pages(config: CompetitionFile, tracks: list[Track]) -> list[dict[str, str]]:
    """The listed pages less those of other tracks, with one for each track that is not listed."""
    stems = [PurePosixPath(page.file).stem for page in config.stated.pages]
    others = config.track_names - {track.name for track in tracks}
    added = [
        {"title": track.title[: NAME_LENGTH - 1], "file": f"pages/{track.name}.md"}
        for track in tracks
        if track.name not in stems
    ]
    last = max((at for at, stem in enumerate(stems) if stem in config.track_names), default=0)
    pages = []
    for at, (page, stem) in enumerate(zip(config.stated.pages, stems, strict=True)):
        if stem not in others:
            pages.append(page.model_dump())
        if at == last:
            pages += added
    return pages


def _task(competition: Competition, phase: PhaseConfig, index: int) -> dict[str, Any]:
    task, folder = competition.task_of(phase), competition.folder_of(phase)
    # Without the last slash, Codabench zips a top folder to a path that all uploads share.
    inputs = {"input_data": f"input_data/{folder}/"} if competition.affectbench.code_entries else {}
    return {
        "index": index,
        "name": task.name,
        "description": task.description or task.name,
        "scoring_program": "scoring_program/",
        "ingestion_program": "ingestion_program/",
        "reference_data": f"reference_data/{folder}/",
        **inputs,
    }


def _phase(
    competition: Competition, phase: PhaseConfig, planned: PlannedPhase, index: int
) -> dict[str, Any]:
    content = phase.model_dump(exclude_unset=True, exclude_none=True)
    content |= {
        key: f"{content[key]:%Y-%m-%d %H:%M:%S}" for key in ("start", "end") if key in content
    }
    content |= {"index": index, "tasks": [index], "starting_kit": "starting_kit/"}
    content |= {"execution_time_limit": phase.execution_time_limit}
    content |= {"max_submissions_per_day": planned.daily, "max_submissions": planned.total}
    # Codabench lists every phase's public data from the first day.
    if content.pop("public_data", None) and not planned.withheld:
        content["public_data"] = public_data_path(competition, phase)
    # Here too, because the organizer's own pages may not say it.
    facts = {_BLIND: planned.blind, _PRIVATE: planned.private, _HIDDEN: planned.hides_output}
    if added := [text for text, holds in facts.items() if holds]:
        content["description"] = " ".join([phase.description, *added]).strip()
    if planned.hides_output:
        content["hide_output"] = True
    if competition.affectbench.code_entries:
        # A model could copy the media into its output, for its author to download.
        content.setdefault("hide_prediction_output", True)
    return {key: content[key] for key in ("index", "name", *content)}


def public_data_path(competition: Competition, phase: PhaseConfig) -> str:
    """Where the phase's `public_data` lies in a bundle."""
    folder = competition.folder_of(phase)
    sharing = [
        p for p in competition.ordered_phases().values() if competition.folder_of(p) == folder
    ]
    number = f"-{sharing.index(phase) + 1}" if sharing.index(phase) else ""
    return f"public_data/{folder}{number}" + (
        ".zip" if str(phase.public_data).endswith(".zip") else "/"
    )


def _quota(
    competition: Competition, name: str, phase: PhaseConfig, manifests: Mapping[str, Manifest]
) -> dict[str, int | None]:
    quota = phase.model_dump(include=set(Quota.model_fields))
    if name != ALL and (most := manifests[name].track.entries_per_day):
        quota["max_submissions_per_day"] = min(phase.max_submissions_per_day or most, most)
    stated = (competition.affectbench.quotas or {}).get(name)
    return quota | (stated.model_dump(exclude_unset=True) if stated else {})
