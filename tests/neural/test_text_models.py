"""BERTScore, FENSE and SPIDEr with their default models, against the original libraries."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in

pytestmark = pytest.mark.neural

TRACK = built_in("emotiontalk-caption")
BERT, ENCODER = TRACK.settings["bertscore_model"], TRACK.settings["fense_model"]
HAPPY = "一位年轻女性语速很快，声音明亮，听起来非常高兴。"
PAIRS = [
    ("年轻的女子说得很急，显得十分开心。", [HAPPY, "她很开心。"]),
    ("  A Calm 男声，约３０岁 😀\n", ["声音低沉而沙哑。"]),
    ("好", [HAPPY, "情绪平静。", "语气里透着委屈。"]),
    ("语速[SEP]很慢", ["语速很慢"]),
    (HAPPY, [HAPPY]),
]
LONG = (HAPPY * 25, ["声音低沉而沙哑。"])
ALL = ["bertscore", "spider", "fense"]


def test_bertscore_equals_bert_score(task):
    import bert_score

    pairs = [*PAIRS, LONG]
    captions, truths = map(list, zip(*pairs, strict=True))
    expected = bert_score.score(captions, truths, model_type=BERT, num_layers=8, batch_size=1)[2]
    made = task(pairs, model_metrics=["bertscore"])
    cold, warm = made.items("bertscore"), made.items("bertscore")
    assert cold == pytest.approx(expected.numpy(), abs=1e-5)
    assert warm == pytest.approx(cold, abs=1e-7)


def test_bertscore_gives_roberta_a_space_before_the_first_word(task, monkeypatch):
    import bert_score
    from transformers import AutoTokenizer

    roberta = "FacebookAI/roberta-base"
    # bert-score asks for the space in each call, which transformers 5 only takes when loading.
    tokenizer = AutoTokenizer.from_pretrained(roberta, add_prefix_space=True)
    monkeypatch.setattr(sys.modules["bert_score.score"], "get_tokenizer", lambda *_: tokenizer)
    pairs = [("Angry and loud.", ["He sounds angry."]), (" calm", ["Calm speech", "So calm"])]
    captions, truths = map(list, zip(*pairs, strict=True))
    expected = bert_score.score(captions, truths, model_type=roberta, num_layers=2, batch_size=1)[2]
    made = task(pairs, model_metrics=["bertscore"], bertscore_model=roberta, bertscore_layer=2)
    assert made.items("bertscore") == pytest.approx(expected.numpy(), abs=1e-5)


def test_fense_without_a_detector_is_the_mean_cosine(task):
    from sentence_transformers import SentenceTransformer, util

    encode, pairs = SentenceTransformer(ENCODER).encode, [*PAIRS, LONG]
    expected = [util.cos_sim(encode(text), encode(truths)).mean().item() for text, truths in pairs]
    assert task(pairs, model_metrics=["fense"]).items("fense") == pytest.approx(expected, abs=1e-5)


def tiny_bert(folder, kind="BertModel", **config):
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=1.0, **sizes, **config
    )
    torch.manual_seed(0)
    model = getattr(transformers, kind)(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize(
    ("config", "label"),
    [
        ({"num_labels": 1}, None),
        ({"id2label": {0: "Broken", 1: "fine"}}, "broken"),
        ({"id2label": {0: "any", 1: "b"}, "problem_type": "multi_label_classification"}, "any"),
    ],
)
def test_a_detector_takes_nine_tenths_above_its_threshold(config, label, task, tmp_path):
    import torch
    from transformers import pipeline

    folder, captions = tmp_path / "detector", [caption for caption, _ in PAIRS]
    model, tokenizer = tiny_bert(folder, "BertForSequenceClassification", **config)
    classify = pipeline("text-classification", model=model, tokenizer=tokenizer, top_k=None)

    def chances():
        rows = classify(captions)
        first = model.config.id2label[0]
        return np.array([c["score"] for row in rows for c in row if c["label"] == first])

    # Moves the threshold between the second and the third caption.
    odds = np.sort(np.log(chances() / (1 - chances())))
    with torch.no_grad():
        model.classifier.bias[0] += np.log(9) - odds[1:3].mean()
    model.save_pretrained(folder)
    factors = np.where(chances() > 0.9, 0.1, 1)
    assert sorted(factors) == [0.1, 0.1, 0.1, 1, 1]
    plain = task(PAIRS, model_metrics=["fense"])
    settings = {"fense_detector": str(folder), "fense_detector_label": label}
    made = task(PAIRS, model_metrics=["fense"], **settings)
    assert made.items("fense") == pytest.approx(plain.items("fense") * factors)
    assert made.score().signature != plain.score().signature


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("语速较快，音调平稳。", "语速 语速-快 音调 音调-平稳"),
        ("语气并不愤怒。", "语气 语气-不愤怒"),
        ("低沉的声音表达了悲伤。", "声音 声音-低沉 悲伤 声音-表达-悲伤"),
        ("声音低沉而沙哑", "声音 声音-低沉 声音-沙哑"),
        ("听起来非常高兴。", "高兴"),
        ("非常", "非常"),
    ],
)
def test_tuples(text, expected, parser):
    from affectbench.neural.spider import tuples

    assert {"-".join(found) for found in tuples(parser(text))} == set(expected.split())


@pytest.fixture(scope="module")
def parser():
    import spacy

    return spacy.load("zh_core_web_sm")


def test_spider_is_the_mean_of_its_halves(task):
    # 3 of the caption's 4 tuples are among the references' 6.
    pairs = [("语速较快，音调平稳。", ["语速较快，音调低沉。", "语气并不愤怒。"]), (HAPPY, [HAPPY])]
    made = task(pairs, model_metrics=["spider"])
    assert made.items("spider") == pytest.approx([0.6, 1])
    scores = made.score().scores
    assert scores["cap_spider"] == pytest.approx((scores["cap_cider_d"] + 0.8) / 2)


def test_an_item_does_not_depend_on_its_batch(task):
    together = task([*PAIRS, LONG], model_metrics=ALL).values()
    for at, pair in enumerate(PAIRS):
        alone = task([pair], model_metrics=ALL).values()
        for metric in ("bertscore", "spider", "fense"):
            assert alone[metric][0] == pytest.approx(together[metric][at], abs=1e-6)


def test_empty_and_odd_captions(task):
    captions = ["", None, "。。。", "[CLS]", "好\ud800", "好\0\u200b", "好 " * 900]
    values = task([(caption, [HAPPY]) for caption in captions], model_metrics=ALL).values()
    assert not any(values[metric][:3].any() for metric in ALL)
    assert (values["bertscore"][4:] > 0).all()


def test_cut_texts_are_reported(task):
    def warnings(pairs):
        found = task(pairs, model_metrics=["fense"]).score().warnings
        return [(w.count, w.examples[0].value) for w in found if "beginning" in w.kind]

    assert warnings(PAIRS) == []
    assert warnings([*PAIRS, LONG]) == [(4, "u5")]
    assert warnings([("好", [LONG[0]])]) == [(1, None)]


def test_models_sign_and_leave_the_headline_alone(task):
    plain, result = task(PAIRS).score(), task(PAIRS, model_metrics=ALL).score()
    assert {key: result.scores[key] for key in plain.scores} == pytest.approx(plain.scores)
    for name in (BERT, ENCODER, "zh_core_web_sm-3.8.0"):
        assert re.search(f"={re.escape(name)}@[0-9a-f]{{12}}", result.signature)


def test_a_folder_signs_alike_wherever_it_is(task, tmp_path, parser):
    tiny_bert(tmp_path / "bert")
    common = {"model_metrics": ["bertscore", "spider"], "bertscore_layer": 1}
    far = task(PAIRS, **common, bertscore_model=str(tmp_path / "bert"))
    near = task(PAIRS, **common, bertscore_model="models/mine", spice_parser="parser")
    shutil.copytree(tmp_path / "bert", near.folder / "models/mine")
    shutil.copytree(parser.path, near.folder / "parser")
    result = far.score()
    assert result.signature == near.score().signature
    assert tmp_path.name not in result.signature


def test_models_stay_loaded_for_the_next_entry(task, monkeypatch):
    import spacy
    import transformers

    first = task(PAIRS[:1], model_metrics=ALL).score()
    monkeypatch.delattr(transformers.PreTrainedModel, "from_pretrained")
    monkeypatch.delattr(spacy, "load")
    assert task(PAIRS[:1], model_metrics=ALL).score().scores == pytest.approx(first.scores)


@pytest.mark.parametrize(
    ("metric", "settings", "message"),
    [
        ("bertscore", {"bertscore_model": "bert"}, "bertscore_layer is 8, but the model has 2"),
        ("bertscore", {"bertscore_model": "bare", "bertscore_layer": 1}, "tokenizer's files"),
        ("bertscore", {"bertscore_model": "models/not/there"}, "bertscore_model: 'models/not"),
        ("fense", {"fense_model": "bare"}, "fense_model: 'bare' cannot be loaded"),
        ("fense", {"fense_detector": "bert"}, "another kind of model"),
        ("fense", {"fense_detector": "classifier"}, "one of LABEL_0, LABEL_1"),
        ("clap_text", {"clap_model": "bert"}, "not a ClapModel"),
        ("spider", {"spice_parser": "bert"}, "python -m spacy download zh_core_web_sm"),
    ],
)
def test_a_wrong_model_is_never_scored_with(metric, settings, message, task, fault, wrong_models):
    made = task(PAIRS, model_metrics=[metric], **settings)
    shutil.copytree(wrong_models, made.folder, dirs_exist_ok=True)
    assert message in fault(made)


@pytest.fixture(scope="module")
def wrong_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tiny_bert(folder / "bert")[0].save_pretrained(folder / "bare")
    tiny_bert(folder / "classifier", "BertForSequenceClassification")
    return folder


def test_rank_adds_metrics_that_the_settings_lack(task, cli, tmp_path):
    made, output = task(PAIRS), tmp_path / "results"
    worse = task([("火车出发了。", truths) for _, truths in PAIRS])
    entries = [tmp_path / "good", tmp_path / "bad"]
    for team, source in zip(entries, (made, worse), strict=True):
        team.mkdir()
        shutil.copy(source.entry, team)
    options = ["--reference", made.reference, "--output", output, "--resamples", 100]
    run = cli("rank", *entries, *options, "--model-metrics", ",".join(ALL))
    assert run.exit_code == 0, run.output
    table = pd.read_csv(output / "scores.csv").dropna(subset="cap_score").set_index("team")
    expected = task(PAIRS, model_metrics=ALL).score().scores
    for key in ("cap_bertscore", "cap_spider", "cap_fense"):
        assert table[key]["good"] == pytest.approx(expected[key], abs=1e-5)
        assert table[key]["good"] > table[key]["bad"]
