"""One tokenizer for all scripts. That of rouge-score keeps only English letters and digits."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

TOKENIZER = "han-char-2"
"""Names these rules in signatures."""

Text = str | Sequence[str]
"""A text, or its tokens."""


@cache
def _token() -> Any:
    import regex

    # The sign for a long vowel belongs to both kinds of kana, and so has no script of its own.
    spaceless = r"[\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    alone = rf"[\p{{Han}}[{spaceless}&&[\p{{L}}\p{{N}}]]]"
    joined = rf"[[\p{{L}}\p{{N}}]--{alone}]"
    # A keycap, or the choice of an emoji's look, is no part of a word.
    mark = r"[\p{M}--\p{Me}--\p{Variation_Selector}]"
    return regex.compile(f"{alone}{mark}*|{joined}[{joined}{mark}]*", regex.VERSION1)


def tokenize(text: str) -> list[str]:
    """After NFKC and lower case: each run of letters, their marks and digits.

    In scripts without spaces (Han, kana, Thai, Lao, Khmer, Myanmar), each character with its marks.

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
