from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import meteor_score

from affectbench.metrics.overlap import meteor
from affectbench.metrics.synonyms import Thesaurus
from affectbench.reading.synonyms import read_synonyms

GROUPS = [["高兴", "开心", "兴高采烈"], ["快", "迅速"], ["愉快", "舒畅"]]
FILES = {
    "commas": "高兴,开心,兴高采烈\n快,迅速,\n\n愉快,舒畅,\n".encode(),
    "typed": "# 同义词\r\n迅速、快\r\n开心，高兴； 兴高采烈\r\n舒畅 | 愉快".encode("gb18030"),
    "titled": 'My synonyms\n"高兴"\t"开心"\t"兴高采烈"\n快\t迅速\n愉快\t舒畅'.encode("utf-16"),
    "spaces": "高兴 开心　兴高采烈\n快 迅速\n愉快 舒畅".encode(),
    "cilin": (
        "Ga01A01= 高兴 开心 兴高采烈\nEb23A01= 快 迅速\nEb23A02# 快 慢\nGa01A02= 愉快 舒畅"
    ).encode(),
    "wordnet": (
        "# A wordnet\tcmn\thttps://example.org\tlicence\n"
        + "".join(f"0000000{n}-a\tcmn:lemma\t{w}+的\n" for n, g in enumerate(GROUPS) for w in g)
        + "00000001-a\tcmn:def\t0\t速度高\n"
    ).encode(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_groups(form, tmp_path):
    (tmp_path / "words").write_bytes(FILES[form])
    assert Thesaurus(read_synonyms(tmp_path / "words", "zh")).groups == Thesaurus(GROUPS).groups


def test_a_princeton_wordnet_folder(tmp_path):
    lines = (
        "  1 A licence, in prose\n00000010 00 s 03 glad(p) 0 happy 1 on_cloud_nine 0 000 | joy\n"
    )
    (tmp_path / "data.adj").write_text(lines)
    assert read_synonyms(tmp_path) == [["glad", "happy", "on cloud nine"]]


@pytest.mark.parametrize(
    ("truth", "candidate", "as_if"),
    [
        ("她很高兴", "她很开心", "她很高兴"),
        ("说得迅速，很高兴", "说得快，很兴高采烈", "说得迅速，很高兴"),
        ("她很高兴", "她很伤心", "她很伤心"),
        # The 快 in 愉快 is not the word 快.
        ("她很迅速", "她很愉快", "她很愉快"),
        # A reference word is matched once.
        ("她很高兴", "她很开心开心", "她很高兴开心"),
        ("她很高兴", "她很高兴开心", "她很高兴开心"),
    ],
)
def test_chinese_words_match_whole(truth, candidate, as_if):
    assert Thesaurus(GROUPS).meteor(truth, candidate) == meteor(truth, as_if)


def test_english_words_match_as_in_nltks_synonym_stage():
    texts = "she sounds happy today", "today she sounded glad"
    happy = SimpleNamespace(lemmas=lambda: [SimpleNamespace(name=lambda: "happi")])
    wordnet = SimpleNamespace(synsets=lambda word: [happy] * (word == "glad"))
    expected = meteor_score([texts[0].split()], texts[1].split(), wordnet=wordnet)
    assert Thesaurus([["Happy", "glad"]]).meteor(*texts) == expected > meteor(*texts)


TEXTS = st.lists(st.sampled_from([*"她很高心", *GROUPS[0], *GROUPS[1]]), min_size=1).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=3), TEXTS)
def test_synonyms_never_lower_a_score(truths, candidate):
    assert meteor(truths, candidate) <= Thesaurus(GROUPS).meteor(truths, candidate) <= 1


def test_the_signature_has_the_content_and_not_the_name(task):
    def score(name, content):
        made = task([("她很开心", ["她很高兴"])], synonyms=name)
        (made.folder / name).write_bytes(content)
        return made.score()

    result, other = score("a.csv", FILES["commas"]), score("a.csv", "快,迅速".encode())
    assert result.signature == score("b.txt", FILES["typed"]).signature != other.signature
    assert result.scores["cap_meteor"] == pytest.approx(1 - 0.5 / 4**3)
    assert other.scores["cap_meteor"] == pytest.approx(0.5 * (1 - 0.5 / 2**3))
    assert result.scores["cap_bleu4"] == other.scores["cap_bleu4"]


@pytest.mark.parametrize(
    "content", [None, b"", b"one\ntwo\n", b'<Lemma form="a, b"/>', b"PK\3\4\0\0", b"-,-\n"]
)
def test_an_unusable_file_is_the_organizers_fault(content, task, fault):
    made = task([("她很开心", ["她很高兴"])], synonyms="words.txt")
    if content is not None:
        (made.folder / "words.txt").write_bytes(content)
    assert "synonyms:" in fault(made)
