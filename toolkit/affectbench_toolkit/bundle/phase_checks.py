"""Check the phases of `competition.yaml`: their tasks, their dates, and which are blind."""

from datetime import UTC, datetime
from itertools import combinations, pairwise
from pathlib import PurePosixPath

from affectbench.problems import printable
from affectbench_toolkit.bundle.competition_file import CompetitionFile


def check_phases(config: CompetitionFile) -> None:
    """Record in `config` what is wrong or doubtful."""
    _check_dates(config)
    earlier_faults = len(config.faults)
    _check_tasks(config)
    if len(config.faults) == earlier_faults:
        _check_listed_names(config)
        _check_shared_labels(config)
        _check_released(config)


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


def _check_listed_names(config: CompetitionFile) -> None:
    own, phases = config.stated.affectbench, config.stated.phases
    for key, names in {"blind": own.blind, "withheld": own.withheld}.items():
        for at, name in enumerate(names or ()):
            if not any(config.stated.is_listed(phase, [name]) for phase in phases):
                fix = f"use one of {', '.join(printable(phase.name) for phase in phases)}"
                config.fault(
                    ("affectbench", key, at), f"there is no phase '{printable(name)}'", fix
                )


def _check_shared_labels(config: CompetitionFile) -> None:
    own = config.stated.affectbench
    for (_, first), (at, second) in combinations(config.stated.ordered_phases().items(), 2):
        if config.stated.folder_of(first) != config.stated.folder_of(second):
            continue
        shared = f"'{printable(second.name)}' uses the same labels as '{printable(first.name)}'"
        config.note(("phases", at, "tasks"), shared)
        for key, names in {"blind": own.blind, "withheld": own.withheld}.items():
            if config.stated.is_listed(first, names) != config.stated.is_listed(second, names):
                problem = f"{shared}, so the other phase would give away what this one hides"
                config.fault(("affectbench", key), problem, "list both phases, or neither")


def _check_released(config: CompetitionFile) -> None:
    for phase in config.stated.phases:
        is_withheld = config.stated.is_listed(phase, config.stated.affectbench.withheld)
        if is_withheld and phase.start <= datetime.now(UTC):
            text = (
                f"'{printable(phase.name)}' has started, but rejects every entry while listed here"
            )
            config.note(("affectbench", "withheld"), text)
