"""The emotion in a text."""

import csv
import math
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from affectbench.metrics import emotion_overlap
from affectbench.metrics.emotions import LISTS, NO_FAMILY, built_in_words
from affectbench.metrics.mentions import words_of
from plans import kit_files, plan_for

SENTENCES = Path(__file__).with_name("emotion_sentences.txt").read_text("utf-8").splitlines()[1:]
# No denial reaches past 因为 or 而: in 不是难过而是生气, it must not.
UNSEEN_DENIAL = "她丝毫没有因为迟到而内疚。"
EVERY_EMOTION = (
    "Happy, loving, proud, surprised, curious, afraid, sad, angry, disgusted, ashamed, tired, calm",
    "开心、喜爱、自豪、惊讶、好奇、害怕、悲伤、生气、厌恶、羞愧、疲惫、平静",
)
DECLARATION = """
    id: [id]
    targets: {caption: {type: text}}
    scores:
      felt: {metric: emotion_overlap}
"""
OWN = DECLARATION.replace("overlap}", "overlap, words: moods.csv}")
TABLE = "word,family\nsunny,up\nover the moon,up\n雀跃,up\ngrey,down\ngrey hair,ignore\n"
LABELS = "id,caption\na,Sunny with grey hair\nb,So grey\nc,He is sad\nd,雀跃\n"
ENTRY = "id,caption\na,Over the moon\nb,Not grey\nc,He is sad\nd,grey and sunny\n"


@pytest.mark.parametrize("line", SENTENCES, ids=range(len(SENTENCES)))
def test_a_paraphrase_beats_the_opposite_a_denial_and_every_emotion(line):
    reference, paraphrase, *others = line.split(" | ")
    for other in {*others, *EVERY_EMOTION} - {UNSEEN_DENIAL}:
        assert emotion_overlap(reference, paraphrase) > emotion_overlap(reference, other)


@pytest.mark.parametrize(
    ("family", "texts"),
    [
        (None, "不生气 没有生气 并非生气 毫无怒意 不太开心 并不为此担心 不伤心难过 没有紧张或不安"),
        (None, "无法平静 没有不满 不带一丝喜悦 並不難過 先生气色很好 语速不快不慢"),
        ("fear", "不安 非常不安 不无担忧 不由得紧张起来 不是难过而是害怕 没有笑。很害怕"),
        ("anger", "不满 不耐烦 忍不住发火 不高兴 语气愤怒 無比憤怒"),
        ("sadness", "不禁难过 无法掩饰的悲伤 说不出的难过 不得不难过"),
        ("neutral", "没有情绪 面无表情 语调没有起伏、情绪平静"),
    ],
)
def test_chinese_denies_only_where_it_means_to(family, texts):
    found = {text: built_in_words().shares(text) for text in texts.split()}
    assert found == dict.fromkeys(found, {family: 1} if family else {})


def test_each_listed_word_is_listed_once_and_read_as_its_family():
    seen = Counter()
    for path in LISTS.glob("*.csv"):
        about, _, *rows = path.read_text("utf-8").splitlines()
        assert "Model-written" in about
        for family, words in csv.reader(rows):
            for word in words.split(", "):
                seen[words_of(word)] += 1
                assert built_in_words().shares(word) == ({} if family == NO_FAMILY else {family: 1})
    assert len(seen) > 3000
    assert [word for word, times in seen.items() if times > 1] == []


@pytest.mark.parametrize(
    ("clauses", "words", "stops"),
    [
        (
            {"she is {}": 1, "very {}": 1, "he is not {}": 0, "never {}": 0, "a door": 0},
            {"glad": 0, "over the moon": 0, "sad": 1, "Low-spirited": 1, "fed up": 2, "calm": 3},
            (". ", ", ", "; ", " but "),
        ),
        (
            {"她很{}": 1, "不禁{}": 1, "30岁，{}": 1, "没有{}": 0, "并不{}": 0, "语速快": 0},
            {"开心": 0, "兴高采烈": 0, "难过": 1, "不安": 2, "坐立不安": 2, "不耐烦": 3},
            ("。", "，", "；", "但"),
        ),
    ],
)
def test_scores_are_those_of_counting_what_was_put_into_the_texts(bench, clauses, words, stops):
    rng = random.Random(0)

    def made():
        parts = [(rng.choice([*clauses]), rng.choice([*words])) for _ in range(rng.randint(1, 4))]
        text = "".join(clause.format(word) + rng.choice(stops) for clause, word in parts)
        return text, [words[word] for clause, word in parts if clauses[clause]]

    def overlap(true, given):
        # Each side is repeated to the same length, and equal families are paired off.
        return (Counter(true * len(given)) & Counter(given * len(true))).total() / max(
            len(true) * len(given), 1
        )

    labels, entry, expected = [], [], {"x": [], "y": []}
    for item in range(300):
        references, (text, given) = [made() for _ in range(rng.randint(1, 3))], made()
        part = rng.choice("xy")
        labels += [(f"i{item}", reference, part) for reference, _ in references]
        entry.append((f"i{item}", text))
        if any(true for _, true in references):
            expected[part].append(max(overlap(true, given) for _, true in references))
    bench.declare(
        DECLARATION + "      by_part: {metric: emotion_overlap, per: part}\n    breakdown: part",
        pd.DataFrame(labels, columns=["id", "caption", "part"]),
        pd.DataFrame(entry, columns=["id", "caption"]),
    )
    result, every = bench.result(), pd.Series([*expected["x"], *expected["y"]])
    x, y = (pd.Series(values).mean() for values in expected.values())
    assert len(every) < 290
    found = [result.scores[key] for key in ("felt", "felt_x", "by_part")]
    assert found == pytest.approx([every.mean(), x, (x + y) / 2])
    low, high = result.intervals["felt"]
    assert high - low == pytest.approx(2 * 1.96 * every.sem(), rel=0.15)


def test_references_without_a_listed_word_give_no_score_and_reject_nothing(bench):
    assert math.isnan(emotion_overlap(["A door.", "Not sad."], "Sad"))
    bench.declare(DECLARATION, "id,caption\na,A secret door\n", "id,caption\na,Sad\n")
    assert bench.scores()["felt"] == 0
    assert "No item of this phase counts for felt" in bench.warnings()
    assert "secret" not in bench.warnings()


def with_table(bench, table, declaration=OWN):
    bench.declare(declaration, LABELS, ENTRY)
    (bench.reference / "own/moods.csv").write_bytes(table)
    return bench


@pytest.mark.parametrize(
    "table",
    [
        TABLE.encode(),
        ("My words\n\n" + TABLE.replace(",", ";").replace("跃;up", "跃; UP.")).encode("utf-16"),
        'Emotion,Words\nup,"Sunny, over the moon、雀跃"\n\ndown,grey\nIgnore,grey hair\n'.encode(),
    ],
)
def test_an_own_table_replaces_the_lists_however_it_is_saved(bench, table):
    both = OWN + "      ours: {metric: emotion_overlap}"
    scores = with_table(bench, table, both).scores()
    assert (scores["felt"], scores["ours"]) == pytest.approx((1.5 / 3, 1))


def test_a_copy_of_a_list_serves_as_an_own_table(bench):
    both = OWN + "      ours: {metric: emotion_overlap}"
    with_table(bench, (LISTS / "en.csv").read_bytes() + "joy,雀跃\n".encode(), both)
    assert bench.scores()["felt"] == bench.scores()["ours"] == 1


def test_the_signature_follows_the_table(bench):
    before = with_table(bench, TABLE.encode()).result().signature
    assert with_table(bench, f"{TABLE}blue,down\n".encode()).result().signature != before


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE + "secret,up\nSecret,down\n", "another family"),
        (TABLE + "secret,\n", "A cell is empty"),
        (TABLE + "?,secret\n", "no word"),
        ("word,family\nsecret,ignore\n", "lists no word"),
        ("word,kind\nsecret,up\n", "missing"),
    ],
)
def test_a_faulty_table_is_the_organizers_fault_and_is_not_quoted(bench, table, cause):
    fault = with_table(bench, table.encode()).fault()
    assert cause in fault
    assert "secret" not in fault.lower()


def test_only_this_metric_takes_words_and_they_must_be_there(bench):
    assert "moods.csv is missing" in bench.declare(OWN, LABELS, ENTRY).fault()
    assert "words" in bench.declare(OWN.replace("emotion_overlap", "bleu"), LABELS, ENTRY).fault()


def test_the_kit_has_the_lists_if_a_track_uses_them():
    assert "emotion_words/zh.csv" in kit_files(plan_for("emotiontalk-caption"))
    assert "emotion_words/zh.csv" not in kit_files(plan_for("megc-str"))
