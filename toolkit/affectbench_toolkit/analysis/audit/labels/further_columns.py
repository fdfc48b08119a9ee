"""The columns of `labels.csv` that scoring ignores: who was recorded, and how raters agree."""

import numpy as np
import pandas as pd

from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import to_number
from affectbench.reference import LABELS, Reference, label_header
from affectbench.reference.files import titles_of
from affectbench.track import Track
from affectbench_toolkit.agreement import REFERENCE, Raters
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import audited_scores, titles_of_scores
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

SUBJECT = Column("subject", optional=True, is_id=True, aliases=("speaker",))
RATERS, ALPHA = "{}_raters", "{}_alpha"
_TITLE = "Rater agreement"


def further_columns(reference: Reference) -> pd.DataFrame:
    """Those that the file has, as text beside the ids. It has no rows if there are none."""
    track, path = reference.track, reference.labels.folder / LABELS
    source = Source.at(path, known=track.known())
    facts = [fact.format(name) for name in track.targets for fact in (RATERS, ALPHA)]
    wanted = [SUBJECT, *(Column(name, optional=True, is_id=True) for name in facts)]
    titles = {plain(title): title for title in titles_of(track, path, label_header(track))}
    found = {c.name: titles[key] for key, c in reversed(spellings(wanted).items()) if key in titles}
    if not found:
        return pd.DataFrame()
    # An id may itself be the subject.
    found = {name: titles.get(plain(name), name) for name in track.id} | found
    columns = [Column(title, is_id=True) for title in dict.fromkeys(found.values())]
    if (table := read_delimited(source, columns, Findings(secret=True))) is None:
        return pd.DataFrame()
    return pd.DataFrame({name: table.categories(title) for name, title in found.items()})


def agreement(reference: Reference, further: pd.DataFrame) -> list[Section]:
    """Of votes, and of traces."""
    found = [*_of_votes(Raters.of(reference)), *_of_traces(reference.track, further)]
    return found or [Section(_TITLE, "The labels name no raters.")]


def _of_votes(raters: Raters) -> list[Section]:
    if not raters.votes:
        return []
    titles = titles_of_scores(audited_scores(raters.reference))
    scores, matches = raters.one_against_the_rest(titles)
    rows = {}
    for name, votes in raters.votes.items():
        target, items = raters.reference.track.targets[name], len(votes.starts)
        alpha = votes.alpha("nominal" if target.classes else "interval")
        rows[target.truth] = (
            *(target.truth, f"{items:,}", f"{votes.count.sum() / items:.1f}"),
            "undefined" if alpha is None else f"{alpha:z.3f}",
            f"{np.mean(np.diff(votes.starts, append=len(votes.item)) == 1):.1%}",
            f"{matches[name]:.3f}" if name in matches else "",
        )
    header = ("Label", "Items", "Raters", "Alpha", "Unanimous", "One matches the rest")
    scored = [(titles[key], f"{value:z.3f}") for key, value in scores.items()]
    sections = [
        Section(_TITLE, "Alpha is Krippendorff's.", header, list(rows.values())),
        Section("One rater against the rest", REFERENCE, ("Score", "One rater"), scored),
    ]
    return [section for section in sections if section.rows]


def _by_recording(track: Track, further: pd.DataFrame, column: str) -> pd.Series:
    """The first number that a column has for each recording."""
    if column not in further:
        return pd.Series(dtype=float)
    rows = further[further[column] != ""].drop_duplicates(list(track.id))
    names = ["/".join(ids) for ids in rows[list(track.id)].to_numpy()]
    return pd.Series(map(to_number, rows[column]), names, float).dropna()


def _of_traces(track: Track, further: pd.DataFrame) -> list[Section]:
    rows, alerts = [], []
    for name in track.targets:
        alphas, raters = (_by_recording(track, further, c.format(name)) for c in (ALPHA, RATERS))
        if len(alphas):
            span = f"{raters.min():.0f} to {raters.max():.0f}" if len(raters) else "not known"
            summary = (f"{x:z.3f}" for x in (alphas.mean(), alphas.median(), alphas.min()))
            rows.append((name, f"{len(alphas):,}", span, *summary))
        if at_odds := list(alphas.index[alphas < 0]):
            alerts.append(
                Alert(
                    Severity.WEAKNESS,
                    "Raters disagree",
                    f"The raters of {name} disagree (alpha under 0) in {listed(at_odds)}.",
                    why="Their mean is mostly noise, which no system can follow.",
                    action="Have these rated again, or write `no` in their column `scored`.",
                )
            )
    about = f"Cronbach's alpha of the raters' traces within each {track.item_name}."
    header = ("Label", "Recordings", "Raters", "Mean", "Median", "Lowest")
    return [Section(_TITLE, about, header, rows, alerts)] if rows else []
