"""What a baseline tells its user: progress, notes and errors."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

from affectbench.neural.locating import unusable
from affectbench.problems import printable

_Step = TypeVar("_Step")


class InputError(Exception):
    """Media, labels or parameters cannot be used. The message names the cause and the fix."""


@contextmanager
def using(name: str) -> Iterator[None]:
    """Turn any failure to load or run a pretrained model into an `InputError` that names it."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    # Model libraries raise all kinds.
    except Exception as error:
        raise InputError(
            f"{unusable(name, error)} It needs affectbench's `pretrained` extra. To train on any "
            "other model, such as one of timm's, give its features with --features."
        ) from None


def progress(steps: Collection[_Step], doing: str) -> Iterable[_Step]:
    """The steps, with a progress bar. In a log it is redrawn rarely."""
    return tqdm(steps, desc=doing, mininterval=0.2 if sys.stderr.isatty() else 30)


def note(message: str) -> None:
    """Print a line without breaking a progress bar."""
    tqdm.write(message, file=sys.stderr)


def first_few(names: Sequence[object]) -> str:
    """Up to five names, and how many more there are."""
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(map(printable, names[:5])) + more
