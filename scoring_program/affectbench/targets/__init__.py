"""The five types of target: how a cell of each is read, in an entry and in the labels."""

from affectbench.targets.classes import ClassTarget
from affectbench.targets.labels import LabelsTarget
from affectbench.targets.numbers import NumberTarget
from affectbench.targets.sets import SetTarget
from affectbench.targets.target import Reading, Target
from affectbench.targets.texts import TextTarget

__all__ = [
    "ClassTarget",
    "LabelsTarget",
    "NumberTarget",
    "Reading",
    "SetTarget",
    "Target",
    "TextTarget",
]
