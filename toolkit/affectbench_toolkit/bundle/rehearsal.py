"""A stand-in for the site, made from a starting kit alone. It has no labels, like a blind phase."""

import ast
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import click

from affectbench.api.loading import load_manifests
from affectbench.files.zips import Files, under
from affectbench.neural.settings import MEDIA
from affectbench.reference import bundles
from affectbench.reference.phases import track_folders
from affectbench.worker import blind
from affectbench_toolkit.bundle.checks import STOCK_IMAGE
from affectbench_toolkit.bundle.contents import input_files, shared_modules
from affectbench_toolkit.bundle.dry_run import Stage
from affectbench_toolkit.bundle.kit import SITE, manifest_files

_STOCK = (
    *("numpy", "scipy", "pandas", "sklearn", "yaml", "matplotlib", "numba", "llvmlite", "Cython"),
    *("imutils", "joblib", "threadpoolctl", "PIL", "dateutil", "pytz", "six", "packaging"),
    *("setuptools", "pip"),
    # Those of `wheels.FOR_MODELS`.
    *("affectbench", "charset_normalizer", "regex", "tqdm"),
)
"""What a model can import on the stock image."""
_SCORING = (
    "command: python3 -c 'import pathlib, sys; from affectbench.worker.program import main; "
    "sys.exit(main(*map(pathlib.Path, sys.argv[1:])))' /app/input/res /app/input/ref /app/output"
)


def stage_of(
    kit: Path, phase_name: str | None, reference: Path | None, media: Path | None, folder: Path
) -> Stage:
    """Lay out a phase in `folder`, for its own manifests or for those of `reference`."""
    if kit.is_file():
        shutil.unpack_archive(kit, kit := folder / "kit", "zip")
    try:
        site = json.loads((kit / SITE).read_bytes())
    except (OSError, ValueError):
        raise click.UsageError(f"{kit} is no starting kit: it needs its own {SITE}.") from None
    phases = {name: Path(phase["folder"]) for name, phase in site["phases"].items()}
    phase = site["phases"][bundles.phase_named(phase_name or next(iter(phases)), phases, kit)]
    manifests = load_manifests(reference := reference or kit / phase["folder"])
    if not manifests.keys() <= {*site["tracks"]}:
        raise click.UsageError(f"--reference may have only the tracks {', '.join(site['tracks'])}.")

    shutil.copytree((kit / SITE).with_name("ingestion_program"), folder / "ingestion_program")
    files: Files = {
        **under("ingestion_program", shared_modules()),
        "scoring_program/metadata.yaml": _SCORING.encode(),
        f"reference_data/{blind.MARK}": b"{}",
    }
    for name, manifest in manifests.items():
        files |= under(f"reference_data/{name}", manifest_files(manifest))
    if site["code_entries"]:
        files |= under("input_data", input_files(manifests, phase["seconds"]))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())
    beside = track_folders(reference) if reference.is_dir() else {}
    for name in manifests if site["code_entries"] else ():
        own = [media / name, media] if media else [beside[name] / MEDIA] if beside else []
        if found := next(filter(Path.is_dir, own), None):
            (folder / "input_data" / name / MEDIA).symlink_to(found.resolve(), True)

    task = {part.name: part.name for part in folder.iterdir()}
    importable = ",".join(_STOCK) * (site["docker_image"] == STOCK_IMAGE)
    return Stage(folder, site, phase, task, {"AFFECTBENCH_IMPORTABLE": importable})


def note_on_imports(stage: Stage, entry: Path, *, has_failed: bool) -> str:
    """Name the libraries in an unpacked entry's code that the image lacks, or may lack."""
    image, imported = stage.competition["docker_image"], set()
    for path in entry.rglob("*.py"):
        with suppress(OSError, SyntaxError, ValueError, RecursionError):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    imported.add(node.module.partition(".")[0])
    own = {path.name.partition(".")[0] for path in entry.rglob("*")}
    names = imported - own - sys.stdlib_module_names - {"affectbench"}
    if image != STOCK_IMAGE and names:
        return (
            f"Check that the image {image} has what your code imports: {', '.join(sorted(names))}."
        )
    if has_failed and (names := names - {*_STOCK}):
        return (
            f"Your code has imports that the image {image} lacks: {', '.join(sorted(names))}. "
            "Do without those that it reaches, or put the packages beside model.py."
        )
    return ""
