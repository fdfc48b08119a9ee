"""From a challenge folder to zips: all of them, or none."""

from collections.abc import Callable, Mapping
from pathlib import Path

import click

from affectbench.api.loading import together
from affectbench.declarations.resolver import tie
from affectbench.files import atomic, ownership, zips
from affectbench.files.walking import files_in
from affectbench.files.yaml_file import near
from affectbench.files.zips import under
from affectbench.neural.settings import MEDIA
from affectbench.reference import Reference
from affectbench.track import Track, has_overall
from affectbench_toolkit.bundle import contents, wheels
from affectbench_toolkit.bundle.boards import ALL, Scores, check_boards, showable
from affectbench_toolkit.bundle.checks import check
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.kit import Kits
from affectbench_toolkit.bundle.labels import NEW_DEMO_LABELS, References, is_synthetic, load_labels
from affectbench_toolkit.bundle.leak_check import check_leaks
from affectbench_toolkit.bundle.narrow import PhaseData, plan_for
from affectbench_toolkit.bundle.plan import Plan
from affectbench_toolkit.bundle.track_checks import check_scoring, known_tracks, note_shortfalls


def build(
    folder: Path, data: Path | None, output: Path, only: list[str], say: Callable[[str], None]
) -> dict[Path, Plan]:
    """Check the challenge, then write its bundles (or `only` these). `say` gets the notes."""
    config = CompetitionFile(folder)
    check(config)
    config.stop_at_faults()
    references = load_labels(config, data)
    tracks = known_tracks(config, references)
    plans = _plans(config, tracks, references, only)
    note_shortfalls(config, references, {name for plan in plans for name in plan.tracks})
    kits = Kits()
    public = [contents.public_files(config, plan, references, kits) for plan in plans]
    check_leaks(config, references, zip(plans, public, strict=True))
    config.stop_at_faults()
    for note in dict.fromkeys(config.notes):
        say(f"Note: {note}")

    with atomic.replacing_files(output, "affectbench bundle", is_own=_is_bundle) as draft:
        for plan, files in zip(plans, public, strict=True):
            needed = wheels.libraries(manifest.track for manifest in plan.tracks.values())
            files |= under("scoring_program/wheels", wheels.wheel_files(needed, say))
            files |= contents.scoring_package() | contents.reference_files(plan, references)
            zips.write(draft / f"{plan.name}.zip", files)
    for phase in {r.labels.folder.parent for found in references.values() for r in found.values()}:
        tie(phase, config, replace_other=True)
    built = {output / f"{plan.name}.zip": plan for plan in plans}
    for path in (output / f"{name}.zip" for name in (ALL, *tracks)):
        if path.exists() and path not in built and not only:
            say(f"Note: {path} is from an earlier build.")
    return built


def _is_bundle(path: Path) -> bool:
    return any(
        m.filename == "scoring_program/affectbench/__init__.py" for m in ownership.zipped(path)
    )


def _plans(
    config: CompetitionFile,
    tracks: Mapping[str, Track],
    references: References,
    only: list[str],
) -> list[Plan]:
    check_boards(config, tracks, _scores(references))
    config.stop_at_faults()
    bundles = {ALL: config.stated.affectbench.tracks} | {name: [name] for name in tracks}
    for name in (name for name in only if name not in bundles):
        raise click.UsageError(f"--track: there is no track {name}.{near(name, bundles)}")
    # What is left out stops the build only if it was asked for.
    left_out, plans = config.faults if only else config.notes, []
    for name in only or bundles:
        own = {
            phase: together(kept)
            for phase, found in references.items()
            if (kept := [loaded for track, loaded in found.items() if track in bundles[name]])
        }
        used = [tracks[track] for track in _scores(own)]
        if len(used) > 1 and not has_overall(used):
            left_out.append(
                f"There is no {ALL}.zip: a headline that is better when lower cannot be averaged "
                "with the others. Upload each track's own zip."
            )
        elif own:
            check_scoring(config, own)
            data = {phase: _phase_data(found) for phase, found in own.items()}
            scores = showable(config, own, _scores(own))
            plans.append(plan_for(config, name, data, scores))
        elif only:
            left_out.append(f"{name} has no labels. Fix: add <phase>/<track>/labels.csv.")
    _note_missing_labels(config, tracks, references, only)
    config.stop_at_faults()
    return plans


def _phase_data(found: Mapping[str, Reference]) -> PhaseData:
    media = (files_in(loaded.labels.folder / MEDIA) for loaded in found.values())
    return PhaseData(
        {name: loaded.manifest for name, loaded in found.items()},
        private=[name for name, loaded in found.items() if loaded.side],
        has_media=any(media),
    )


def _scores(references: References) -> Scores:
    found = [loaded.public or loaded for phase in references.values() for loaded in phase.values()]
    return {
        name: list({s.key: s for r in found if r.track.name == name for s in r.scores}.values())
        for name in dict.fromkeys(loaded.track.name for loaded in found)
    }


def _note_missing_labels(
    config: CompetitionFile,
    tracks: Mapping[str, Track],
    references: References,
    only: list[str],
) -> None:
    wanted, absent = {*config.stated.affectbench.tracks, *config.declarations}, []
    for name in tracks:
        lacking = [phase for phase, found in references.items() if name not in found]
        if len(lacking) == len(references):
            absent += [name] if name in wanted and not only else []
        elif lacking:
            phases = ", ".join(lacking)
            config.notes.append(f"{name} has no labels for {phases}, so it is left out there.")
    if absent:
        all_demo = all(is_synthetic(r) for found in references.values() for r in found.values())
        hint = f" To try them, {NEW_DEMO_LABELS}." if all_demo else ""
        config.notes.append(f"Left out because they have no labels: {', '.join(absent)}.{hint}")
