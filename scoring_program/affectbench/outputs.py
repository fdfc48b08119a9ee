"""Write an entry's outcome: `scores.json`, `details.json` and `detailed_results.html`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from affectbench import atomic
from affectbench.errors import OrganizerError, Rejected
from affectbench.phases import has_demo_labels
from affectbench.report import failure_page, result_page
from affectbench.scoring import Result
from affectbench.statistics import SEED

SCORES, DETAILS, REPORT = "scores.json", "details.json", "detailed_results.html"


@contextmanager
def reporting_failure(reference: Path, output: Path, phase: str | None = None) -> Iterator[None]:
    """Clear `output`, and write the report of a failure in the block before raising it again."""
    # First, so that no way of failing leaves an earlier entry's scores behind.
    for name in (SCORES, DETAILS, REPORT):
        (output / name).unlink(missing_ok=True)
    try:
        yield
    except (Rejected, OrganizerError) as failure:
        demo = isinstance(failure, Rejected) and has_demo_labels(reference, phase)
        atomic.write(output / REPORT, failure_page(failure, demo=demo))
        raise


def record(
    run: Callable[[], Result],
    reference: Path,
    output: Path,
    page: Callable[[Result], str] = result_page,
    phase: str | None = None,
) -> Result:
    """Call `run` and write its outcome into `output`. A failure is written, then raised again."""
    with reporting_failure(reference, output, phase):
        whole = run()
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
    return whole
