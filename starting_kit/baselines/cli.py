"""The command line."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from affectbench import OrganizerError, Rejected
from affectbench.api.loading import load_manifests
from affectbench.declarations import BUILT_IN
from affectbench.declarations.catalogue import FIRST_SEVEN
from affectbench.declarations.resolver import TRACK, current_challenge, is_declaration, named_track
from affectbench.entries.checking import check_entry
from affectbench.entries.entry_files import render
from affectbench.errors import NoReference
from affectbench.files.yaml_file import near
from affectbench.problems import describe, printable
from affectbench.reference.phases import phase_tracks
from affectbench.track import Track
from affectbench_toolkit import options
from baselines import CHAT_MODEL, VISION_MODEL

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_MODALITY = click.Choice(["audio", "image", "text", "video"])

_track = click.argument("name", metavar="TRACK")
_trained = click.argument("trained", metavar="MODEL.npz...", nargs=-1, required=True, type=_FILE)
_data = click.option(
    "--data",
    type=options.FOLDER,
    required=True,
    help="The training data: a folder with <track>/labels.csv and <track>/media/.",
)
_reference = click.option(
    "--reference",
    type=options.FOLDER,
    required=True,
    help="One phase's folder, with <track>/manifest.csv or <track>/labels.csv.",
)
_media = click.option(
    "--media",
    type=options.FOLDER,
    multiple=True,
    help="A folder with recordings, searched as well as <track>/media/. May be repeated.",
)
_features = click.option(
    "--features",
    "folders",
    type=options.FOLDER,
    multiple=True,
    help="A folder with your own features, as <id>.npy. May be repeated.",
)


def _encoder_options(command: Callable[..., None]) -> Callable[..., None]:
    """The arguments of `encoders.choose`."""
    for option in (
        click.option(
            "--feature-rate",
            type=click.FloatRange(0, 100_000, min_open=True),
            metavar="HZ",
            help="With --features, for traces: the rows per second of your arrays.",
        ),
        _features,
        click.option(
            "--encoder",
            "models",
            metavar="NAME",
            multiple=True,
            help="A transformers model or its folder, for speech, text or images. May be repeated.",
        ),
        click.option(
            "--with",
            "modalities",
            type=_MODALITY,
            multiple=True,
            help="Also use the built-in encoder of this modality. May be repeated.",
        ),
        click.option(
            "--only",
            type=_MODALITY,
            help="Use the built-in encoder of this modality, in place of the track's first.",
        ),
    ):
        command = option(command)
    return command


class _Baselines(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            from baselines.console import InputError

            try:
                return super().invoke(ctx)
            except (Rejected, OrganizerError, InputError, OSError) as failure:
                click.echo(str(failure), err=True)
                # Here the folders are the user's own, so a wrong one is wrong usage.
                ctx.exit(2 if type(failure) is NoReference else getattr(failure, "exit_code", 2))
        except ModuleNotFoundError as missing:
            raise click.UsageError(
                f"The baselines need {missing.name}. "
                "Install affectbench with its `baselines` extra, as baselines/README.md shows."
            ) from None


@click.group(cls=_Baselines, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Train a baseline, then write its predictions or pack it as a code entry.

    A TRACK is the name of its folder in --data or --reference.
    """


def _require_suffix(output: Path, suffix: str) -> None:
    if output.suffix.lower() != suffix:
        raise click.UsageError(f"--output must end in {suffix}.")


def _track_named(name: str) -> Track:
    """A track without labels. In a kit, its declaration lies in each phase's folder."""
    in_kit = {path.parent.name: path for path in sorted(Path().glob(f"*/*/{TRACK}"), reverse=True)}
    challenge = current_challenge()
    known = dict.fromkeys([*in_kit, *(challenge.declarations if challenge else ()), *BUILT_IN])
    if name not in known and not is_declaration(name):
        raise click.UsageError(f"There is no track {printable(name)}.{near(name, known)}")
    return named_track(in_kit.get(name, name), challenge)


def _write_checked(files: dict[str, bytes], output: Path, reference: Path) -> None:
    from baselines.running import write

    written = write(files, output)
    if warnings := check_entry(written, load_manifests(reference)).warnings:
        click.echo(describe(warnings), err=True)
    click.echo(f"Wrote a valid entry: {', '.join(map(str, written))}.")
    if output.suffix.lower() == ".zip":
        click.echo(f"Warning: {output} is a folder. `affectbench pack` makes the zip.", err=True)


@main.command()
@_track
@_data
@click.option(
    "--validation",
    type=options.FOLDER,
    help="Another such folder, to tune on. Without it, tuning cross-validates on --data.",
)
@_media
@_encoder_options
@click.option("--output", type=_NEW_FILE, required=True, help="The .npz file to write.")
def train(name: str, data: Path, output: Path, **given: Any) -> None:
    """Train a baseline for TRACK."""
    from baselines import running

    _require_suffix(output, ".npz")
    # Fail now, not after hours of training, if the folder cannot be made.
    output.parent.mkdir(parents=True, exist_ok=True)
    running.train(name, data, output, **given)
    click.echo(f"Wrote {output}.")


@main.command()
@_trained
@_reference
@_media
@_features
@click.option(
    "--probabilities",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the classes' probabilities to this folder, as <track>_<target>.csv.",
)
@options.output
def predict(trained: tuple[Path, ...], reference: Path, output: Path, **given: Any) -> None:
    """Predict the items of a phase's manifests, and check the files as the server will."""
    from baselines import model_file, running

    if (folder := given["probabilities"]) and folder.resolve().is_relative_to(output.resolve()):
        raise click.UsageError(
            "Put --probabilities outside --output: they are no part of an entry."
        )
    files: dict[str, bytes] = {}
    for path in model_file.by_track(trained).values():
        files |= running.predict(path, reference, **given)
    _write_checked(files, output, reference)


@main.command("cross-validate")
@_track
@_data
@click.option(
    "--folds",
    default="5",
    metavar="N|COLUMN",
    show_default=True,
    help="The number of folds, or a column of labels.csv with a fold for each of its values.",
)
@_media
@_encoder_options
@options.output
def cross_validate(name: str, data: Path, output: Path, **given: Any) -> None:
    """Predict each fold of TRACK from the others. Score the result against --data."""
    from baselines import running

    output.mkdir(parents=True, exist_ok=True)
    _write_checked(running.cross_validate(name, data, **given), output, data)


@main.command()
@_track
@_reference
@_media
@click.option(
    "--model",
    metavar="NAME",
    help=f"A transformers vision-language or chat model, or its folder. By default {VISION_MODEL} "
    f"for a track with video or images, else {CHAT_MODEL}. With --server, its name there.",
)
@click.option(
    "--server",
    metavar="URL",
    help="Send the prompts and frames to this OpenAI-compatible server, such as "
    "http://localhost:8000/v1. A key is read from AFFECTBENCH_API_KEY.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=300,
    show_default=True,
    help="The seconds to wait for the server before asking again.",
)
@click.option(
    "--frames",
    type=click.IntRange(0, 256),
    default=3,
    show_default=True,
    help="How many frames to show, spread evenly over a clip.",
)
@click.option("--whole-frames", is_flag=True, help="Do not crop them to the face.")
@click.option("--only", type=_MODALITY, help="Give the model this modality alone.")
@click.option("--limit", type=click.IntRange(1), help="Try only so many items, and print them.")
@click.option("--prompt", type=_FILE, help="A prompt file. By default, one of baselines/prompts/.")
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    help="The most tokens in a reply. By default 96, or 2048 with --server.",
)
@options.output
def ask(
    name: str, reference: Path, media: Sequence[Path], limit: int | None, output: Path, **given: Any
) -> None:
    """Let a model answer TRACK's questions, or give its captions or classes. A run resumes."""
    from baselines.ask import ask
    from baselines.data import data_to_predict

    data = data_to_predict(name, reference, media)
    output.mkdir(parents=True, exist_ok=True)
    rows = ask(replace(data, rows=data.rows[:limit]), **given)
    if len(rows) == len(data.rows):
        return _write_checked(render(data.track, rows), output, reference)
    for record in rows.to_dict("records"):
        click.echo("  ".join(f"{key}: {printable(cell, 300)}" for key, cell in record.items()))
    click.echo(
        f"Tried {len(rows):,} of {len(data.rows):,} items. Without --limit, an entry follows."
    )


@main.command("code-entry")
@_trained
@click.option("--output", type=_NEW_FILE, required=True, help="The zip to write.")
def code_entry(trained: tuple[Path, ...], output: Path) -> None:
    """Pack trained baselines, one a track, as a zip that the server runs."""
    from baselines.code_entry import write_code_entry

    _require_suffix(output, ".zip")
    click.echo(f"Wrote {output}, a code entry for {', '.join(write_code_entry(trained, output))}.")


@main.command()
@click.argument("names", metavar="[TRACK]...", nargs=-1)
@click.option(
    "--labels",
    type=options.FOLDER,
    help="Synthetic labels to serve as the test set, such as a kit's demo/reference.",
)
@options.output
def demo(names: tuple[str, ...], labels: Path | None, output: Path) -> None:
    """Write synthetic labels and media with a planted signal, to train/ and test/.

    TRACK is a built-in track, one of this kit or of --labels, or a declaration's file.
    """
    from affectbench_toolkit.synthetic.media import write_demo

    known = {track.name: track for track in phase_tracks(labels).values()} if labels else {}
    tracks = [known.get(name) or _track_named(name) for name in names or known or FIRST_SEVEN]
    for name in write_demo(tracks, output, labels):
        click.echo(f"Wrote synthetic labels and media for {name} to {output}.")
