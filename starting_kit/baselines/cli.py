"""One command line for every baseline."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from affectbench import OrganizerError, Rejected
from affectbench.entry import check_entry
from affectbench.problems import describe
from affectbench.reference import load_manifests
from affectbench.tracks import all_tracks
from affectbench_toolkit import options

_LIBRARIES = ("cv2", "sklearn", "soundfile", "tqdm")
_TRACKS = [name for name, t in all_tracks().items() if find_spec(f"baselines.{t.module}")]
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)

_trained = click.argument("trained", metavar="MODEL.npz...", nargs=-1, required=True, type=_FILE)
_media = click.option(
    "--media",
    type=options.FOLDER,
    multiple=True,
    help="A folder with recordings, searched as well as <track>/media/. May be repeated.",
)


class _Failure(click.ClickException):
    exit_code = 2


class _Baselines(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if missing := [name for name in _LIBRARIES if not find_spec(name)]:
            raise _Failure(
                f"The baselines need {', '.join(missing)}. "
                "Install affectbench with its `baselines` extra, as the README shows."
            )
        from baselines.console import InputError

        try:
            return super().invoke(ctx)
        except (Rejected, OrganizerError) as failure:
            click.echo(str(failure), err=True)
            ctx.exit(failure.exit_code)
        except (InputError, OSError) as error:
            raise _Failure(str(error)) from error


@click.group(cls=_Baselines, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Train a baseline, then write its predictions or pack it as a code entry."""


def _require_suffix(output: Path, suffix: str) -> None:
    if output.suffix.lower() != suffix:
        raise click.UsageError(f"--output must end in {suffix}.")


@main.command()
@click.argument("name", metavar="TRACK", type=click.Choice(_TRACKS))
@click.option(
    "--data",
    type=options.FOLDER,
    required=True,
    help="The training data: a folder with <track>/labels.csv and <track>/media/.",
)
@click.option(
    "--validation",
    type=options.FOLDER,
    help="Another such folder, to tune on. Without it, tuning cross-validates on --data.",
)
@_media
@click.option("--with", "chosen", metavar="OPTION", multiple=True, help="Switch on an option.")
@click.option("--output", type=_NEW_FILE, required=True, help="The .npz file to write.")
def train(
    name: str,
    data: Path,
    validation: Path | None,
    media: tuple[Path, ...],
    chosen: tuple[str, ...],
    output: Path,
) -> None:
    """Train TRACK's baseline."""
    from baselines import parameters
    from baselines.corpus import training_corpus
    from baselines.running import baseline

    _require_suffix(output, ".npz")
    track = all_tracks()[name]
    known = getattr(baseline(track), "OPTIONS", {})
    if unknown := [option for option in chosen if option not in known]:
        offered = "".join(f"\n  {option}: {about}" for option, about in known.items()) or " none."
        raise click.UsageError(f"{name} has no option {unknown[0]!r}. Options:{offered}")
    corpus = training_corpus(track, data, validation, media, chosen)
    # Fail now, not after hours of training, if the folder cannot be made.
    output.parent.mkdir(parents=True, exist_ok=True)
    parameters.save(output, track, baseline(track).train(corpus))
    click.echo(f"Wrote {output}.")


@main.command()
@_trained
@options.reference
@_media
@options.output
def predict(
    trained: tuple[Path, ...], reference: Path, media: tuple[Path, ...], output: Path
) -> None:
    """Predict the items of a phase's manifests, and check the files as the server will."""
    from baselines import parameters
    from baselines.running import write_predictions

    written = []
    for track, learned in parameters.load_each(trained).values():
        written += write_predictions(track, learned, reference, output, media)
    if warnings := check_entry(written, load_manifests(reference)).warnings:
        click.echo(describe(warnings), err=True)
    click.echo(f"Wrote a valid entry: {', '.join(map(str, written))}.")


@main.command("code-entry")
@_trained
@click.option("--output", type=_NEW_FILE, required=True, help="The zip to write.")
def code_entry(trained: tuple[Path, ...], output: Path) -> None:
    """Pack trained baselines, one a track, as a zip that the server runs."""
    from baselines.code_entry import write_code_entry

    _require_suffix(output, ".zip")
    click.echo(f"Wrote {output}, a code entry for {', '.join(write_code_entry(trained, output))}.")


@main.command()
@click.argument("names", metavar="[TRACK]...", nargs=-1, type=click.Choice(_TRACKS))
@click.option(
    "--labels",
    type=options.FOLDER,
    help="A phase's folder of demo labels, such as the kit's, to serve as the test set.",
)
@options.output
def demo(names: tuple[str, ...], labels: Path | None, output: Path) -> None:
    """Write synthetic labels and media with a planted signal, to train/ and test/."""
    from affectbench_toolkit.demo_media import write_demo

    for name in write_demo([all_tracks()[name] for name in names or _TRACKS], output, labels):
        click.echo(f"Wrote synthetic labels and media for {name} to {output}.")
