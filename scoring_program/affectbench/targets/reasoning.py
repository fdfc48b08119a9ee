"""Remove the markup in which a language model wraps its reasoning and its answer."""

import re

_THOUGHT = re.compile(r"^.*</think>|<think>.*$", re.DOTALL | re.IGNORECASE)
_ANSWER = re.compile(r"</?answer>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    """The answer alone."""
    return _ANSWER.sub(" ", _THOUGHT.sub("", text)).strip() if "<" in text else text
