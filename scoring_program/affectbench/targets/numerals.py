"""Rewrite the numbers of a sentence in plain digits, and drop those that only quote its scale."""

import re

from affectbench.reading.table import GROUPED, to_number

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {
    **{word: at for words in (_SMALL, "零一二三四五六七八九") for at, word in enumerate(words)},
    **{word: 10 * at for at, word in enumerate(_TENS, 2)},
    "两": 2,
}
_FACTORS = {"十": 10, "百": 100, "hundred": 100, "thousand": 10**3, "million": 10**6}
_NO_SCALE = 1000
"""A range that reaches this far only bounds a count or a measure."""

_DIGIT = "|".join(_SMALL[:10])
_TO_99 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_DIGIT}))?|{'|'.join(_SMALL)})\b"
_ENGLISH = re.compile(
    r"(?P<pronoun>\b(?:the|this|that|no|which|each|any|pick|choose) one\b|\bone of\b)"
    rf"|\b(?:(?:{_DIGIT}|a) hundred\b(?: (?:and )?{_TO_99})?|{_TO_99})"
    rf"(?: point(?: (?:{_DIGIT})\b)+)?",
    re.IGNORECASE | re.ASCII,
)
# Only with a measure word or at the end of a clause: 一些 and 十分开心 hold no number.
_CHINESE = re.compile(
    r"(?<![第唯万统之零一二两三四五六七八九十百])[零一二两三四五六七八九十百]{1,5}+"
    r"(?:点[零一二三四五六七八九]{1,9})?(?=[个次岁种级星秒]|(?<!十)分|分?(?!\w))"
)
_NUMBER = r"(?:(?<![\w.])|(?<=[^\x00-\x7f]))[-+]?(?:\d{1,20}+(?:\.\d{1,20}+)?|\.\d{1,20}+)"
_LARGE = re.compile(rf"({_NUMBER}) (thousand|million)\b")
_COMMAS = re.compile(r"(?<![\d.,])\d++(?:,\d++)++(?:\.\d++)?")
_COUNTER = re.compile(r"\b(?:step|question) \d+|第\d+", re.IGNORECASE)
ITEM = re.compile(r"^ *\d{1,2}[.)] (?=\S)", re.MULTILINE)
_SPAN = re.compile(
    rf"(?P<named>scale (?:of |from )?|between )?(?P<a>{_NUMBER})(?: ?\([^()]{{1,30}}\))?"
    rf"(?P<by> ?(?:to|and|[-–~到至]|\.\.|,) ?)(?P<b>{_NUMBER}|\d{{1,20}})(?P<scale> scale|分制)?",
    re.IGNORECASE,
)
_LEGEND = re.compile(rf"({_NUMBER})(?= ?= ?[^\W\d]| (?:is|being|means)\b|分?(?:表示|代表))")
_POINTS = re.compile(r"(?<!\d)\d{1,3}(?:[- ]point (?:\w+ )?scale|分制)|满分[为是]? ?\d+")
_SHARE = re.compile(rf"(?<!/)({_NUMBER})(?: ?\(?(/|out of) ?(\d{{1,20}}+(?:\.0)?)(?!/|\.\d)| ?%)")


def in_digits(text: str, low: float, high: float, *, are_classes: bool = False) -> str:
    """The text for a scale from `low` to `high`. Numbers that are classes have no fractions.

    >>> in_digits("From -5 to 5: minus two out of five", -5, 5).split()
    ['From', ':', '-2']
    """
    has_digits = bool(re.search(r"\d", text))
    if not (has_digits and are_classes):
        text = _ENGLISH.sub(lambda found: found["pronoun"] or _spoken(found[0]), text)
    if not has_digits:
        text = _CHINESE.sub(lambda found: _spoken(found[0]), text)
    text = re.sub(r"(?i)(?<=\d)(?: and a half\b|分半)", ".5", text)
    text = _LARGE.sub(lambda found: f"{float(found[1]) * _FACTORS[found[2]]:.0f}", text)
    signs = r"\b(?:minus|negative) |负 ?" if low < 0 else r"\bminus "
    text = re.sub(rf"(?i)(?:{signs})(?=\.?\d)", " -", text)
    text = _POINTS.sub(" ", _COUNTER.sub(" ", text))
    if len(ITEM.findall(text)) > 1 and not are_classes:
        text = ITEM.sub(" ", text)
    if {low, high} <= set(map(float, _LEGEND.findall(text))):
        text = _LEGEND.sub(" ", text)
    text = _SPAN.sub(lambda found: " " if _is_scale(found, low, high) else found[0], text)
    if not are_classes:
        text = _COMMAS.sub(lambda found: _without_commas(found[0], max(-low, high)), text)
    return _SHARE.sub(lambda found: _share(found, high, are_classes), text)


def _spoken(words: str) -> str:
    whole, _, decimals = words.lower().replace("point", "点").partition("点")
    total = last = 0
    for word in re.findall(r"[a-z]+|\w", whole):
        if word in _FACTORS:
            total, last = total + (last or 1) * _FACTORS[word], 0
        else:
            last += _VALUES.get(word, 0)
    digits = "".join(str(_VALUES[word]) for word in re.findall(r"[a-z]+|\w", decimals))
    return f"{total + last}.{digits}".rstrip(".")


def _is_scale(span: re.Match[str], low: float, high: float) -> bool:
    has_ends = (float(span["a"]), float(span["b"])) == (low, high)
    named = (span["named"] or "").lower()
    if span["by"].strip() in (",", "and"):
        is_bracketed = span.string[span.start() - 1 : span.start()] in ("[", "(")
        return has_ends and bool(named or is_bracketed)
    # Another scale than the track's stays, so that the answer is unclear.
    return has_ends or (high >= _NO_SCALE and bool(named.startswith("scale") or span["scale"]))


def _without_commas(number: str, largest: float) -> str:
    """`1,200` has a thousands separator, unless that is out of range."""
    if GROUPED[","].fullmatch(number) and float(whole := number.replace(",", "")) <= largest:
        return whole
    return number.replace(",", ".") if to_number(number) >= 0 else number


def _share(found: re.Match[str], high: float, are_classes: bool) -> str:
    """`4/5` is 4 on a scale to 5, and 0.8 on a scale to 1."""
    part, whole = float(found[1]), float(found[3] or 100)
    if high == 1 and whole and not are_classes:
        return repr(part / whole)
    # Among few classes, "0/1" is a choice between two.
    is_top = whole == high and (high > 3 or not are_classes)
    return found[1] if is_top or (found[2] == "out of" and high >= _NO_SCALE) else found[0]
