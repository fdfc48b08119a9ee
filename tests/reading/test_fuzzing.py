"""Damaged files get scores or a message, and never a traceback."""

import contextlib
import math
import os
import random
import zipfile

import pytest

from affectbench import OrganizerError, Rejected
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels

pytestmark = pytest.mark.slow
ROUNDS = int(os.environ.get("AFFECTBENCH_FUZZ_ROUNDS", "60"))
PIECES = [
    *(bytes([byte]) for byte in b',;\t|"\n\r{}[]:\\-.e0 \x00\x0c\x1a\xff'),
    *(
        b"nan",
        b"1e999",
        b"9" * 400,
        b"null",
        b"True",
        b"\xef\xbb\xbf",
        b"\\ud800",
        b"\n\n",
        b",,,,",
    ),
    *(text.encode() for text in ("\u2028", "\xa0", "²", "٣", "语")),
]


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(rng.choice([min(60, len(data)), len(data)]) + 1)
        piece = rng.choice(PIECES)
        match rng.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + rng.randrange(40)]
            case 2:
                data[at:at] = data[rng.randrange(at + 1) : at]
            case 3:
                data[at:] = data[at:].replace(rng.choice([b",", b"\n", b'"', b"1"]), piece)
            case _:
                data[at : at + rng.randrange(2)] = piece
    return bytes(data)


@pytest.mark.parametrize("target", ["entry", "zip", "labels"])
@pytest.mark.parametrize("track", [built_in(name) for name in FIRST_SEVEN], ids=FIRST_SEVEN)
def test_no_traceback(track, target, bench):
    labels = demo_labels(track, size=3)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry)
    path, allowed = bench.entry / track.files_for()[0].name, (Rejected,)
    if target == "labels":
        path, allowed = bench.reference / track.name / "labels.csv", (Rejected, OrganizerError)
    elif target == "zip":
        path = bench.entry.with_suffix(".zip")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in bench.entry.iterdir():
                archive.writestr(
                    zipfile.ZipInfo(file.name), file.read_bytes(), zipfile.ZIP_DEFLATED
                )
        bench.entry = path
    clean, rng = path.read_bytes(), random.Random(track.name + target)
    for _ in range(ROUNDS if target == "entry" else ROUNDS // 3):
        path.write_bytes(damaged(clean, rng))
        with contextlib.suppress(*allowed):
            assert all(map(math.isfinite, bench.scores().values()))
