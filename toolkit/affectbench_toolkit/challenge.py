"""The challenge folder that comes with the package, and editable copies of it."""

import shutil
import tempfile
from pathlib import Path

from affectbench.errors import OrganizerError
from affectbench.reference import LABELS
from affectbench.tracks.declaration import Track
from affectbench_toolkit.folders import PARTS, installed_challenge

_IGNORED = """\
# Licensed labels never belong in git, and bundles hold them.
/data/
/dist/
# The gate's ledger holds e-mail addresses.
gate-*.sqlite*
"""


def demo_label_files(track: Track) -> list[Path]:
    """The track's synthetic label files that come with the package."""
    original = installed_challenge()
    files = original.glob(f"reference_data/*/{track.name}/{LABELS}") if original else ()
    return [file for file in files if _says_demo(file.with_name("settings.yaml"))]


def _says_demo(settings: Path) -> bool:
    return settings.is_file() and b"\ndemo: true" in settings.read_bytes()


def lay_out(folder: Path) -> None:
    """Copy the challenge into `folder`, which has none of its parts yet."""
    if not (original := installed_challenge()):
        raise OrganizerError(
            "this copy of affectbench, such as a starting kit's, has no challenge folder. "
            "Install it from its repository."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as name:
        draft = Path(name)
        for part in PARTS:
            (draft / part).parent.mkdir(exist_ok=True)
            if (original / part).is_file():
                shutil.copyfile(original / part, draft / part)
            else:
                litter = shutil.ignore_patterns("__pycache__", ".*")
                shutil.copytree(original / part, draft / part, False, litter, shutil.copyfile)
        for path in sorted(draft.iterdir()):
            path.rename(folder / path.name)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(_IGNORED, encoding="utf-8")
