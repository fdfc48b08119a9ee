"""The public report. Anyone can read it on Codabench, so it has nothing per item or per class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from affectbench.errors import OrganizerError, Rejected
from affectbench.scoring import Result
from affectbench.statistics import RESAMPLES
from affectbench.tracks.declaration import Score, Track

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Row:
    """A score with its value. `parent` is the score that it is a part of, as SAMM's is of STRS."""

    score: Score
    value: float
    interval: tuple[float, float] | None
    parent: Score | None = None

    def percent(self, value: float) -> float:
        """Where a value lies on the score's scale."""
        share = (value - self.score.low) / (self.score.high - self.score.low)
        return round(100 * min(max(share, 0), 1), 2)


@dataclass(frozen=True)
class Section:
    """A track's rows, headline first, and how many groups its intervals rest on."""

    track: Track
    rows: list[Row]
    groups: int


def sections(result: Result) -> list[Section]:
    """All that the public page shows of each track."""
    found = []
    for scored in result.tracks.values():
        track, settings = scored.reference.manifest.track, scored.reference.manifest.settings
        scores = [score for score in track.all_scores(settings) if score.key in result.scores]
        found.append(Section(track, _rows(scores, result), len(scored.statistics.table)))
    return found


def _rows(scores: Sequence[Score], result: Result) -> list[Row]:
    """Each score, followed by those whose keys extend its key."""
    families: dict[Score, list[Row]] = {}
    for score in scores:
        parent = next((s for s in families if score.key.startswith(f"{s.key}_")), None)
        row = Row(score, result.scores[score.key], result.intervals.get(score.key), parent)
        families.setdefault(parent or score, []).append(row)
    return [row for family in families.values() for row in family]


@cache
def environment(*more_templates: Path) -> Environment:
    """Jinja with escaping on. Other pages pass their own folder and extend `base.html`."""
    jinja = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"score_sections": sections, "resamples": RESAMPLES}
    # The `z` keeps a value just under 0 from showing as -0.0000.
    jinja.filters |= {"score": "{:z.4f}".format, "thousands": "{:,}".format}
    return jinja


def result_page(result: Result) -> str:
    """The page of a scored entry."""
    return environment().get_template("result.html").render(result=result)


def failure_page(failure: Rejected | OrganizerError, *, demo: bool = False) -> str:
    """The page of an entry that has no scores."""
    template = environment().get_template("failure.html")
    return template.render(failure=failure, demo=demo, rejected=isinstance(failure, Rejected))
