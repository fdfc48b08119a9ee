"""Find names in an English or Chinese text, and tell which of them it denies.

Each word or phrase gets a role, which is one character. The rules are patterns over the string
of roles, and none looks more than a few words ahead, so the time is linear.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import compress, count, pairwise, product
from typing import Any

from affectbench.metrics.tokens import tokenize

Phrase = tuple[str, ...]

NAME, NUMBER, WORD = "N", "0", "w"
"""Roles, as are the keys of `_PHRASES` and the values of `_MARKS`."""
_PHRASES = {
    # These deny the next name in their clause.
    "D": """not, no, none, never, neither, without, hardly, unlike, rather/other than, instead of,
        as opposed to, far from, anything but, free/devoid/absence/lack of, lacks, lacking, except,
        excluding, rule/rules/ruled/ruling out, ruled out :, not/absent :, is not :,
        not present :, unable/fail/fails/failed to, barely, scarcely, less than,
        不是, 没有, 并非, 而非, 绝非, 毫无, 不像, 不算, 不会, 不觉得, 不认为, 不属于,
        不可能, 不太可能, 不能算, 不应该, 看不出, 看不到, 谈不上, 算不上, 未见, 并未, 排除,
        不能说, 无法看出, 没什么, 没看到, 未发现, 沒有, 並非, 与其,
        并不, 毫不, 从不, 绝不, 不带, 不含, 不再是, 听不出, 感觉不到, 感受不到, 並不, 毫無, 不帶""",
    "r": "nor",
    # No verb ends these.
    "Z": "nothing, doubt, false that",
    # Denies a name right after it or after a filler, so that 非常 and 不安 deny nothing.
    "d": """non, 不, 没, 沒, 无, 無, 非, 未, 缺乏, 难以说是,
        无法, 难以, 不要, 不用, 不必, 無法, 難以""",
    "f": """be, even, ever,
        太, 很, 大, 够, 再, 像, 怎么, 那么, 特别, 任何, 明显, 明显的, 感到, 表现出,
        显得, 见得, 在, 能, 应是, 认为是, 看出, 听出, 检测到, 观察到, 包含, 符合,
        十分, 怎麼, 那麼""",
    # Denies the name before it, or else the next.
    "X": """is/are/was/seems not/absent/unlikely/incorrect/wrong/excluded, is/are/was ruled out,
        can be excluded, can be ruled out, does/do not fit/apply, : not present/shown/detected,
        would be wrong/incorrect, can not be right/correct/seen/heard/detected, ? not at all,
        不起来, 可以排除, 不存在, 并不存在, 不正确, 不明显, 是不可能的, 是错误的""",
    # Leaves the next name in doubt.
    "U": """not sure/certain/clear/know/tell/decide/determine/exclude, not be sure/certain, if not,
        is not sure/certain/clear, not say if/whether, not rule out,
        no idea, unsure, unclear whether/if,
        不确定, 不知道, 不排除, 不能排除, 无法判断, 无法确定, 不能确定""",
    # These end a denial.
    "B": """but, yet, so, thus, hence, therefore, however, though, although, while, which, rather,
        instead, just, only, merely, simply, than, nothing but, nothing/none other than,
        not be anything but, no/without doubt/question, without a/any/the doubt, not be more,
        not help/hide/stop/conceal/deny, is/are not only/just/hidden,
        not to mention, not unlike/impossible, is not unlike/impossible,
        而, 而是, 但, 却, 所以, 因此, 只是, 只有, 就是, 说明, 表明, 不过, 是不是, 有没有,
        毫无疑问, 而非常, 并非常, 掩饰, 不如说, 不无, 无不, 不得不, 不能不""",
    "R": "because, since, 因为, 由于",
    # A new verb ends it too, unless a bridge came first: "I do not think she is sad".
    "V": """is, are, was, looks, seems, appears, feels, shows, means, suggests, indicates, implies,
        expresses, displays, exhibits, showing, suggesting, indicating""",
    "T": "think, believe, say, that, like, sign, signs, cue, cues, feature, features, evidence",
    "o": "or, vs, versus, 或, 或者, 还是",
    "a": "and, 和, 与, 及",
}
_MARKS = {
    **dict.fromkeys(".!;", "."),
    **dict.fromkeys(":=|", ":"),
    **dict.fromkeys("()[]{}", "("),
    **{"/": "o", "、": "o", ",": ",", "?": "?", "\n": "\n"},
}
_STOPS = {mark for mark, role in _MARKS.items() if role == "."}
# A comma goes on only in a list: "not sad, tired or angry", but "not sad, angry".
_COMMA = r",(?=(?:[Nwf]{1,2},){0,9}[Nwf]{0,2}[or])"
_BRIDGED = r"[wf0oVTL]{0,12}+"
_CLAUSE = rf"(?:[wf0o]|(?<=[DrXf])V|T{_BRIDGED}|(?<=w){_COMMA}){{0,12}}+"
_NAMES = rf"N(?:(?:{_COMMA})?(?:o[wf]{{0,3}}|a)?(?<!N)N){{0,30}}"
_DENIED = re.compile(
    rf"(?:(?:[Dr]|(?<!N)X(?:,[wfB]{{1,4}},)?){_CLAUSE}|Z{_BRIDGED}){_NAMES}"
    r"|df{0,3}N|(?:N[oa]){0,9}NX"
)
_LISTED = re.compile(r"H(?:(?:\nN)+|(?:[,oa]{0,2}N)+)")
_DOUBTED = re.compile(rf"U{_BRIDGED}{_NAMES}")

_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"\bcan(?:no|['’]?)t\b", "can not"),
        (r"n['’]t\b|(?<=\bis)nt\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b", " not"),
        (r"\b(it|that|s?he|there)['’]s\b", r"\1 is"),
        (r"(?<=[a-z])['’](?:s|d|m|re|ll|ve)\b|\b(?:e\.g|i\.e)\.", " "),
        (r"\b(is|are|was|seems) (?:[a-z]+ly|very|also) (?=not\b|absent|unlikely|wrong)", r"\1 "),
        (r"(?<=not), (?:however|though|in fact|honestly),", ""),
        (r"(?<= )[-–](?= )|—", ":"),
        ("。", ". "),
    )
]
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?")
_PIECE = re.compile(
    r"(?<![a-z\d])(?P<number>(?:(?<![)%])[-+])?(?:\d++(?:\.\d++)?|(?<!\.)\.\d++)(?:e[-+]?\d{1,3})?+)"
    rf"(?!st\b|nd\b|rd\b|th\b)|[{re.escape(''.join(_MARKS))}%]|(?<=[a-z])[-+]{{1,2}}(?![\w.]?\d|\w)"
)


_MINUS = re.compile(r"[−‐‑‒–—](?:(?<=−) ?|(?<![^\s:=(]—)(?=\.?\d))")
_ONLY_HAN = re.compile("[\u4e00-\u9fff,.!?;:()、。 ]*")


def normal(text: str) -> str:
    """The text with narrow letters and digits, and one minus sign."""
    # A text without these is mostly normal already, which is quick to see.
    text = unicodedata.normalize("NFKC", text.replace("，", ", ").replace("；", ";"))
    return _MINUS.sub("-", text)


def words_of(text: str) -> Phrase:
    """Its tokens and its punctuation. A number is one word, with its sign.

    >>> words_of("It isn't −.50, OK?")
    ('it', 'is', 'not', '-0.5', ',', 'ok', '?')
    """
    text = normal(text)
    if _ONLY_HAN.fullmatch(text):
        # What follows gives the same, ten times as slowly.
        return tuple(text.replace("。", ".").replace(" ", ""))
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    words, start, text = [], 0, text.lower()
    for piece in _PIECE.finditer(text):
        word = f"{float(piece[0]) + 0.0!r}".removesuffix(".0") if piece["number"] else piece[0]
        words += [*tokenize(text[start : piece.start()]), word]
        start = piece.end()
    return (*words, *tokenize(text[start:]))


def _sentences(text: str) -> Iterable[Phrase]:
    if (
        _ONLY_HAN.fullmatch(plain := text.replace("，", ",").replace("；", "。"))
        and " " not in plain
    ):
        return map(tuple, plain.split("。"))
    words = words_of(text)
    stops = compress(count(), map(_STOPS.__contains__, words))
    return (words[start:end] for start, end in pairwise((0, *stops, len(words))))


@cache
def phrases(listing: str) -> tuple[Phrase, ...]:
    """The phrases in a list with commas. `is/are absent` stands for two."""
    choices = ([word.split("/") for word in each.split()] for each in listing.split(","))
    return tuple(words_of(" ".join(words)) for each in choices for words in product(*each))


@dataclass(frozen=True)
class Parsed:
    """A text as units, each a word or a known phrase."""

    units: list[Phrase]
    roles: str
    """A character for each unit."""
    names: dict[int, str]
    """What each unit that is a name stands for, by its position."""

    @cached_property
    def denied(self) -> set[int]:
        """The positions of the names that the text denies."""
        denied = self._reached_by(_DENIED, self.roles)
        if "D" not in self.roles:
            return denied
        # After a heading such as "Absent:", the whole list is denied.
        pairs = zip(self.units, self.roles, strict=True)
        headed = "".join("H" if role == "D" and unit[-1] == ":" else role for unit, role in pairs)
        return denied | self._reached_by(_LISTED, headed)

    @cached_property
    def doubted(self) -> set[int]:
        """Those of the names that follow words such as "not sure"."""
        return self._reached_by(_DOUBTED, self.roles)

    def _reached_by(self, rule: re.Pattern[str], roles: str) -> set[int]:
        spans = (range(*found.span()) for found in rule.finditer(roles))
        return {at for span in spans for at in span if at in self.names}


class Lexicon:
    """The names to look for, each with what it stands for. The longest phrase wins."""

    def __init__(self, names: Mapping[str, str], roles: Mapping[str, str] | None = None) -> None:
        """`roles` lists more phrases by their role. One that is a `WORD` hides the names in it."""
        spelled = {words_of(name): meant for name, meant in names.items()}
        bare = {tuple(w for w in words if w not in _MARKS): to for words, to in spelled.items()}
        self.names = {words: meant for words, meant in (bare | spelled).items() if words}
        self._roles: dict[Phrase, str] = {(mark,): role for mark, role in _MARKS.items()}
        for role, listing in (*_PHRASES.items(), *(roles or {}).items()):
            self._roles |= dict.fromkeys(phrases(listing), role)
        self._deniers = {words for words, role in self._roles.items() if role in "DrXZd"}
        self._pairs = {words[:2] for words in (*self._roles, *self.names)}
        self._openings = {words[:2] for words in self.names}
        self._singles = {words[0] for words in self.names if len(words) == 1}
        self._tree: dict[str | None, Any] = {}
        """A level for each word. Under None is the phrase that ends there."""
        for words in (*self._roles, *self.names):
            reduce(lambda node, word: node.setdefault(word, {}), words, self._tree)[None] = words

    def parse(self, text: str) -> Parsed:
        """The text's units, with their roles."""
        return self._parsed(self._units(words_of(text)))

    def _parsed(self, units: list[Phrase]) -> Parsed:
        roles = [self._roles.get(unit) or _role_of(unit[0]) for unit in units]
        names = {at: self.names[unit] for at, unit in enumerate(units) if unit in self.names}
        # A class may be called "no". In "yes, there is no smile" that word only denies.
        denying = {
            at
            for at in names
            if roles[at] == "D" and roles[at + 1 : at + 2] in ([WORD], ["T"], ["f"])
            if roles[at - 1 : at] not in (["o"], ["a"])
        }
        if denying != names.keys():
            names = {at: name for at, name in names.items() if at not in denying}
        for at in names:
            roles[at] = NAME
        return Parsed(units, "".join(roles), names)

    def affirmed(self, text: str) -> list[str]:
        """What each name in the text stands for, in order, without those that it denies.

        >>> Lexicon({"sad": "low", "难过": "low", "calm": "calm"}).affirmed("Not calm. 非常难过")
        ['low']
        """
        found: list[str] = []
        # No denial passes a full stop, and most sentences need no parsing.
        for sentence in _sentences(text):
            if self._singles.isdisjoint(sentence) and self._openings.isdisjoint(pairwise(sentence)):
                continue
            units = self._units(sentence)
            if self._deniers.isdisjoint(units):
                found += filter(None, map(self.names.get, units))
                continue
            parsed = self._parsed(units)
            for at, name in parsed.names.items():
                # Chinese doubles its words: 不伤心难过 denies both.
                if at - 1 in parsed.denied and parsed.names[at - 1] == name:
                    parsed.denied.add(at)
                found += [name] * (at not in parsed.denied)
        return found

    def _units(self, words: Phrase) -> list[Phrase]:
        units: list[Phrase] = []
        end = 0
        for at in compress(count(), map(self._pairs.__contains__, pairwise(words))):
            if at < end or not (known := self._known(words, at)):
                continue
            unit = known[-1]
            # A phrase such as "is not" may not swallow the start of a name. 不是 is one word.
            if words[at].isascii() and unit not in self.names and self._roles[unit] != WORD:
                inner = (u for n in range(at + 1, at + len(unit)) for u in self._known(words, n))
                unit = unit[:1] if any(map(self.names.get, inner)) else unit
            units += [*zip(words[end:at]), unit]
            end = at + len(unit)
        return [*units, *zip(words[end:])]

    def _known(self, words: Phrase, at: int) -> list[Phrase]:
        """The known phrases that start at this place, longest last."""
        found, node = [], self._tree
        while at < len(words) and (node := node.get(words[at], ())):
            if None in node:
                found.append(node[None])
            at += 1
        return found


def _role_of(word: str) -> str:
    if word.endswith("ly"):
        return "f"
    return NUMBER if word.isascii() and _NUMBER.fullmatch(word) else WORD
