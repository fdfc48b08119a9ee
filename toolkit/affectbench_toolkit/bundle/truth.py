"""Find and load the labels that bundles are built on."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench.reference import LABELS, Reference, load_reference, track_folders
from affectbench.settings import parse_settings, stated_settings
from affectbench.tracks import all_tracks
from affectbench.tracks.declaration import Settings, Track
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.schema import Competition
from affectbench_toolkit.challenge import demo_label_files

Truth = dict[str, dict[str, Reference]]
"""By phase folder, in the phases' order, then by track."""


def load_truth(config: CompetitionFile, competition: Competition, data: Path | None) -> Truth:
    """All usable labels. Demo labels count only if there are no others."""
    tasks = map(competition.task_of, competition.ordered_phases().values())
    folders = {
        task.folder: data / task.folder if data else config.folder / task.reference_data
        for task in tasks
    }
    for folder in folders.values():
        atomic.check_finished(folder)
    truth = {name: _load_phase(config, competition, folder) for name, folder in folders.items()}
    config.stop_at_faults()
    if not any(truth.values()):
        expected = " or ".join(str(folder / "<track>" / LABELS) for folder in folders.values())
        raise OrganizerError(
            f"there is no {expected}. --data takes the folder above the phases' folders, which "
            "are named as under `tasks`, `reference_data` in competition.yaml."
        )
    unused = {path.parents[1] for path in data.glob(f"*/*/{LABELS}")} if data else set()
    for folder in sorted(unused - set(folders.values())):
        config.note(("tasks",), f"{folder} is left out: no phase's task has a folder of that name")
    if all(is_demo(loaded) for phase in truth.values() for loaded in phase.values()):
        if data:
            config.notes.append(f"All labels in {data} are synthetic, so the bundles say DEMO.")
        return truth
    for phase in truth.values():
        for name in [name for name, loaded in phase.items() if is_demo(loaded)]:
            folder = phase.pop(name).labels.folder
            config.notes.append(f"{folder} is left out: it holds demo labels, and others do not.")
    _note_shared_items(config, truth)
    return truth


def _note_shared_items(config: CompetitionFile, truth: Truth) -> None:
    for first, second in combinations(truth, 2):
        for name in (name for name in truth[first] if name in truth[second]):
            manifests = [truth[phase][name].manifest for phase in (first, second)]
            ids = [m.items[list(m.track.key)].drop_duplicates() for m in manifests]
            if shared := len(ids[0].merge(ids[1])):
                config.notes.append(
                    f"{name}: {shared:,} of the {len(ids[1]):,} items in {second} are in {first} "
                    f"too, so participants can tune on them."
                )


def is_demo(reference: Reference) -> bool:
    """Whether the labels are synthetic."""
    return bool(reference.manifest.settings["demo"])


def _load_phase(
    config: CompetitionFile, competition: Competition, folder: Path
) -> dict[str, Reference]:
    if not any(folder.glob("*/[Ll][Aa][Bb][Ee][Ll]*")):
        return {}
    references = {}
    for name, path in track_folders(folder).items():
        if not any(path.glob("[Ll][Aa][Bb][Ee][Ll]*")):
            continue
        track = all_tracks()[name]
        try:
            loaded = load_reference(track, path, _settings(config, competition, track, path))
            track.reference_files(loaded.manifest.settings, path)
        except OrganizerError as error:
            config.faults.append(error.args[0])
        else:
            references[name] = _marked(loaded)
    return references


def _settings(
    config: CompetitionFile, competition: Competition, track: Track, folder: Path
) -> Settings:
    """The folder's settings, with those of `competition.yaml` added."""
    file = folder / "settings.yaml"
    beside = stated_settings(folder)
    settings = parse_settings(track, beside, str(file))
    stated = (competition.affectbench.settings or {}).get(track.name) or {}
    parsed = parse_settings(track, stated, "")
    for key in (key for key in stated if parsed[key] != settings[key]):
        place = ("affectbench", "settings", track.name, key)
        if isinstance(beside, dict) and key in beside:
            config.fault(place, f"{file} says otherwise", "state it in one place")
        else:
            config.note(place, f"`score` and `rank` will not apply this unless {file} says it too")
        settings[key] = parsed[key]
    return settings


def _marked(reference: Reference) -> Reference:
    """A copy of our demo labels is demo, with or without its `settings.yaml`."""
    manifest, labels = reference.manifest, reference.labels
    content = (labels.folder / LABELS).read_bytes()
    if not any(file.read_bytes() == content for file in demo_label_files(manifest.track)):
        return reference
    return replace(
        reference, manifest=replace(manifest, settings={**manifest.settings, "demo": True})
    )
