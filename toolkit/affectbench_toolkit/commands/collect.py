"""`affectbench collect`: download each team's final entry from a Codabench site."""

from pathlib import Path

import click

from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench.problems import printable
from affectbench_toolkit import options
from affectbench_toolkit.terminal import warn


@click.command("collect")
@options.competition
@options.server
@click.option("--output", required=True, type=options.NEW_FOLDER, help="A new or empty folder.")
@click.option("--phase", "phase_name", metavar="NAME", help="[default: the latest that has begun]")
@click.option("--track", metavar="NAME", help="Take each team's last entry with this track.")
@click.option("--merge-accounts", is_flag=True, help="Treat accounts with one name as one team.")
@options.ledger(exists=True)
def command(
    competition: int,
    server: str,
    output: Path,
    phase_name: str | None,
    track: str | None,
    merge_accounts: bool,
    ledger_path: Path,
) -> None:
    """Download each team's final entry, ready for `rank`."""
    from affectbench_toolkit.codabench import client, site
    from affectbench_toolkit.codabench.entries import collecting, counting, entered, ledger
    from affectbench_toolkit.results.ranking.index import INDEX

    if atomic.finish(output):
        click.echo(f"An interrupted `collect` is now complete: see {output / INDEX}.")
        return
    # An old zip among the new would be ranked.
    if any(not path.name.startswith(".") for path in output.glob("*")):
        raise OrganizerError(f"{output} is not empty. Name a new or empty folder.")
    with client.Client(server, competition) as api:
        found = site.competition(api, site.Competition)
        tracks = entered.Tracks(api, found)
        if track and track not in tracks.names:
            listed = ", ".join(sorted(tracks.names)) or "none"
            raise click.BadParameter(
                f"this competition's tracks are: {listed}.", param_hint="--track"
            )
        phase = collecting.pick_phase(found.phases, phase_name, api.clock)
        records = ledger.read(ledger_path, api)
        if not ledger_path.exists() and not found.auto_run_submissions:
            warn(f"There is no ledger at {ledger_path}, so team names are as the site shows them.")

        entries = site.entries(api).values()
        scored = counting.Counting(api, phase, records, warn).scored(entries)
        chosen = collecting.finals(scored, tracks, track, merge_accounts)
        about = f"phase '{printable(phase.name)}'"
        if not chosen:
            lacking = f"scored entry for {track}" if track else "scored entry"
            raise OrganizerError(f"{about} has no {lacking}. --phase chooses another phase.")
        rows = collecting.fetch_all(chosen, output)

    for row in rows:
        click.echo(f"{output / row.file}  (entry {row.entry}, from {row.account})")
    click.echo(f"Teams in {about}: {len(rows)}. They are listed in {output / INDEX}.")
    if phase.end and not phase.is_over(api.clock):
        warn(f"The phase is open until {site.utc(phase.end)}, so these may not be final.")
