"""The audit in a terminal and as a page."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from affectbench.worker.report import environment
from affectbench_toolkit.analysis.audit.report import Audit, Section

PRIVATE = "PRIVATE: this report describes hidden labels. Keep it among the organizers."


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
