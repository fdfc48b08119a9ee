"""Words are whole in every script, and all text metrics count the same ones."""

import pytest

from affectbench import metrics
from affectbench.metrics import tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("वह बहुत खुश है।", "वह बहुत खुश है"),
        ("அவள் மகிழ்ச்சி", "அவள் மகிழ்ச்சி"),
        ("هُوَ سَعِيدٌ، جدا", "هُوَ سَعِيدٌ جدا"),
        ("Inú rẹ̀ dùn", "inú rẹ̀ dùn"),
        ("ｺｰﾋｰが好きOK、ねー2", "コ ー ヒ ー が 好 き ok ね ー 2"),
        ("ดีใจ ok", "ดี ใ จ ok"),
        ("ດີໃຈ", "ດີ ໃ ຈ"),
        ("រីករាយ។", "រី ក រា យ"),
        ("ပျော်တယ်။", "ပျော် တ ယ်"),
        ("정말 기쁘다", "정말 기쁘다"),
        ("I don´t ❤️ it 1️⃣", "i don t it 1"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@pytest.mark.parametrize("name", ["bleu", "rouge_1", "rouge_l", "meteor"])
def test_text_metrics_count_these_tokens(name):
    metric = getattr(metrics, name)
    assert metric("काम किला", "कीमा केला") == 0
    assert (
        metric("かなしいかおだ", "かなしいかおね") == metric("a b c d a e f", "a b c d a e g") > 0
    )
