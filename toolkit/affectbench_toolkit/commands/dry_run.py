"""`affectbench dry-run`."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from affectbench import OrganizerError, Rejected
from affectbench.api.loading import is_demo, load_manifests
from affectbench.files import atomic, git, ownership
from affectbench.problems import printable
from affectbench.worker import blind, outputs
from affectbench_toolkit import options
from affectbench_toolkit.bundle.dry_run import WORKERS, Outcome, Stage, ranked, submit, unpack
from affectbench_toolkit.bundle.kit import SITE
from affectbench_toolkit.bundle.rehearsal import note_on_imports, stage_of


@click.command()
@click.argument("bundle", metavar="BUNDLE|KIT", type=options.EXISTING)
@click.argument("entries", metavar="ENTRY...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--phase", help="The phase's name. By default, the first.")
@click.option("--worker", type=click.Choice(WORKERS), help="Imitate only this one, not both.")
@click.option("--output", type=options.NEW_FOLDER, help="Keep the scores and the report here.")
@click.option("--reference", type=options.FOLDER, help="With a kit: manifests in place of its own.")
@click.option("--media", type=options.FOLDER, help="With a kit: the recordings for a code entry.")
def command(
    bundle: Path,
    entries: tuple[Path, ...],
    phase: str | None,
    worker: str | None,
    output: Path | None,
    reference: Path | None,
    media: Path | None,
) -> None:
    """Run BUNDLE's programs on each ENTRY as Codabench would, and print the leaderboard.

    A starting KIT has no labels, so there it tells only whether the site would accept the entry.
    This is not a sandbox for strangers' code: a code entry runs with your rights.
    """
    is_kit = bundle.is_dir() or any(m.filename == SITE for m in ownership.zipped(bundle))
    if (reference or media) and not is_kit:
        raise click.UsageError("--reference and --media go with a kit. A bundle has its own.")
    if output and len(entries) > 1:
        raise click.UsageError("--output takes the outcome of one entry.")
    if output:
        outputs.check_own(output, "affectbench dry-run")
        outputs.clear(output)
    click.echo("A dry run is not a sandbox: run only bundles and code entries that you trust.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        site = Path(scratch, "bundle")
        stage = (
            stage_of(bundle, phase, reference, media, site)
            if is_kit
            else unpack(bundle, phase, site)
        )
        workers = (worker,) if worker else WORKERS
        outcomes = [
            _submit(stage, entry, workers, Path(scratch, str(at)))
            for at, entry in enumerate(entries)
        ]
        for at, outcome in enumerate(outcomes) if is_kit and "input_data" in stage.task else ():
            code = Path(scratch, str(at), workers[0], "entry")
            if note := note_on_imports(stage, code, has_failed=bool(outcome.exit_code)):
                click.echo(note, err=True)
        if output:
            _keep(outcomes[0].output, output)
        scored = [(e, o.scores) for e, o in zip(entries, outcomes, strict=True) if not o.exit_code]
        if scored and not is_kit:
            _print_board(stage, scored)
    if codes := {outcome.exit_code for outcome in outcomes} - {0}:
        is_rejection = codes == {Rejected.exit_code}
        raise click.exceptions.Exit((Rejected if is_rejection else OrganizerError).exit_code)


def _keep(written: Path, output: Path) -> None:
    if (written / outputs.DETAILS).exists():
        git.ignore(output, outputs.OUTCOME)
    for name in reversed(outputs.OUTCOME):
        if (written / name).is_file():
            atomic.write(output / name, (written / name).read_bytes())


def _submit(stage: Stage, entry: Path, workers: tuple[str, ...], folder: Path) -> Outcome:
    """The outcome on the first worker that fails the entry, or else on the first."""
    # Two runs of a model would compete for memory and time.
    with ThreadPoolExecutor(1 if "input_data" in stage.task else len(workers)) as pool:
        outcomes = list(pool.map(lambda w: submit(stage, entry, w, folder / w), workers))
    shown = max(outcomes, key=lambda outcome: bool(outcome.exit_code))
    log = shown.ingestion_log + shown.scoring_log
    # Only a kit's stage has an environment. Its lack of labels says nothing of the real phase.
    click.echo(log.replace(blind.NOTE, "") if stage.environment else log, nl=False, err=True)
    for worker, outcome in zip(workers, outcomes, strict=True):
        status = "Failed" if outcome.exit_code else "Finished"
        click.echo(f"{printable(entry)} on the {worker} worker: {status}")
    if not shown.exit_code and any(outcome.scores != shown.scores for outcome in outcomes):
        click.echo("Warning: the two runs gave different scores. Is the model seeded?", err=True)
    return shown


def _print_board(stage: Stage, scored: list[tuple[Path, dict[str, float]]]) -> None:
    """The leaderboard on its side, so that twenty columns fit a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    reference = stage.folder / stage.task["reference_data"]
    manifests = load_manifests(reference)
    owners = {s.key: name for name, m in manifests.items() for s in m.track.all_scores()}
    board = stage.competition["leaderboards"][0]
    order = [scored[at] for at in ranked(board, [scores for _, scores in scored])]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Track", overflow="fold")
    table.add_column("Leaderboard column", overflow="fold")
    for rank, (entry, _) in enumerate(order, 1):
        table.add_column(
            f"{rank}. {printable(entry.resolve().name)}", justify="right", overflow="fold"
        )
    for column in (column for column in board["columns"] if not column.get("hidden")):
        key, digits = column["key"], column["precision"]
        cells = (f"{scores[key]:z.{digits}f}" if key in scores else "" for _, scores in order)
        table.add_row(owners.get(key, ""), column["title"], *cells)
    click.echo(f"\n{stage.competition['title']}, phase {stage.phase['name']}")
    if (reference / blind.MARK).exists():
        click.echo(
            "This phase is blind: the site has no labels, and stores these placeholders for an "
            "accepted entry.\n`affectbench post` replaces them with the scores, which "
            "`affectbench score` shows on your labels."
        )
    elif is_demo(manifests):
        click.echo("The labels are synthetic, so these are not real results.")
    Console(markup=False, emoji=False, highlight=False).print(table)
