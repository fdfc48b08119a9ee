"""Read groups of synonyms from a table or a WordNet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.metrics.tokens import is_empty
from affectbench.problems import Findings, describe
from affectbench.reading.code_pages import Known
from affectbench.reading.sources import Source
from affectbench.reading.text import read_prose

_FORMS = (
    "Give a text file with one group of synonyms a line, an Open Multilingual Wordnet .tab file, "
    "or a WordNet folder with data.noun in it."
)
_SEPARATOR = re.compile(r"[,;\t|，；、]")
# In the Chinese Open Wordnet, a plus sign sets off a particle: 高兴+的.
_WORDNET_LEMMA = re.compile(r"^([0-9]{8}-[a-z])\t(?:[\w-]+:)?lemma\t([^\t\n+]+)", re.MULTILINE)
# In Tongyici Cilin, a code that ends in = opens synonyms; # and @ open other groups.
_CILIN_GROUP = re.compile(r"^[A-L][a-z][0-9]{2}[A-Z][0-9]{2}=(.*)", re.MULTILINE)


def read_synonyms(path: Path, language: str | None = None) -> list[list[str]]:
    """The groups of two or more words in a file or a Princeton WordNet folder."""
    if not path.exists():
        raise OrganizerError(f"synonyms: {path} is missing. {_FORMS}")
    found = _princeton_synsets(path) if path.is_dir() else _groups(_text(path, Known(language)))
    groups = ([word for word in group if not is_empty(word)] for group in found)
    if not (kept := [group for group in groups if len(group) > 1]):
        raise OrganizerError(f"synonyms: {path} holds no synonyms that can be read. {_FORMS}")
    return kept


def _text(path: Path, known: Known | None = None) -> str:
    findings = Findings(secret=True)
    if (text := read_prose(Source.at(path, known=known), findings)) is None:
        raise OrganizerError(f"synonyms: the file cannot be used.\n{describe(findings.problems)}")
    return text


def _groups(text: str) -> list[list[str]]:
    # Read as a table, XML or JSON would give groups of nonsense.
    if text.lstrip().startswith(("<", "{", "[")):
        return []
    synsets = defaultdict(list)
    for synset, lemma in _WORDNET_LEMMA.findall(text):
        synsets[synset].append(lemma)
    if synsets:
        return list(synsets.values())
    if coded := _CILIN_GROUP.findall(text):
        return [words.split() for words in coded]
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("#")]
    split = _SEPARATOR.split if any(map(_SEPARATOR.search, lines)) else str.split
    return [split(line) for line in lines]


def _princeton_synsets(folder: Path) -> Iterator[list[str]]:
    for path in sorted(folder.glob("data.*")):
        # After the offset, a file number and the part of speech: a count, then words and numbers.
        for count, rest in re.findall(r"^\d{8} \d\d [a-z] ([0-9a-f]{2}) (.*)", _text(path), re.M):
            words = rest.split(" ")[: 2 * int(count, 16) : 2]
            yield [word.partition("(")[0].replace("_", " ") for word in words]
