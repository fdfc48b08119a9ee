"""Remove the markup in which a language model wraps its reasoning and its answer.

Every pattern is anchored, or stops at a bracket, so the time is linear in the text's length.
"""

import re

_THOUGHT = r"(?:\w{1,12}:)?(?:think|thinking|thought|reason|reasoning|reflection)(?::\w{1,20})?"
_ANSWER = r"(?:answer|final_answer|response|solution|conclusion|output)"

# Each row is an opening mark and its closing one.
_THOUGHT_MARKS = (
    (rf"<{_THOUGHT}>", rf"</{_THOUGHT}>"),  # DeepSeek, Qwen, GLM, Seed, EXAONE and most others
    (r"(?-i:\[THINK\])", r"\[/THINK\]"),  # Mistral
    (r"◁think▷", r"◁/think▷"),  # Kimi-VL
    (r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThoughts
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (r"<unused94>", r"<unused95>"),  # MedGemma
    (r"<\|im_start\|>think\b", r"<\|im_start\|>answer\b"),  # s1
    # gpt-oss's harmony format, with its special tokens and without them.
    (r"<\|channel\|>(?:analysis|commentary)", r"<\|channel\|>final"),
    (r"\A(?-i:analysis(?=[A-Z][a-z]))", r"(?-i:assistantfinal)"),
)
_ANSWER_MARKS = (
    (rf"<{_ANSWER}>", rf"</{_ANSWER}>"),
    (r"<\|begin_of_solution\|>", r"<\|end_of_solution\|>"),
    (r"<\|START_RESPONSE\|>", r"<\|END_RESPONSE\|>"),
    (r"<\|open\|>response<\|sep\|>", r"<\|close\|>response<\|sep\|>"),
    (r"\[BEGIN FINAL RESPONSE\]", r"\[END FINAL RESPONSE\]"),  # Apriel
)


def _marks(pairs: tuple[tuple[str, str], ...], others: str = "") -> re.Pattern[str]:
    opening, closing = ("|".join(side) for side in zip(*pairs, strict=True))
    return re.compile(f"(?P<opens>{opening})|(?P<closes>{closing}){others}", re.IGNORECASE)


# <|end|> closes a harmony channel, but in other models it ends the turn.
_THOUGHTS = _marks(_THOUGHT_MARKS, r"|(?P<ends><\|end\|>)")
_ANSWERS = _marks(_ANSWER_MARKS)
_GRANITE_THOUGHT = re.compile(
    r"\AHere(?: is|'s) my thought process:.*?Here(?: is|'s) my response:", re.DOTALL
)
_TURN_START = re.compile(
    r"<\|(?:im_start|start)\|>assistant|<\|start_header_id\|>assistant<\|end_header_id\|>"
    r"|<start_of_turn>model|<\|turn>model|<[|｜][Aa]ssistant[|｜]>|\[/INST\]"
)
_TURN_END = re.compile(
    r"<\|(?:im_end|eot_id|eom_id|eot|end|return|endoftext|end_of_text|user|END_OF_TURN_TOKEN)\|>"
    r"|<｜end▁of▁sentence｜>|</s>|<(?:eos|end_of_turn|end_of_utterance|seed:eos|turn\|)>"
    r"|\[\|endofturn\|\]|\[EOS\]"
)
_SPECIAL_TOKEN = re.compile(r"<[|｜][\w▁]{1,40}[|｜]>|<(?:s|bos|pad|unk)>")
_LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
_TOKEN_BOX = re.compile(r"<\|begin_of_box\|>([^<{}]*)<\|end_of_box\|>")
BOX = re.compile(r"(?:\${1,2}|\\[\[(])? ?\\boxed\{([^{}]*)\}(?: ?(?:\${1,2}|\\[\])]))?")


def without_reasoning(text: str) -> str:
    """The answer alone. A text without markup comes back as it is."""
    rest = final_text(text)
    return _tidy(BOX.sub(r" \1 ", rest), rest) if "\\boxed" in rest else rest


def final_text(text: str) -> str:
    """Like `without_reasoning`, but with its boxes, which show the final answer."""
    # Most texts have no mark, and `in` finds that out far faster than a pattern.
    has_sign = "<" in text or "[" in text or "◁" in text or "\\boxed" in text
    if not (has_sign or "assistantfinal" in text or text.startswith(("analysis", "Here"))):
        return text
    turn = next((part for part in reversed(_TURN_START.split(text)) if part.strip()), "")
    turn = _GRANITE_THOUGHT.sub("", turn)
    rest = _without_thoughts(turn)
    # A model may give its answer and never close its thought.
    rest = _last_answer(rest if rest.strip() else turn) or _ANSWERS.sub(" ", rest)
    rest = _TOKEN_BOX.sub(r"\\boxed{\1}", rest)
    parts = (_SPECIAL_TOKEN.sub(" ", part) for part in _TURN_END.split(rest))
    rest = next((part for part in parts if part.strip()), "")
    if "\\boxed" in rest:
        rest = _LATEX_FRACTION.sub(r"\1/\2", _LATEX_TEXT.sub(r"\1", rest))
    return _tidy(rest, text)


def _tidy(rest: str, text: str) -> str:
    return text if rest == text else " ".join(filter(None, rest.strip().split(" ")))


def _without_thoughts(text: str) -> str:
    kept: list[str] = []
    start, is_thinking = 0, False
    length = len(text.rstrip())
    for mark in _THOUGHTS.finditer(text):
        if mark["opens"]:
            kept += [] if is_thinking else [text[start : mark.start()]]
            is_thinking = True
        elif is_thinking:
            start, is_thinking = mark.end(), False
        elif mark["closes"]:
            # Chat templates open the thought in the prompt, so all before the mark is reasoning.
            is_stray = start > 0 and mark.end() == length
            kept, start = [*kept, text[start : mark.start()]] if is_stray else [], mark.end()
    return " ".join(kept if is_thinking else [*kept, text[start:]])


def _last_answer(text: str) -> str:
    """What the last answer marks hold. The closing one may be cut off."""
    answer, start = "", None
    for mark in _ANSWERS.finditer(text):
        if mark["closes"] and start is not None:
            answer = text[start : mark.start()].strip() or answer
        start = mark.end() if mark["opens"] else None
    return answer if start is None else text[start:].strip() or answer
