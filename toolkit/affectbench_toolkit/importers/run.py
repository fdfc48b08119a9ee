"""An import from start to end."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from affectbench import atomic
from affectbench.reference import LABELS
from affectbench.resolver import current_challenge, find_challenge
from affectbench_toolkit.importers.importer import PARTITION, Importer, Job
from affectbench_toolkit.importers.phase_choice import PhaseChoice, assign
from affectbench_toolkit.importers.report import Report
from affectbench_toolkit.importers.writing import write


def run_import(
    importer: Importer,
    sources: Sequence[Path],
    options: Mapping[str, Any],
    choice: PhaseChoice,
    output: Path,
    *,
    overwrite: bool,
) -> str:
    """Import `sources` into `output`, and return the account for the terminal."""
    report = Report()
    if atomic.finish(output):
        click.echo(f"Finished the interrupted import in {output}.")
    folders = [output / phase for phase in choice.phases]
    challenge = find_challenge(output) or current_challenge()
    job = Job(sources, set(choice.partitions), choice.by_partition, folders, challenge, report)
    found = importer.read(job, **options)
    report.stop_on_problems()
    if challenge:
        declared = challenge.declarations
        found = [replace(t, declaration=t.declaration or declared.get(t.track.name)) for t in found]
    placed = [
        (phase, labels, rows)
        for labels in found
        if len(labels.rows)
        for phase, rows in assign(labels, choice, report).items()
    ]
    if not placed:
        raise report.failure("No usable row is left.")
    unused = [name for name in importer.partitions if name not in choice.partitions]
    if unused and not importer.partition_name and any(PARTITION in labels.rows for labels in found):
        report.notes.append(f"Partitions left out: {', '.join(unused)}. See --phase.")
    # Named by its phases, so that importing another phase later keeps this report.
    phases = sorted({phase for phase, _, _ in placed})
    tracks = list(dict.fromkeys(labels.track.name for _, labels, _ in placed))
    corpus = tracks[0] if importer.partition_name else importer.name
    name = f"import-{corpus}-{'-'.join(phases)}.csv"
    written = write(placed, {name: report.table()}, output, overwrite=overwrite)
    for track in tracks:
        new = {output / phase for phase, labels, _ in placed if labels.track.name == track}
        for path in sorted(output.glob(f"*/{track}/{LABELS}")):
            if path.parents[1] not in new:
                report.notes.append(f"{path} is from before; `audit` shows if it shares items.")
    dropped = sum(remark.action == "dropped" for remark in report.remarks)
    total = f"{dropped:,} dropped, {len(report.remarks) - dropped:,} doubted: {output / name}"
    lines = [*dict.fromkeys(report.notes), report.summary(), *written, total]
    return "\n".join(filter(None, lines))
