"""Find and load the labels that bundles are built on."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

from affectbench.declarations.resolver import resolve
from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.reference import LABELS, Reference, load_reference, once_per_reference
from affectbench.reference.phases import track_folders
from affectbench_toolkit.analysis.audit.trials.manifest_leaks import manifest_warnings
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.synthetic.demo import is_drawn

References = dict[str, dict[str, Reference]]
"""By phase folder, in the phases' order, then by track."""
NEW_DEMO_LABELS = "`affectbench demo --output .` writes demo labels that fit"
_ANY_LABELS = "[Ll][Aa][Bb][Ee][Ll]*"


def load_labels(config: CompetitionFile, data: Path | None) -> References:
    """All usable labels. Demo labels count only if there are no others."""
    tasks = map(config.stated.task_of, config.stated.ordered_phases().values())
    folders = {
        task.folder: data / task.folder if data else config.folder / task.reference_data
        for task in tasks
    }
    found = {name: _load_phase(config, folder) for name, folder in folders.items()}
    config.stop_at_faults()
    if not any(found.values()):
        expected = " or ".join(str(folder / "<track>" / LABELS) for folder in folders.values())
        raise OrganizerError(
            f"there is no {expected}. --data takes the folder above the phases' folders, which "
            "are named as under `tasks`, `reference_data` in competition.yaml."
        )
    unused = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")} if data else set()
    for folder in sorted(unused - set(folders.values())):
        config.note(("tasks",), f"{folder} is left out: no phase's task has a folder of that name")
    if all(is_synthetic(loaded) for phase in found.values() for loaded in phase.values()):
        return found
    for phase in found.values():
        for name in [name for name, loaded in phase.items() if is_synthetic(loaded)]:
            folder = phase.pop(name).labels.folder
            config.notes.append(f"{folder} is left out: it holds demo labels, and others do not.")
    _note_shared_items(config, found)
    for phase_name, phase in found.items():
        for name, loaded in phase.items():
            config.notes += [f"{phase_name}/{name}: {text}" for text in manifest_warnings(loaded)]
    return found


@once_per_reference
def is_synthetic(reference: Reference) -> bool:
    """Whether we drew these labels. Any others are guarded as real, whatever their settings say."""
    folder = reference.labels.folder
    return is_drawn(folder / LABELS, reference.track, folder)


def _load_phase(config: CompetitionFile, folder: Path) -> dict[str, Reference]:
    atomic.check_finished(folder)
    if not any(folder.glob(f"*/{_ANY_LABELS}")):
        return {}
    references = {}
    for name, path in track_folders(folder).items():
        if not any(path.glob(_ANY_LABELS)):
            continue
        config.track_names.add(name)
        is_ours = False
        try:
            track = resolve(name, path, config)
            # A copy of demo labels is demo, with or without its settings.
            if is_ours := is_drawn(path / LABELS, track, path):
                track = replace(track, settings={**track.settings, "demo": True})
            elif track.settings["demo"] and (path / LABELS).exists():
                config.notes.append(
                    f"{path / LABELS} is not our demo, but its settings.yaml has `demo: true`, so "
                    "the bundle says DEMO. If these labels are to count, delete that line."
                )
            references[name] = load_reference(track, path)
            # Raises if a file that scoring needs is missing.
            _ = references[name].files
        except OrganizerError as error:
            config.faults.append(error.args[0])
            if is_ours and name in config.declarations:
                config.faults.append(f"If you have changed {name}, {NEW_DEMO_LABELS}.")
    return references


def _note_shared_items(config: CompetitionFile, references: References) -> None:
    for first, second in combinations(references, 2):
        for name in (name for name in references[first] if name in references[second]):
            early, late = (references[phase][name].manifest for phase in (first, second))
            ids = [m.items[list(m.track.id)].drop_duplicates() for m in (early, late)]
            if early.track.id == late.track.id and (shared := len(ids[0].merge(ids[1]))):
                config.notes.append(
                    f"{name}: {shared:,} of the {len(ids[1]):,} ids in {second} are in {first} "
                    f"too. That is harmless if each phase numbers its own {late.track.item_name}s. "
                    "If they are the same ones, participants can tune on them."
                )
