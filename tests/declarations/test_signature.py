"""The hash of a track's rules follows what can change a score, and nothing else."""

from dataclasses import fields

import pytest

from affectbench.declarations.resolver import named_track
from affectbench.targets import TYPES, Reading
from affectbench.targets.words import Vocabulary
from affectbench.track import Score, Timing

ITEMS = """
title: Moods
id: [id]
public: [question]
breakdown: room
targets:
  mood: {type: class, classes: [sad, glad], aliases: {s: sad}, about: A mood, examples: [sad]}
  level: {type: number, range: [0, 5]}
  tags: {type: labels, columns: [a, b]}
  words: {type: set, separator: ";"}
  note: {type: text, rows: side == 'left'}
  answer: {type: text, max_length: 50}
  said: {type: class, classes: [no, yes], from: answer, question: is it so, after: verdict}
scores:
  hits: {metric: accuracy, target: mood, title: Hits, about: The share}
  error: {metric: mae, target: level, where: weight > 1, map: x * 2, per: speaker}
  both: {formula: hits - error, range: [-10, 1]}
  own: {function: "rules.py:one", better: lower}
"""
TRACES = """
kind: traces
id: [id]
time: {column: time, step: 0.1, tail: 1}
targets: {level: {type: number}}
scores: {ccc: {metric: ccc}}
"""
INTERVALS = """
kind: intervals
id: [subject, video]
targets: {mood: {type: class, classes: [sad, glad]}}
scores: {f1: {metric: analysis_f1, iou: 0.3, classes: [sad]}}
"""


@pytest.fixture
def is_signed(tmp_path):
    def hashed(text):
        (tmp_path / "own.yaml").write_text(text)
        return named_track(tmp_path / "own.yaml").rules_hash

    def differs(old, new):
        text = next(text for text in (ITEMS, TRACES, INTERVALS) if old in text)
        return hashed(text) != hashed(text.replace(old, new))

    return differs


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("breakdown: room", "breakdown: speaker"),
        ("[sad, glad]", "[glad, sad]"),
        ("{s: sad}", "{s: glad}"),
        ("about: A mood", "about: A mood, by_sign: true"),
        ("[0, 5]", "[1, 5]"),
        ("[0, 5]", "[0, 6]"),
        ("[0, 5]", "[0, 5], ignore: [0]"),
        ("[0, 5]", "[0, 5], truth: rating"),
        ("[0, 5]", "[0, 5], optional: true"),
        ("[a, b]", "[a, c]"),
        ("[a, b]", "[a, b], threshold: 0"),
        ('";"', '"|"'),
        ('";"', '";", classes: [calm]'),
        ("'left'", "'right'"),
        ("max_length: 50", "max_length: 60"),
        ("is it so", "is it true"),
        ("verdict", "result"),
        ("accuracy", "uar"),
        ("target: mood", "target: said"),
        ("weight > 1", "height > 1"),
        ("weight > 1", "weight < 1"),
        ("weight > 1", "weight > 2"),
        ("x * 2", "x * 3"),
        ("per: speaker", "per: room"),
        ("hits - error", "hits + error"),
        ("[-10, 1]", "[-9, 1]"),
        ("[-10, 1]", "[-10, 2]"),
        ("rules.py:one", "rules.py:two"),
        ("better: lower", "better: higher"),
        ("step: 0.1", "step: 0.2"),
        ("tail: 1", "tail: 2"),
        ("[subject, video]", "[video, subject]"),
        ("iou: 0.3", "iou: 0.4"),
        ("classes: [sad]}", "classes: [glad]}"),
    ],
)
def test_a_rule_changes_it(is_signed, old, new):
    assert is_signed(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("title: Moods", "title: Feelings"),
        ("title: Hits", "title: Right"),
        ("The share", "The part"),
        ("A mood", "A feeling"),
        ("examples: [sad]", "examples: [glad]"),
    ],
)
def test_words_for_the_reader_do_not(is_signed, old, new):
    assert not is_signed(old, new)


@pytest.mark.parametrize("part", [Score, Timing, Reading, Vocabulary, *TYPES.values()])
def test_every_field_is_signed_or_known_to_change_no_score(part):
    for_the_reader = {"title", "about", "examples"}
    # These follow from fields that are signed.
    derived = (
        {"takes_numbers"} if part is not Score else {"optional", "parent", "breakdown", "partial"}
    )
    assert {field.name for field in fields(part)} - {*part.signed} <= for_the_reader | derived
