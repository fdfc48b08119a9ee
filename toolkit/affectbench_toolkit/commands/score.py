"""`affectbench score`."""

from contextlib import suppress
from pathlib import Path

import click
from jinja2 import FileSystemBytecodeCache

from affectbench import Result, load, score
from affectbench.api.loading import is_demo
from affectbench.errors import NoReference
from affectbench.files import atomic, git, ownership
from affectbench.problems import describe
from affectbench.track import OVERALL
from affectbench.worker.outputs import OUTCOME, REPORT, check_own, clear, record, reporting_failure
from affectbench.worker.report import COVERS, environment, preparing, result_page
from affectbench_toolkit import options

MISTAKES = "mistakes.csv"


@click.command()
@click.argument("entry", type=options.EXISTING)
@options.reference
@options.phase
@options.track
@options.output
@click.option(
    "--diagnostics",
    is_flag=True,
    help="Show where the entry fails, and list its mistakes. That shows labels: keep it private.",
)
def command(
    entry: Path,
    reference: Path,
    phase: str | None,
    track: str | None,
    output: Path,
    diagnostics: bool,
) -> None:
    """Score ENTRY (a zip, a folder or a file) against the labels."""
    check_own(output, "affectbench score")
    listing = output / MISTAKES
    ownership.check([listing] * diagnostics, _is_listing, "affectbench score")
    # Whoever tracks plain scores has chosen to. Only diagnostics show labels.
    git.check_untracked([output / REPORT, listing] * diagnostics)
    if listing.is_file() and _is_listing(listing):
        listing.unlink()
    # Compiling the report's templates is a tenth of a short run, so Jinja keeps them if it can.
    with suppress(OSError, RuntimeError):
        environment().bytecode_cache = FileSystemBytecodeCache()
    try:
        with reporting_failure(output):
            references = load(reference, track=track, phase=phase)
    except NoReference:
        # That page would tell the user to write to the organizers.
        clear(output)
        raise
    with reporting_failure(output, demo=is_demo(references)), preparing(references.values()):
        result = score(entry, references)
    git.ignore(output, [*OUTCOME, *[MISTAKES] * diagnostics])
    if diagnostics:
        from affectbench_toolkit.analysis.diagnostics import MOST_MISTAKES, mistakes_file, page

        text, count = mistakes_file(result)
        atomic.write(listing, text)
    record(result, output, page if diagnostics else result_page)
    if result.warnings:
        click.echo(describe(result.warnings), err=True)
    click.echo(_summary(result))
    click.echo(f"All scores: {output / REPORT}")
    if diagnostics:
        cut = f"the worst {MOST_MISTAKES:,} of " * (count > MOST_MISTAKES)
        click.echo(f"Mistakes ({cut}{count:,}): {listing}")
        click.echo("With diagnostics, that page shows labels, like the list. Do not publish them.")


def _is_listing(path: Path) -> bool:
    return ownership.starts_with(path, r"track,.*,group,target,truth,prediction,error\r?\n")


def _summary(result: Result) -> str:
    keys = {name: t.reference.track.headline.key for name, t in result.tracks.items()}
    lines = ["DEMO: synthetic labels, so these are not real results."] if result.demo else []
    keys |= {"": OVERALL} if OVERALL in result.scores else {}
    for name, key in keys.items():
        span = result.intervals.get(key)
        spread = f"  (95%: {span[0]:.4f} to {span[1]:.4f})" if span else ""
        lines.append(f"{name:<25} {key:<14} {result.scores[key]:7.4f}{spread}")
    lines += [f"{name}: {COVERS[side]}" for name, side in result.rows.items()]
    return "\n".join(lines)
