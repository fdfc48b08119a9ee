"""What a model's answer gives as its classes, its number or its list.

`pages/shared/answers.md` states these rules for participants. The patterns over `roles` use the
letters of `mentions.py`, and the two in `_ROLES`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import groupby, product

import numpy as np

from affectbench.metrics.mentions import (
    NAME,
    NUMBER,
    Lexicon,
    Parsed,
    Phrase,
    normal,
    phrases,
)
from affectbench.metrics.tokens import tokenize
from affectbench.reading.table import to_number
from affectbench.targets.numerals import ITEM, in_digits
from affectbench.targets.reasoning import BOX, final_text

_ROLES = {
    # Leads to a stated answer.
    "L": """answer/conclusion/verdict is/:/=, answer would/should/must be, final answer,
        answer to the/this/your question is, boxed :,
        final answer/choice/label/prediction/class/emotion/decision/score/rating is/:,
        label/prediction/classification :, predicted label/class/emotion is/:,
        correct/best option/choice is/:, 正确选项是, 答案, 答案是, 答案为, 回答:, 答:,
        结论:, 结论是, 故选""",
    # Opens a field that holds no answer.
    "S": """reason/reasoning/rationale/explanation/justification/analysis/confidence/options :,
        理由/原因/解释/分析/置信度/选项 :""",
}
_HEDGES = """or, maybe, perhaps, possibly, possible, alternatively, alternative, another, second,
    wrong, incorrect, if, 或, 或者"""
_SECOND_THOUGHTS = "or, maybe, perhaps, possibly, alternatively, wait, actually, 或, 或者, 还是"
_ALSO = "also, 也"
_VALUES = {"yes, true, present, 是, 有": 1.0, "no, false, absent, null, none, 否, 无, 没有": 0.0}
_OPENERS = "is, are, include, includes, :, 是"
_JSON_KEY = re.compile(r"""[{,]\s{0,40}(?=(["'])[^"'\n]{1,60}\1 ?:)""")
_AFTER_AN_OPTION = (
    r"(?i:or|and|is|vs|because|since|but|not|maybe|perhaps|seems|fits|matches|describes|would)\b"
)
_ARTICLE = re.compile(
    # "A" may be an article only where a capital is due.
    r"""(?:(?:^|(?<=[.!?:()\]\n–—])|(?<= -))[ *"'“>-]{0,9}A(?! [B-Z]\b)"""
    r"""|\b(?:a(?! [b-z]\b)|[iI]|A(?= [A-Z]{2})))"""
    rf"""(?<![Oo]ption .)(?<![Cc]hoice .)(?= [*"'“]{{0,2}}(?!{_AFTER_AN_OPTION})[a-zA-Z\d])"""
    r"|\b[Nn]/[Aa]\b|\b[Ii](?=['’][a-z])"
)
"""An "a" or an "I" that is a word, and no option."""
_HEADING = re.compile(r"(?im)^[#* ]{0,9}(answer|conclusion|verdict|回答|结论)[* ]{0,9}$")
_BETWEEN_BOXES = re.compile(r"\}[\s,/$]{0,9}(?:and[ $]{1,3})?\\boxed\{")
_SENTENCE = re.compile(r"[:.(\n]*+(?P<said>[^.?\nLRS]*)")
_SHORT_STATEMENT = re.compile(r"[L:.(\n]+[wfDZ]{1,2}\(?")
_CHOSEN = 0.5


class Grammar:
    """Reads answers, given each name of a class."""

    def __init__(self, names: Mapping[str, str], after: str | None = None) -> None:
        self._lexicon = Lexicon(names, _ROLES)
        spelled = self._lexicon.names
        self._has_letters = ("a",) in spelled or ("i",) in spelled
        self._numbers = [n for n in map(to_number, names) if np.isfinite(n)]
        # To deny "sarcastic" is to name "not sarcastic", if that is a class.
        self._opposites = {
            spelled[words[1:]]: meant
            for words, meant in spelled.items()
            if words[0] in ("not", "non", "no", "不", "非", "无") and words[1:] in spelled
        }
        pieces = enumerate(re.split(r"[\[\]]", after or ""))
        choices = ([piece, ""] if at % 2 else [piece] for at, piece in pieces)
        self._after = {tuple(tokenize(" ".join(words))) for words in product(*choices)} - {()}

    def one_class(self, answer: str) -> str | None:
        """The class that the answer gives, if that is clear."""
        parsed, values = self._parse(answer)
        if len(announced := {parsed.names[at] for at in self._announced(parsed)}) == 1:
            return announced.pop()
        counting = _counting(parsed)
        if not parsed.doubted.isdisjoint(counting):
            return None
        if counting and all(at in values for at in counting):
            top = max(values[at] for at in counting)
            counting = [at for at in counting if values[at] == top]
        named = {parsed.names[at] for at in counting}
        return named.pop() if len(named) == 1 else None

    def classes(self, answer: str) -> frozenset[str]:
        """Every class that the answer gives."""
        parsed, values = self._parse(answer)
        return _chosen(parsed, values, _counting(parsed))

    def _parse(self, answer: str) -> tuple[Parsed, dict[int, float]]:
        text = _prepared(answer)
        if self._has_letters:
            text = _ARTICLE.sub(" the", text)
        if self._numbers:
            text = in_digits(text, min(self._numbers), max(self._numbers), are_classes=True)
        parsed, values = _with_values(self._lexicon.parse(text))
        for at in [at for at in parsed.denied if parsed.names[at] in self._opposites]:
            parsed.names[at] = self._opposites[parsed.names[at]]
            parsed.denied.remove(at)
            values.pop(at, None)
        return parsed, values

    def _announced(self, parsed: Parsed) -> Iterator[int]:
        """The names right after the track's own words, with any that "or" joins to them."""
        before: tuple[str, ...] = ()
        longest = max(map(len, self._after), default=0)
        for at, unit in enumerate(parsed.units if longest else ()):
            is_affirmed = at in parsed.names and at not in parsed.denied
            if is_affirmed and any(before[-len(words) :] == words for words in self._after):
                joined = re.match(r"N(?:,N)*,?o[wV]{0,2}N|N", parsed.roles[at : at + 20])
                assert joined
                yield from (at + n for n, role in enumerate(joined[0]) if role == NAME)
            if unit != ("boxed", ":"):
                before = (*before, *tokenize(" ".join(unit)))[-longest:]


def numbers_in(answer: str, low: float, high: float) -> list[float]:
    """The numbers that the answer gives, on a scale from `low` to `high`."""
    parsed = _without_names().parse(in_digits(_prepared(answer), low, high))
    names = {at: parsed.units[at][0] for at, role in enumerate(parsed.roles) if role == NUMBER}
    parsed = Parsed(parsed.units, parsed.roles.replace(NUMBER, NAME), names)
    return [float(names[at]) for at in _counting(parsed)]


def says_none(answer: str) -> bool:
    """Whether the answer has a word that stands for a count of 0."""
    units = _without_names().parse(_prepared(answer)).units
    return any(word in units for word in phrases("no, none, 没有"))


def words_listed(answer: str, separator: str) -> frozenset[str]:
    """The names in an answer's list, where any words may be one."""
    text = re.sub(r"(?<=\w\w)和(?=\w\w)|、", ",", _prepared(answer).replace("包括", ":"))
    parsed = _without_names().parse(ITEM.sub("", text).replace(separator.strip() or ",", ","))
    openers = phrases(_OPENERS)
    between = {*openers, ("and",), ("but",)}
    pairs = [pair for pair in zip(parsed.units, parsed.roles, strict=True) if pair[1] != "("]
    merged: list[tuple[Phrase, str]] = []
    for is_name, run in groupby(
        pairs, lambda p: p[1] not in ",.:?\nDrXLSR" and p[0] not in between
    ):
        if is_name and separator.strip():
            merged.append((tuple(word for unit, _ in run for word in unit), NAME))
        else:
            merged += [(unit, NAME if is_name else role) for unit, role in run]
    units, roles = [unit for unit, _ in merged], "".join(role for _, role in merged)
    names = {at: " ".join(tokenize(" ".join(units[at]))) for at, r in enumerate(roles) if r == NAME}
    parsed, values = _with_values(Parsed(units, roles, names))
    counting = _counting(parsed)
    headings = (at for at in range(max(counting, default=0)) if units[at] in openers)
    start = -1 if values else max(headings, default=-1)
    return _chosen(parsed, values, [at for at in counting if at > start]) - {""}


@cache
def _without_names() -> Lexicon:
    return Lexicon({}, _ROLES)


def _prepared(answer: str) -> str:
    """The answer without markup. A box is a stated answer, and a JSON field is a line."""
    text = _BETWEEN_BOXES.sub(" , ", normal(final_text(answer)))
    text = _HEADING.sub(r"\1:", BOX.sub(r" boxed: \1\n", text))
    return _JSON_KEY.sub("\n", text.replace("\\n", " "))


def _with_values(parsed: Parsed) -> tuple[Parsed, dict[int, float]]:
    """Read `anger: no` and `anger: 0.7`. The value is no name itself, and 0 denies."""
    truths = {words: value for listing, value in _VALUES.items() for words in phrases(listing)}
    values = {}
    for found in re.finditer(r"N[:?][^\n](?=w?(?:[.,:(\n]|$))", parsed.roles):
        at = found.start()
        unit, rest = parsed.units[at + 2], parsed.units[at + 3 : at + 4]
        is_percent = rest == [("%",)]
        value = truths.get(unit, to_number(unit[0]) / (100 if is_percent else 1))
        if value >= 0 and (is_percent or parsed.roles[at + 3 : at + 4] != "w"):
            values[at] = value
    if len(values) == 1:
        # Alone, "neutral: 0" and "B: no" say what a class stands for.
        [at] = values
        is_letter = re.fullmatch("[a-z]", " ".join(parsed.units[at]))
        values = values if parsed.units[at + 2] in truths and not is_letter else {}
    roles = "".join("w" if at - 2 in values else role for at, role in enumerate(parsed.roles))
    names = {at: name for at, name in parsed.names.items() if at - 2 not in values}
    parsed = replace(parsed, roles=roles, names=names)
    parsed.denied.update(at for at, value in values.items() if not value)
    return parsed, values


def _chosen(parsed: Parsed, values: Mapping[int, float], counting: list[int]) -> frozenset[str]:
    return frozenset(parsed.names[at] for at in counting if values.get(at, 1) > _CHOSEN)


def _counting(parsed: Parsed) -> list[int]:
    """The names that count: those of the last stated answer, or else all that are not denied."""
    affirmed = [at for at in parsed.names if at not in parsed.denied]
    last = max(parsed.names, default=0)
    for span in reversed(_statements(parsed)):
        named = [at for at in span if at in parsed.names]
        if stated := [at for at in named if at not in parsed.denied]:
            return stated
        if named:
            refused = {parsed.names[at] for at in named}
            affirmed = [at for at in affirmed if parsed.names[at] not in refused]
            break
        # "Final answer: neutral" settles it, though neutral be no class.
        if span.start > last and _SHORT_STATEMENT.fullmatch(parsed.roles, span.start, span.stop):
            return []
    aside = {at for found in re.finditer("S.*", parsed.roles) for at in range(*found.span())}
    return [at for at in affirmed if at not in aside] or affirmed


def _statements(parsed: Parsed) -> list[range]:
    """Each stated answer: the rest of its sentence, up to a reason, and any second thoughts."""
    units, roles = parsed.units, parsed.roles
    found: list[range] = []
    end = first_end = 0
    while (start := roles.find("L", end)) >= 0:
        before = [unit for unit in units[max(start - 2, 0) : start] if unit != ("the",)]
        is_listed = first_end == start and before[-1:] in ([(",",)], [("/",)], [("and",)])
        is_hedged = is_listed and units[start][0] != "final"
        is_hedged |= not set(before[-1:]).isdisjoint(phrases(_HEDGES))
        end = first_end = _sentence(roles, start + 1).end()
        while roles[end : end + 1] in (".", "?", "\n"):
            more = _sentence(roles, end + 1)
            said = units[slice(*more.span("said"))]
            is_bare = re.fullmatch(r"[N0,oa(:]+", more["said"])
            wavers = said and (said[0] in phrases(_SECOND_THOUGHTS) or {*said} & {*phrases(_ALSO)})
            if not (is_bare or wavers):
                break
            end = more.end()
        if not is_hedged:
            found.append(range(start, end))
        elif found:
            found[-1] = range(found[-1].start, end)
    return found


def _sentence(roles: str, start: int) -> re.Match[str]:
    found = _SENTENCE.match(roles, start)
    assert found
    return found
