"""`affectbench customize`."""

from pathlib import Path

import click

from affectbench.files import atomic
from affectbench.files.yaml_file import near
from affectbench_toolkit.bundle.competition_file import CompetitionFile
from affectbench_toolkit.bundle.pages import TRACK_PAGE
from affectbench_toolkit.challenge.overlay import Overlay, defaults


@click.command()
@click.argument("names", metavar="[FILE]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Copy default files, such as pages/faq.md, into this challenge folder for you to edit.

    Bundles then get your copy. Nothing that you have edited is overwritten. Without FILE, it lists
    the default files.
    """
    config = CompetitionFile(Path())
    offered = {f"pages/{name}.md": defaults()[TRACK_PAGE] for name in config.track_names}
    offered |= defaults()
    offered |= {f"pages/{name}.md": defaults()[TRACK_PAGE] for name in config.declarations}
    if not names:
        return click.echo("\n".join(sorted(offered)))
    overlay = Overlay(config.folder, omitted=())
    copies: dict[str, bytes] = {}
    for name in (Path(name).as_posix() for name in names):
        if name not in offered:
            raise click.UsageError(f"there is no default file {name}.{near(name, offered)}")
        copies[name] = offered[name].read_bytes()
        own = overlay.file(name)
        for path in (Path(name), own) if own and own != defaults().get(name) else (Path(name),):
            is_edited = path.as_posix() not in overlay.migration.unedited
            if path.exists() and is_edited and path.read_bytes() != copies[name]:
                raise click.UsageError(
                    f"{path} is your own, so nothing was copied. Edit it, or move it away first."
                )
    with atomic.replacing_files(config.folder, "affectbench customize", private=False) as draft:
        for name, content in copies.items():
            atomic.write(draft / name, content)
    click.echo(f"Copied {', '.join(copies)}. Edit, then run `affectbench bundle`.")
