"""Check and score entries to emotion benchmarks.

The names here and in `affectbench.metrics` are the public API. Other modules are internal.
"""

from affectbench.errors import OrganizerError, Rejected
from affectbench.loading import load
from affectbench.problems import Finding, Problem
from affectbench.runs import compare
from affectbench.scoring import Result, score, validate
from affectbench.version import __version__
from affectbench.writing import WrittenEntry, write_entry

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
    "score",
    "validate",
    "write_entry",
]
