"""Write an entry's outcome: `scores.json`, `details.json` and `detailed_results.html`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from affectbench import atomic
from affectbench.errors import OrganizerError, Rejected
from affectbench.loading import is_demo
from affectbench.reference import Manifest, Reference
from affectbench.report import failure_page, result_page
from affectbench.scoring import Result
from affectbench.statistics import SEED

SCORES, DETAILS, REPORT = "scores.json", "details.json", "detailed_results.html"
_Loaded = TypeVar("_Loaded", Manifest, Reference)
_Outcome = TypeVar("_Outcome")


def reporting_failure(
    load: Callable[[], Mapping[str, _Loaded]],
    run: Callable[[Mapping[str, _Loaded]], _Outcome],
    output: Path,
) -> _Outcome:
    """Load a phase's tracks and run an entry on them. A failure is written, then raised again."""
    # First, so that no way of failing leaves an earlier entry's scores behind.
    for name in (SCORES, DETAILS, REPORT):
        (output / name).unlink(missing_ok=True)
    tracks: Mapping[str, _Loaded] = {}
    try:
        tracks = load()
        return run(tracks)
    except (Rejected, OrganizerError) as failure:
        demo = isinstance(failure, Rejected) and is_demo(tracks)
        atomic.write(output / REPORT, failure_page(failure, demo=demo))
        raise


def record(whole: Result, output: Path, page: Callable[[Result], str] = result_page) -> None:
    """Write the public part of a result into `output`."""
    result = whole.public()
    details = {
        "signature": result.signature,
        "demo": result.demo,
        "intervals": result.intervals,
        "bootstrap": {
            "level": 0.95,
            "resamples": min(t.statistics.resamples() for t in result.tracks.values()),
            "seed": SEED,
            "groups": {name: t.reference.group_count for name, t in result.tracks.items()},
        },
        "warnings": [asdict(warning) for warning in result.warnings],
    }
    atomic.write(output / REPORT, page(result))
    for name, content in {DETAILS: details, SCORES: result.scores}.items():
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        atomic.write(output / name, text + "\n")
