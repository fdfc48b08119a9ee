"""The `scores` of a declaration."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from affectbench.declarations.columns import Columns
from affectbench.declarations.settings import SettingValues
from affectbench.expressions import FORMULA, MAP, Expression, parse_expression
from affectbench.files.yaml_file import Field, near
from affectbench.metrics.metric import OWN_RULE, Metric
from affectbench.metrics.registry import METRICS
from affectbench.neural import settings as models
from affectbench.problems import printable
from affectbench.targets import ClassTarget, Target
from affectbench.targets.numbers import read_range
from affectbench.targets.target import WideTarget
from affectbench.targets.words import Vocabulary
from affectbench.track import OVERALL, Score

_COMMON = ("title", "about", "better")
_KEYS = {
    "metric": (
        *("target", "where", "map", "per", "each", "on_request", "iou", "classes", "words"),
        *("same_class", "over", "between"),
    ),
    "formula": ("range",),
    "function": ("target", "where", "per", "over", "range"),
}
_OVER = {"mean": "averaged", "min": "the lowest of those", "max": "the highest of those"}
_OF_THE_TRACK = ("files", "breakdown", "group", "unit", "settings")
_EVERY_KEY = sorted({*_COMMON, *_KEYS}.union(*_KEYS.values()))


def declared_scores(
    place: Field, kind: str, columns: Columns, settings: SettingValues, warnings: list[str]
) -> list[Score]:
    """The scores in the order declared, then those of single targets."""
    if not (fields := place.entries()):
        place.fail("declare at least one, such as `accuracy: {metric: accuracy, target: emotion}`.")
    declared = [_score(key, field, kind, columns, settings) for key, field in fields.items()]
    if any(field.at("on_request").flag() for field in fields.values()):
        settings.offer([models.REQUEST])
    declared = [
        score
        for score in declared
        if not (fields[score.key].at("on_request").flag() and (model := score.definition.model))
        or model.name in settings.values[models.REQUEST.name]
    ]
    scores = {score.key: score for score in declared}
    untitled = [s for s in declared if s.metric and not fields[s.key].at("title")]
    scores |= {score.key: replace(score, title=_qualified_title(score)) for score in untitled}
    titles = Counter(score.title for score in scores.values())
    scores |= {s.key: replace(s, title=s.key) for s in untitled if titles[scores[s.key].title] > 1}
    for score in [score for score in scores.values() if fields[score.key].at("each").flag()]:
        for name in score.targets:
            if (key := f"{score.key}_{name}") in scores:
                fields[score.key].at("each").fail(f"this gives the key {key}, which is taken.")
            scores[key] = replace(
                score,
                key=key,
                title=f"{score.title} {name}",
                about=f"Of {name} alone.",
                optional=columns.targets[name].optional,
                parent=score.key,
                partial=True,
                targets=(name,),
            )
    _link_formulas(scores, fields, warnings)
    return list(scores.values())


def _qualified_title(score: Score) -> str:
    """A default title says where the score differs from the plain metric."""
    clauses = [
        score.title,
        score.same_class and not score.ious and "by class",
        (score.iou != Score.iou or score.ious[1:]) and f"at IoU {_span(score.ious or [score.iou])}",
        score.classes and "class" in score.definition.countings and "of some classes",
        score.per and f"per {score.per}",
        score.over and f"({score.over})",
        score.between and f"between {score.between}",
        score.where and "on a subset",
    ]
    return " ".join(clause for clause in clauses if clause)


def _span(ious: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{iou:g}" for iou in (min(ious), max(ious))))


def _score(key: str, field: Field, kind: str, columns: Columns, settings: SettingValues) -> Score:
    if key == OVERALL or not re.fullmatch(r"\w[\w.+-]*", key):
        field.fail(f"a key has letters, digits and underscores, and is not `{OVERALL}`.")
    for name in (name for name in field.entries() if name in _OF_THE_TRACK):
        field.at(name).fail("this holds for the whole track. Write it unindented, like `scores`.")
    stated = field.entries(_EVERY_KEY)
    if len(ways := [way for way in _KEYS if way in stated]) != 1:
        field.fail("give exactly one of `metric`, `formula` and `function`.")
    field.entries((ways[0], *_COMMON, *_KEYS[ways[0]]))
    low, high = read_range(field.at("range"), math.inf)
    rule: dict[str, Any] = {"title": key, "low": low, "high": high}
    if "formula" in stated:
        formula = stated["formula"].attempt(parse_expression, stated["formula"].text(), FORMULA)
        rule |= {"formula": formula, "about": f"`{formula}`."}
    else:
        targets = _targets(
            field, columns.targets, optional="function" in stated or kind == "intervals"
        )
        rule |= {
            "targets": tuple(target.name for target in targets),
            "optional": any(target.optional for target in targets),
            "where": columns.conditions(field.at("where")),
            **_parts(field, columns),
        }
        if "function" in stated:
            rule |= {
                "function": _function(stated["function"], kind),
                "about": "The organizer's rule",
            }
        elif kind == "intervals":
            rule |= _of_intervals(field, columns.targets, settings)
        else:
            rule |= _of_targets(field, targets, settings, several=len(columns.targets) > 1)
        rule["about"] += _scope(rule)
        types = [target.type for target in targets]
        metric = METRICS.get(rule.get("metric", ""), OWN_RULE)
        if rule["per"] and (truth := metric.lack(types, rule.get("classes", ()))):
            what = (
                "A target is left out where it has"
                if len(targets) > 1
                else "It leaves out those with"
            )
            rule["about"] += f" {what} {truth}."
    rule |= {name: stated[name].text() for name in ("title", "about") if name in stated}
    if "better" in stated:
        rule["better"] = stated["better"].choice(("higher", "lower"))
    return Score(key, **rule)


def _targets(field: Field, known: Mapping[str, Target], *, optional: bool) -> list[Target]:
    names = [item.choice(known) for item in field.at("target").items()]
    if len(set(names)) < len(names):
        field.at("target").fail("name each target once.")
    if not names and not optional and len(known) != 1:
        field.at("target").fail(f"say which to score, out of {', '.join(known)}.")
    return [known[name] for name in (names or ([] if optional else known))]


def _parts(field: Field, columns: Columns) -> dict[str, str | None]:
    per, between, over = map(field.at, ("per", "between", "over"))
    if per and between:
        between.fail("give `per` or `between`, not both.")
    if over and not per:
        over.fail("this combines the values of `per`, which the score lacks.")
    return {
        "per": columns.refer(per.text(), per) if per else None,
        "between": columns.refer(between.text(), between) if between else None,
        "over": None if over.choice(_OVER, "mean") == "mean" else over.text(),
    }


def _scope(rule: Mapping[str, Any]) -> str:
    """The end of a default description."""
    clauses = [
        rule["where"] and f"on the items where `{' and '.join(map(str, rule['where']))}`",
        str(rule.get("map") or "x") != "x" and f"after mapping each value x to `{rule['map']}`",
        rule["per"] and f"within each {rule['per']}, then {_OVER[rule['over'] or 'mean']}",
        rule["between"] and f"of the means within each {rule['between']}",
    ]
    return "".join(f", {clause}" for clause in clauses if clause) + "."


def _function(place: Field, kind: str) -> tuple[str, str]:
    file, _, name = place.text().rpartition(":")
    if not (file.endswith(".py") and name.strip().isidentifier()):
        place.fail("write the file and the function's name, such as `rules.py:precision`.")
    if kind == "intervals":
        place.fail("a function compares rows one to one, so it cannot score intervals.")
    return own_file(file, place), name.strip()


def own_file(name: str, place: Field) -> str:
    """A file of the organizer's, which is copied with the declaration."""
    parts = [part for part in name.replace("\\", "/").split("/") if part != "."]
    ours = ("labels.csv", "manifest.csv", "settings.yaml", "track.yaml")
    if {"", ".."} & set(parts) or not parts or ":" in name or parts[0].lower() in ours:
        place.fail(f"name a file beside the declaration or below it, other than {', '.join(ours)}.")
    return "/".join(parts)


def _described(metric: Metric) -> dict[str, Any]:
    fields = {"title": metric.title, "about": metric.about, "better": metric.better}
    return {"metric": metric.name, "low": metric.low, "high": metric.high, **fields}


def _fitting(*types: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.type_for(*types, is_mapped=False)]


def _of_intervals(
    field: Field, targets: Mapping[str, Target], settings: SettingValues
) -> dict[str, Any]:
    fitting = {METRICS[name].declared_as or name: METRICS[name] for name in _fitting("intervals")}
    metric, place = fitting[field.at("metric").choice(fitting)], field.at("iou")
    field.entries((*_COMMON, "metric", "where", "per", "over", "iou", *metric.keys))
    ious = [each.number(0.5) for each in (place.items() if metric.ranks and place else [place])]
    if not ious or len(set(ious)) < len(ious) or not all(0 < iou <= 1 for iou in ious):
        place.fail(
            "write a number above 0, up to 1" + ", or a list with each once" * metric.ranks + "."
        )
    ious.sort()
    rule: dict[str, Any] = _described(metric) | {"iou": min(ious, key=lambda iou: abs(iou - 0.5))}
    rule["ious"] = tuple(ious) if metric.ranks else ()
    listed = ", ".join(f"{iou:g}" for iou in ious)
    rule["about"] += (
        f", over the IoUs {listed}" if ious[1:] else f", matched at an IoU of {listed} or more"
    )
    is_apart = field.at("same_class").flag() or (metric.ranks and bool(targets))
    if not is_apart and "classes" not in metric.keys:
        return rule
    if not isinstance(target := next(iter(targets.values()), None), ClassTarget):
        field.at("same_class" if is_apart else "metric").fail(
            f"{'this' if is_apart else metric.name} needs a target of type class."
        )
    if is_apart:
        if target.ignore or target.by_sign:
            field.fail(
                f"each event needs a class, so {target.name} takes no `ignore` or `by_sign`."
            )
        rule["about"] += ", within each class"
        return rule | {"targets": (target.name,), "same_class": True}
    classes = _classes(field.at("classes"), target, settings) or tuple(target.scored_classes)
    return rule | {"targets": (target.name,), "classes": classes}


def _classes(place: Field, target: Target, settings: SettingValues) -> tuple[str, ...]:
    """Those that a score lists, as the target spells them."""
    own = Vocabulary(target.names) if isinstance(target, WideTarget) else None
    known = getattr(target, "vocabulary", own)
    if not known:
        place.fail(f"{target.name} has no list of classes.")
    for named in (listed := settings.classes(place)):
        if known.code(named) < 0:
            place.fail(f"'{printable(named)}' is no class.{near(named, known.classes)}")
    return tuple(dict.fromkeys(known.classes[known.code(named)] for named in listed))


def _of_targets(
    field: Field, targets: Sequence[Target], settings: SettingValues, *, several: bool
) -> dict[str, Any]:
    name = field.at("metric").choice(METRICS)
    metric, mapped = METRICS[name], field.at("map")
    own = [*metric.keys, *["on_request"] * bool(metric.model)]
    own += ["between"] * ("number" in metric.countings)
    field.entries((*_COMMON, "metric", "target", "where", "map", "per", "over", "each", *own))
    rule = _described(metric)
    if "words" in metric.keys:
        words = field.at("words")
        rule["words"] = own_file(words.text(), words) if words else ""
    for target in targets:
        if mapped:
            rule["map"] = map_of(mapped, target)
        if not metric.type_for(target.type, *target.also_scored_as, is_mapped=bool(mapped)):
            hint = {
                ("number", "class"): " With `map`, numbers serve as classes.",
                ("class", "number"): " With `map: x`, ordered classes serve as numbers.",
            }.get((target.type, next(iter(metric.countings))), "")
            field.at("metric").fail(
                f"{name} does not score {target.name}, a target of type {target.type}. Use one of: "
                f"{', '.join(_fitting(target.type, *target.also_scored_as))}.{hint}"
            )
    if listed := field.at("classes"):
        if mapped:
            listed.fail("a `map` replaces the classes. Give one of the two.")
        rule["classes"], *others = {_classes(listed, target, settings) for target in targets}
        if others:
            listed.fail("the targets spell these classes differently. Give each its own score.")
        rule["about"] += f", counting only {', '.join(f'`{name}`' for name in rule['classes'])}"
    names = [f"`{target.name}`" for target in targets]
    if len(targets) > 1:
        rule["title"] = f"Mean {rule['title']}"
        rule["about"] += f", averaged over {', '.join(names[:-1])} and {names[-1]}"
    elif several:
        rule["title"] += f" ({targets[0].name})"
        rule["about"] += f", for {names[0]}"
    return rule


def map_of(place: Field, target: Target) -> Expression:
    """For classes that are no numbers, x is the class's position, and so is a quoted class."""
    if not target.is_single:
        place.fail(f"only a class or a number can be mapped, and {target.name} is neither.")

    def value(word: str) -> float:
        assert isinstance(target, ClassTarget)
        if (code := target.vocabulary.code(word)) < 0:
            raise ValueError(f"{target.name} has no such class.{near(word, target.classes)}")
        return float(target.numbers[code])

    words = value if isinstance(target, ClassTarget) else None
    expression: Expression = place.attempt(parse_expression, place.text(), MAP, words)
    if expression.names != ("x",):
        place.fail("write an expression in x, such as `x > 0` or `x == 'happy'`.")
    return expression


def _link_formulas(
    scores: dict[str, Score], fields: Mapping[str, Field], warnings: list[str]
) -> None:
    parts = {key: score.formula.names for key, score in scores.items() if score.formula}
    for key, names in parts.items():
        if not names:
            fields[key].at("formula").fail("a formula needs at least one other score's key.")
        for name in (name for name in names if name not in scores):
            fields[key].at("formula").fail(
                f"there is no score {printable(name)}.{near(name, scores)}"
            )
    try:
        order = [key for key in TopologicalSorter(parts).static_order() if key in parts]
    except CycleError as error:
        circle = error.args[1]
        fields[circle[0]].at("formula").fail(f"it depends on itself: {' > '.join(circle)}.")
    for key in order:
        score, used = scores[key], [scores[name] for name in parts[key]]
        scores[key] = replace(score, optional=any(part.optional for part in used))
        assert score.formula
        small, large = (score.formula(dict.fromkeys(parts[key], x)) for x in (0.25, 0.5))
        is_error = small < large and all(part.better == "lower" for part in used)
        if is_error and not fields[key].at("better"):
            warnings.append(
                f"{fields[key].where} grows with the errors that it is made of, yet higher counts "
                "as better. State `better`"
            )
