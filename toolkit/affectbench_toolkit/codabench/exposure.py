"""What a bundle would give away. No version of Codabench is trusted to keep a file secret."""

from collections.abc import Iterator, Sequence

from affectbench.declarations.resolver import SETTINGS, TRACK
from affectbench.problems import printable
from affectbench.reference import LABELS
from affectbench_toolkit.codabench.built_bundle import HIDDEN_DATASETS, BuiltBundle

QUEUE = (
    "The site may show anyone the login of your queue, and so all that its workers get. To score "
    "on your own machine instead, remove the queue, make the phases blind, and use "
    "`affectbench post`."
)
_OPEN_TO_ALL = "on the site, where anyone may be able to download them"


def of_bundle(bundle: BuiltBundle) -> list[str]:
    """All that needs a yes before the whole bundle is uploaded."""
    found = [risk for name in bundle.phases for risk in of_phase(bundle, name, HIDDEN_DATASETS)]
    if len(bundle.phases) < len(bundle.content.phases):
        found.append("Two phases have one name, so their files cannot be checked. Rename one.")
    return found + [QUEUE] * bool(bundle.content.queue)


def of_phase(
    bundle: BuiltBundle, phase: str, kinds: Sequence[str], was_kept_home: bool = False
) -> Iterator[str]:
    """The same for some datasets. `was_kept_home` guards an earlier phase's labels too."""
    name = printable(phase)
    split = bundle.private.get(phase, [])
    whole = [track for track in bundle.labelled(phase) if track not in split]
    is_deciding = was_kept_home or phase == list(bundle.phases)[-1]
    if "reference_data" in kinds and is_deciding and whole:
        yield (
            f"The labels of {name} ({', '.join(whole)}) would be {_OPEN_TO_ALL}. To keep them at "
            f"home, add {name} to `affectbench.blind` in competition.yaml and build again."
        )
    # What lies beside the public rows' labels, other than declarations and code.
    known = {f"{track}/{file}" for track in split for file in (LABELS, TRACK, SETTINGS)}
    beside = bundle.files(phase).keys() - known
    files = sorted(f for f in beside if f.partition("/")[0] in split and not f.endswith(".py"))
    if "reference_data" in kinds and files and phase not in bundle.blind:
        yield (
            f"The files that {name} is scored with, such as {printable(files[0])}, would be "
            f"{_OPEN_TO_ALL}. If they tell of the private rows, make the phase blind."
        )
    if any(bundle.has_media(phase, kind) for kind in kinds):
        yield (
            f"The hidden media of {name} would be {_OPEN_TO_ALL}. To keep them at home, take "
            "their media/ folders away from the labels and build again."
        )
