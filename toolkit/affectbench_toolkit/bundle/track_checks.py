"""Check the challenge's tracks: their names, their settings, and what scoring them needs."""

import sys
from pathlib import PurePosixPath

from affectbench.api.scoring import score_rows
from affectbench.declarations.catalogue import position
from affectbench.declarations.resolver import resolve
from affectbench.errors import OrganizerError
from affectbench.problems import printable
from affectbench.reference import Reference
from affectbench.stats import guesses
from affectbench.track import Track
from affectbench_toolkit.analysis.audit.round_trip import shortfalls
from affectbench_toolkit.bundle.checks import SCORE_AT_HOME, STOCK_IMAGE
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import References, is_synthetic
from affectbench_toolkit.bundle.schema import Place, name_fix
from affectbench_toolkit.challenge import check_track_names
from affectbench_toolkit.challenge.own_code import imports

# A slow worker, or another entry on the same one, can take this much longer.
_TIME_MARGIN = 1.5
_ON_STOCK_IMAGE = ("affectbench", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "yaml")


def known_tracks(config: CompetitionFile, references: References) -> dict[str, Track]:
    """Every track that the challenge could use: the catalogue's, its own, and its labels'."""
    tracks = {name: r.track for phase in references.values() for name, r in phase.items()}
    names = sorted(config.track_names, key=position)
    check_track_names(names)
    for name in (name for name in names if name not in tracks):
        try:
            tracks[name] = resolve(name, None, config)
        except OrganizerError as error:
            config.faults.append(error.args[0])
    own = config.stated.affectbench
    named: dict[Place, str] = {("tracks", at): name for at, name in enumerate(own.tracks)}
    named |= {("settings", name): name for name in own.settings or {}}
    named |= {("quotas", name): name for name in own.quotas or {}}
    for place, name in named.items():
        if name not in names:
            fix = f"declare it in tracks/{printable(name)}.yaml, or {name_fix(name, names)}"
            config.fault(("affectbench", *place), f"there is no track '{printable(name)}'", fix)
    config.stop_at_faults()
    return {name: tracks[name] for name in names}


def check_scoring(config: CompetitionFile, references: References) -> None:
    """Record in `config` why one bundle's scorer would fail on the site, or may."""
    for at, phase in config.stated.ordered_phases().items():
        on_site = not config.stated.is_blind(phase)
        is_stock = on_site and config.stated.docker_image == STOCK_IMAGE
        loaded = references.get(config.stated.folder_of(phase), {}).values()
        used = [reference.public or reference for reference in loaded]
        for reference in used:
            track = reference.track
            config.notes += [f"{warning}." for warning in track.warnings]
            if is_stock and track.models:
                names = ", ".join(model.name for model in track.models)
                problem = (
                    f"the stock image cannot score {track.name} in '{printable(phase.name)}': "
                    f"model_metrics ({names}) needs the models and the neural extra"
                )
                fix = (
                    f"{SCORE_AT_HOME}. Or keep that setting to a blind phase's settings.yaml, or "
                    "name an image built from affectbench's Dockerfile"
                )
                config.fault(("docker_image",), problem, fix)
            if track.own_files and not track.models:
                _try_functions(config, reference, is_stock=is_stock)
        seconds = sum(reference.scoring_seconds for reference in used)
        if on_site and seconds * _TIME_MARGIN > phase.execution_time_limit:
            text = (
                f"the time limit looks too short: scoring may take {seconds:,.0f} s on two cores. "
                f"To have no limit, {SCORE_AT_HOME}"
            )
            config.note(("phases", at, "execution_time_limit"), text)


def note_shortfalls(config: CompetitionFile, references: References, tracks: set[str]) -> None:
    """Note where the labels of these tracks, sent as an entry, miss the best score."""
    for phase, found in references.items():
        for name, reference in found.items():
            if name in tracks and not is_synthetic(reference):
                config.notes += [f"{phase}/{name}: {text}" for text in shortfalls(reference)]


def _try_functions(config: CompetitionFile, reference: Reference, *, is_stock: bool) -> None:
    """Run the organizer's functions on two entries, and look at what they import."""
    track, failures = reference.track, {}
    trials = {"perfect": guesses.perfect(reference), "constant": guesses.constant(reference)}
    for name, rows in trials.items():
        try:
            score_rows(rows, reference, intervals=False)
        except OrganizerError as error:
            failures[name] = error.args[0]
    if len(failures) == len(trials):
        return config.faults.append(failures["perfect"])
    for name, cause in failures.items():
        config.notes.append(f"A {name} entry to {track.name} would fail on the site: {cause}")
    present = {PurePosixPath(name).parts[0].removesuffix(".py") for name in track.own_files}
    present |= {*sys.stdlib_module_names, *_ON_STOCK_IMAGE}
    for file in {score.function[0] for score in track.scores if score.function and is_stock}:
        needed = {module.partition(".")[0] for module, _ in imports(track.folder / file)}
        if lacking := sorted(needed - present):
            config.notes.append(
                f"{track.folder / file} imports {', '.join(lacking)}, which the stock image may "
                "lack. List your own modules under `files`, or name a `docker_image` that has them."
            )
