"""Hold a build's public files against its hidden labels."""

from collections.abc import Iterable
from pathlib import Path

from affectbench.zips import Files
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.labels import References, is_synthetic
from affectbench_toolkit.bundle.schema import Competition
from affectbench_toolkit.leaks import Secrets
from affectbench_toolkit.plan import Plan

_IF_NO_LEAK = (
    "If you mean to publish those labels, or a file matches them by chance, keep the file out of "
    "the bundle and link to it from pages/data.md. In a page, change the example."
)


def check_leaks(
    config: CompetitionFile,
    competition: Competition,
    references: References,
    bundles: Iterable[tuple[Plan, Files]],
) -> None:
    """Record in `config` each public file that gives hidden labels away."""
    public = (_to_search(plan, files) for plan, files in bundles)
    hidden = [r for phase in references.values() for r in phase.values() if not is_synthetic(r)]
    if not hidden:
        return
    secrets = Secrets(hidden)
    if leaks := [message for files in public for message in secrets.leaks(files)]:
        config.faults += [*leaks, _IF_NO_LEAK]
    config.notes += secrets.unsearched


def _to_search(plan: Plan, files: Files) -> Files:
    """Manifests, templates, examples and the like are made without a label, and not searched."""
    return {
        name: content
        for name, content in files.items()
        if name != plan.competition["image"]
        if isinstance(content, Path)
        or not name.startswith(("starting_kit/", "input_data/"))
        or ((plan.folder / name).exists() and not name.startswith("starting_kit/examples/"))
    }
