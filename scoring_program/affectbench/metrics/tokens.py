"""One tokenizer for Chinese and English. That of rouge-score would drop every Han character."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

TOKENIZER = "han-char-1"
"""Names these rules in signatures."""

Text = str | Sequence[str]
"""A text, or its tokens."""


@cache
def _token() -> Any:
    import regex

    return regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}]+", regex.VERSION1)


def tokenize(text: str) -> list[str]:
    """After NFKC and lower case: each Han character, and each run of other letters and digits.

    >>> tokenize("Fine-grained: 大约３０岁")
    ['fine', 'grained', '大', '约', '30', '岁']
    """
    # Otherwise every Han character of a corpus would be an object of its own.
    return list(map(sys.intern, _token().findall(unicodedata.normalize("NFKC", text).lower())))


def is_empty(text: str) -> bool:
    """Whether the text has no token."""
    # Most texts show a token at once, which saves normalizing the rest.
    return not any(_token().search(unicodedata.normalize("NFKC", t)) for t in (text[:8], text))


def tokens_of(text: Text) -> Sequence[str]:
    """The tokens of a text; tokens pass as they are."""
    return tokenize(text) if isinstance(text, str) else text


def references_of(references: str | Sequence[Text]) -> list[Sequence[str]]:
    """The tokens of each reference; a lone string is one reference."""
    texts = [references] if isinstance(references, str) else references
    if not len(texts):
        raise ValueError("there must be at least one reference")
    return [tokens_of(text) for text in texts]
