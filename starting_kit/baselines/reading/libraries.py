"""OpenCV and soundfile, imported at their first use: a model of text runs without them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["cv2", "soundfile"]


class _Later:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, part: str) -> Any:
        return getattr(import_module(self._name), part)


if TYPE_CHECKING:
    import cv2
    import soundfile
else:
    cv2, soundfile = _Later("cv2"), _Later("soundfile")
