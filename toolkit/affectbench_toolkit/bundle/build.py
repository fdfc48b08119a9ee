"""From a challenge folder to zips: all of them, or none."""

from collections.abc import Callable
from pathlib import Path

from affectbench import atomic, zips
from affectbench.tracks import all_tracks
from affectbench.zips import Files, under
from affectbench_toolkit.bundle import contents, wheels
from affectbench_toolkit.bundle.boards import ALL, check_boards
from affectbench_toolkit.bundle.checks import check
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.leaks import Secrets
from affectbench_toolkit.bundle.narrow import plan_for
from affectbench_toolkit.bundle.schema import Competition, parse
from affectbench_toolkit.bundle.truth import Truth, is_demo, load_truth
from affectbench_toolkit.own_wheel import WHEEL
from affectbench_toolkit.plan import Plan

_PRACTICE = ("starting_kit/demo/", f"starting_kit/{WHEEL}")


def build(
    folder: Path, data: Path | None, output: Path, only: list[str], say: Callable[[str], None]
) -> dict[Path, Plan]:
    """Check the challenge, then write its bundles (or `only` these). `say` gets the notes."""
    config = CompetitionFile(folder)
    competition = parse(config)
    check(config, competition)
    config.stop_at_faults()
    truth = load_truth(config, competition, data)
    plans = _plans(config, competition, truth, only)
    public = [contents.public_files(config, competition, plan, truth) for plan in plans]
    hidden = [r for phase in truth.values() for r in phase.values() if not is_demo(r)]
    if hidden:
        secrets = Secrets(hidden)
        for files in public:
            config.faults += secrets.leaks(_without_ours(files, folder))
    config.stop_at_faults()
    for note in dict.fromkeys(config.notes):
        say(f"Note: {note}")

    with atomic.replacing_files(output, "affectbench bundle") as draft:
        for plan, files in zip(plans, public, strict=True):
            needed = wheels.libraries(manifest.track for manifest in plan.tracks.values())
            files |= under("scoring_program/wheels", wheels.wheel_files(needed, say))
            files |= contents.scoring_package() | contents.reference_files(plan, truth)
            zips.write(draft / f"{plan.name}.zip", files)
    built = {output / f"{plan.name}.zip": plan for plan in plans}
    for path in (output / f"{name}.zip" for name in (ALL, *all_tracks())):
        if path.exists() and path not in built and not only:
            say(f"Note: {path} is from an earlier build.")
    return built


def _plans(
    config: CompetitionFile, competition: Competition, truth: Truth, only: list[str]
) -> list[Plan]:
    manifests = {
        phase: {name: reference.manifest for name, reference in references.items()}
        for phase, references in truth.items()
    }
    check_boards(config, competition, manifests)
    config.stop_at_faults()
    bundles = {ALL: competition.affectbench.tracks} | {name: [name] for name in all_tracks()}
    plans, absent = [], []
    for name in only or bundles:
        own = {
            phase: kept
            for phase, tracks in manifests.items()
            if (kept := {t: manifest for t, manifest in tracks.items() if t in bundles[name]})
        }
        if own:
            plans.append(plan_for(config, competition, name, own))
        elif only:
            config.faults.append(f"{name} has no labels. Fix: add <phase>/<track>/labels.csv.")
        else:
            absent.append(name)
    if absent:
        config.notes.append(f"Left out for want of labels: {', '.join(absent)}.")
    for name in all_tracks():
        lacking = [phase for phase, tracks in truth.items() if name not in tracks]
        if 0 < len(lacking) < len(truth):
            config.notes.append(
                f"{name} has no labels for {', '.join(lacking)}, so it is left out there."
            )
    config.stop_at_faults()
    return plans


def _without_ours(files: Files, folder: Path) -> Files:
    """Less what we make without a label, which matches a short row now and then by chance."""
    return {
        name: content
        for name, content in files.items()
        if not name.startswith("starting_kit/examples/")
        and ((folder / name).exists() or not name.startswith(_PRACTICE))
    }
