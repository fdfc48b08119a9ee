"""From a challenge folder to zips: all of them, or none."""

from collections.abc import Callable, Mapping
from pathlib import Path

import click

from affectbench.api.loading import together
from affectbench.declarations.resolver import tie
from affectbench.files import atomic, ownership, zips
from affectbench.files.yaml_file import near
from affectbench.files.zips import under
from affectbench.track import Track, has_overall
from affectbench_toolkit.bundle import contents, wheels
from affectbench_toolkit.bundle.boards import ALL, check_boards, scores_of, showable
from affectbench_toolkit.bundle.checks import check
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import NEW_DEMO_LABELS, References, is_synthetic, load_labels
from affectbench_toolkit.bundle.leak_check import check_leaks
from affectbench_toolkit.bundle.plan import Plan, plan_for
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
    note_shortfalls(config, references, {name for plan in plans.values() for name in plan.tracks})
    made: dict[str, zips.Files] = {}
    public = {n: contents.public_files(config, plan, references, made) for n, plan in plans.items()}
    check_leaks(config, references, zip(plans.values(), public.values(), strict=True))
    config.stop_at_faults()
    for note in dict.fromkeys(config.notes):
        say(f"Note: {note}")

    with atomic.replacing_files(output, "affectbench bundle", is_own=_is_bundle) as draft:
        for name, plan in plans.items():
            needed = wheels.libraries(manifest.track for manifest in plan.tracks.values())
            files = public[name] | under("scoring_program/wheels", wheels.wheel_files(needed, say))
            files |= contents.scoring_package() | contents.reference_files(plan, references)
            if plan.own["code_entries"]:
                files |= contents.scoring_package(library := "ingestion_program/library")
                files |= under(library, wheels.wheel_files(wheels.FOR_MODELS, say))
            zips.write(draft / f"{name}.zip", files)
    for phase in {r.labels.folder.parent for found in references.values() for r in found.values()}:
        tie(phase, config, replace_other=True)
    built = {output / f"{name}.zip": plan for name, plan in plans.items()}
    for path in (output / f"{name}.zip" for name in (ALL, *tracks)):
        if path.exists() and path not in built and not only:
            say(f"Note: {path} is from an earlier build.")
    return built


def _is_bundle(path: Path) -> bool:
    return any(
        m.filename == "scoring_program/affectbench/__init__.py" for m in ownership.zipped(path)
    )


def _plans(
    config: CompetitionFile, tracks: Mapping[str, Track], references: References, only: list[str]
) -> dict[str, Plan]:
    check_boards(config, tracks, scores_of(references))
    config.stop_at_faults()
    bundles = {ALL: config.stated.affectbench.tracks} | {name: [name] for name in tracks}
    for name in (name for name in only if name not in bundles):
        raise click.UsageError(f"--track: there is no track {name}.{near(name, bundles)}")
    # What is left out stops the build only if it was asked for.
    left_out, plans = config.faults if only else config.notes, {}
    for name in only or bundles:
        own = {
            phase: together(kept)
            for phase, found in references.items()
            if (kept := [loaded for track, loaded in found.items() if track in bundles[name]])
        }
        used = [tracks[track] for track in scores_of(own)]
        if len(used) > 1 and not has_overall(used):
            left_out.append(
                f"There is no {ALL}.zip: a headline that is better when lower cannot be averaged "
                "with the others. Upload each track's own zip."
            )
        elif own:
            check_scoring(config, own)
            plans[name] = plan_for(config, name, own, showable(config, own))
        elif only:
            left_out.append(f"{name} has no labels. Fix: add <phase>/<track>/labels.csv.")
    wanted = {*scores_of(references), *(() if only else (*bundles[ALL], *config.declarations))}
    _note_missing_labels(config, references, sorted(wanted))
    config.stop_at_faults()
    return plans


def _note_missing_labels(config: CompetitionFile, references: References, names: list[str]) -> None:
    is_demo = all(is_synthetic(r) for found in references.values() for r in found.values())
    hint = f" To try them, {NEW_DEMO_LABELS}." if is_demo else ""
    for phase, found in references.items():
        if absent := ", ".join(name for name in names if name not in found):
            config.notes.append(
                f"Left out of {phase}, which has no labels for them: {absent}.{hint}"
            )
