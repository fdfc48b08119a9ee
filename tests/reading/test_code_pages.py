"""A file that is not UTF-8 is read where the track confirms the reading, and else refused."""

import pytest

import affectbench
from affectbench.declarations.resolver import named_track
from affectbench.reading.synonyms import read_synonyms
from affectbench.reference import load_reference
from affectbench_toolkit.bundle.leaks import Secrets

TEXTS = "id: [id]\ntargets: {y: {type: text}}\nscores: {s: {metric: rouge_1}}\n"
CLASSES = "id: [id]\ntargets: {y: {type: class, classes: [%s]}}\nscores: {s: {metric: accuracy}}\n"
SAVED = [
    ("fr", "cp1252", "Il est très déçu"),
    ("en", "cp1252", "It doesn’t move – naïve café"),
    ("pl", "cp1250", "Jest wściekły"),
    ("ru", "cp1251", "Он очень рад"),
    ("tr", "cp1254", "İçi çok kırgın"),
    ("zh", "gbk", "悲伤"),
    ("zh", "gbk", "他有点啰嗦，說話很慢。"),
    ("yue", "big5", "說話的人聽起來很難過"),
    ("ja", "shift_jis", "とても嬉しい表情"),
    ("ko", "cp949", "기쁘다"),
]


def table(text, count=3):
    return "id,y\n" + "".join(f"c{n},{text}\n" for n in range(count))


def score(bench, declaration, text, encoding):
    bench.declare(declaration, text).put("own_pred.csv", text.encode(encoding))
    return bench.scores()["s"]


@pytest.mark.parametrize(("language", "encoding", "text"), [*SAVED, ("en", "gbk", "he’s “sad”")])
def test_only_the_language_confirms_a_free_text(bench, language, encoding, text):
    assert score(bench, f"language: '{language}'\n{TEXTS}", table(text, 60), encoding) == 1
    with pytest.raises(affectbench.Rejected, match=r'(?s)line 2, column y.*"CSV UTF-8"'):
        score(bench, TEXTS, table(text), encoding)


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("en", "gbk", "Class：negative。"),
        ("en", "gbk", "中性"),
        ("fr", "mac_roman", "Il est déçu"),
        ("fr", "cp1250", "Jest wściekły"),
        ("pl", "iso8859_2", "Jest wściekły"),
        ("zh", "big5", "說話的人聽起來很難過"),
        ("zh", "shift_jis", "とてもうれしい"),
        ("ja", "euc_jp", "とてもうれしい"),
        ("sw", "cp1252", "déçu"),
    ],
)
def test_another_page_than_the_languages_is_refused(bench, language, encoding, text):
    with pytest.raises(affectbench.Rejected, match="CSV UTF-8"):
        score(bench, f"language: {language}\n{TEXTS}", table(text), encoding)


@pytest.mark.parametrize(("language", "text"), [("fr", "il est déçu"), ("zh", "他很高兴")])
def test_utf8_with_a_cut_character_is_not_taken_for_a_code_page(bench, language, text):
    bench.declare(f"language: {language}\n{TEXTS}", table(text))
    cut = table(text).encode() + b"c3,\xe4\n"
    assert "cut off" in bench.put("own_pred.csv", cut).rejection()


@pytest.mark.parametrize(("_", "encoding", "text"), SAVED)
def test_declared_classes_and_the_manifests_ids_confirm_themselves(bench, _, encoding, text):
    assert score(bench, CLASSES % f'"{text}", calm', table(text), encoding) == 1
    assert score(bench, CLASSES % "calm, upset", f"id,y\n{text},calm\n", encoding) == 1
    ignored = f"id,y,note\n1,calm,{text}\n"
    assert score(bench, CLASSES % "calm, upset", ignored, encoding) == 1


def test_a_label_confirms_nothing(bench):
    said = set()
    for label in ("déçu", "calme"):
        bench.declare(TEXTS, table(label)).put("own_pred.csv", table("déçu").encode("cp1252"))
        said.add(bench.rejection())
    assert len(said) == 1


@pytest.mark.parametrize(("language", "encoding", "text"), SAVED[::3])
def test_labels_and_imports_follow_the_same_rule(bench, importing, language, encoding, text):
    saved, track = table(text).encode(encoding), bench.reference / "own/track.yaml"
    importing.put("a.csv", saved)
    command = ("table", "--track", track, "--phase", "final")
    bench.declare(TEXTS, "", table(text))
    track.with_name("labels.csv").write_bytes(saved)
    assert "CSV UTF-8" in bench.fault()
    assert "CSV UTF-8" in importing.run(*command, code=3)
    assert "CSV UTF-8" in importing.run(*command, "--skip", "1", "--header", "id,y", code=3)
    track.write_text(f"language: {language}\n{TEXTS}")
    assert bench.scores()["s"] == 1
    importing.run(*command)
    assert set(importing.labels("final", "own")["y"]) == {text}


def test_the_leak_check_trusts_no_guess(bench):
    bench.declare(CLASSES % "悲伤, 愤怒", table("悲伤"))
    secrets = Secrets(
        [
            load_reference(
                named_track(str(bench.reference / "own/track.yaml"), None), bench.reference / "own"
            )
        ]
    )
    assert list(secrets.search({"a.csv": table("悲伤").encode("gbk")}))
    assert not list(secrets.search({"a.txt": "Déjà vu".encode("utf-16")}))


def test_synonyms_are_not_guessed(tmp_path):
    (tmp_path / "words").write_bytes("glad, happy\ndéçu, dépité".encode("cp1252"))
    assert read_synonyms(tmp_path / "words", "fr")[1] == ["déçu", " dépité"]
    with pytest.raises(affectbench.OrganizerError, match="line 2"):
        read_synonyms(tmp_path / "words")
