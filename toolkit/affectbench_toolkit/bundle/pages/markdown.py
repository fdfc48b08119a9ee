"""Write values into Codabench's Markdown so that they stay text.

Codabench takes `$...$` for a formula before it reads any Markdown, even between backticks. Only
character references get past both steps.
"""

import re
import shlex
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

_ACTIVE = re.compile(r"[&<>$`*_|\\\[\]~%]")
_CODE_BLOCK = re.compile(r"(```.*?```)", re.DOTALL)
_DOLLARS = re.compile(
    r"""
    `(?P<code>[^`\n]*)`
    | (?P<formula>
        \$\$ .+? \$\$
        | (?<!\d) \$ (?![\s$]) [^$\n]+? (?<![\s\\]) \$ (?!\d)  # as in Pandoc
        | (?<!\d) (?<!\d\ ) \$\ (?!\d) [^$\n]+? \ \$ (?!\ ?\d)  # with spaces inside
    )
    | \\? \$
    """,
    re.DOTALL | re.VERBOSE,
)


def _escaped(value: object) -> str:
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", str(value))


def text(value: object) -> str:
    """Any value as one line of plain text."""
    return _escaped(" ".join(str(value).split()))


def code(value: object) -> str:
    """A name in a fixed-width font."""
    if re.fullmatch(r"[\w./-]+", str(value)):
        return f"`{value}`"
    return f"<code>{text(value)}</code>"


def prose(value: object) -> str:
    """One line of plain text, in which backticks mark names."""
    pieces = re.split(r"`([^`]+)`", " ".join(str(value).split()))
    return "".join(code(piece) if at % 2 else _escaped(piece) for at, piece in enumerate(pieces))


def paragraphs(value: str) -> str:
    """Like `prose`, with each line as a paragraph that cannot turn into a heading or a list."""
    lines = (prose(line) for line in value.splitlines() if line.strip())
    return "\n\n".join(re.sub(r"^[#+=\d-]", lambda m: f"&#{ord(m[0])};", line) for line in lines)


def number(value: float) -> str:
    """A number as short as it can be."""
    return f"{value:g}".replace("inf", "∞")


def codes(values: Iterable[object]) -> str:
    """Names in a fixed-width font, with commas between them."""
    return ", ".join(map(code, values))


def _listed(word: str, values: Iterable[object]) -> str:
    """Like `codes`, with `word` before the last."""
    names = list(map(code, values))
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listing(value: str) -> str:
    """Lines of a file."""
    return f"<pre><code>{_escaped(value.rstrip())}</code></pre>"


def plain_dollars(page: str) -> str:
    """The page with every dollar sign that opens or closes no formula kept as text."""

    def replace(found: re.Match[str]) -> str:
        if found["code"] is not None:
            return code(found["code"]) if "$" in found["code"] else found[0]
        return found["formula"] or _escaped("$")

    # Codabench sets code blocks aside before it looks for formulas.
    pieces = _CODE_BLOCK.split(page)
    pieces[::2] = [_DOLLARS.sub(replace, piece) for piece in pieces[::2]]
    return "".join(pieces)


def tidy(page: str) -> str:
    """A rendered page without the runs of blank lines that template tags leave."""
    return re.sub(r"\n{3,}", "\n\n", page).strip() + "\n"


FILTERS: dict[str, Callable[[Any], str]] = {
    "text": text,
    "code": code,
    "codes": codes,
    "each": partial(_listed, "and"),
    "either": partial(_listed, "or"),
    "prose": prose,
    "paragraphs": paragraphs,
    "number": number,
    "listing": listing,
    "shell": shlex.quote,
    "thousands": "{:,}".format,
    "score": "{:z.4f}".format,
}
