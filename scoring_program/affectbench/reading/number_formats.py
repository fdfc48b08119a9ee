"""A workbook's dates and numbers as it shows them, wherever that loses no digit of a number."""

import re
from datetime import date, datetime, time
from functools import lru_cache

_LITERAL = r'"[^"]*"|\\.'
_UNSHOWN = re.compile(rf"({_LITERAL})|\[[^\]]*\]|[_*].|;.*")
_DATE_PART = re.compile(rf"{_LITERAL}|am/pm|y+|m+|d+|h+|s+|(?<=s)\.0+|.", re.IGNORECASE)
_NUMBER_PART = re.compile(rf"{_LITERAL}|.")
_PADDED = re.compile(r"#*(0+)(?:\.(0+))?")
# Excel shows its two default formats as the reader's country would.
_DEFAULTS = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_DATE_CODES = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}


def shown(value: object, code: str, *, is_id: bool) -> str:
    """A cell's text, given its number format. Only an id takes on letters or further decimals."""
    code = _cleaned(code)
    if isinstance(value, time) and not value.microsecond:
        value = datetime.combine(date.min, value)
    if isinstance(value, datetime):
        return _date(value, code)
    if type(value) is bool or not isinstance(value, int | float) or not 0 <= value < 2**53:
        return str(value)
    if padded := _PADDED.fullmatch(code):
        decimals = len(padded[2] or "") * is_id
        text = f"{value:0{len(padded[1]) + decimals + bool(decimals)}.{decimals}f}"
        return text if float(text) == value else str(value)
    return (is_id and value == int(value) and _in_pattern(int(value), code)) or str(value)


@lru_cache(2**10)
def _cleaned(code: str) -> str:
    """The format of positive numbers, without colours, locales and padding."""
    return _UNSHOWN.sub(r"\1", _DEFAULTS.get(code, code)[:255])


def _unquoted(part: str) -> str:
    return part.strip('"').removeprefix("\\")


def _in_pattern(number: int, code: str) -> str | None:
    """The number in a format such as `"S"00` or `000-00`. None for any other format."""
    parts = _NUMBER_PART.findall(code)
    places = [at for at, part in enumerate(parts) if part == "0"]
    if not places or set(parts) & set(".,%/#?@Ee"):
        return None
    digits = str(number).zfill(len(places))
    first = len(digits) - len(places) + 1
    filled = dict(zip(places, [digits[:first], *digits[first:]], strict=True))
    return "".join(filled.get(at, _unquoted(part)) for at, part in enumerate(parts))


def _date(moment: datetime, code: str) -> str:
    parts = _DATE_PART.findall(code)
    fields = [(at, part.lower()) for at, part in enumerate(parts) if part[0] in "ymdhsYMDHSaA"]
    kinds = " " + "".join(part[0] for _, part in fields) + " "
    hour = (moment.hour % 12 or 12) if "a" in kinds else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    texts = [
        f"{moment:.%f}"[: len(part)] if part[:2] == ".0" else _unquoted(part) for part in parts
    ]
    for (at, part), before, after in zip(fields, kinds, kinds[2:], strict=False):
        if part == "am/pm":
            texts[at] = "AM" if moment.hour < 12 else "PM"
        elif part[0] == "m" and (before == "h" or after == "s"):
            texts[at] = str(moment.minute).zfill(len(part))
        elif part[0] in numbers and len(part) <= 2:
            texts[at] = str(numbers[part[0]]).zfill(len(part))
        else:
            texts[at] = moment.strftime(_DATE_CODES.get(part, "%Y" if part[0] == "y" else part))
    return "".join(texts) if fields else str(moment)
