"""The public report. Anyone can read it on Codabench, so it has nothing per item or per class."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from affectbench.api.scoring import Result, ScoredTrack
from affectbench.errors import OrganizerError, Rejected
from affectbench.reference import Reference
from affectbench.stats.guesses import public_constant_score
from affectbench.track import Score

TEMPLATES = Path(__file__).with_name("templates")
_MANY_ITEMS = 100_000
COVERS = {
    "public": "These scores cover the public rows. The private rows decide the result.",
    "private": "These scores cover the private rows. The site's board covers the public rows.",
}


@dataclass(frozen=True)
class Row:
    """A score with its value. `parent` is the score that it is a part of."""

    score: Score
    value: float
    interval: tuple[float, float] | None
    parent: Score | None = None

    @property
    def scale(self) -> tuple[float, float]:
        """The ends of its bar: the score's own, or round numbers where it has none."""
        shown = (self.value, *(self.interval or ()))
        reach = max(map(abs, shown)) or 1
        step = 10 ** math.floor(math.log10(reach))
        end = (math.floor(reach / step) + 1) * step
        low = self.score.low if math.isfinite(self.score.low) else -end if min(shown) < 0 else 0
        return low, self.score.high if math.isfinite(self.score.high) else max(end, low + step)

    def percent(self, value: float) -> float:
        """Where a value lies on the bar."""
        low, high = self.scale
        return round(100 * min(max((value - low) / (high - low or 1), 0), 1), 2)


def rows_of(scored: ScoredTrack, result: Result) -> list[Row]:
    """Each score, followed by its parts. The headline stands alone, even if it is a part."""
    scores = scored.statistics.declared
    by_key = {score.key: score for score in scores}
    families: dict[str, list[Row]] = {s.key: [] for s in scores if s is scores[0] or not s.parent}
    for score in scores:
        top = score
        while top.key not in families and top.parent in by_key:
            top = by_key[top.parent]
        parent = None if top is score else top
        row = Row(score, result.scores[score.key], result.intervals.get(score.key), parent)
        families.setdefault(top.key, []).append(row)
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
    jinja.globals |= {"rows_of": rows_of, "constant_of": public_constant_score, "covers": COVERS}
    # The `z` keeps a value just under 0 from showing as -0.0000.
    jinja.filters |= {"score": "{:z.4f}".format, "thousands": "{:,}".format}
    return jinja


@contextmanager
def preparing(references: Iterable[Reference]) -> Iterator[None]:
    """Meanwhile, another core works out what the reports of large tracks need of the labels alone.

    Texts would hold up a rejection, and an organizer's function may not run twice at once.
    """
    with ThreadPoolExecutor(1) as pool:
        for reference in references:
            has_texts = any(target.is_text for target in reference.track.answered)
            if len(reference.truth) > _MANY_ITEMS and not (has_texts or reference.track.own_files):
                pool.submit(getattr, reference, "fingerprint")
                pool.submit(public_constant_score, reference)
        yield


def result_page(result: Result) -> str:
    """The page of a scored entry."""
    return environment().get_template("result.html").render(result=result)


def failure_page(failure: Rejected | OrganizerError, *, demo: bool = False) -> str:
    """The page of an entry that has no scores."""
    template = environment().get_template("failure.html")
    return template.render(failure=failure, demo=demo, rejected=isinstance(failure, Rejected))
