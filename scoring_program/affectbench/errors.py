"""The two ways a run can fail, with their exit codes."""

import errno
import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from affectbench.problems import Finding, Findings, describe

_BLAS_BYTES = 40_000_000
_WITHOUT_MEMORY = ("failed to map segment", "can't start new thread")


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


def check_memory(size: int) -> None:
    """Raise unless so many more bytes can be had. Some C code crashes if it gets none."""
    mmap.mmap(-1, size).close()


@cache
def _start_blas() -> None:
    """OpenBLAS takes its buffer at the first product, and exits with 1 if it cannot."""
    check_memory(_BLAS_BYTES)
    np.ones((128, 128)) @ np.ones((128, 128))


@contextmanager
def reporting_memory() -> Iterator[None]:
    """Raise `OutOfMemory`, in whichever way the block runs out of it."""
    try:
        _start_blas()
        yield
    except (MemoryError, OSError, ImportError, RuntimeError) as error:
        is_refused = isinstance(error, OSError) and error.errno == errno.ENOMEM
        is_said = any(words in str(error) for words in _WITHOUT_MEMORY)
        if isinstance(error, MemoryError) or is_refused or is_said:
            raise OutOfMemory from None
        raise


def raise_problems(findings: Findings, what: str = "the reference") -> None:
    """Stop if one of the organizer's files has any."""
    if findings.problems:
        raise OrganizerError(f"{what} cannot be used.\n{describe(findings.problems)}")
