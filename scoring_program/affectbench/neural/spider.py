"""The SPICE half of SPIDEr (Anderson et al., 2016; Liu et al., 2017), from a dependency parse."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import spacy

from affectbench.errors import OrganizerError
from affectbench.metrics.tokens import is_empty
from affectbench.neural.locating import folder_hash
from affectbench.neural.settings import Scorer, Setup

_RULES = "tuples1"
"""Names the rules below in signatures and the cache."""
_NOUNS, _PREDICATES = {"NOUN", "PROPN"}, {"VERB", "ADJ"}
_CONTENT = {*_NOUNS, *_PREDICATES, "NUM"}
# Relations without their subtype: `compound:nn` is `compound`.
_MODIFIERS = {"amod", "nummod", "compound", "nmod", "acl"}
_SUBJECTS, _OBJECTS = {"nsubj", "nsubjpass"}, {"dobj", "obj", "attr"}
_AUXILIARIES = {"cop", "aux", "auxpass", "xcomp", "neg"}


def load(setup: Setup) -> Scorer:
    """The parser: a folder, or an installed spaCy pipeline."""
    name = setup.settings["spice_parser"]
    folder = setup.folder / name
    try:
        parser = _load_parser(str(folder.resolve()) if folder.is_dir() else name)
    # spaCy raises all kinds.
    except Exception:
        raise OrganizerError(
            f"spice_parser: '{name}' is neither an installed spaCy pipeline nor the folder of one. "
            "Install the default with: python -m spacy download zh_core_web_sm"
        ) from None
    if not parser.has_pipe("parser"):
        raise OrganizerError(f"spice_parser: '{name}' has no dependency parser. Name another.")
    meta = parser.meta
    version = f"{meta['lang']}_{meta['name']}-{meta['version']}@{folder_hash(parser.path)}"
    return Scorer(f"{version},{_RULES}", partial(_encode, parser), tuple_f1)


@cache
def _load_parser(source: str) -> Any:
    return spacy.load(source, exclude=["ner"])


def _encode(parser: Any, texts: Sequence[str]) -> list[np.ndarray]:
    parses = parser.pipe((" ".join(text.split()) for text in texts), batch_size=64)
    return [np.array(sorted(map("\t".join, tuples(parse))), dtype=str) for parse in parses]


def tuple_f1(caption: np.ndarray, references: list[np.ndarray]) -> float:
    """The F1 of a caption's tuples against those of all its references together."""
    given, true = set(caption), set(np.concatenate(references))
    return 2 * len(given & true) / (len(given) + len(true) or 1)


def tuples(parse: Any) -> set[tuple[str, ...]]:
    """Objects `(noun,)`, attributes `(noun, quality)` and relations `(subject, verb, object)`."""
    words = [word for word in parse if not is_empty(word.text)]
    found = {tuple(map(_form, group)) for word in words for group in _groups(word)}
    # Otherwise a text without nouns and verbs would score 0 against itself.
    return found or {(_form(word),) for word in words}


def _groups(word: Any) -> Iterator[tuple[Any, ...]]:
    if word.pos_ in _NOUNS:
        yield (word,)
        yield from ((word, modifier) for modifier in _children(word, _MODIFIERS))
        yield from ((subject, word) for subject in _children(word, _SUBJECTS))
    elif word.pos_ in _PREDICATES and _relation(word) not in _AUXILIARIES:
        objects = _children(word, _OBJECTS)
        if objects or _relation(word) not in _MODIFIERS or word.head.pos_ not in _NOUNS:
            # Chinese often drops the subject; the tuple then lacks it too.
            for subject in [(found,) for found in _subjects(word)] or [()]:
                for target in [(found,) for found in objects] or [()]:
                    yield (*subject, word, *target)


def _subjects(word: Any) -> list[Any]:
    """Its own, or those of a predicate that it is joined to within the clause."""
    while not (own := _children(word, _SUBJECTS)) and _relation(word) == "conj":
        first, last = sorted([word.i, word.head.i])
        if first == last or any(between.is_punct for between in word.doc[first:last]):
            break
        word = word.head
    return own


def _relation(word: Any) -> str:
    return str(word.dep_).partition(":")[0]


def _children(word: Any, relations: set[str]) -> list[Any]:
    return [c for c in word.children if _relation(c) in relations and c.pos_ in _CONTENT]


def _form(word: Any) -> str:
    """A word with its negation: "not angry" must not match "angry"."""
    negations = [child.text for child in word.children if child.dep_ == "neg"]
    return unicodedata.normalize("NFKC", "".join([*negations, word.lemma_ or word.text])).lower()
