"""The two ways a run can fail, with their exit codes."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from affectbench.problems import Finding, Findings, describe

_BLAS_BYTES = 40_000_000


class Rejected(Exception):
    """The entry is invalid. `problems` says why; `warnings` may hold further hints."""

    exit_code = 1

    def __init__(self, problems: Sequence[Finding], warnings: Sequence[Finding] = ()) -> None:
        super().__init__(problems, warnings)
        self.problems = tuple(problems)
        self.warnings = tuple(warnings)

    def __str__(self) -> str:
        return "The entry is rejected.\n" + describe([*self.problems, *self.warnings])


class OrganizerError(Exception):
    """The organizer's data or configuration is at fault. The message never quotes a label."""

    exit_code = 3

    def __str__(self) -> str:
        return f"The organizer's data or configuration is at fault: {super().__str__()}"


class NoReference(OrganizerError):
    """The path, phase or track that was given as the reference leads to none."""

    def __str__(self) -> str:
        return f"Check the reference: {self.args[0]}"


class OutOfMemory(OrganizerError):
    """The machine is too small for the work, which is never a participant's fault."""

    def __str__(self) -> str:
        return (
            "The memory ran out, so the work was not finished. No entry is at fault. Close other "
            "programs, or use a machine with more memory."
        )


@cache
def _prepare_memory() -> None:
    # OpenBLAS takes its buffer at the first product, and exits with 1 if it cannot.
    np.empty(_BLAS_BYTES, np.uint8)
    np.ones((128, 128)) @ np.ones((128, 128))


@contextmanager
def reporting_memory() -> Iterator[None]:
    """Raise `OutOfMemory`, in whichever way the block runs out of it."""
    try:
        _prepare_memory()
        yield
    except (MemoryError, OSError, ImportError) as error:
        is_unmapped = isinstance(error, ImportError) and "failed to map segment" in str(error)
        is_refused = isinstance(error, OSError) and error.errno == errno.ENOMEM
        if isinstance(error, MemoryError) or is_unmapped or is_refused:
            raise OutOfMemory from None
        raise


def raise_problems(findings: Findings, what: str = "the reference") -> None:
    """Stop if one of the organizer's files has any."""
    if findings.problems:
        raise OrganizerError(f"{what} cannot be used.\n{describe(findings.problems)}")
