"""The rules of Codabench, and our own, that tie one part of `competition.yaml` to another."""

from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path, PurePosixPath

import yaml
from PIL import Image

from affectbench.errors import OrganizerError
from affectbench.problems import printable, suggestion
from affectbench.settings import parse_settings
from affectbench.tracks import all_tracks
from affectbench_toolkit.bundle.schema import Competition, Phase
from affectbench_toolkit.bundle.source import Place, Source

STOCK_IMAGE = "codalab/codalab-legacy:py312"
DEFAULT_QUEUE_SECONDS = 600
TEAM = "team"


def check(source: Source, competition: Competition) -> None:
    """Record in `source` every broken rule that needs no labels to be seen."""
    _check_paths(source, competition)
    _check_tasks(source, competition)
    _check_dates(source, competition)
    _check_worker(source, competition)
    _check_questions(source, competition)
    _check_own(source, competition)


def phases_in_order(competition: Competition) -> list[tuple[int, Phase]]:
    """The phases as Codabench orders them, each with its position in the file."""
    return sorted(enumerate(competition.phases), key=lambda found: found[1].index)


def phase_folders(competition: Competition) -> dict[str, int]:
    """The position in the file of each phase, in order, by the name of its folder of labels."""
    names = {task.index: PurePosixPath(task.reference_data).name for task in competition.tasks}
    return {names[phase.tasks[0]]: at for at, phase in phases_in_order(competition)}


def is_over(phase: Phase) -> bool:
    """Whether the phase has ended."""
    return phase.end is not None and phase.end <= datetime.now(UTC)


def _existing(source: Source, place: Place, name: str, *, folder: bool = False) -> Path | None:
    path, stated = source.folder / name, PurePosixPath(name)
    if stated.is_absolute() or ".." in stated.parts or not stated.parts or "\\" in name:
        source.fault(place, "the path is not inside the challenge folder", "write it as a/b")
    elif not (path.is_dir() if folder else path.is_file()):
        what = "folder" if folder else "file"
        source.fault(place, f"there is no {what} {printable(name)}", "add it, or mend the path")
    else:
        return path
    return None


def check_logo(source: Source, name: str) -> None:
    """Codabench opens the logo with Pillow, to make an icon of it."""
    if path := _existing(source, ("image",), name):
        try:
            with Image.open(path) as image:
                image.verify()
        except (OSError, SyntaxError, ValueError):
            source.fault(("image",), f"{name} is not a picture", "save it as PNG or JPEG")


def _check_paths(source: Source, competition: Competition) -> None:
    check_logo(source, competition.image)
    _existing(source, ("terms",), competition.terms)
    for at, page in enumerate(competition.pages):
        _existing(source, ("pages", at, "file"), page.file)
    for at, phase in enumerate(competition.phases):
        if phase.public_data:
            is_folder = not phase.public_data.endswith(".zip")
            _existing(source, ("phases", at, "public_data"), phase.public_data, folder=is_folder)
        if phase.starting_kit and PurePosixPath(phase.starting_kit).parts != ("starting_kit",):
            fix = "write starting_kit, and put your files there"
            source.fault(("phases", at, "starting_kit"), "the kit is made from one folder", fix)
    for at, task in enumerate(competition.tasks):
        for key in ("scoring_program", "ingestion_program"):
            place = ("tasks", at, key)
            if getattr(task, key) != getattr(competition.tasks[0], key):
                source.fault(place, "tasks share their programs", "name the first task's folder")
            elif folder := _existing(source, place, getattr(task, key), folder=True):
                _check_program(source, place, folder)


def _check_program(source: Source, place: Place, folder: Path) -> None:
    try:
        command = str(yaml.safe_load((folder / "metadata.yaml").read_bytes())["command"])
    except (OSError, yaml.YAMLError, TypeError, KeyError):
        problem = f"{folder.name} has no metadata.yaml with a command"
        return source.fault(place, problem, "restore it from a new `affectbench init`")
    for word in command.split():
        name = word.removeprefix("/app/program/")
        if word in ("&&", "||", "|", ";", ">"):
            source.fault(place, "the worker runs the command without a shell", "run one program")
        elif name != word and not (folder / name).exists():
            source.fault(place, f"the command needs {folder.name}/{name}", "restore that file")


def _check_tasks(source: Source, competition: Competition) -> None:
    indexes = [task.index for task in competition.tasks]
    folders = [PurePosixPath(task.reference_data).name for task in competition.tasks]
    for at, task in enumerate(competition.tasks):
        if task.index in indexes[:at]:
            source.fault(("tasks", at, "index"), "two tasks have this index", "number them apart")
        if folders[at] in ("", "..", *folders[:at]):
            fix = "end each path in a name of its own, such as reference_data/final"
            source.fault(("tasks", at, "reference_data"), "a phase needs its own folder", fix)
    taken: list[int] = []
    for at, phase in enumerate(competition.phases):
        place = ("phases", at, "tasks")
        if len(phase.tasks) != 1:
            problem = "a phase needs exactly one task: several displace each other's rows"
            source.fault(place, problem, "list one; it scores every track")
        elif phase.tasks[0] not in indexes:
            source.fault(place, "no task has this index", f"use one of {indexes}")
        elif phase.tasks[0] in taken:
            source.fault(place, "another phase has this task", "add a task with its own labels")
        taken += phase.tasks
        if phase.auto_migrate_to_this_phase:
            text = "only code entries can move on: prediction files fit one phase's items"
            source.note(("phases", at, "auto_migrate_to_this_phase"), text)


def _check_dates(source: Source, competition: Competition) -> None:
    phases = phases_in_order(competition)
    for at, phase in phases:
        if phase.end and phase.end <= phase.start:
            source.fault(("phases", at, "end"), "the phase ends before it starts", "end it later")
        elif phase.end and ":" not in source.content["phases"][at]["end"]:
            source.note(("phases", at, "end"), "without a time, the phase ends as that day begins")
    for (at, phase), (next_at, following) in pairwise(phases):
        if phase.end is None:
            source.fault(("phases", at, "end"), "only the last phase may stay open", "give an end")
        elif following.start <= phase.end:
            problem = f"the phase must start after '{printable(phase.name)}' has ended"
            source.fault(("phases", next_at, "start"), problem, "leave at least a minute between")
    if all(is_over(phase) for _, phase in phases):
        source.fault(("phases", phases[-1][0], "end"), "all phases are over", "set later dates")


def _check_worker(source: Source, competition: Competition) -> None:
    image = competition.docker_image
    if image.startswith("codalab/codalab-legacy") and image != STOCK_IMAGE:
        source.fault(("docker_image",), "the scorer needs Python 3.12", f"write {STOCK_IMAGE}")
    for at, phase in enumerate(competition.phases):
        if phase.execution_time_limit > DEFAULT_QUEUE_SECONDS and not competition.queue:
            problem = f"the default queue stops a run at {DEFAULT_QUEUE_SECONDS} s"
            fix = "lower the limit, or name your own workers under `queue`"
            source.fault(("phases", at, "execution_time_limit"), problem, fix)


def _check_questions(source: Source, competition: Competition) -> None:
    questions = competition.fact_sheet or {}
    for name, question in questions.items():
        if question.key != name:
            source.fault(("fact_sheet", name, "key"), "it differs from its name", f"write {name}")
        if not isinstance(question.selection, str if question.type == "text" else list):
            fix = 'write "" for a text question, and a list of the answers for the others'
            source.fault(("fact_sheet", name, "selection"), "it does not fit the type", fix)
    if TEAM not in questions and competition.affectbench.gate:
        source.fault(("fact_sheet",), "the gate needs team names", f"add the question `{TEAM}`")
    elif TEAM not in questions:
        source.note(("fact_sheet",), f"without the question `{TEAM}`, entries have no team name")


def _check_own(source: Source, competition: Competition) -> None:
    own, tracks = competition.affectbench, all_tracks()
    named: dict[Place, str] = {("tracks", at): name for at, name in enumerate(own.tracks)}
    named |= {("settings", name): name for name in own.settings or {}}
    named |= {("quotas", name): name for name in own.quotas or {}}
    for place, name in named.items():
        if name not in tracks:
            problem = f"there is no track '{printable(name)}'.{suggestion(name, tracks)}"
            fix = f"use one of {', '.join(tracks)}"
            source.fault(("affectbench", *place), problem.rstrip(".?"), fix)
    for name, stated in (own.settings or {}).items():
        place = ("affectbench", "settings", name)
        if name not in tracks:
            continue
        try:
            parse_settings(tracks[name], stated, source.where(place))
        except OrganizerError as error:
            source.faults.append(error.args[0])
    if own.gate:
        advice = "entries that the gate cancels use up Codabench's quotas, so leave room in those"
        source.note(("affectbench", "gate"), advice)
    stated = source.content.get("auto_run_submissions")
    if stated is not None and stated == own.gate:
        problem = "entries are held exactly when `affectbench.gate` is true"
        source.fault(("auto_run_submissions",), problem, "remove this key")
