"""The types of target. Each file says how one is declared, read, guessed, made up and written."""

from affectbench.targets.classes import ClassTarget
from affectbench.targets.distributions import DistributionTarget
from affectbench.targets.multilabel import MultiLabelTarget
from affectbench.targets.numbers import NumberTarget
from affectbench.targets.sets import SetTarget
from affectbench.targets.target import Reading, Target, WideTarget
from affectbench.targets.texts import TextTarget

TYPES: dict[str, type[Target]] = {
    kind.type: kind
    for kind in (
        ClassTarget,
        NumberTarget,
        MultiLabelTarget,
        DistributionTarget,
        SetTarget,
        TextTarget,
    )
}
"""By their names in a declaration."""

__all__ = [
    "TYPES",
    "ClassTarget",
    "DistributionTarget",
    "MultiLabelTarget",
    "NumberTarget",
    "Reading",
    "SetTarget",
    "Target",
    "TextTarget",
    "WideTarget",
]
