"""A subcommand of `affectbench import`, from its options to the written labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from affectbench.declarations.resolver import Challenge, current_challenge, find_challenge, tie
from affectbench.files import atomic
from affectbench.reference import LABELS
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.importers.marks import (
    DRAW,
    marked,
)
from affectbench_toolkit.importers.phase_choice import PhaseChoice, assign, choose, percentage
from affectbench_toolkit.importers.writing import Placed, write
from affectbench_toolkit.options import EXISTING, NEW_FOLDER


class Importer(click.Command):
    """Its function takes a `Job` and the importer's own options, and returns each track's rows.

    `partitions` are the corpus's, in lower case, each with its default phase, if it has one.
    If any name may be a partition, `partition_name` gives its one spelling.
    """

    name: str
    callback: Callable[..., Sequence[TrackRows]]

    def __init__(
        self,
        partitions: Mapping[str, str | None] | None = None,
        partition_name: Callable[[str], str] | None = None,
        **attributes: Any,
    ) -> None:
        super().__init__(**attributes)
        self.partitions, self.partition_name = partitions or {}, partition_name
        self.params += [
            click.Argument(
                ["sources"], metavar="SOURCE...", nargs=-1, required=True, type=EXISTING
            ),
            click.Option(
                ["--output"], type=NEW_FOLDER, required=True, help="The folder to write to."
            ),
            self._phase_option(),
            click.Option(
                ["--split"],
                metavar="PHASE=SHARE",
                multiple=True,
                help="Split a source without partitions by subject; repeat for each phase.",
            ),
            click.Option(
                ["--private"],
                metavar="PERCENT",
                type=percentage,
                help="Keep this share of the final phase's groups off the site. They decide the "
                "ranking.",
            ),
            click.Option(
                ["--seed"], default=0, show_default=True, help="The seed of --split and --private."
            ),
            click.Option(
                ["--overwrite"], is_flag=True, help="Replace labels that are already there."
            ),
        ]

    def _phase_option(self) -> click.Option:
        metavar, about = "PHASE", "The phase for a source without partitions."
        if self.partitions:
            defaults = ", ".join(f"{name}={to}" for name, to in self.partitions.items() if to)
            names = ", ".join(self.partitions) + ", or any other" * bool(self.partition_name)
            metavar = "[PARTITION=]PHASE"
            about = (
                f"Make a partition ({names}) a phase; repeat for each. "
                f"Default: {defaults}. A source without partitions takes PHASE alone."
            )
        return click.Option(["--phase"], metavar=metavar, multiple=True, help=about)

    def invoke(self, ctx: click.Context) -> None:
        """Import, and print the account."""
        click.echo(ctx.invoke(_run, self, **ctx.params))


def _run(
    importer: Importer,
    sources: Sequence[Path],
    output: Path,
    phase: Sequence[str],
    split: Sequence[str],
    private: float | None,
    seed: int,
    overwrite: bool,
    **options: Any,
) -> str:
    choice = choose(importer.name, importer.partitions, importer.partition_name, phase, split)
    choice = replace(choice, seed=seed, private=private)
    log = ImportLog()
    if atomic.finish(output):
        click.echo(f"Finished the interrupted import in {output}.")
    folders = [output / phase for phase in choice.phases]
    challenge = find_challenge(output) or current_challenge()
    job = Job(sources, set(choice.partitions), choice.by_partition, folders, challenge, log)
    found = importer.callback(job, **options)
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
    written = write(placed, {name: log.as_csv(), **draws}, output, overwrite=overwrite)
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
    found, draws = [], {}
    for phase, labels, rows in placed:
        track, folder = labels.track, f"{phase}/{labels.track.name}"
        draw = (choice.private, choice.seed) if choice.private and phase == final else None
        found.append((phase, labels, marked(track, rows, output / folder, draw, log)))
        if draw:
            draws[f"{folder}/{DRAW}"] = pd.DataFrame([draw], columns=["percent", "seed"])
    return found, draws
