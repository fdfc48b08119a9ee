"""Refuse each public file that is not searched and clean, media, or listed under `public`."""

import glob
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import yaml

from affectbench.declarations.resolver import COMPETITION
from affectbench.files.zips import Files
from affectbench.problems import printable
from affectbench.reference import Reference
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import References, is_synthetic
from affectbench_toolkit.bundle.leaks import Objection, Secrets
from affectbench_toolkit.bundle.plan import Plan
from affectbench_toolkit.bundle.schema import Competition

_MOST_LISTED = 8


def check_leaks(
    config: CompetitionFile,
    references: References,
    bundles: Iterable[tuple[Plan, Files]],
) -> None:
    """Record in `config` each public file that gives hidden labels away, or might."""
    deciding, development = _by_role(config.stated, references)
    if not (deciding or development):
        return
    secrets = Secrets(deciding, development)
    searched: set[tuple[str, bytes | Path]] = set()
    found: list[Objection] = []
    for plan, all_files in bundles:
        files = _to_search(plan, all_files).items()
        found += secrets.search({name: f for name, f in files if (name, f) not in searched})
        searched |= set(files)
    stated = config.stated.affectbench.public or []
    patterns = [_relative(config.folder / p.replace("\\", "/"), config.folder) for p in stated]
    left = [o for o in dict.fromkeys(found) if not all(_is_listed(p, patterns, o) for p in o.paths)]
    config.faults += _refusal(left, stated, {name for name, _ in searched})


def _by_role(
    competition: Competition, references: References
) -> tuple[list[Reference], list[Reference]]:
    """The labels that may decide the competition, and those that are only for development."""
    first, *later = map(competition.folder_of, competition.ordered_phases().values())
    deciding: list[Reference] = []
    development: list[Reference] = []
    for folder, phase in references.items():
        is_early = folder == first and later and folder != later[-1]
        for loaded in (loaded for loaded in phase.values() if not is_synthetic(loaded)):
            (development if is_early and loaded.whole is loaded else deciding).append(loaded)
    return deciding, development


def _to_search(plan: Plan, files: Files) -> Files:
    """By path in the challenge folder. Manifests, examples and the like are made without labels."""
    return {
        _relative(content, plan.overlay.folder) if isinstance(content, Path) else name: content
        for name, content in files.items()
        if name != PurePosixPath(plan.competition["image"]).as_posix()
        if isinstance(content, Path)
        or not name.startswith(("starting_kit/", "input_data/"))
        or (plan.overlay.file(name) and not name.startswith("starting_kit/examples/"))
    }


def _relative(path: Path, folder: Path) -> str:
    is_on_same_drive = path.absolute().drive == folder.absolute().drive
    return Path(os.path.relpath(path, folder) if is_on_same_drive else path).as_posix()


def _with_folders(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents)]


def _is_listed(path: str, patterns: list[str], objection: Objection) -> bool:
    """A folder that was listed for its features must not let the final labels through later."""
    wild = [form for p in patterns for form in (glob.escape(p), p.replace("**/", "*"))]
    is_covered = any(fnmatchcase(name, form) for name in _with_folders(path) for form in wild)
    return path in patterns or (is_covered and not objection.is_deciding)


def _refusal(objections: list[Objection], stated: list[str], files: Collection[str]) -> list[str]:
    def on_disk(path: str) -> str:
        return next(name for name in _with_folders(path) if name in files)

    leaks = sorted((o for o in objections if o.is_leak), key=lambda o: not o.is_deciding)
    lines = _first_few(list(map(_leak, leaks)))
    if leaks:
        lines.append("Fix: remove those files, or the labels in them.")
    if any(leak.is_deciding for leak in leaks):
        lines.append(
            "If a file only matches by chance, or its labels are no secret, list its own path "
            f"under `public` in {COMPETITION}. Its folder or a wildcard is not enough."
        )
    unread: dict[str, list[str]] = defaultdict(list)
    for objection in (objection for objection in objections if not objection.is_leak):
        unread[objection.reason] += objection.paths
    for reason, paths in unread.items():
        lines.append(f"These public files cannot be searched for hidden labels ({reason}):")
        lines += [f"  {line}" for line in _first_few(list(map(_shown, paths)))]
    # What holds deciding labels is never offered for pasting.
    barred = {on_disk(path) for o in leaks if o.is_deciding for path in o.paths}
    if offered := {on_disk(path) for o in objections for path in o.paths} - barred:
        listed = {"affectbench": {"public": [*stated, *_few_paths(offered)]}}
        text = yaml.safe_dump(listed, width=10_000, allow_unicode=True)
        lines.append(
            f"If participants may have all that they hold, set `public` in {COMPETITION} to:"
        )
        lines.append(text.replace("\n  - ", "\n    - ").rstrip())
    return lines


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"and {more:,} more"] if more > 0 else lines


def _leak(leak: Objection) -> str:
    first, *others = leak.paths
    along = f", with the paths or contents of {len(others):,} files like it," if others else ""
    return f"{_shown(first)} is public and{along} holds {leak.reason}."


def _shown(path: str) -> str:
    """Each part is shortened by itself, so that the file's name stays."""
    return "/".join(map(printable, path.split("/")))


def _few_paths(paths: set[str]) -> list[str]:
    """While they are too many, the deepest folders stand in for the files that share them."""
    for depth in range(max(path.count("/") for path in paths), 0, -1):
        if len(paths) > _MOST_LISTED:
            folders = {path: "/".join(path.split("/")[:depth]) for path in paths}
            counts = Counter(folders.values())
            paths = {folder if counts[folder] > 1 else path for path, folder in folders.items()}
    return sorted(paths)
