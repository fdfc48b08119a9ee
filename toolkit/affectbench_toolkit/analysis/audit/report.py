"""What an audit is made of, and how it looks in a terminal and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from affectbench.worker.report import environment
from affectbench_toolkit.showing.alerts import Alert

PRIVATE = "PRIVATE: this report describes hidden labels. Keep it among the organizers."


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
class Audit:
    """The whole report. It quotes labels, so it is the organizer's alone."""

    chapters: list[Chapter]
    overlap: Section

    @property
    def alerts(self) -> dict[str, Sequence[Alert]]:
        """What to look at before launch, under the phase and track that it concerns."""
        found = {f"{chapter.phase}/{chapter.track}": chapter.alerts for chapter in self.chapters}
        places = {**found, "Across phases": self.overlap.alerts}
        return {place: alerts for place, alerts in places.items() if alerts}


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


def show(audit: Audit) -> None:
    """Print the tables, then the alerts, which so stay on the screen."""
    console = Console(highlight=False)
    console.print(_text(PRIVATE, "bold"))
    for chapter in audit.chapters:
        console.rule(_text(f"{chapter.phase}/{chapter.track}: {chapter.size}"))
        for section in chapter.sections:
            _show_section(section, console)
    console.rule("All phases")
    _show_section(audit.overlap, console)
    console.rule("To look at before launch" if audit.alerts else "Nothing stands out")
    for place, alerts in audit.alerts.items():
        console.print(_text(place, "bold"))
        for alert in alerts:
            console.print(_text(f"- {alert}"), soft_wrap=True)
