"""The expressions of `formula`, `map` and `where`. They are parsed, and never run as Python."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from affectbench.files.yaml_file import near
from affectbench.metrics.arrays import ratio
from affectbench.problems import printable

_MOST_CHARACTERS = 2_000
_COMPARISONS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
_COMPARE = dict(_COMPARISONS.values())
_MIRRORED = str.maketrans("<>", "><")

Values = Mapping[str, Any]


def _harmonic_mean(*parts: np.ndarray) -> np.ndarray:
    stacked = np.stack(np.broadcast_arrays(*parts))
    return np.where((stacked <= 0).any(axis=0), 0, len(parts) / (1 / stacked).sum(axis=0))


@dataclass(frozen=True)
class _Language:
    """What an expression may hold. A function comes with how many arguments it takes."""

    functions: Mapping[str, tuple[Callable[..., Any], int | None]]
    divide: Callable[[Any, Any], Any]
    compares: bool
    summary: str


_OF_BOTH: dict[str, tuple[Callable[..., Any], int | None]] = {
    "abs": (np.abs, 1),
    "min": (lambda *parts: reduce(np.minimum, parts), None),
    "max": (lambda *parts: reduce(np.maximum, parts), None),
}
FORMULA = _Language(
    {
        **_OF_BOTH,
        "tanh": (np.tanh, 1),
        "atanh": (np.arctanh, 1),
        "sqrt": (np.sqrt, 1),
        "mean": (lambda *parts: sum(parts) / len(parts), None),
        "harmonic_mean": (_harmonic_mean, None),
    },
    np.divide,
    False,
    "numbers, other scores' keys, + - * /, brackets, sqrt, abs, min, max, tanh, atanh, mean and "
    "harmonic_mean",
)
MAP = _Language(
    {
        "round": (np.rint, 1),
        "floor": (np.floor, 1),
        "ceil": (np.ceil, 1),
        "sign": (np.sign, 1),
        "clip": (np.clip, 3),
        **_OF_BOTH,
    },
    ratio,
    True,
    "x, numbers, + - * /, comparisons, and, or, round, floor, ceil, abs, sign, clip, min and max",
)


@dataclass(frozen=True)
class Expression:
    """Arithmetic on named arrays."""

    signed = ("text",)
    text: str
    names: tuple[str, ...] = field(compare=False)
    _evaluate: Callable[[Values], Any] = field(compare=False, repr=False)

    def __call__(self, values: Values) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(self._evaluate(values), float) + 0.0

    def __str__(self) -> str:
        return self.text


def _tree(text: str) -> tuple[ast.expr, dict[str, str]]:
    """The syntax tree, and the names in backticks by what stands for them in it."""
    quoted: dict[str, str] = {}

    def hide(match: re.Match[str]) -> str:
        quoted[name := f"_quoted{len(quoted)}"] = match[1]
        return name

    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"this is past the limit of {_MOST_CHARACTERS:,} characters.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            plain = re.sub("`([^`]+)`", hide, text).replace("\n", " ").replace("\u2212", "-")
            return ast.parse(plain.strip(), mode="eval").body, quoted
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = " To compare, write ==." if re.search("(?<![<>=!])=(?!=)", text) else ""
        raise ValueError(
            f"'{printable(text)}' cannot be read. Put a name that is not a plain word in "
            f"`backticks`.{hint}"
        ) from None


def parse_expression(
    text: str, language: _Language, word: Callable[[str], float] | None = None
) -> Expression:
    """Raises a ValueError that says what is wrong. `word` gives the number of a quoted word."""
    tree, quoted = _tree(text)
    names: list[str] = []
    arithmetic: dict[type, Callable[[Any, Any], Any]] = {
        ast.Add: np.add,
        ast.Sub: np.subtract,
        ast.Mult: np.multiply,
        ast.Div: language.divide,
    }

    def apply(function: Callable[..., Any], *nodes: ast.expr) -> Callable[[Values], Any]:
        parts = [build(node) for node in nodes]
        return lambda values: np.asarray(function(*(part(values) for part in parts)), float)

    def build(node: ast.expr) -> Callable[[Values], Any]:
        match node:
            case ast.Constant(value=int() | float() as number):
                return apply(partial(float, float(number)))
            case ast.Constant(value=str() as name) if word:
                return apply(partial(float, word(name)))
            case ast.Name(id=name):
                names.append(quoted.get(name, name))
                return operator.itemgetter(names[-1])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
                return apply(np.negative if type(sign) is ast.USub else np.positive, node.operand)
            case ast.BinOp() if type(node.op) in arithmetic:
                return apply(arithmetic[type(node.op)], node.left, node.right)
            case ast.BoolOp() if language.compares:
                join = np.logical_and if type(node.op) is ast.And else np.logical_or
                return apply(lambda *parts: reduce(join, parts), *node.values)
            case ast.Compare() if language.compares and {*map(type, node.ops)} <= {*_COMPARISONS}:
                tests = [_COMPARISONS[type(op)][1] for op in node.ops]
                return apply(
                    lambda *sides: reduce(
                        np.logical_and,
                        (test(*pair) for test, pair in zip(tests, pairwise(sides), strict=True)),
                    ),
                    node.left,
                    *node.comparators,
                )
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                if name not in language.functions:
                    raise ValueError(
                        f"there is no function {name}.{near(name, language.functions)}"
                    )
                function, count = language.functions[name]
                if not node.args or len(node.args) != (count or len(node.args)):
                    raise ValueError(f"{name} takes {count or 'one or more'} in its brackets.")
                return apply(function, *node.args)
        found = printable(ast.unparse(node))
        raise ValueError(f"'{found}' is not allowed here. Use {language.summary}.")

    try:
        evaluate = build(tree)
    except (RecursionError, OverflowError):
        raise ValueError("this is too long, or holds too large a number.") from None
    return Expression(text, tuple(dict.fromkeys(names)), evaluate)


@dataclass(frozen=True)
class Condition:
    """A column compared with a constant."""

    signed = ("column", "comparison", "constant")
    column: str
    comparison: str
    constant: str
    is_bare: bool = field(default=False, compare=False, repr=False)
    """The constant is a word without quotes, which might be meant as a column."""

    def holds(self, values: Any, constant: Any) -> Any:
        """Compare values with the constant, which the caller has put in their form."""
        return _COMPARE[self.comparison](values, constant)

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {self.constant or '(blank)'}"


def parse_conditions(text: str) -> list[Condition]:
    """Comparisons joined by `and`. Raises a ValueError that says what is wrong."""
    tree, quoted = _tree(text)
    form = "compare a column with a constant, as in `intensity >= 0.5 and emotion != 'neutral'`."

    def constant(node: ast.expr) -> str:
        match node:
            case ast.Constant(value=str() | int() | float() as value):
                return str(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
                return str(-value)
            case ast.Name(id=word):
                return quoted.get(word, word)
        raise ValueError(form)

    def conditions(node: ast.expr) -> list[Condition]:
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            return [found for part in node.values for found in conditions(part)]
        if not isinstance(node, ast.Compare) or not {*map(type, node.ops)} <= {*_COMPARISONS}:
            raise ValueError(form)
        found = []
        for op, (left, right) in zip(
            node.ops, pairwise([node.left, *node.comparators]), strict=True
        ):
            comparison = _COMPARISONS[type(op)][0]
            if not isinstance(left, ast.Name):
                left, right, comparison = right, left, comparison.translate(_MIRRORED)
            if not isinstance(left, ast.Name):
                raise ValueError(form)
            column = quoted.get(left.id, left.id)
            found.append(Condition(column, comparison, constant(right), type(right) is ast.Name))
        return found

    return conditions(tree)
