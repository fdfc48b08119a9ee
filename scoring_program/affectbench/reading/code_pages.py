"""What a track knows of a file's text, which is all that can confirm a guess at its code page."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

# For each code page of Windows, and so of Excel: its languages, with their letters beyond ASCII.
# Many bytes are letters in any page, so a page's whole stock of them would confirm nothing.
_ALPHABETS = {
    "cp1252": "ca:àçèéíïòóúü· da:åæéø de:äéöüß en:éï es:áéíñóúü¡¿ fi:åäöšž fr:àâæçèéêëîïôœùûüÿ "
    "id:é it:àèéìòù nl:áèéëïóöü no:åæéø pt:àáâãçéêíóôõú sv:åäéö",
    "cp1250": "cs:áčďéěíňóřšťúůýž hr:čćđšž hu:áéíóöőúüű pl:ąćęłńóśźż ro:ăâîşţ "
    "sk:áäčďéíĺľňóôŕšťúýž sl:čšž",
    "cp1251": "bg:а-я ru:а-яё№ uk:а-яєіїґ№",
    "cp1253": "el:ά-ώ",
    "cp1254": "tr:âçğıİîöşûü",
    "cp1255": "he:א-ת",
    "cp1256": "ar:ء-ْ،؛؟",
    "cp1257": "et:äõöüšž lt:ąčęėįšųūž lv:āčēģīķļņšūž",
    "cp874": "th:ก-๙",
    "gb18030": "zh: cmn:",
    "cp950": "yue:",
    "cp932": "ja:",
    "cp949": "ko:",
}
_LANGUAGES = {
    language: (page, letters)
    for page, alphabets in _ALPHABETS.items()
    for language, letters in (alphabet.split(":") for alphabet in alphabets.split())
}
# The punctuation and the usual characters of East Asia, by their first bytes in a standard.
_TRADITIONAL = ("cp950", 0xA1, 0xC5)
_USUAL = {
    "gb18030": (("gbk", 0xA1, 0xA3), ("gb2312", 0xB0, 0xF7), _TRADITIONAL),
    "cp950": (_TRADITIONAL,),
    "cp932": (("cp932", 0x81, 0x9F),),
    "cp949": (("euc_kr", 0xA1, 0xA4), ("euc_kr", 0xB0, 0xC8)),
}
_PUNCTUATION = "‘’‚“”„«»–—…•°€\xa0"
_KNOWN_SHARE = 0.8
"""A text may hold a name or a rare character. A wrong reading is strange far more often."""
_WORDS_LOOKED_FOR = 20


@dataclass(frozen=True)
class Known:
    """A file's language, and words that it may hold. For an entry, none comes from a label."""

    language: str | None = None
    words: Callable[[], Iterable[str]] = tuple
    """Called only for a file that is not UTF-8."""

    def code_pages(self, content: bytes) -> list[str]:
        """The language's page, unless the content spells known words only in others."""
        words = self._words[:_WORDS_LOOKED_FOR]
        fitting = [page for page in _ALPHABETS if any(_holds(content, w, page) for w in words)]
        pages, (own, _) = fitting or list(_ALPHABETS), self._language
        # Chinese Windows saves an English text's curly quotes and dashes as these pairs.
        if own == "cp1252" and re.search(rb"\xa1[\xaa\xae-\xb1]", content):
            own = "gb18030"
        return [own] if own in pages else pages

    def confirms(self, text: str) -> bool:
        """Whether a text that was decoded by a guess has the characters to be expected."""
        is_known = [c in self._characters for c in text if not c.isascii()]
        return sum(is_known) >= _KNOWN_SHARE * len(is_known)

    @property
    def _language(self) -> tuple[str, str]:
        return _LANGUAGES.get(self.language or "", ("", ""))

    @cached_property
    def _words(self) -> list[str]:
        return [word for word in dict.fromkeys(self.words()) if not word.isascii()]

    @cached_property
    def _characters(self) -> set[str]:
        page, letters = self._language
        known = "".join([*self._words, letters, _PUNCTUATION * bool(page)])
        if letters[1:2] == "-":
            known += "".join(map(chr, range(ord(letters[0]), ord(letters[2]))))
        return set(known + known.upper() + known.lower()).union(*map(_rows, _USUAL.get(page, ())))


def _holds(content: bytes, word: str, page: str) -> bool:
    spellings = (each.encode(page, "replace") for each in {word, word.lower(), word.capitalize()})
    return any(each.count(b"?") == word.count("?") and each in content for each in spellings)


@cache
def _rows(rows: tuple[str, int, int]) -> str:
    page, first, last = rows
    codes = (bytes((lead, end)) for lead in range(first, last + 1) for end in range(0x40, 0xFF))
    return "".join(code.decode(page, "ignore") for code in codes)
