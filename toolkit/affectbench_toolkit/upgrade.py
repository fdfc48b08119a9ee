"""Use today's programs in a challenge folder that the first release laid out.

`init` copies the baselines and the ingestion program into the folder, but they belong to one
version of affectbench, and a bundle always gets the installed version.
"""

import zlib
from collections.abc import Callable
from pathlib import Path

from affectbench_toolkit.folders import files_in, installed_challenge

BASELINES, INGESTION = "starting_kit/baselines", "ingestion_program"
# The CRC-32 of each file as it was released.
_RELEASED = {
    BASELINES: {
        "README.md": 0x368525E7,
        "__init__.py": 0x3164D643,
        "__main__.py": 0x9B2CFCD1,
        "acoustics.py": 0xDEBB5607,
        "classifier.py": 0x2406E462,
        "cli.py": 0x1D40CFEE,
        "code_entry.py": 0x42D07A88,
        "consensus.py": 0x44775007,
        "console.py": 0x27349E0B,
        "corpus.py": 0x2301D1A4,
        "emotiontalk_caption.py": 0x8FC8F03D,
        "emotiontalk_recognition.py": 0xCB63BCBE,
        "entry_model.py": 0xFCF55042,
        "face_motion.py": 0x13861CD7,
        "media.py": 0xF83F46D9,
        "megc_str.py": 0x37C24F2D,
        "megc_vqa.py": 0x08A3D9FC,
        "msp_conversation.py": 0xC859DCA2,
        "msp_podcast_attributes.py": 0xDD062BF3,
        "msp_podcast_categorical.py": 0xEEB8ACEE,
        "parameters.py": 0xB0677F60,
        "ridge.py": 0x20F518FD,
        "running.py": 0x7D9A3D43,
        "tuning.py": 0xB74284D3,
        "videos.py": 0x0D8542FA,
    },
    INGESTION: {
        "ingest.py": 0x116D9C8D,
        "metadata.yaml": 0xAAE4C9A2,
        "run_model.py": 0x46AD6630,
    },
}


def ingestion_files(folder: Path) -> dict[str, Path]:
    """The files of an ingestion program: today's, if `folder` has the released one unchanged."""
    files = files_in(folder)
    if _unchanged(files, INGESTION) == _RELEASED[INGESTION].keys():
        return files | _installed(INGESTION)
    return files


def baseline_files(folder: Path, warn: Callable[[str], None]) -> dict[str, Path]:
    """The files of the baselines. Released ones cannot import today's package, so they go."""
    files, today = files_in(folder), _installed(BASELINES)
    unchanged = _unchanged(files, BASELINES)
    outdated = {
        n for n in unchanged if n not in today or today[n].read_bytes() != files[n].read_bytes()
    }
    if not (today and any(name.endswith(".py") for name in outdated)):
        return files
    if edited := sorted(files.keys() & _RELEASED[BASELINES].keys() - unchanged):
        warn(
            f"{BASELINES} is from an earlier release and cannot run on this one, so the kit gets "
            f"today's baselines, without your changes to {', '.join(edited)}. To keep them, copy "
            "that folder from a new `affectbench init` and make your changes there."
        )
    return {name: path for name, path in files.items() if name not in _RELEASED[BASELINES]} | today


def _unchanged(files: dict[str, Path], part: str) -> set[str]:
    # git on Windows changes line ends.
    return {
        name
        for name, checksum in _RELEASED[part].items()
        if name in files
        and zlib.crc32(files[name].read_bytes().replace(b"\r\n", b"\n")) == checksum
    }


def _installed(part: str) -> dict[str, Path]:
    original = installed_challenge()
    return files_in(original / part) if original else {}
