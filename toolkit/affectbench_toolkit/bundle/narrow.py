"""Narrow the root `competition.yaml` to one bundle's tracks and phases."""

from pathlib import PurePosixPath
from typing import Any

from affectbench.tracks import all_tracks
from affectbench_toolkit.bundle import checks
from affectbench_toolkit.bundle.boards import ALL, Manifests, board_for
from affectbench_toolkit.bundle.schema import Competition, Phase, Quota
from affectbench_toolkit.bundle.source import Source
from affectbench_toolkit.plan import Plan

# A slow worker, or another entry on the same one, can take this much longer.
_TIME_MARGIN = 1.5


def plan_for(source: Source, competition: Competition, name: str, manifests: Manifests) -> Plan:
    """The plan of `all` or of one track. Faults that only this bundle has go into `source`."""
    own = competition.affectbench
    used = [manifest for phase in manifests.values() for manifest in phase.values()]
    tracks = [track for track in all_tracks() if any(m.track.name == track for m in used)]
    demo = any(manifest.settings["demo"] for manifest in used)
    title = competition.title + ("" if name == ALL else f": {all_tracks()[name].title}")
    positions = {f: at for f, at in checks.phase_folders(competition).items() if f in manifests}
    _check_phases(source, competition, name, manifests, positions)
    content = {
        key: value for key, value in source.content.items() if key in Competition.model_fields
    }
    content |= {
        "title": f"DEMO: {title}" if demo else title,
        "image": _logo(source, competition, name),
        "pages": _pages(source, competition, tracks),
        "tasks": [
            _task(competition, f, at, index) for index, (f, at) in enumerate(positions.items())
        ],
        "phases": [
            _phase(competition, name, f, at, i) for i, (f, at) in enumerate(positions.items())
        ],
        "leaderboards": [board_for(competition, name, manifests)],
        "auto_run_submissions": not own.gate,
        "affectbench": {"tracks": tracks, "code_entries": own.code_entries, "gate": own.gate},
    }
    phases = {folder: dict(phase) for folder, phase in manifests.items()}
    return Plan(name, source.folder, content, phases, demo, own.code_entries, own.gate)


def _logo(source: Source, competition: Competition, name: str) -> str:
    own = PurePosixPath(competition.image).with_name(f"{name}.png").as_posix()
    if name == ALL or not (source.folder / own).is_file():
        return competition.image
    checks.check_logo(source, own)
    return own


def _pages(source: Source, competition: Competition, tracks: list[str]) -> list[dict[str, str]]:
    """The listed pages less those of other tracks, with that of a track that is not listed."""
    stems = [PurePosixPath(page.file).stem for page in competition.pages]
    added = [
        {"title": all_tracks()[track].title, "file": f"pages/{track}.md"}
        for track in tracks
        if track not in stems and (source.folder / "pages" / f"{track}.md").is_file()
    ]
    last = max((at for at, stem in enumerate(stems) if stem in all_tracks()), default=0)
    pages = []
    for at, (page, stem) in enumerate(zip(competition.pages, stems, strict=True)):
        if stem in tracks or stem not in all_tracks():
            pages.append(page.model_dump())
        if at == last:
            pages += added
    if not pages:
        source.fault(("pages",), f"no page is left for {', '.join(tracks)}", "add an overview")
    return pages


def _task(competition: Competition, folder: str, at: int, index: int) -> dict[str, Any]:
    task = next(task for task in competition.tasks if task.index == competition.phases[at].tasks[0])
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


def _phase(competition: Competition, name: str, folder: str, at: int, index: int) -> dict[str, Any]:
    phase = competition.phases[at]
    content = phase.model_dump(exclude_unset=True, exclude_none=True)
    content |= {
        key: f"{content[key]:%Y-%m-%d %H:%M:%S}" for key in ("start", "end") if key in content
    }
    content |= {"index": index, "tasks": [index], "starting_kit": "starting_kit/"}
    content |= {"execution_time_limit": phase.execution_time_limit}
    content |= _quota(competition, name, phase)
    if phase.public_data:
        content["public_data"] = f"public_data/{folder}" + (
            ".zip" if phase.public_data.endswith(".zip") else "/"
        )
    if competition.affectbench.code_entries:
        # A model could copy the media into its output, for its author to download.
        content.setdefault("hide_prediction_output", True)
    return {key: content[key] for key in ("index", "name", *content)}


def _quota(competition: Competition, name: str, phase: Phase) -> dict[str, int | None]:
    quota = phase.model_dump(include=set(Quota.model_fields))
    if name != ALL and (most := all_tracks()[name].entries_per_day):
        quota["max_submissions_per_day"] = min(phase.max_submissions_per_day or most, most)
    stated = (competition.affectbench.quotas or {}).get(name)
    return quota | (stated.model_dump(exclude_unset=True) if stated else {})


def _check_phases(
    source: Source,
    competition: Competition,
    name: str,
    manifests: Manifests,
    positions: dict[str, int],
) -> None:
    if all(checks.is_over(competition.phases[at]) for at in positions.values()):
        problem = f"all phases for which {name}.zip has labels are over"
        source.fault(("phases", list(positions.values())[-1], "end"), problem, "set later dates")
    for folder, at in positions.items():
        needs = {
            track: m.track.worker_needs(m.settings, len(m.items))
            for track, m in manifests[folder].items()
        }
        for track, need in needs.items():
            if not need.stock_image and competition.docker_image == checks.STOCK_IMAGE:
                fix = "name an image built from affectbench's Dockerfile, or drop that setting"
                problem = f"the stock image cannot score {track}: {need.reason}"
                source.fault(("docker_image",), problem, fix)
        seconds = sum(need.seconds for need in needs.values())
        if seconds * _TIME_MARGIN > competition.phases[at].execution_time_limit:
            text = f"the time limit looks too short: scoring may take {seconds:,.0f} s on two cores"
            source.note(("phases", at, "execution_time_limit"), text)
