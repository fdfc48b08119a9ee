"""What an audit is made of, and how it looks in a terminal and as a page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from affectbench.worker.report import environment
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.axis import Axis
from affectbench_toolkit.showing.sentences import counted, listed

PRIVATE = "PRIVATE: this report describes hidden labels. Keep it among the organizers."
_COLOURS = {Severity.LEAK: "red", Severity.FAULT: "red", Severity.WEAKNESS: "yellow"}
_BINS = 40


@dataclass(frozen=True)
class Histogram:
    """How many values lie in each of equal bins along an axis."""

    title: str
    axis: Axis
    counts: list[int]

    @classmethod
    def of(cls, title: str, values: np.ndarray) -> "Histogram":
        """Each bin holds equally many steps of a rating scale, so that none stands out falsely."""
        distinct = np.unique(values)
        span = float(np.ptp(distinct))
        step = max(np.diff(distinct).min(), span / 1e6) if span else abs(distinct[0]) or 1
        steps = round(span / step) + 1
        each = -(-steps // _BINS)
        low = distinct[0] - step / 2
        counts = np.bincount(((values - low) // (each * step)).astype(int))
        return cls(title, Axis(low, low + len(counts) * each * step), counts.tolist())


@dataclass(frozen=True)
class Section:
    """A titled table, or a sentence in its place, with what to look at in it."""

    title: str
    about: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    alerts: Sequence[Alert] = ()
    text_columns: int = 1
    """So many columns come before the numbers."""
    bar_columns: int = 0
    """The page draws the numbers in so many of the last columns as bars, on one scale."""
    histograms: Sequence[Histogram] = ()

    @staticmethod
    def length(cell: str) -> float:
        """Of a cell's bar."""
        return float(np.nan_to_num(float(cell.removesuffix("%")), posinf=0))

    @property
    def longest_bar(self) -> float:
        """Never 0, so that it can divide."""
        cells = (cell for row in self.rows for cell in row[len(row) - self.bar_columns :])
        return max(map(self.length, cells), default=0) or 1


@dataclass(frozen=True)
class Chapter:
    """The audit of one track in one phase."""

    phase: str
    track: str
    size: str
    alerts: list[Alert]
    """All that the organizer should look at, with the sections' own."""
    sections: list[Section]


@dataclass(frozen=True)
class Finding:
    """Alerts that have the same reason and action."""

    first: Alert
    cases: dict[str, list[str]]
    """What was found, with the phases and tracks that it was found in."""


@dataclass(frozen=True)
class Audit:
    """The whole report. It quotes labels, so it is the organizer's alone."""

    chapters: list[Chapter]
    overlap: Section

    @property
    def alerts(self) -> dict[str, Sequence[Alert]]:
        """Under the phase and track that they concern."""
        found = {f"{chapter.phase}/{chapter.track}": chapter.alerts for chapter in self.chapters}
        return {**found, "Across phases": self.overlap.alerts}

    @cached_property
    def findings(self) -> list[Finding]:
        """Worst first."""
        found: dict[Alert, Finding] = {}
        for place, alerts in self.alerts.items():
            for alert in alerts:
                alike = replace(alert, what=alert.title, example="")
                cases = found.setdefault(alike, Finding(alert, defaultdict(list))).cases
                example = f" For example: {alert.example}." * bool(alert.example)
                cases[alert.what + example].append(place)
        return sorted(found.values(), key=lambda finding: finding.first.severity)

    def where(self, places: list[str]) -> str:
        """The phases and tracks of a case, in few words."""
        return "Everywhere" if len(places) == len(self.chapters) > 2 else listed(places)

    @property
    def is_ready(self) -> bool:
        """Whether nothing was found that should stop the launch."""
        return not any(finding.first.severity.stops_launch for finding in self.findings)

    @property
    def verdict(self) -> tuple[str, str]:
        """Whether to launch, and what that rests on."""
        firsts = [finding.first for finding in self.findings]
        if stops := dict.fromkeys(a.title for a in firsts if a.severity.stops_launch):
            return "Not ready to launch", f"Fix first: {'. '.join(stops)}."
        weak = sum(alert.severity == Severity.WEAKNESS for alert in firsts)
        weigh = f" Weigh {counted(weak, 'weak point')} before you do." * bool(weak)
        return "Ready to launch", f"The audit found no leak and no fault.{weigh}"


def page(audit: Audit) -> str:
    """One self-contained HTML page."""
    template = environment(Path(__file__).with_name("templates")).get_template("audit.html")
    return template.render(audit=audit, private=PRIVATE)


def _text(words: str, style: str = "") -> Text:
    """Words that neither rich nor the terminal will act on."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in words), style)


def _show_section(section: Section, console: Console) -> None:
    console.print(_text(section.title, "bold"))
    if section.about:
        console.print(Padding(_text(section.about), (0, 0, 0, 2), expand=False))
    if section.rows:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for at, title in enumerate(section.header):
            is_text = at < section.text_columns
            table.add_column(_text(title), justify="left" if is_text else "right", overflow="fold")
        for row in section.rows:
            table.add_row(*map(_text, row))
        console.print(Padding(table, (0, 0, 0, 1), expand=False))
    console.print()


def _show_finding(audit: Audit, finding: Finding, console: Console) -> None:
    alert = finding.first
    style = f"bold {_COLOURS.get(alert.severity, '')}"
    console.print(_text(f"{alert.severity.name}: {alert.title}", style))
    lines = [f"- {audit.where(places)}: {what}" for what, places in finding.cases.items()]
    for line in (*lines, f"Why it matters: {alert.why}", f"What to do: {alert.action}"):
        console.print(_text(f"  {line}"), soft_wrap=True)
    console.print()


def show(audit: Audit) -> None:
    """Print the verdict and the tables, then the findings and the verdict, to stay on screen."""
    console = Console(highlight=False)
    verdict = _text(". ".join(audit.verdict), "bold green" if audit.is_ready else "bold red")
    console.print(verdict, soft_wrap=True)
    console.print(_text(PRIVATE, "bold"))
    for chapter in audit.chapters:
        console.rule(_text(f"{chapter.phase}/{chapter.track}: {chapter.size}"))
        for section in chapter.sections:
            _show_section(section, console)
    console.rule("All phases")
    _show_section(audit.overlap, console)
    console.rule("Findings, worst first" if audit.findings else "Nothing stands out")
    for finding in audit.findings:
        _show_finding(audit, finding, console)
    console.print(verdict, soft_wrap=True)
