"""A model's reasoning is not its answer, and an emotion's noun and adjective are one class."""

import pandas as pd
import pytest

import affectbench
from affectbench.metrics.mentions import Lexicon
from affectbench.targets.reasoning import without_reasoning
from affectbench.targets.words import OTHER_FORM, Vocabulary

WRAPPED = [
    "<think>\nfear?\n</think>\n\n@",
    "fear?\n</think>\n\n@",
    "<think></think>@",
    "<think>a</think><think>b</think>@",
    "<think>a <think> b</think> c</think>@",
    "<think>a</think>@</think>",
    "@<think>since fear does not fit",
    "@ <reasoning>fear does not fit</reasoning>",
    "<THINKING>fear?</THINKING>@",
    "<thought>fear?</thought>@[|endofturn|]",
    "<seed:think>fear?</seed:think>@<seed:eos>",
    "<think>I must use <answer>fear</answer> tags</think>@",
    "<think>fear?</think>\n<answer>\n@\n</answer>",
    "<think>fear?<answer>@</answer>",
    "Perhaps fear. <answer>@</answer> I hope that helps.",
    "<answer>fear</answer> No, wait. <answer>@",
    "@</answer>",
    "<think>fear?</think><response>@</response>",
    "<SUMMARY>fear?</SUMMARY><REASONING>no</REASONING><CONCLUSION>@</CONCLUSION>",
    "[THINK]fear?[/THINK]@</s>",
    "◁think▷fear?◁/think▷@<|im_end|>",
    "<|open|>think<|sep|>fear?<|close|>think<|sep|><|open|>response<|sep|>@"
    "<|close|>response<|sep|><|close|>message<|sep|>",
    "<|begin_of_thought|>fear?<|end_of_thought|><|begin_of_solution|>@<|end_of_solution|>",
    "<|START_THINKING|>fear?<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
    "<|channel|>analysis<|message|>fear?<|end|><|start|>assistant<|channel|>final<|message|>@"
    "<|return|>",
    "<|channel|>analysis<|message|>fear?<|end|>@",
    "<|channel|>final<|message|>@",
    "analysisWe might say fear.assistantfinal@",
    "<|channel>thought\nfear?<channel|>@<turn|>",
    "<unused94>thought\nfear?<unused95>@<end_of_turn>",
    "<|im_start|>think\nfear?<|im_start|>answer\n@",
    "Here is my thought process:\nfear?\nHere is my response:\n@",
    "Here are my reasoning steps:\nfear?\n[BEGIN FINAL RESPONSE]\n@\n[END FINAL RESPONSE]<|end|>",
    "<think>fear?</think><answer><|begin_of_box|>@<|end_of_box|></answer>",
    r"\boxed{@}",
    r"<think>fear?</think>$\boxed{\text{@}}$",
    r"\[ \boxed{@} \]",
    "@<|eot_id|>",
    "@<|end|>",
    "@<|im_end|>\n<|endoftext|><|endoftext|>Human: fear",
    "@<｜end▁of▁sentence｜>",
    "<pad> @</s><pad><pad>",
    "@<end_of_utterance>",
    "<|im_start|>user\nThink in <think> tags. Fear?<|im_end|>\n<|im_start|>assistant\n@<|im_end|>",
    "<s>[INST] Fear? [/INST] @</s>",
]


@pytest.mark.parametrize("answer", ["It is disgust.", "语速很快"])
def test_markup_leaves_the_answer_alone(answer):
    found = {form: without_reasoning(form.replace("@", answer)) for form in WRAPPED}
    assert found == dict.fromkeys(WRAPPED, answer)


def test_a_box_keeps_its_sentence():
    boxed = "The class is <|begin_of_box|>fear<|end_of_box|> here"
    assert without_reasoning(boxed) == "The class is fear here"


@pytest.mark.parametrize(
    "text",
    [
        "I think the answer is fear.",
        "analysis of the brows shows fear",
        "Here is my response:  fear",
        "AU4 < AU7  and [think] x > y",
        "a <b>bold</b> smile <3",
        r"\text{fear} costs $5",
        "The assistant's final thought | reason",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert without_reasoning(text) == text


@pytest.mark.parametrize(
    "piece", ["<think>", "</think>", "<answer>", "<|", r"\boxed{", "$", "[/INST]", "<a", " "]
)
def test_a_model_stuck_in_a_loop_is_read(piece):
    """A pattern that went back over the text would take hours here."""
    text = "Here is my thought process:" + piece * 50_000 + r"</think>\boxed{fear} </think>sad"
    assert without_reasoning(text) == "sad"


def test_every_text_target_loses_its_markup_with_a_warning():
    names = ["speaker", "style", "emotion", "overall"]
    labels = pd.DataFrame({"id": "a", "dimension": names, "caption": "他的语速很快"})
    entry = pd.DataFrame([{"id": "a"} | dict.fromkeys(names, "<think>慢?</think>他的语速很快")])
    result = affectbench.score(entry, labels, track="emotiontalk-caption", intervals=False)
    assert result.scores["cap_rouge_l"] == 1
    assert [w.examples[0].column for w in result.warnings if "markup" in w.kind] == names

    entry["style"] = "<think>" + "慢" * 5000
    warnings = affectbench.validate(entry, labels, track="emotiontalk-caption")
    assert [w.examples[0].column for w in warnings if "no answer" in w.kind] == ["style"]


def test_each_noun_and_adjective_name_one_class():
    for word, other in OTHER_FORM.items():
        vocabulary = Vocabulary(("none", word.title()))
        assert vocabulary.code(other.upper()) == 1
        assert Lexicon(vocabulary.names).affirmed(f"It looks {other}.") == [word.title()]
    assert Vocabulary(("anger", "angry")).code("angry") == 1


def test_adjectives_count_in_classes_sets_and_label_columns(tmp_path):
    (track := tmp_path / "mood.yaml").write_text(
        """
id: [id]
targets:
  one: {type: class, classes: [anger, sad]}
  some: {type: set, classes: [anger, sad]}
  each: {type: labels, columns: [anger, sad]}
scores:
  a: {metric: accuracy, target: one}
  b: {metric: exact_match, target: some}
  c: {metric: exact_match, target: each}
"""
    )
    labels = pd.DataFrame({"id": [1, 2], "one": ["anger", "sad"], "some": ["anger;sad", "sad"]})
    labels = labels.assign(anger=[1, 0], sad=[0, 1])
    entry = labels.assign(one=["Angry", "sadness"], some=["sadness;angry", "sadness"])
    entry = entry.rename(columns={"anger": "angry", "sad": "sadness"})
    scores = affectbench.score(entry, labels, track=track, intervals=False).scores
    assert scores == {"overall": 1, "a": 1, "b": 1, "c": 1}

    entry = entry[["id", "one", "some"]].assign(each=[["angry"], ["Sadness"]])
    entry.to_json(file := tmp_path / "mood_pred.jsonl", orient="records", lines=True)
    assert affectbench.score(file, labels, track=track, intervals=False).scores == scores
