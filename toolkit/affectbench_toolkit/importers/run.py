"""An import from start to end."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from affectbench.reference import LABELS
from affectbench_toolkit.importers.declaration import PARTITION, Importer, Job
from affectbench_toolkit.importers.phases import Choice, assign
from affectbench_toolkit.importers.report import Report
from affectbench_toolkit.importers.writing import write


def run_import(
    importer: Importer,
    sources: Sequence[Path],
    options: Mapping[str, Any],
    choice: Choice,
    output: Path,
    *,
    overwrite: bool,
) -> str:
    """Import `sources` into `output`, and return the account for the terminal."""
    report = Report()
    found = importer.read(Job(sources, set(choice.partitions), report), **options)
    report.stop_on_problems()
    placed = [
        (phase, labels, rows)
        for labels in found
        if len(labels.rows)
        for phase, rows in assign(labels, choice, importer.subject, report).items()
    ]
    if not placed:
        raise report.failure("No usable row is left.")
    unused = [name for name in importer.partitions if name not in choice.partitions]
    if unused and any(PARTITION in labels.rows for labels in found):
        report.notes.append(f"Partitions left out: {', '.join(unused)}. See --phase.")
    # Named by its phases, so that importing another phase later keeps this report.
    phases = sorted({phase for phase, _, _ in placed})
    name = f"import-{importer.name}-{'-'.join(phases)}.csv"
    written = write(placed, {name: report.table()}, output, overwrite=overwrite)
    for track in dict.fromkeys(labels.track.name for _, labels, _ in placed):
        new = {output / phase for phase, labels, _ in placed if labels.track.name == track}
        for path in sorted(output.glob(f"*/{track}/{LABELS}")):
            if path.parents[1] not in new:
                report.notes.append(f"{path} is from before; `audit` shows if it shares items.")
    dropped = sum(remark.action == "dropped" for remark in report.remarks)
    total = f"{dropped:,} dropped, {len(report.remarks) - dropped:,} doubted: {output / name}"
    lines = [*report.notes, report.summary(), *(f"Wrote {line}" for line in written), total]
    return "\n".join(filter(None, lines))
