"""Check and score every team's entry against labels that are read once."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from affectbench.entry import CheckedEntry, check_entry
from affectbench.errors import Rejected
from affectbench.problems import Finding, Findings
from affectbench.reference import Reference, load_reference, load_references, track_folders
from affectbench.scoring import score_track
from affectbench.settings import parse_settings, stated_settings
from affectbench.statistics import Statistics
from affectbench.tracks import all_tracks
from affectbench_toolkit.ranking.teams import team_name

MODEL_METRICS = "model_metrics"


@dataclass(frozen=True)
class Entry:
    """What is kept of an entry. An invalid one has problems and no track."""

    team: str
    statistics: dict[str, Statistics]
    signatures: dict[str, str]
    problems: tuple[Finding, ...]
    warnings: tuple[Finding, ...]


def load(folder: Path, model_metrics: str | None) -> dict[str, Reference]:
    """A phase's labels. `model_metrics` replaces that setting in each track that has it."""
    if model_metrics is None:
        return load_references(folder)
    folders = track_folders(folder)
    settings = {}
    for name, path in folders.items():
        track = all_tracks()[name]
        for setting in (s for s in track.settings if s.name == MODEL_METRICS):
            try:
                asked = setting.parse(model_metrics.replace(",", " ").split())
            except ValueError as error:
                raise click.BadParameter(f"{error}.", param_hint="--model-metrics") from None
            stated = parse_settings(track, stated_settings(path), str(path / "settings.yaml"))
            settings[name] = stated | {MODEL_METRICS: asked}
    if not settings:
        raise click.BadParameter(f"no track in {folder} has any.", param_hint="--model-metrics")
    return {
        n: load_reference(all_tracks()[n], path, settings.get(n)) for n, path in folders.items()
    }


def distinct(paths: Iterable[Path], references: Mapping[str, Reference]) -> list[Path]:
    """The entries, each once. Two may share a team's name only if they share no track."""
    unique = list({(team_name(path), path.resolve()): path for path in paths}.values())
    names = Counter(map(team_name, unique))
    taken: dict[tuple[str, str], Path] = {}
    # Before any scoring, which may take hours with models.
    for path in unique:
        if names[team := team_name(path)] > 1:
            with suppress(Rejected):
                for track in _check(path, references).predictions:
                    if (first := taken.setdefault((team, track), path)) != path:
                        raise click.UsageError(
                            f"{first} and {path} both enter {track} for the team '{team}'. "
                            "An entry's file or folder name is its team: rename or leave out one."
                        )
    return unique


def _check(path: Path, references: Mapping[str, Reference]) -> CheckedEntry:
    return check_entry([path], {name: loaded.manifest for name, loaded in references.items()})


def score_entry(path: Path, references: Mapping[str, Reference]) -> Entry:
    """Reduce an entry to its statistics. As on the platform, one invalid track rejects it whole."""
    try:
        checked = _check(path, references)
    except Rejected as rejected:
        return Entry(team_name(path), {}, {}, rejected.problems, rejected.warnings)
    findings = Findings()
    tracks = {n: score_track(p, references[n], findings) for n, p in checked.predictions.items()}
    return Entry(
        team=team_name(path),
        statistics={name: scored.statistics for name, scored in tracks.items()},
        signatures={name: scored.signature for name, scored in tracks.items()},
        problems=(),
        warnings=(*checked.warnings, *findings.warnings),
    )


def entered(entries: Sequence[Entry], track: str) -> list[Entry]:
    """The valid entries of a track, in an order that owes nothing to the command line."""
    return sorted((e for e in entries if track in e.statistics), key=lambda entry: entry.team)
