"""A target that is a column of 0 or 1 for each of several names."""

from dataclasses import dataclass, replace

import numpy as np

from affectbench.reading.columns import Column, plain
from affectbench.reading.table import Table, fold, to_number
from affectbench.targets.target import Arrays, Target
from affectbench.targets.words import OTHER_FORM

_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True, kw_only=True)
class LabelsTarget(Target):
    """In a DataFrame, each name is a column of 0.0 and 1.0."""

    type = "labels"
    names: tuple[str, ...]
    threshold: float | None = None
    """With it, an entry gives values from 0 to 1, and those above it count as 1."""

    @property
    def columns(self) -> tuple[Column, ...]:
        about = "1 if it applies, else 0."
        if self.threshold is not None:
            about = f"From 0 to 1; above {self.threshold:g} counts as 1."
        taken = set(map(plain, self.names))
        forms = (OTHER_FORM.get(plain(name), plain(name)) for name in self.names)
        return tuple(
            Column(
                name,
                self.about or about,
                (1, 0, 0) if at % 2 else (0, 1, 0),
                numeric=True,
                optional=self.optional,
                aliases=() if form in taken else (form,),
                list_field=self.name,
            )
            for at, (name, form) in enumerate(zip(self.names, forms, strict=True))
        )

    @property
    def label_columns(self) -> tuple[Column, ...]:
        return tuple(replace(column, about="1 if it applies, else 0.") for column in self.columns)

    def read(self, table: Table) -> Arrays:
        return {name: _read(table, name, self.threshold) for name in self.names}

    def read_truth(self, table: Table) -> Arrays:
        truth = {}
        for name in self.names:
            ignored = self._ignored(table, name)
            truth[name] = _read(table, name, None, ignored)
            truth[name][ignored] = np.nan
        return truth


def _read(
    table: Table, column: str, threshold: float | None, ignored: np.ndarray | bool = False
) -> np.ndarray:
    values = table.cells[column]
    if values.dtype.kind not in "iufb":
        values = table.map(column, lambda text: _WORDS.get(fold(text), to_number(text)), float)
    if threshold is None:
        is_one = values == 1
        table.flag(
            ~(is_one | (values == 0) | ignored), "A value is not 0 or 1", "Write 0 or 1.", column
        )
    else:
        is_one = values > threshold
        sound = (values >= 0) & (values <= 1)
        fix = "Write a probability, not a logit or a percentage."
        table.flag(~sound, "A value is not a number from 0 to 1", fix, column)
    return is_one.astype(np.float32)
