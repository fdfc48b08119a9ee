"""Write an entry's outcome: `scores.json`, `details.json` and `detailed_results.html`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from affectbench.api.scoring import Result
from affectbench.errors import OrganizerError, Rejected, reporting_memory
from affectbench.files import atomic, ownership
from affectbench.stats.statistics import SEED
from affectbench.worker.report import failure_page, result_page

SCORES, DETAILS, REPORT = "scores.json", "details.json", "detailed_results.html"
OUTCOME = SCORES, DETAILS, REPORT
UNSCORED = 999_999
"""With either sign, what a blind phase writes in place of a score."""


def check_own(output: Path, command: str) -> None:
    """Raise if writing an outcome into `output` would replace anything but an earlier one."""
    ownership.check((output / name for name in OUTCOME), _is_outcome, command)


def _is_outcome(path: Path) -> bool:
    if path.name == REPORT:
        return ownership.is_page(path)
    details = _json_object(path.with_name(DETAILS))
    has_details = {"signature", "intervals", "bootstrap"} <= details.keys()
    if path.name == DETAILS:
        return has_details
    # Anyone's scores.json has names and numbers, so ours is known by the details beside it.
    scores = _json_object(path)
    is_blind = bool(scores) and all(value in (UNSCORED, -UNSCORED) for value in scores.values())
    return is_blind or (has_details and all(key in scores for key in details["intervals"] or ()))


def _json_object(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def clear(output: Path) -> None:
    """Delete an earlier outcome. Do it first, so that no way of failing leaves its scores."""
    for name in OUTCOME:
        (output / name).unlink(missing_ok=True)


@contextmanager
def reporting_failure(output: Path, *, demo: bool = False) -> Iterator[None]:
    """A failure in the block is written into `output`, then raised again."""
    clear(output)
    try:
        with reporting_memory():
            yield
    except (Rejected, OrganizerError) as failure:
        page = failure_page(failure, demo=demo and isinstance(failure, Rejected))
        atomic.write(output / REPORT, page)
        raise


def record(whole: Result, output: Path, page: Callable[[Result], str] = result_page) -> None:
    """Write the public part of a result into `output`."""
    result = whole.public()
    details = {
        "signature": result.signature,
        "demo": result.demo,
        **({"rows": result.rows} if result.rows else {}),
        "intervals": result.intervals,
        "bootstrap": {
            "level": 0.95,
            "resamples": result.resamples,
            "seed": SEED,
            "groups": {name: t.reference.group_count for name, t in result.tracks.items()},
        },
        "warnings": [asdict(warning) for warning in result.warnings],
    }
    atomic.write(output / REPORT, page(result))
    for name, content in {DETAILS: details, SCORES: result.scores}.items():
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        atomic.write(output / name, text + "\n")
