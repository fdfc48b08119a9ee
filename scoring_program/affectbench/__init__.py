"""Check and score entries to emotion benchmarks.

The names here and in `affectbench.metrics` are the public API. Other modules are internal.
"""

from affectbench.api.loading import load
from affectbench.api.mistakes import mistakes
from affectbench.api.runs import compare
from affectbench.api.scoring import Result, score, validate
from affectbench.api.writing import WrittenEntry, write_entry
from affectbench.errors import OrganizerError, Rejected
from affectbench.problems import Finding, Problem
from affectbench.version import __version__

__all__ = [
    "Finding",
    "OrganizerError",
    "Problem",
    "Rejected",
    "Result",
    "WrittenEntry",
    "__version__",
    "compare",
    "load",
    "mistakes",
    "score",
    "validate",
    "write_entry",
]
