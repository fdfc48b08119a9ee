"""Draw a logo for a track that has none: a sign of what it predicts, in a colour of its own."""

import io
import math
import zlib
from collections.abc import Sequence

from PIL import Image, ImageDraw

from affectbench.track import Track

_SIZE = 256
# Pillow does not smooth edges, so the logo is drawn larger and then reduced.
_ZOOM = 4
_COLOURS = ("#1d5fb0", "#0f766e", "#7c3aad", "#b4413c", "#2f7d32", "#a8326e", "#3f4fa3", "#9a5b13")
_WHITE, _YELLOW = "#ffffff", "#ffc857"

Stroke = tuple[str, int, Sequence[tuple[float, float]]]
"""A colour, a width and the points of a line. One point gives a dot."""


def _wave(middle: int, shift: float) -> list[tuple[float, float]]:
    return [(x, middle + 24 * math.sin(x / 20 + shift)) for x in range(50, 207, 2)]


_SIGNS: dict[str, list[Stroke]] = {
    "traces": [(_YELLOW, 11, _wave(104, 0.0)), (_WHITE, 11, _wave(154, 0.7))],
    "intervals": [
        (_WHITE, 9, [(50, 160), (206, 160)]),
        (_YELLOW, 26, [(74, 118), (104, 118)]),
        (_WHITE, 26, [(146, 118), (184, 118)]),
    ],
    "class": [
        (_WHITE, 28, [(82, 178), (82, 140)]),
        (_YELLOW, 28, [(128, 178), (128, 76)]),
        (_WHITE, 28, [(174, 178), (174, 118)]),
    ],
    "number": [
        (_YELLOW, 10, [(70, 186), (186, 70)]),
        *((_WHITE, 24, [point]) for point in ((74, 144), (124, 172), (122, 96), (180, 116))),
    ],
    "labels": [
        *((_WHITE, 13, [(124, y), (188, y)]) for y in (84, 128, 172)),
        *((_YELLOW, 11, [(68, y), (78, y + 10), (98, y - 12)]) for y in (84, 172)),
    ],
    "distribution": [
        (_WHITE if top > 80 else _YELLOW, 20, [(x, 176), (x, top)])
        for x, top in ((68, 160), (98, 122), (128, 78), (158, 112), (188, 150))
    ],
    "set": [
        (_YELLOW, 52, [(128, 88)]),
        *((_WHITE, 52, [point]) for point in ((90, 154), (166, 154))),
    ],
    "text": [
        *((_WHITE, 14, [(70, y), (186, y)]) for y in (92, 128)),
        (_YELLOW, 14, [(70, 164), (142, 164)]),
    ],
}


def draw_logo(track: Track) -> bytes:
    """A square PNG."""
    sign = next(iter(track.targets.values())).type if track.kind == "items" else track.kind
    background = _COLOURS[zlib.crc32(track.name.encode()) % len(_COLOURS)]
    image = Image.new("RGBA", (_SIZE * _ZOOM,) * 2)
    pen = ImageDraw.Draw(image)
    for colour, width, points in [(background, _SIZE, [(_SIZE / 2,) * 2]), *_SIGNS[sign]]:
        zoomed, radius = [(x * _ZOOM, y * _ZOOM) for x, y in points], width * _ZOOM / 2
        pen.line(zoomed, colour, width * _ZOOM)
        for x, y in zoomed:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
    image.reduce(_ZOOM).save(content := io.BytesIO(), "PNG")
    return content.getvalue()
