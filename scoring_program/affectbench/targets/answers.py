"""Read a class, a number or a set out of the answers to one question."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from affectbench.targets.target import Target


def read_answers(
    target: Target, questions: pd.Series, answers: Sequence[str | None]
) -> tuple[Any, np.ndarray]:
    """The target's column, missing where another question is asked, and the unclear answers."""
    assert target.reading
    values, unclear = np.full(len(answers), None, object), np.zeros(len(answers), bool)
    read = cache(target.read_answer)
    for row in np.flatnonzero(target.reading.asks(questions)).tolist():
        if (answer := answers[row]) is not None:
            values[row], is_clear = read(answer)
            unclear[row] = not is_clear
    return target.as_column(values), unclear
