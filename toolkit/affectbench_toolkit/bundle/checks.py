"""The rules of Codabench, and our own, that tie one part of `competition.yaml` to another."""

import re
from datetime import UTC, datetime
from itertools import combinations, pairwise
from pathlib import PurePosixPath

from PIL import Image

from affectbench.files.yaml_file import read_yaml
from affectbench.problems import printable
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import Place
from affectbench_toolkit.challenge import BASELINES, PROGRAMS
from affectbench_toolkit.challenge.overlay import Overlay
from affectbench_toolkit.challenge.own_code import broken_imports

STOCK_IMAGE = "codalab/codalab-legacy:py312"
DEFAULT_QUEUE_SECONDS = 600
TEAM = "team"
SCORE_AT_HOME = (
    "list the phase under `affectbench.blind`, and score its entries on your own machine with "
    "`affectbench post --live --watch`"
)


def check(config: CompetitionFile) -> None:
    """Record in `config` every broken rule that needs no labels to be seen."""
    _check_paths(config)
    _check_overlay(config)
    _check_dates(config)
    _check_worker(config)
    _check_registration(config)
    _check_tasks(config)
    # The rest looks up each phase's task.
    config.stop_at_faults()
    _check_hidden_phases(config)


def _exists(config: CompetitionFile, place: Place, name: str, *, folder: bool = False) -> bool:
    overlay, stated = config.overlay, PurePosixPath(name)
    if stated.is_absolute() or ".." in stated.parts or not stated.parts or "\\" in name:
        config.fault(place, "the path is not inside the challenge folder", "write it as a/b")
    elif ((config.folder / name).is_dir() or overlay.files(name)) if folder else overlay.file(name):
        return True
    else:
        what = "folder" if folder else "file"
        config.fault(place, f"there is no {what} {printable(name)}", "add it, or mend the path")
    return False


def check_logo(config: CompetitionFile, name: str) -> None:
    """Codabench opens the logo with Pillow, to make an icon of it."""
    if _exists(config, ("image",), name) and (path := config.overlay.file(name)):
        try:
            with Image.open(path) as image:
                image.verify()
        except (OSError, SyntaxError, ValueError):
            config.fault(("image",), f"{name} is not a picture", "save it as PNG or JPEG")


def _check_paths(config: CompetitionFile) -> None:
    check_logo(config, config.stated.image)
    _exists(config, ("terms",), config.stated.terms)
    for at, page in enumerate(config.stated.pages):
        # A track's page may be listed without a file: it is then the default page.
        if page.file not in (f"pages/{name}.md" for name in config.track_names):
            _exists(config, ("pages", at, "file"), page.file)
    for at, phase in enumerate(config.stated.phases):
        if phase.public_data:
            is_folder = not phase.public_data.endswith(".zip")
            _exists(config, ("phases", at, "public_data"), phase.public_data, folder=is_folder)
        if phase.starting_kit and PurePosixPath(phase.starting_kit).parts != ("starting_kit",):
            fix = "write starting_kit, and put your files there"
            config.fault(("phases", at, "starting_kit"), "the kit is made from one folder", fix)
    for at, task in enumerate(config.stated.tasks):
        for key in PROGRAMS:
            place = ("tasks", at, key)
            if getattr(task, key) != getattr(config.stated.tasks[0], key):
                config.fault(place, "tasks share their programs", "name the first task's folder")
            elif at == 0 and _exists(config, place, getattr(task, key), folder=True):
                _check_program(config, place, getattr(task, key))


def _check_overlay(config: CompetitionFile) -> None:
    config.faults += config.overlay.migration.faults
    config.faults += broken_imports(config.overlay.files(BASELINES), "baselines")
    config.notes += config.overlay.migration.notes
    for at, name in enumerate(config.stated.affectbench.omit or ()):
        whole = Overlay(config.folder, omitted=())
        if not (whole.file(name) or whole.files(name)):
            fix = "write it as `affectbench customize` lists it"
            config.fault(("affectbench", "omit", at), f"there is no {printable(name)}", fix)


def _check_program(config: CompetitionFile, place: Place, folder: str) -> None:
    files = config.overlay.files(folder)
    config.faults += broken_imports(files)
    metadata = read_yaml(files.get("metadata.yaml", config.folder / folder / "metadata.yaml"))
    for name in re.findall(r"/app/program/(\S+)", metadata.at("command").text()):
        if not (name in files or (config.folder / folder / name).exists()):
            config.fault(place, f"the command needs {folder}/{name}", "add that file")


def _check_worker(config: CompetitionFile) -> None:
    image = config.stated.docker_image
    if image.startswith("codalab/codalab-legacy") and image != STOCK_IMAGE:
        config.fault(("docker_image",), "the scorer needs Python 3.12", f"write {STOCK_IMAGE}")
    for at, phase in enumerate(config.stated.phases):
        if phase.execution_time_limit > DEFAULT_QUEUE_SECONDS and not config.stated.queue:
            problem = f"the default queue stops a run at {DEFAULT_QUEUE_SECONDS} s"
            fix = f"lower the limit. If scoring takes longer, {SCORE_AT_HOME}"
            config.fault(("phases", at, "execution_time_limit"), problem, fix)


def _check_registration(config: CompetitionFile) -> None:
    questions = config.stated.fact_sheet or {}
    for name, question in questions.items():
        if question.key != name:
            config.fault(("fact_sheet", name, "key"), "it differs from its name", f"write {name}")
        if not isinstance(question.selection, str if question.type == "text" else list):
            fix = 'write "" for a text question, and a list of the answers for the others'
            config.fault(("fact_sheet", name, "selection"), "it does not fit the type", fix)
    if TEAM not in questions and config.stated.affectbench.gate:
        config.fault(("fact_sheet",), "the gate needs team names", f"add the question `{TEAM}`")
    if config.content.get("auto_run_submissions") == config.stated.affectbench.gate:
        problem = "entries are held exactly when `affectbench.gate` is true"
        config.fault(("auto_run_submissions",), problem, "remove this key")


def _check_tasks(config: CompetitionFile) -> None:
    indexes = [task.index for task in config.stated.tasks]
    paths: dict[str, PurePosixPath] = {}
    for at, task in enumerate(config.stated.tasks):
        if task.index in indexes[:at]:
            config.fault(("tasks", at, "index"), "two tasks have this index", "number them apart")
        path = PurePosixPath(task.reference_data)
        if task.folder in ("", "..") or paths.setdefault(task.folder, path) != path:
            problem = "each folder of labels needs a name of its own"
            fix = "end the path in such a name, as in reference_data/final"
            config.fault(("tasks", at, "reference_data"), problem, fix)
    for at, phase in enumerate(config.stated.phases):
        place = ("phases", at, "tasks")
        if len(phase.tasks) != 1:
            problem = "a phase needs exactly one task: several displace each other's rows"
            config.fault(place, problem, "list one; it scores every track")
        elif phase.tasks[0] not in indexes:
            config.fault(place, "no task has this index", f"use one of {indexes}")
        if phase.name in (other.name for other in config.stated.phases[:at]):
            config.note(("phases", at, "name"), "`update` cannot tell two phases of one name apart")


def _check_dates(config: CompetitionFile) -> None:
    phases = config.stated.ordered_phases()
    for at, phase in phases.items():
        if phase.end and phase.end <= phase.start:
            config.fault(("phases", at, "end"), "the phase ends before it starts", "end it later")
        elif phase.end and ":" not in config.content["phases"][at]["end"]:
            config.note(("phases", at, "end"), "without a time, the phase ends as that day begins")
    for (at, phase), (next_at, following) in pairwise(phases.items()):
        if phase.end is None:
            config.fault(("phases", at, "end"), "only the last phase may stay open", "give an end")
        elif following.start <= phase.end:
            problem = f"the phase must start after '{printable(phase.name)}' has ended"
            config.fault(("phases", next_at, "start"), problem, "leave at least a minute between")


def _check_hidden_phases(config: CompetitionFile) -> None:
    stated, own = config.stated, config.stated.affectbench
    phases = stated.ordered_phases().values()
    for key, names in {"blind": own.blind, "withheld": own.withheld}.items():
        for at, name in enumerate(names or ()):
            if not any(stated.is_listed(phase, [name]) for phase in phases):
                problem = f"there is no phase '{printable(name)}'"
                fix = f"use one of {', '.join(printable(phase.name) for phase in phases)}"
                config.fault(("affectbench", key, at), problem, fix)
        for first, second in combinations(phases, 2):
            if stated.folder_of(first) != stated.folder_of(second):
                continue
            shared = f"'{printable(second.name)}' uses the same labels as '{printable(first.name)}'"
            config.note(("phases",), shared)
            if stated.is_listed(first, names) != stated.is_listed(second, names):
                problem = f"{shared}, so the other phase would give away what this one hides"
                config.fault(("affectbench", key), problem, "list both phases, or neither")
    for phase in phases:
        if stated.is_listed(phase, own.withheld) and phase.start <= datetime.now(UTC):
            text = f"'{printable(phase.name)}' has started, but rejects every entry while listed"
            config.note(("affectbench", "withheld"), text)
