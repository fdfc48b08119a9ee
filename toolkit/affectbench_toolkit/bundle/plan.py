"""What one bundle is about: the root `competition.yaml`, narrowed to its tracks and phases.

A plan holds no label, so pages and kits made from it cannot leak one.
"""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from affectbench.api.loading import is_demo
from affectbench.declarations.catalogue import position
from affectbench.files.walking import files_in
from affectbench.neural.settings import MEDIA
from affectbench.reference import Manifest, Reference
from affectbench.track import Track
from affectbench_toolkit.bundle import checks
from affectbench_toolkit.bundle.boards import ALL, Scores, board_for
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import References
from affectbench_toolkit.bundle.quotas import quota_of
from affectbench_toolkit.bundle.schema import NAME_LENGTH, Competition, PhaseConfig
from affectbench_toolkit.challenge.overlay import Overlay, defaults

# Of a phase's time limit, the worker needs this much around a code entry's run.
_WORKER_SECONDS = 30
_BLIND = (
    "This phase is blind: the site accepts or rejects an entry, and the organizers post its scores."
)
_PRIVATE = "The board scores a public part of the items. The other, private part decides the ranks."
_HIDDEN = "To read why an entry failed, add detailed_results/ and its ID to this site's address."
_NOT_BLIND = (
    "this does not make the phase blind: anyone can still read its scores and reports. List the "
    "phase under `affectbench.blind` to keep its labels off the site"
)
_IN_WORDS = "%B %Y, %H:%M"


@dataclass(frozen=True)
class PlannedPhase:
    """A phase as participants see it. Times are in UTC, and None means no limit."""

    name: str
    folder: str
    """The name of its folder of labels, which another phase may use too."""
    start: str
    end: str | None
    daily: int | None
    total: int | None
    model_seconds: int
    """How long a code entry may run."""
    manifests: dict[str, Manifest]
    blind: bool
    """The site has no labels, and only accepts or rejects entries."""
    withheld: bool
    """Neither the kit nor the site has its items yet."""
    private: list[str]
    """The tracks with private rows, of which the site scores only the others."""
    has_media: bool
    """The site has recordings that only code entries may read."""
    hides_output: bool
    """Participants see no logs and no downloads on the site."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The public side of one bundle."""

    overlay: Overlay
    competition: dict[str, Any]
    """The bundle's own `competition.yaml`, narrowed to its tracks and phases."""
    phases: list[PlannedPhase]
    scores: Scores
    """By track, the scores that the site may show in some phase."""

    @property
    def own(self) -> dict[str, Any]:
        """What the bundle states under `affectbench`."""
        return self.competition["affectbench"]

    @property
    def folders(self) -> dict[str, PlannedPhase]:
        """One phase for each folder of labels."""
        return {phase.folder: phase for phase in self.phases}

    @property
    def board(self) -> dict[str, Any]:
        """The one leaderboard."""
        return self.competition["leaderboards"][0]

    @property
    def tracks(self) -> dict[str, Manifest]:
        """Each track of the bundle, with the manifest of its last phase."""
        return {name: m for phase in self.phases for name, m in phase.manifests.items()}


def plan_for(config: CompetitionFile, name: str, references: References, scores: Scores) -> Plan:
    """The plan of `all` or of one track. Faults that only this bundle has go into `config`."""
    stated, own = config.stated, config.stated.affectbench
    used = {track: r.track for phase in references.values() for track, r in phase.items()}
    tracks = [used[track] for track in sorted(used, key=position)]
    demo = any(map(is_demo, references.values()))
    titles = ["DEMO"] * demo + [stated.title] + [tracks[0].title] * (name != ALL)
    phases = {
        at: p for at, p in stated.ordered_phases().items() if stated.folder_of(p) in references
    }
    if all(phase.is_over for phase in phases.values()):
        config.note(
            ("phases", list(phases)[-1]), "up to here, all phases are over: nobody can enter"
        )
    planned = [
        _planned(config, name, at, references[stated.folder_of(p)]) for at, p in phases.items()
    ]
    content = {key: v for key, v in config.content.items() if key in Competition.model_fields}
    content |= {
        "title": ": ".join(dict.fromkeys(titles))[:NAME_LENGTH],
        "image": _logo(config, name, tracks),
        "pages": _pages(config, tracks),
        "tasks": [_task(stated, phase, at) for at, phase in enumerate(phases.values())],
        "phases": [_phase(stated, p, planned[at], at) for at, p in enumerate(phases.values())],
        "leaderboards": [board_for(config, name, tracks, scores)],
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
    return Plan(config.overlay, content, planned, scores)


def _planned(
    config: CompetitionFile, name: str, at: int, found: dict[str, Reference]
) -> PlannedPhase:
    stated, own, phase = config.stated, config.stated.affectbench, config.stated.phases[at]
    private = [track for track, loaded in found.items() if loaded.side]
    has_media = own.code_entries and any(files_in(r.labels.folder / MEDIA) for r in found.values())
    # Without it, anyone can download the entries on the board, and a model can print the media.
    hides = stated.is_blind(phase) or bool(private) or has_media
    for flag in ("hide_output", "hide_score_output"):
        if getattr(phase, flag) and not hides:
            config.note(("phases", at, flag), _NOT_BLIND)
    quota = quota_of(stated, phase, name, None if name == ALL else found[name].track)
    # Phases with the same labels share their input data, which states this limit.
    limit = min(other.execution_time_limit for other in stated.sharing_labels(phase))
    return PlannedPhase(
        name=phase.name,
        folder=stated.folder_of(phase),
        start=f"{phase.start.day} {phase.start:{_IN_WORDS}}",
        end=f"{phase.end.day} {phase.end:{_IN_WORDS}}" if phase.end else None,
        daily=quota.max_submissions_per_day,
        total=quota.max_submissions,
        model_seconds=limit - min(_WORKER_SECONDS, limit // 2),
        manifests={track: loaded.manifest for track, loaded in found.items()},
        blind=stated.is_blind(phase),
        withheld=stated.is_listed(phase, own.withheld),
        private=private,
        has_media=has_media,
        hides_output=phase.hide_output if "hide_output" in phase.model_fields_set else hides,
    )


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
    pages = [page.model_dump() for page in config.stated.pages]
    pages[last + 1 : last + 1] = added
    return [page for page in pages if PurePosixPath(page["file"]).stem not in others]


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
    for key in content.keys() & {"start", "end"}:
        content[key] = f"{content[key]:%Y-%m-%d %H:%M:%S}"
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
    earlier = competition.sharing_labels(phase).index(phase)
    name = competition.folder_of(phase) + (f"-{earlier + 1}" if earlier else "")
    return f"public_data/{name}" + (".zip" if str(phase.public_data).endswith(".zip") else "/")
