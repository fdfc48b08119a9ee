"""What is wrong with a file, where, and how to fix it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

SHOWN_PER_FILE = 5
SHOWN_PER_KIND = 15
_SHOWN_CHARACTERS = 120


def printable(text: object, most: int = _SHOWN_CHARACTERS) -> str:
    """Shorten someone's text and escape what a terminal would act on."""
    whole = str(text)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:most])
    return shown + ("..." if len(whole) > most else "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    close = get_close_matches(name[:_SHOWN_CHARACTERS], known, n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


@dataclass(frozen=True)
class Problem:
    """One place at fault. `line` is the physical line, from 1."""

    fix: str
    file: str | None = None
    line: int | None = None
    column: str | None = None
    value: str | None = None
    row: int | None = None
    """In place of `line` for a DataFrame: the row's position, from 0."""
    path: str | None = None
    """In nested JSON: the keys, and the positions from 0, that lead to the value."""

    @property
    def place(self) -> str:
        """The file, line, column and value, as far as they are known."""
        parts = [
            self.file,
            self.line and f"line {self.line}",
            self.path and f"at {self.path}",
            self.row is not None and f"row {self.row}",
            self.column and f"column {self.column}",
            self.value is not None and f"value '{self.value}'",
        ]
        return ", ".join(part for part in parts if isinstance(part, str) and part)


@dataclass(frozen=True)
class Finding:
    """All problems of one kind: how many there are, and the first few."""

    kind: str
    is_warning: bool
    count: int
    examples: tuple[Problem, ...]
    is_private: bool = False
    """It is for whoever holds the labels, so no report or log on the platform shows it."""

    def __str__(self) -> str:
        times = f" ({self.count:,} times)" if self.count > 1 else ""
        lines = [f"{'Warning' if self.is_warning else 'Problem'}: {self.kind}{times}"]
        for problem, following in zip(self.examples, [*self.examples[1:], None], strict=True):
            if problem.place:
                lines.append(f"  {problem.place}")
            if following is None and self.count > len(self.examples):
                lines.append(f"  and {self.count - len(self.examples):,} more")
            if following is None or following.fix != problem.fix:
                lines.append(f"  Fix: {problem.fix}")
        return "\n".join(lines)


def describe(findings: Sequence[Finding]) -> str:
    """Findings as text for a terminal or a log."""
    return "\n".join(map(str, findings))


class Findings:
    """Collects problems, so that one run reports them all.

    `kind` and `fix` are our own words; whatever comes from the file goes into `value`. With
    `secret`, values are dropped, which is what keeps labels out of messages.
    """

    def __init__(self, *, secret: bool = False) -> None:
        self.secret = secret
        self.dataframes: set[str] = set()
        """The names that stand for DataFrames, which have rows in place of lines."""
        self.guessed: dict[str, Callable[[str], bool]] = {}
        """The files whose code page was guessed, each with the test that confirms a text in it."""
        self.unread: Counter[str] = Counter()
        """At most how many of each file's rows were reported and left out."""
        self._found: dict[tuple[str, bool, str | None], Finding] = {}

    def add(
        self,
        kind: str,
        fix: str,
        *,
        file: str | None = None,
        line: int | None = None,
        path: str | None = None,
        column: str | None = None,
        value: object = None,
        warning: bool = False,
        private: bool = False,
        count: int = 1,
    ) -> None:
        """Record a problem, standing for `count` of its kind."""
        shown = None if value is None or self.secret else printable(value)
        line, row = (None, line) if file in self.dataframes else (line, None)
        # A key in a path may be a label.
        path = printable(path) if path and not self.secret else None
        problem = Problem(fix, file and printable(file), line, column, shown, row, path)
        self._add((kind, warning, column), Finding(kind, warning, count, (problem,), private))

    def include(self, other: "Findings") -> None:
        """Take over what was found elsewhere, such as in another process."""
        for key, found in other._found.items():
            self._add(key, found)

    def _add(self, key: tuple[str, bool, str | None], new: Finding) -> None:
        found = self._found.get(key) or replace(new, count=0, examples=())
        examples = found.examples
        for problem in new.examples:
            in_file = sum(example.file == problem.file for example in examples)
            if in_file < SHOWN_PER_FILE and len(examples) < SHOWN_PER_KIND:
                examples += (problem,)
        self._found[key] = replace(found, count=found.count + new.count, examples=examples)

    def position(self, file: str, line: int) -> str:
        """What a message calls a line of a file, or a row of a DataFrame."""
        return f"{'row' if file in self.dataframes else 'line'} {line}"

    @property
    def problems(self) -> tuple[Finding, ...]:
        """What makes the input unusable."""
        return tuple(found for found in self._found.values() if not found.is_warning)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        """What is usable but probably not meant."""
        return tuple(found for found in self._found.values() if found.is_warning)
