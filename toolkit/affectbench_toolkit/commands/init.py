"""`affectbench init`."""

from pathlib import Path

import click

from affectbench.declarations import BUILT_IN
from affectbench.declarations.catalogue import catalogue
from affectbench.declarations.resolver import (
    COMPETITION,
    SETTINGS,
    is_declaration,
    name_of,
    named_track,
)
from affectbench.files import atomic
from affectbench.files.yaml_file import near
from affectbench.track import Track
from affectbench_toolkit import options
from affectbench_toolkit.challenge.new import lay_out
from affectbench_toolkit.challenge.overlay import PARTS
from affectbench_toolkit.synthetic.demo import REFERENCE_DATA


class _WithCatalogue(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Built-in tracks"):
            tracks = catalogue().values()
            formatter.write_dl(
                [(t.name, t.title + " (second hand)" * bool(t.second_hand)) for t in tracks]
            )
            formatter.write_paragraph()
            formatter.write_text(
                "Second hand means that the files or the scores are not taken from the benchmark's "
                "own material. Check such a track against its rules."
            )


@click.command(cls=_WithCatalogue)
@click.argument("folder", metavar="DIR", type=options.NEW_FOLDER)
@click.option(
    "--track",
    "given",
    metavar="NAME_OR_FILE",
    multiple=True,
    help="A built-in track, or your own declaration (a YAML file). May be repeated. "
    "By default, the first seven below.",
)
def command(folder: Path, given: tuple[str, ...]) -> None:
    """Lay out an editable challenge in DIR, with demo labels. Nothing is overwritten."""
    tracks = _tracks(list(dict.fromkeys(given)))
    if not (atomic.finish(folder) and (folder / COMPETITION).exists()):
        names = sorted((COMPETITION, *PARTS, REFERENCE_DATA))
        if present := [name for name in names if (folder / name).exists()]:
            raise click.UsageError(
                f"{folder} already has {', '.join(present)}. Name a new folder. To add a track to "
                "a challenge, import its labels there; a declaration goes into its tracks/ first."
            )
        lay_out(folder, tracks)
    for track in tracks:
        for note in _notes(track):
            click.echo(f"Note: {note}", err=True)
    click.echo(
        f"Laid out {folder}. There, `affectbench bundle` builds a demo at once. For the real "
        "challenge:\n"
        "  1. Set the title and the dates in competition.yaml.\n"
        "  2. Read pages/, and say in pages/data.md how participants get the data.\n"
        "     `affectbench customize` brings in the other pages.\n"
        "  3. Put your labels into data/ with `affectbench import`.\n"
        "  4. Run `affectbench bundle --data data`."
    )


def _tracks(given: list[str]) -> list[Track]:
    for track in given:
        if is_declaration(track) and not Path(track).is_file():
            raise click.UsageError(f"--track: there is no file {track}.")
        if not is_declaration(track) and track not in BUILT_IN:
            raise click.UsageError(
                f"--track: there is no built-in track {track}.{near(track, BUILT_IN)} For your "
                "own, give its .yaml file."
            )
        if [name_of(other) for other in given].count(name_of(track)) > 1:
            raise click.UsageError(f"--track: two tracks are called {name_of(track)}. Rename one.")
    return [named_track(track) for track in given]


def _notes(track: Track) -> list[str]:
    notes = [f"{warning}." for warning in track.warnings]
    if track.second_hand:
        notes.append(f"{track.name} is second hand. {track.second_hand}")
    if (track.folder / SETTINGS).exists():
        notes.append(
            f"{track.folder / SETTINGS} was not copied. State its settings in competition.yaml, "
            "or keep it beside your labels."
        )
    return notes
