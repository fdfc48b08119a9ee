"""Know synthetic files by their content. `demo: true` stays when real labels replace them."""

import codecs
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

# The labels and examples of releases that noted no fingerprints. Another numpy may draw others.
_RELEASED = """
5dfa8d88253b5084 365004759f446f2c 622239165010a7a3 e808d213ea3a4c7c ee2a4712bdb4020a
9ae793189ae9f52e 1951fc514715955c 408294bbfd0f3983 28ecf2f3e5ca8f01 31fb24dadf8ddc1b
2072adfdace2c4ac 99e12aca3312915b 8926463cc5ee5dea c3f6c251eea45be8 283f6bac08e1548b
945972e4144c1abb dcd1b89084aba295 02daa4dbba7d30ec a3d319d104dcd647 e38c1e4b795bfeb2
27b8f0ec2a07471e 8d27a9d6271d5331 d5cbe10d9ec146b0
"""
_NOTE = "# Fingerprints of the synthetic files:"


def of(content: bytes) -> str:
    """It outlasts git's and editors' changes to line ends."""
    plain = content.removeprefix(codecs.BOM_UTF8)
    # Splitting a long file into lines is slow.
    if b"\r" in plain or not plain.endswith(b"\n"):
        plain = b"\n".join([*plain.splitlines(), b""])
    return hashlib.sha256(plain).hexdigest()[:16]


def note(contents: Iterable[bytes]) -> str:
    """A comment that vouches for these contents, even after their declaration has changed."""
    found = " ".join(map(of, contents))
    return f"{_NOTE} {found}\n" if found else ""


def noted(file: Path) -> set[str]:
    """Those in the file's `note`, if there is one."""
    text = file.read_text("utf-8", errors="replace") if file.is_file() else ""
    return {each for line in re.findall(f"{_NOTE}(.*)", text) for each in line.split()}


def is_known(path: Path, notes: Path) -> bool:
    """Whether a file is one that was released, or one that the file `notes` vouches for."""
    return of(path.read_bytes()) in {*_RELEASED.split(), *noted(notes)}
