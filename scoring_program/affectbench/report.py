"""The public report. Anyone can read it on Codabench, so it has nothing per item or per class."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from affectbench.errors import OrganizerError, Rejected
from affectbench.scoring import Result

TEMPLATES = Path(__file__).with_name("templates")


@cache
def environment(*more_templates: Path) -> Environment:
    """Jinja with escaping on. Other pages pass their own folder and extend `base.html`."""
    return Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def result_page(result: Result) -> str:
    """The page of a scored entry."""
    return environment().get_template("result.html").render(result=result)


def failure_page(failure: Rejected | OrganizerError) -> str:
    """The page of an entry that has no scores."""
    template = environment().get_template("failure.html")
    return template.render(failure=failure, rejected=isinstance(failure, Rejected))
