"""The columns of `labels.csv` that scoring ignores: who was recorded, and what raters said."""

import pandas as pd

from affectbench.problems import Findings
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reference import LABELS, Reference, label_header
from affectbench.reference.files import titles_of

SUBJECT = Column("subject", optional=True, is_id=True, aliases=("speaker",))
VOTES = Column("votes", optional=True, is_id=True)
RATERS, ALPHA = "{}_raters", "{}_alpha"


def further_columns(reference: Reference) -> pd.DataFrame:
    """Those that the file has, as text beside the ids. It has no rows if there are none."""
    track, path = reference.track, reference.labels.folder / LABELS
    source = Source.at(path, known=track.known())
    facts = [fact.format(name) for name in track.targets for fact in (RATERS, ALPHA)]
    wanted = [SUBJECT, VOTES, *(Column(name, optional=True, is_id=True) for name in facts)]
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
