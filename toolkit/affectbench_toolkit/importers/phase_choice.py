"""Decide which rows go into which phase."""

import hashlib
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import click
import numpy as np
import pandas as pd

from affectbench.declarations.resolver import Challenge
from affectbench.reading.table import to_number
from affectbench.reference.selection import group_name
from affectbench_toolkit.importers.job import PARTITION, TrackRows
from affectbench_toolkit.importers.log import ImportLog


@dataclass(frozen=True)
class PhaseChoice:
    """What the organizer asked for."""

    partitions: Mapping[str, str]
    """The phase of each partition."""
    stated: bool = False
    """Whether `partitions` is the organizer's, and not the corpus's default."""
    whole: str | None = None
    shares: Mapping[str, float] = field(default_factory=dict)
    seed: int = 0
    private: float | None = None
    """The percentage of the final phase's groups that become private."""

    @property
    def by_partition(self) -> bool:
        """Whether the source's partitions decide."""
        return not (self.whole or self.shares)

    @property
    def phases(self) -> list[str]:
        """Those that may get rows."""
        return sorted({self.whole} if self.whole else set(self.shares or self.partitions.values()))

    def final_phase(self, challenge: Challenge | None) -> str:
        """The only phase, or else the challenge's last, `final`, or that of the test partition."""
        names = [challenge.last_phase if challenge else None, "final", self.partitions.get("test")]
        for name in filter(None, self.phases if len(self.phases) == 1 else names):
            for phase in (phase for phase in self.phases if phase.casefold() == name.casefold()):
                return phase
        raise click.UsageError(
            f"--private is for the final phase. Name one of {', '.join(self.phases)} final."
        )


def choose(
    corpus: str,
    partitions: Mapping[str, str | None],
    partition_name: Callable[[str], str] | None,
    phases: Sequence[str],
    splits: Sequence[str],
) -> PhaseChoice:
    """Read the options `--phase` and `--split`, for an `Importer` with these attributes."""
    if phases and splits:
        raise click.UsageError("Give either --phase or --split.")
    defaults = {name: phase for name, phase in partitions.items() if phase}
    if splits:
        shares = {_phase(name): _share(text) for name, text in _pairs(splits, "--split").items()}
        if len(shares) < 2:
            raise click.UsageError("Give --split PHASE=SHARE for each of at least two phases.")
        return PhaseChoice(defaults, shares=shares)
    if len(phases) == 1 and "=" not in phases[0]:
        return PhaseChoice(defaults, whole=_phase(phases[0]))
    if phases and not partitions:
        raise click.UsageError(f"{corpus} has no partitions. Give one --phase PHASE.")
    pairs = _pairs(phases, "--phase", partition_name or str.casefold)
    stated = {name: _phase(to) for name, to in pairs.items()}
    unknown = sorted(stated.keys() - partitions.keys())
    if unknown and not partition_name:
        known = ", ".join(partitions)
        raise click.UsageError(f"{corpus} has no partition {unknown[0]!r}. It has {known}.")
    return PhaseChoice(stated or defaults, stated=bool(stated))


def _pairs(
    values: Sequence[str], option: str, spelled: Callable[[str], str] = str
) -> dict[str, str]:
    pieces = [piece.partition("=") for value in values for piece in value.split(",")]
    pairs = {spelled(left.strip()): right.strip() for left, _, right in pieces}
    if not all(pairs.values()) or len(set(map(str.casefold, pairs))) < len(pieces):
        form = {"--phase": "PARTITION=PHASE", "--split": "PHASE=SHARE"}[option]
        raise click.UsageError(f"Write each {option} as {form}, with no name twice on the left.")
    return pairs


def _phase(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise click.UsageError(f"{name!r} cannot name a phase. Use letters, digits, - and _.")
    return name


def _share(text: str) -> float:
    if not 0 < (share := to_number(text.removesuffix("%"))) < math.inf:
        raise click.UsageError(f"{text!r} is no share. Write a number above 0, such as 30.")
    return share


def percentage(text: str) -> float:
    """Read the option `--private`."""
    if not 1 <= (share := to_number(text.strip().removesuffix("%").strip())) < 100:
        raise click.BadParameter("write a percentage from 1 to 99, such as 70.")
    return share


def assign(labels: TrackRows, choice: PhaseChoice, log: ImportLog) -> dict[str, pd.DataFrame]:
    """A track's rows by phase."""
    rows = labels.rows
    if PARTITION in rows:
        phase = _by_partition(labels, choice, log)
    elif choice.shares:
        phase = _by_subject(rows, labels.split_by, choice, log)
    elif choice.whole:
        return {choice.whole: rows}
    else:
        raise click.UsageError(
            "The source has no partitions. Name its phase (--phase final), or split it by "
            "subject (--split development=30 --split final=70)."
        )
    return dict(iter(rows.groupby(phase.to_numpy())))


def _by_partition(labels: TrackRows, choice: PhaseChoice, log: ImportLog) -> pd.Series:
    if not choice.by_partition:
        example = "=".join(next(iter(choice.partitions.items()), ("test", "final")))
        raise click.UsageError(
            f"The source has partitions. Say which becomes which phase: --phase {example}."
        )
    present = set(labels.rows[PARTITION].unique())
    for name, phase in choice.partitions.items():
        lack = f"The partition {name} has no labels for {labels.track.name}"
        if name in present:
            continue
        if choice.stated:
            raise log.failure(f"{lack}.")
        log.notes.append(f"{lack}, so nothing goes into {phase}.")
    return labels.rows[PARTITION].astype(object).map(choice.partitions)


def _one_spelling(names: pd.Series) -> pd.Series:
    """`Ann` and `ann` are one subject, and so are `01` and `1`."""
    first: dict[str, str] = {}
    spelled = {name: first.setdefault(group_name(str(name)), name) for name in sorted(set(names))}
    return names.astype(object).map(spelled)


def _by_subject(
    rows: pd.DataFrame, columns: Sequence[str], choice: PhaseChoice, log: ImportLog
) -> pd.Series:
    """Split each dataset's subjects, in an order that only their names and the seed decide."""
    subject = " and ".join(columns)
    if any(name not in rows or (rows[name].fillna("") == "").any() for name in columns):
        raise log.failure(f"A split needs every row's {subject}. Add it, or use --phase.")
    log.notes.append(f"The split keeps rows with the same {subject} together.")
    subjects = _one_spelling(rows[columns[0]])
    for name in columns[1:]:
        subjects = subjects + "/" + _one_spelling(rows[name])
    phases = sorted(choice.shares)
    shares = np.array([choice.shares[name] for name in phases])
    phase = np.empty(len(rows), dtype=object)
    datasets = rows["dataset"].to_numpy() if "dataset" in rows else np.full(len(rows), "the source")
    for dataset in pd.unique(datasets):
        names = subjects[datasets == dataset]
        order = sorted(
            set(names), key=lambda name: hashlib.sha256(f"{choice.seed}/{name}".encode()).digest()
        )
        if len(order) < len(phases):
            cause = f"A split into {len(phases)} phases needs as many values of {subject}"
            raise log.failure(f"{cause}, but {dataset} has {len(order)}.")
        # Every phase gets one; each further subject goes to the phase furthest below its share.
        due = shares / shares.sum() * len(order)
        counts = np.maximum(due.astype(int) - len(phases), 1)
        while counts.sum() < len(order):
            counts[np.argmax(due - counts)] += 1
        sides = dict(zip(order, np.repeat(phases, counts).tolist(), strict=True))
        phase[datasets == dataset] = names.map(sides).to_numpy()
    return pd.Series(phase)
