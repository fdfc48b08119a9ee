"""Draw the items that the judges see."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from affectbench.problems import printable
from affectbench.reference import Reference
from affectbench.track import Track
from affectbench_toolkit.showing.sentences import counted, listed

ItemId = tuple[str, ...]
Facts = Mapping[str, Sequence[str]]
"""The texts above the answers, by their headings."""
T = TypeVar("T")


@dataclass(frozen=True)
class Item:
    """One text target of one item: what the judges see at once."""

    id: ItemId
    target: str
    facts: Facts
    recording: str
    """The name of its media file."""
    answers: dict[str, str]
    """By team."""


def text_targets(track: Track) -> list[str]:
    """The targets that an entry answers with free text."""
    return [target.name for target in track.answered if target.is_text]


def scored_items(reference: Reference) -> dict[ItemId, int]:
    """Each scored item's position in the manifest."""
    ids = reference.manifest.items.loc[reference.truth.index, list(reference.track.id)]
    return dict(zip(ids.astype(str).itertuples(index=False, name=None), ids.index, strict=True))


def name_items(items: Iterable[ItemId]) -> str:
    """Their number and the first few, for a message."""
    names = [printable("/".join(item)) for item in dict.fromkeys(items)]
    return f"{counted(len(names), 'item')} ({listed(names)})"


def shuffled(values: Iterable[T], seed: object) -> list[T]:
    """A seeded random order in which two values keep their order, whatever the others are."""
    return sorted(values, key=lambda v: hashlib.sha256(json.dumps([seed, v]).encode()).digest())


def facts_of(reference: Reference, at: int, target: str) -> Facts:
    """What the judges see above the answers to one item. Empty if it has no reference."""
    track, truth = reference.track, reference.truth
    if target not in truth or not isinstance(references := truth.at[at, target], tuple):
        return {}
    facts: dict[str, Sequence[str]] = {
        name: [str(reference.manifest.items.at[at, name])] for name in track.public
    }
    if len(text_targets(track)) > 1:
        facts["Asked for"] = [f"{target}: {track.targets[target].about}".removesuffix(": ")]
    facts["References" if references[1:] else "Reference"] = references
    return facts


def draw(
    reference: Reference,
    predictions: Mapping[str, pd.DataFrame],
    targets: Sequence[str],
    count: int,
    seed: int,
) -> list[Item]:
    """A sample of `count` items, in random order. A larger sample starts with the smaller one."""
    track, truth = reference.track, reference.truth
    positions = scored_items(reference)
    # The labels, or any entry, may lack an optional target.
    targets = [t for t in targets if t in truth and any(t in rows for rows in predictions.values())]
    has_text = truth[targets].notna().any(axis=1).to_dict()
    recordings, items = track.recordings(reference.manifest.items), []
    for item in shuffled((i for i, at in positions.items() if has_text[at]), seed)[:count]:
        at = positions[item]
        for name in targets:
            if facts := facts_of(reference, at, name):
                answers = {
                    t: rows.at[at, name]
                    for t, rows in predictions.items()
                    if name in rows and at in rows.index
                }
                items.append(Item(item, name, facts, recordings[at], answers))
    return items
