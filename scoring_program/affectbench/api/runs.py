"""Compare one's own runs in Python, as `affectbench rank` compares teams."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from affectbench.api.loading import AnyReference, TrackName, load
from affectbench.api.narrowing import of_targets
from affectbench.api.scoring import as_list, prepared, score_track
from affectbench.api.writing.options import Keywords
from affectbench.errors import Rejected
from affectbench.problems import Findings
from affectbench.reference import Reference
from affectbench.stats.comparison import Comparison, compare_entries, ranked_scores
from affectbench.stats.statistics import SEED, Statistics


def compare(
    runs: Mapping[str, Any] | Sequence[Any],
    reference: AnyReference,
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    by: str | None = None,
    baseline: str | None = None,
    pairs: bool = False,
    resamples: int | None = None,
    seed: int = SEED,
    targets: Sequence[str] | None = None,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """Rank runs, with 95% intervals and paired tests: a row for each track and run, best first.

    `runs` maps names to anything that `score` takes as an entry, or is a list of them. A list
    under one name is one system's runs: it gets their mean, and tests that cover the seeds. Each is
    tested against the best, or against the run named by `baseline`, which then gets no rank. With
    `pairs`, the result has a row for every pair instead. `by` is a score's key, or `overall`.
    The other arguments are those of `score`. Raises `Rejected` or `OrganizerError`.
    """
    named = _named(runs)
    if baseline is not None and baseline not in named:
        raise ValueError(f"baseline= must be one of the runs: {', '.join(named)}")
    if resamples is not None and resamples < 100:
        raise ValueError("resamples= must be at least 100")
    references = load(reference, track=track, phase=phase, settings=settings)
    references = references if targets is None else of_targets(references, as_list(targets))
    scores = ranked_scores(references, [by] if by else [])
    entries: dict[str, dict[str, Statistics]] = {}
    systems: dict[str, str] = {}
    for name, given in named.items():
        if not isinstance(given, list | tuple):
            entries[name] = _statistics(name, given, references, keywords)
            continue
        own = {f"{name}[{at}]": run for at, run in enumerate(given)}
        if not own or own.keys() & named.keys():
            raise ValueError(f"give '{name}' at least one run, and no run a name like '{name}[0]'")
        entries |= {key: _statistics(key, run, references, keywords) for key, run in own.items()}
        systems |= dict.fromkeys(own, name)
        if (
            len({frozenset(s.key for t in entries[k].values() for s in t.declared) for k in own})
            > 1
        ):
            raise ValueError(
                f"the runs of '{name}' must have the same tracks, datasets and targets"
            )
    baselines = [] if baseline is None else [baseline]
    found = compare_entries(entries, references, scores, baselines, resamples, seed, systems)
    table = pd.concat([_pairs(c) if pairs else _standings(c) for c in found], ignore_index=True)
    table.attrs["warnings"] = list(dict.fromkeys(w for c in found for w in c.warnings))
    if systems and not pairs:
        each = [row.runs or (row.score,) for c in found for row in c.standings]
        table["runs"], table["spread"] = list(map(len, each)), pd.DataFrame(each).std(axis=1)
    for name in named if systems else ():
        if (count := list(systems.values()).count(name)) < 3:
            effect = "can show only a very large gap" if count == 2 else "leave out its seeds"
            has = "two runs" if count == 2 else "one run"
            table.attrs["warnings"].append(f"{name} has {has}, so its tests {effect}.")
    return table


def _named(runs: Mapping[str, Any] | Sequence[Any]) -> dict[str, Any]:
    """A path is named by its file or folder, or in full if those repeat; a frame by its place."""
    if isinstance(runs, str | PathLike | pd.DataFrame):
        raise TypeError("give the runs as a list, or as a mapping from names to runs")
    given = list(runs.values() if isinstance(runs, Mapping) else runs)
    if isinstance(runs, Mapping):
        names = list(map(str, runs))
    else:
        paths = {at: Path(run) for at, run in enumerate(given) if isinstance(run, str | PathLike)}
        short = {at: path.name if path.is_dir() else path.stem for at, path in paths.items()}
        known = short if len(set(short.values())) == len(short) else paths
        names = [str(known.get(at, f"run {at + 1}")) for at in range(len(given))]
    if not names or len(set(names)) < len(names):
        raise ValueError("give at least one run, and each name once")
    return dict(zip(names, given, strict=True))


def _statistics(
    name: str, run: Any, references: Mapping[str, Reference], keywords: Keywords
) -> dict[str, Statistics]:
    try:
        checked = prepared(run, references, keywords=keywords).entry
    except (Rejected, ValueError) as failure:
        failure.add_note(f"The entry is the run '{name}'.")
        raise
    return {
        track: score_track(rows, references[track], Findings()).statistics
        for track, rows in checked.predictions.items()
    }


def _standings(found: Comparison) -> pd.DataFrame:
    rows = found.standings
    other = next((at for at, row in enumerate(rows) if row.rank is None), 0)
    table = pd.DataFrame({"track": found.track, "run": [row.name for row in rows]})
    table["key"] = found.score.key
    table["rank"] = pd.array([row.rank for row in rows], "Int64")
    table["score"] = [row.score for row in rows]
    table[["low", "high"]] = [row.interval or (np.nan, np.nan) for row in rows]
    ranks = pd.DataFrame([row.plausible_ranks or (None, None) for row in rows], dtype="Int64")
    table[["rank_low", "rank_high"]] = ranks
    table["other"] = rows[other].name
    table["difference"] = table["score"] - rows[other].score
    table["p"], table["p_holm"] = found.p[other], found.p_holm[other]
    table.loc[other, ["p", "p_holm"]] = np.nan
    return table


def _pairs(found: Comparison) -> pd.DataFrame:
    rows = [(found.track, *pair) for pair in found.pairs()]
    return pd.DataFrame(rows, columns=["track", "run", "other", "difference", "p", "p_holm"])
