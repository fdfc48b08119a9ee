"""References for some of the targets or some of the items. The server never uses them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from affectbench.api.loading import with_fold_warning
from affectbench.errors import OrganizerError
from affectbench.kinds.ids import Tables, codes_of, locate, rows_for
from affectbench.problems import Findings
from affectbench.reference import Labels, Manifest, Reference
from affectbench.reference.scores import possible_scores
from affectbench.track import Track


def of_targets(references: Mapping[str, Reference], targets: Sequence[str]) -> dict[str, Reference]:
    """With only the scores that need no other target. An entry may leave the others out."""
    known = [name for loaded in references.values() for name in loaded.track.targets]
    if not targets or not {*targets} <= {*known}:
        raise ValueError(f"targets= takes some of: {', '.join(known)}")
    found = {}
    for name, loaded in references.items():
        track = loaded.track
        if not (own := [track.targets[each] for each in targets if each in track.targets]):
            continue
        due = {target.reading.source if target.reading else target.name for target in own}
        scores = {
            score.key: score
            for score in loaded.scores
            if all({*part.targets} <= {*targets} for part in loaded.behind([score.key]))
        }
        if not (declared := tuple(score for score in track.scores if score.key in scores)):
            raise ValueError(f"no score of {name} covers {', '.join(t.name for t in own)} alone")
        eased = {
            key: target if target.reading else replace(target, optional=key not in due)
            for key, target in track.targets.items()
        }
        manifest = replace(loaded.manifest, track=replace(track, targets=eased, scores=declared))
        found[name] = replace(loaded, manifest=manifest, scores=tuple(scores.values()))
    return found


def items_named(track: Track, items: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """In place of a kind's check: the rows of the manifest whose id the entry has."""
    named, ids = [], codes_of(items, track.id)
    for file, table in tables:
        known = rows_for(file, items).drop_duplicates(list(track.id))
        found = locate(table, track, known, track.item_name)
        named.append(known.index[found[found >= 0]])
    return items[np.isin(ids, ids[np.concatenate(named)])]


def of_items(reference: Reference, items: pd.DataFrame) -> Reference:
    """As if the labels had only these rows of the manifest."""
    track, kept = reference.track, reference.truth.index.isin(items.index)
    if not kept.any():
        raise ValueError(f"the entry has no scored {track.item_name} of {track.name}")

    def narrowed(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[rows.index.isin(items.index)]
        return rows.set_axis(items.index.get_indexer(rows.index))

    truth, findings = narrowed(reference.truth), Findings()
    try:
        possible = possible_scores(track, truth, findings)
    except OrganizerError as error:
        raise ValueError(f"this subset cannot be scored. {error.args[0]}") from None
    keys = {score.key for score in reference.scores}
    found = replace(
        reference,
        manifest=Manifest(track, narrowed(items)),
        labels=Labels(narrowed(reference.labels.rows), reference.labels.folder),
        truth=truth,
        groups=pd.factorize(reference.groups[kept])[0],
        people=None if reference.people is None else reference.people[kept],
        scores=tuple(score for score in possible if score.key in keys),
        all_rows=None,
        load_public=None,
    )
    fix = f"It covers {len(truth):,} of {len(kept):,} scored items, so it is not the site's."
    if track.kind == "intervals":
        fix += f" Name each {track.item_name} in which you found nothing too, or it is left out."
    findings.add(f"The score of {track.name} is that of a subset", fix, warning=True)
    found = replace(found, warnings=(*findings.warnings, *reference.warnings))
    return with_fold_warning(found, in_memory=True)
