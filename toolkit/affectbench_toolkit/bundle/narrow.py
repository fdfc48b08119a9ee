"""Narrow the root `competition.yaml` to one bundle's tracks and phases."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from affectbench.tracks import all_tracks
from affectbench_toolkit.bundle import checks
from affectbench_toolkit.bundle.boards import ALL, Manifests, board_for
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import Competition, PhaseConfig, Quota
from affectbench_toolkit.plan import Plan, PlannedPhase

# A slow worker, or another entry on the same one, can take this much longer.
_TIME_MARGIN = 1.5
# Of a phase's time limit, the worker needs this much around a code entry's run.
_WORKER_SECONDS = 30
_BLIND = "This phase is blind: the site accepts or rejects an entry, and does not score it."


def plan_for(
    config: CompetitionFile, competition: Competition, name: str, manifests: Manifests
) -> Plan:
    """The plan of `all` or of one track. Faults that only this bundle has go into `config`."""
    own = competition.affectbench
    used = [manifest for phase in manifests.values() for manifest in phase.values()]
    tracks = [track for track in all_tracks() if any(m.track.name == track for m in used)]
    demo = any(manifest.settings["demo"] for manifest in used)
    title = competition.title + ("" if name == ALL else f": {all_tracks()[name].title}")
    phases = {
        at: phase
        for at, phase in competition.ordered_phases().items()
        if competition.folder_of(phase) in manifests
    }
    _check_phases(config, competition, name, manifests, phases)
    planned = [_planned(competition, name, phase, manifests) for phase in phases.values()]
    content = {
        key: value for key, value in config.content.items() if key in Competition.model_fields
    }
    content |= {
        "title": f"DEMO: {title}" if demo else title,
        "image": _logo(config, competition, name),
        "pages": _pages(config, competition, tracks),
        "tasks": [_task(competition, phase, at) for at, phase in enumerate(phases.values())],
        "phases": [_phase(competition, name, p, at) for at, p in enumerate(phases.values())],
        "leaderboards": [board_for(competition, name, manifests)],
        "auto_run_submissions": not own.gate,
        "affectbench": {
            "tracks": tracks,
            "code_entries": own.code_entries,
            "gate": own.gate,
            "blind": [phase.name for phase in planned if phase.blind],
            "withheld": [phase.name for phase in planned if phase.withheld],
        },
    }
    return Plan(name, config.folder, content, planned, demo, own.code_entries, own.gate)


def _planned(
    competition: Competition, name: str, phase: PhaseConfig, manifests: Manifests
) -> PlannedPhase:
    folder, quota = competition.folder_of(phase), _quota(competition, name, phase)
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
        manifests=dict(manifests[folder]),
        blind=competition.is_listed(phase, competition.affectbench.blind),
        withheld=competition.is_listed(phase, competition.affectbench.withheld),
    )


def _in_words(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y, %H:%M}"


def _logo(config: CompetitionFile, competition: Competition, name: str) -> str:
    own = PurePosixPath(competition.image).with_name(f"{name}.png").as_posix()
    if name == ALL or not (config.folder / own).is_file():
        return competition.image
    checks.check_logo(config, own)
    return own


def _pages(
    config: CompetitionFile, competition: Competition, tracks: list[str]
) -> list[dict[str, str]]:
    """The listed pages less those of other tracks, with that of a track that is not listed."""
    stems = [PurePosixPath(page.file).stem for page in competition.pages]
    added = [
        {"title": all_tracks()[track].title, "file": f"pages/{track}.md"}
        for track in tracks
        if track not in stems and (config.folder / "pages" / f"{track}.md").is_file()
    ]
    last = max((at for at, stem in enumerate(stems) if stem in all_tracks()), default=0)
    pages = []
    for at, (page, stem) in enumerate(zip(competition.pages, stems, strict=True)):
        if stem in tracks or stem not in all_tracks():
            pages.append(page.model_dump())
        if at == last:
            pages += added
    if not pages:
        config.fault(("pages",), f"no page is left for {', '.join(tracks)}", "add an overview")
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


def _phase(competition: Competition, name: str, phase: PhaseConfig, index: int) -> dict[str, Any]:
    content = phase.model_dump(exclude_unset=True, exclude_none=True)
    content |= {
        key: f"{content[key]:%Y-%m-%d %H:%M:%S}" for key in ("start", "end") if key in content
    }
    content |= {"index": index, "tasks": [index], "starting_kit": "starting_kit/"}
    content |= {"execution_time_limit": phase.execution_time_limit}
    content |= _quota(competition, name, phase)
    if phase.public_data:
        content["public_data"] = public_data_path(competition, phase)
    if competition.is_listed(phase, competition.affectbench.blind):
        # Here too, because the organizer's own pages may not say it.
        content["description"] = f"{phase.description} {_BLIND}".strip()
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


def _quota(competition: Competition, name: str, phase: PhaseConfig) -> dict[str, int | None]:
    quota = phase.model_dump(include=set(Quota.model_fields))
    if name != ALL and (most := all_tracks()[name].entries_per_day):
        quota["max_submissions_per_day"] = min(phase.max_submissions_per_day or most, most)
    stated = (competition.affectbench.quotas or {}).get(name)
    return quota | (stated.model_dump(exclude_unset=True) if stated else {})


def _check_phases(
    config: CompetitionFile,
    competition: Competition,
    name: str,
    manifests: Manifests,
    phases: dict[int, PhaseConfig],
) -> None:
    if all(phase.is_over for phase in phases.values()):
        whose = "" if all(p.is_over for p in competition.phases) else f" of {name}.zip"
        text = f"all phases{whose} are over, so nobody can enter. To reopen, set later dates"
        config.note(("phases", list(phases)[-1], "end"), text)
    for at, phase in phases.items():
        needs = {
            track: m.track.worker_needs(m.settings, len(m.items))
            for track, m in manifests[competition.folder_of(phase)].items()
        }
        for track, need in needs.items():
            if not need.stock_image and competition.docker_image == checks.STOCK_IMAGE:
                fix = "name an image built from affectbench's Dockerfile, or drop that setting"
                problem = f"the stock image cannot score {track}: {need.reason}"
                config.fault(("docker_image",), problem, fix)
        seconds = sum(need.seconds for need in needs.values())
        if seconds * _TIME_MARGIN > phase.execution_time_limit:
            text = f"the time limit looks too short: scoring may take {seconds:,.0f} s on two cores"
            config.note(("phases", at, "execution_time_limit"), text)
