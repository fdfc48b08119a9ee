"""The files of one bundle."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import affectbench
from affectbench import reading
from affectbench.declarations.resolver import COMPETITION, SETTINGS, TRACK
from affectbench.entries.checking import expected, id_column
from affectbench.entries.entry_files import to_csv
from affectbench.files.walking import files_in, unfolded
from affectbench.files.yaml_file import dump_yaml
from affectbench.files.zips import Files, under
from affectbench.neural.settings import CACHE, MEDIA
from affectbench.reference import LABELS, MANIFEST, Manifest, Reference, public_labels
from affectbench.reference.files import has_unread_columns
from affectbench.worker import blind
from affectbench.worker.program import HIDDEN_MEDIA, WITHHELD
from affectbench_toolkit.bundle.boards import blind_mark
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.kit import kit_files, manifest_files
from affectbench_toolkit.bundle.labels import References
from affectbench_toolkit.bundle.logo import draw_logo
from affectbench_toolkit.bundle.pages import render_pages, render_terms
from affectbench_toolkit.bundle.plan import Plan, PlannedPhase, public_data_path

_WITHHELD = {WITHHELD: b"The items of this phase are not released yet.\n"}
_HIDDEN_MEDIA = {HIDDEN_MEDIA: b"Code entries can read recordings, so reports quote no entry.\n"}
_SHARED = ("__init__.py", "columns.py", "prediction_files.py")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(\s*<?|<img\b[^>]*?\bsrc\s*=\s*["']?)([^\s"')>]+)""", re.I)


def public_files(
    config: CompetitionFile, plan: Plan, references: References, made: dict[str, Files]
) -> Files:
    """All that comes from the organizer's folders and that a participant may get to see."""
    image, task = plan.competition["image"], config.stated.tasks[0]
    scoring = plan.overlay.files(task.scoring_program).items()
    track = next(iter(plan.tracks.values())).track
    files: Files = {
        COMPETITION: dump_yaml(plan.competition),
        PurePosixPath(image).as_posix(): plan.overlay.for_track(image, track) or draw_logo(track),
        **_pages(config, plan),
        **under("starting_kit", kit_files(plan, made)),
        **under("ingestion_program", plan.overlay.files(task.ingestion_program)),
        **under("ingestion_program", shared_modules()),
        **under("scoring_program", {n: f for n, f in scoring if not n.startswith("affectbench/")}),
    }
    for stated in config.stated.phases:
        planned = plan.folders.get(config.stated.folder_of(stated))
        if stated.public_data and planned and not planned.withheld:
            path = config.folder / stated.public_data
            name = public_data_path(config.stated, stated).rstrip("/")
            files |= unfolded({name: path})
    for folder, phase in plan.folders.items() if plan.own["code_entries"] else ():
        inputs = _WITHHELD if phase.withheld else _input_data(phase, references[folder])
        files |= under(f"input_data/{folder}", inputs)
    return files


def scoring_package(folder: str = "scoring_program") -> Files:
    """The installed package, which is also the kit's: the local check is the server's."""
    return under(f"{folder}/affectbench", files_in(Path(affectbench.__path__[0])))


def reference_files(plan: Plan, references: References) -> Files:
    """What the scorer reads in each phase. A blind phase gets no more than the kit has."""
    files: Files = {}
    for folder, phase in plan.folders.items():
        own: Files = {}
        if phase.blind:
            own[blind.MARK] = blind_mark(plan.board, phase.manifests, plan.scores)
        for name, manifest in phase.manifests.items():
            is_hidden = phase.blind or phase.withheld
            found = manifest_files(manifest) if is_hidden else label_files(references[folder][name])
            if phase.withheld:
                del found[MANIFEST]
            own |= under(name, found)
        own |= _WITHHELD if phase.withheld else _HIDDEN_MEDIA if phase.has_media else {}
        files |= under(f"reference_data/{folder}", own)
    return files


def _pages(config: CompetitionFile, plan: Plan) -> Files:
    texts = render_pages(plan) | {config.stated.terms: render_terms(plan)}
    for file, text in texts.items():
        if not text.partition("<style>")[0].strip():
            config.faults.append(f"{file} is empty. Fix: write some text.")
        for address in _PICTURE.findall(_CODE.sub("", text)):
            if not address.lower().startswith(("data:", "https://")):
                problem = f"{file} shows {address[:80]}, but Codabench hosts only the logo"
                config.faults.append(f"{problem}. Fix: write the picture as a data URI.")
    return {PurePosixPath(file).as_posix(): text.encode() for file, text in texts.items()}


def _input_data(phase: PlannedPhase, references: Mapping[str, Reference]) -> Files:
    files = input_files(phase.manifests, phase.model_seconds)
    for name in phase.manifests:
        files |= under(f"{name}/{MEDIA}", files_in(references[name].labels.folder / MEDIA))
    return files


def input_files(manifests: Mapping[str, Manifest], seconds: int) -> Files:
    """The manifests, the time that a model may take, and what files are known by."""
    files: Files = {}
    tracks = {}
    for name, manifest in manifests.items():
        # Without the headline, which stored code entries with the 0.1 package would refuse.
        files |= under(name, manifest_files(manifest, manifest.track.public_settings))
        tracks[name] = [
            {"name": file.name, "columns": expected(file).columns, "id": id_column(manifest, file)}
            for file in manifest.track.files_for(manifest.items)
        ]
    task = {"seconds": seconds, "tracks": tracks}
    return files | {"task.json": json.dumps(task, indent=2).encode()}


def shared_modules() -> Files:
    """The scorer's definition of a prediction file, to go beside the ingestion program."""
    folder = Path(reading.__path__[0])
    modules: Files = {f"affectbench/reading/{name}": folder / name for name in _SHARED}
    return modules | {"affectbench/__init__.py": b""}


def label_files(reference: Reference) -> Files:
    """A track's labels, declaration and settings, and the other files that scoring reads."""
    track, folder = reference.track, reference.labels.folder
    files: Files = {**unfolded(reference.files), LABELS: folder / LABELS}
    if reference.has_private_rows:
        # The cache holds encoded references, and does not say whose.
        files = {name: file for name, file in files.items() if not name.startswith(f"{CACHE}/")}
    if reference.has_private_rows or has_unread_columns(track, folder):
        files[LABELS] = to_csv(public_labels(track, folder))
    return files | {TRACK: track.declaration, SETTINGS: dump_yaml(track.stated_settings)}
