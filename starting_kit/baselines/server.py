"""Get replies from an OpenAI-compatible server."""

import base64
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx
import openai
from PIL import Image

from affectbench.problems import printable
from affectbench.targets.reasoning import final_text
from baselines.console import InputError

# Not OPENAI_API_KEY, which would go to whichever server is named.
KEY = "AFFECTBENCH_API_KEY"
_RETRIES = 5


def _address(text: str) -> httpx.URL:
    """The client would take its own default for an empty one."""
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query):
            return url
    raise InputError(f"Give --server as in http://localhost:8000/v1, and any key in {KEY}.")


def _part(image: Image.Image) -> dict[str, Any]:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=95)
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


class Server:
    """One model on a server. It is asked one prompt at a time, at temperature 0."""

    BATCH, sees = 1, True

    def __init__(self, address: str, model: str | None, tokens: int, timeout: float) -> None:
        self.url, self._key = _address(address), os.environ.get(KEY, "").strip()
        if not model:
            raise InputError("With --server, give the name that it knows the model by as --model.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY} holds characters that no key has. Copy it again.")
        self._options = {"model": model, "max_tokens": tokens, "temperature": 0}
        self.recipe = str(self.url), model, str(tokens)
        # Neither a redirect nor a proxy for a local server may take a recording elsewhere.
        is_local = self.url.host in ("localhost", "::1", "0.0.0.0") or self.url.host[:4] == "127."
        self._client = openai.OpenAI(
            base_url=str(self.url),
            api_key=self._key or "none",
            # These would else come from the environment, which is meant for OpenAI's own server.
            default_headers={
                "Authorization": f"Bearer {self._key or 'none'}",
                "OpenAI-Organization": openai.omit,
                "OpenAI-Project": openai.omit,
            },
            timeout=timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    def reply(self, asked: Sequence[tuple[str, Sequence[Image.Image]]]) -> list[str]:
        """The answer to the prompt and its images; empty if the model gave none."""
        [(prompt, images)] = asked
        parts = [*map(_part, images), {"type": "text", "text": prompt}]
        messages = [{"role": "user", "content": parts if images else prompt}]
        try:
            reply = self._client.chat.completions.create(messages=messages, **self._options)
            choice = next(iter(reply.choices or ()), None)
            # A reply that was cut off may be all reasoning, with no mark that says so.
            if not choice or not choice.message or choice.finish_reason == "length":
                return [""]
            return [final_text(choice.message.content or "").strip()]
        # The client passes on whatever a server sends, such as a web page.
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            cause = "Its reply is not a chat completion"
            if isinstance(error, openai.AuthenticationError):
                cause = f"It refused the key in {KEY}"
            elif isinstance(error, openai.APIStatusError):
                said = error.response.text.replace(self._key or KEY, KEY)
                cause = f"It says {error.status_code}: {printable(said, 300)}"
            elif isinstance(error, openai.APIConnectionError):
                cause = "It cannot be reached, or needs a longer --timeout"
            raise InputError(
                f"{self.url} gave no answer. {cause}. The replies so far are kept, so the same "
                "command resumes."
            ) from None
