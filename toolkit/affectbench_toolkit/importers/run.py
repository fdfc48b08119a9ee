"""An import from start to end."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from affectbench import atomic
from affectbench.reference import LABELS
from affectbench.resolver import Challenge, current_challenge, find_challenge, tie
from affectbench_toolkit.importers.earlier import earlier_marks, without_idle_columns
from affectbench_toolkit.importers.importer import PARTITION, Importer, Job
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.importers.phase_choice import PhaseChoice, assign
from affectbench_toolkit.importers.private_share import DRAW, draw_table, with_private_rows
from affectbench_toolkit.importers.writing import Placed, write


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
    log = ImportLog()
    if atomic.finish(output):
        click.echo(f"Finished the interrupted import in {output}.")
    folders = [output / phase for phase in choice.phases]
    challenge = find_challenge(output) or current_challenge()
    job = Job(sources, set(choice.partitions), choice.by_partition, folders, challenge, log)
    found = importer.read(job, **options)
    log.stop_on_problems()
    if challenge:
        declared = challenge.declarations
        found = [replace(t, declaration=t.declaration or declared.get(t.track.name)) for t in found]
    placed: Placed = [
        (phase, labels, rows)
        for labels in found
        if len(labels.rows)
        for phase, rows in assign(labels, choice, log).items()
    ]
    if not placed:
        raise log.failure("No usable row is left.")
    placed, draws = _marked(placed, choice, challenge, output, log)
    unused = [name for name in importer.partitions if name not in choice.partitions]
    if unused and not importer.partition_name and any(PARTITION in labels.rows for labels in found):
        log.notes.append(f"Partitions left out: {', '.join(unused)}. See --phase.")
    # Named by its phases, so that importing another phase later keeps this report.
    phases = sorted({phase for phase, _, _ in placed})
    tracks = list(dict.fromkeys(labels.track.name for _, labels, _ in placed))
    corpus = tracks[0] if importer.partition_name else importer.name
    name = f"import-{corpus}-{'-'.join(phases)}.csv"
    written = write(placed, {name: log.table(), **draws}, output, overwrite=overwrite)
    for phase in phases:
        tie(output / phase, find_challenge(output / phase), replace_other=False)
    for track in tracks:
        new = {output / phase for phase, labels, _ in placed if labels.track.name == track}
        for path in sorted(output.glob(f"*/{track}/{LABELS}")):
            if path.parents[1] not in new:
                log.notes.append(f"{path} is from before; `audit` shows if it shares items.")
    dropped = sum(record.action == "dropped" for record in log.records)
    total = f"{dropped:,} dropped, {len(log.records) - dropped:,} doubted: {output / name}"
    lines = [*dict.fromkeys(log.notes), log.summary(), *written, total]
    return "\n".join(filter(None, lines))


def _marked(
    placed: Placed, choice: PhaseChoice, challenge: Challenge | None, output: Path, log: ImportLog
) -> tuple[Placed, dict[str, pd.DataFrame]]:
    """With the columns `private` and `scored` as they are written, and the draws by file name."""
    final = choice.final_phase(challenge) if choice.private else None
    if final and all(phase != final for phase, _, _ in placed):
        raise log.failure(f"--private is for the phase {final}, and no row goes there.")
    marked = []
    draws: dict[str, pd.DataFrame] = {}
    for phase, labels, rows in placed:
        track, folder = labels.track, output / phase / labels.track.name
        draw = (choice.private, choice.seed) if choice.private and phase == final else None
        earlier = earlier_marks(track, folder)
        with_marks = with_private_rows(track, rows, earlier, folder, draw, log)
        marked.append((phase, labels, without_idle_columns(track, with_marks, earlier)))
        draws |= {f"{phase}/{track.name}/{DRAW}": draw_table(draw)} if draw else {}
    return marked, draws
