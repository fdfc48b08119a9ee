"""What the caller says about a model's output."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, TypedDict

from affectbench.targets.model_output import Changes

ClassOrder = Sequence[str | None] | Mapping[int, str | None] | Mapping[str, int]
Range = Sequence[float]
Unit = Literal["frames", "seconds", "milliseconds"]


class Keywords(TypedDict, total=False):
    """Those of `write_entry`, which explains them."""

    ids: Any
    columns: Sequence[str] | None
    classes: ClassOrder | Mapping[str, ClassOrder] | None
    logits: bool
    rescale: Range | Mapping[str, Range] | None
    hop: float | None
    offset: float
    unit: Unit | None
    quiet: bool


@dataclass(frozen=True)
class Options:
    """The keywords, and what has been changed so far."""

    ids: Any = None
    columns: Sequence[str] | None = None
    classes: ClassOrder | Mapping[str, ClassOrder] | None = None
    logits: bool = False
    rescale: Range | Mapping[str, Range] | None = None
    hop: float | None = None
    offset: float = 0.0
    unit: Unit | None = None
    quiet: bool = False
    changes: Changes = field(default_factory=Changes)

    def order(self, target: str) -> list[Any] | None:
        """The model's classes for this target, in the order of their indices."""
        classes: Any = self.classes
        classes = classes.get(target) if is_by_target(classes) else classes
        return None if classes is None else _in_order(classes)

    def scale(self, target: str) -> Range | None:
        """The two ends of the model's scale for this target."""
        return self.rescale.get(target) if isinstance(self.rescale, Mapping) else self.rescale


def is_by_target(classes: Any) -> bool:
    """Whether `classes=` gives an order for each target, and not one for all."""
    return isinstance(classes, Mapping) and not (_has_ids(classes) or _has_ids(classes.values()))


def _in_order(classes: Any) -> list[Any]:
    """The model's classes by their index, from a list, an `id2label` or a `label2id`."""
    if not isinstance(classes, Mapping):
        return list(classes)
    pairs = list(classes.items())
    swapped = [(index, name) for name, index in pairs]
    ways = [way for way in (pairs, swapped) if _has_ids(index for index, _ in way)]
    orders = [{int(index): name for index, name in way} for way in ways]
    if len(orders) == 2:
        # The classes are numbers too. Indices run from 0, and Hugging Face keeps names as text.
        orders = [order for order in orders if set(order) == set(range(len(pairs)))] or orders[:1]
        is_label2id = all(isinstance(k, str) and not isinstance(v, str) for k, v in pairs)
        orders = orders[-1:] if is_label2id else orders[:1]
    if not orders or len(orders[0]) < len(pairs):
        raise ValueError("classes= takes a list, or a mapping with one index for each class")
    return [orders[0].get(index) for index in range(max(orders[0], default=-1) + 1)]


def _has_ids(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Integral | str) and str(value).isdecimal() for value in values)
