"""Our own package as a wheel, made from the installed files.

affectbench is on no package index, and the kit must hold the very code that the server runs.
"""

import base64
import hashlib
import io
from functools import cache
from importlib import metadata
from pathlib import Path

import affectbench
import affectbench_toolkit
from affectbench.files import zips
from affectbench.files.walking import files_in

WHEEL = f"affectbench-{affectbench.__version__}-py3-none-any.whl"
_INFO = f"affectbench-{affectbench.__version__}.dist-info"
_FIELDS = ("Summary", "Requires-Python", "Provides-Extra", "Requires-Dist")


@cache
def wheel() -> bytes:
    """The wheel. The same sources give the same bytes, however they were installed."""
    files = {
        f"{package.__name__}/{name}": path.read_bytes()
        for package in (affectbench, affectbench_toolkit)
        for name, path in sorted(files_in(Path(package.__path__[0])).items())
    }
    files |= {f"{_INFO}/{name}": text.encode() for name, text in _dist_info().items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    zips.write(buffer, files)
    return buffer.getvalue()


def _dist_info() -> dict[str, str]:
    installed = metadata.distribution("affectbench")
    fields = [
        "Metadata-Version: 2.1",
        "Name: affectbench",
        f"Version: {affectbench.__version__}",
        *(f"{key}: {value}" for key in _FIELDS for value in installed.metadata.get_all(key, [])),
    ]
    return {
        "METADATA": "\n".join(fields) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
