import json
from pathlib import Path

import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.synthetic.media import write_set
from tiny_models import tiny_model

pytestmark = pytest.mark.neural

ASK = "--reference", "test", "--max-tokens", "4", "--output", "entry"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    return lambda name: f"--model={tiny_model(name, root / name)}"


@pytest.fixture
def asked(monkeypatch):
    """Each prompt that reaches the model, with its frames and the reply."""
    from baselines.chat import Chat

    seen, reply = [], Chat.reply

    def noting(self, batch):
        replies = reply(self, batch)
        seen.extend((*one, text) for one, text in zip(batch, replies, strict=True))
        return replies

    monkeypatch.setattr(Chat, "reply", noting)
    return seen


def records():
    lines = (
        line for path in Path("entry").iterdir() for line in path.read_text("utf-8").splitlines()
    )
    return pd.DataFrame(map(json.loads, lines))


def test_questions_come_with_three_frames_and_their_classes(tiny, here, baselines, asked):
    write_set(built_in("megc-vqa"), here, "test", 2)
    assert "Wrote a valid entry" in baselines("ask", "megc-vqa", tiny("idefics3"), *ASK)
    assert {len(frames) for _, frames, _ in asked} == {3}
    coarse = [prompt for prompt, _, _ in asked if "What is the coarse expression class?" in prompt]
    assert len(coarse) == 2
    assert "one of: negative, positive, surprise." in coarse[0]
    assert sorted(records()["answer"]) == sorted(reply for _, _, reply in asked)


def test_a_stopped_run_resumes_and_an_edited_prompt_is_asked_anew(
    tiny, here, baselines, asked, monkeypatch
):
    from baselines.chat import Chat

    write_set(built_in("emotiontalk-caption"), here, "test", 3)
    Path("mine.txt").write_text("\ufeff$id $target: $media $$5", "utf-16")
    ask = "ask", "emotiontalk-caption", tiny("llama"), "--prompt", "mine.txt", *ASK
    monkeypatch.setattr(Chat, "BATCH", 2)
    with monkeypatch.context() as patch:
        reply = Chat.reply
        patch.setattr(Chat, "reply", lambda *given: 1 / 0 if len(asked) > 4 else reply(*given))
        with pytest.raises(ZeroDivisionError):
            baselines(*ask)
    assert not list(Path("entry").iterdir())
    assert "It gets only the prompt and the text" in baselines(*ask)
    assert len({prompt for prompt, _, _ in asked}) == 12
    answered = [prompt for prompt, _, reply in asked if reply]
    assert len(answered) == len(set(answered)) > 0
    replies = {tuple(prompt.split(":")[0].split()): reply for prompt, _, reply in asked}
    assert replies == records().set_index("id").stack().to_dict()
    assert all("The speaker says" in prompt and prompt.endswith("$5") for prompt, _, _ in asked)
    Path("mine.txt").write_text("$id $target $hint in $language")
    asked.clear()
    baselines(*ask)
    assert len(asked) == 12
    assert asked[-1][0].endswith("in Chinese")


def test_a_batch_gets_the_replies_that_single_prompts_do(tiny):
    from baselines.chat import Chat

    chat = Chat(tiny("llama").removeprefix("--model="), 4)
    prompts = [("loud", []), ("it sounds quiet and deep", []), ("one two", [])]
    replies = chat.reply(prompts)
    assert replies == [chat.reply([one])[0] for one in prompts]
    assert len(set(replies)) > 1


def test_a_thought_that_the_template_opened_is_no_answer(tiny):
    from baselines.chat import Chat

    chat = Chat(tiny("llama").removeprefix("--model="), 4)
    tokenizer = chat._processor
    tokenizer.add_special_tokens({"extra_special_tokens": ["<think>", "</think>"]})
    for prompt, reply, answer in [
        ("one <think>", "loud", ""),
        ("one <think>", "loud </think> quiet", "quiet"),
        ("one", "<think> loud </think> quiet", "quiet"),
        ("one <think> </think>", "loud", "loud"),
        ("<think> one </think> two", "loud", "loud"),
    ]:
        assert chat._answer(*map(tokenizer.encode, (prompt, reply))) == answer


@pytest.mark.parametrize(
    ("track", "prompt", "says"),
    [
        ("megc-vqa", "$answer", "unknown $name. Use $dataset"),
        ("megc-vqa", "It costs $5.", "unknown $name"),
        ("megc-vqa", "", "holds no prompt"),
        ("msp-conversation", "$clip", "Use `train`"),
    ],
)
def test_wrong_usage_is_explained_and_no_label_can_enter_a_prompt(
    track, prompt, says, tiny, here, baselines
):
    write_set(built_in(track), here, "test", 2)
    Path("mine.txt").write_text(prompt)
    assert says in baselines("ask", track, tiny("llama"), "--prompt", "mine.txt", *ASK, exits=2)
