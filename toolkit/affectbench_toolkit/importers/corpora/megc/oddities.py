"""What the audit looks for in labels of micro-expressions."""

from collections.abc import Iterator

from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench_toolkit.importers.corpora.hooks import AuditHooks
from affectbench_toolkit.importers.corpora.megc.sheets import ADJECTIVES, COARSE
from affectbench_toolkit.importers.corpora.megc.str_importer import LONGEST_SECONDS
from affectbench_toolkit.showing.sentences import listed


def _telling_names(reference: Reference) -> Iterator[str]:
    """Some corpora name a video after the emotion that it was meant to elicit."""
    words = {*COARSE, *ADJECTIVES}
    names = reference.manifest.items["video"].unique()
    if telling := [n for n in names if words & {t.strip("0123456789") for t in tokenize(n)}]:
        yield f"Participants see video names, and these name an emotion: {listed(telling)}."


def _of_spotting(reference: Reference) -> Iterator[str]:
    long = [
        f"{event.dataset} {event.subject}/{event.video} at {event.onset:.0f}"
        for event in reference.labels.rows.itertuples()
        if (rate := reference.track.frame_rate(event.dataset))
        and event.offset - event.onset + 1 > LONGEST_SECONDS * rate
    ]
    if long:
        yield f"Events that last over {LONGEST_SECONDS} s at the dataset's rate: {listed(long)}."
    yield from _telling_names(reference)


def _of_questions(reference: Reference) -> Iterator[str]:
    coarse, fine = (
        reference.truth[["dataset", "video", level]].dropna().astype(str)
        for level in ("coarse", "fine")
    )
    both = coarse.merge(fine)
    implied = both["fine"].map(COARSE)
    if odd := list(both["video"][implied.notna() & (implied != both["coarse"])]):
        yield f"The coarse class does not follow from the fine-grained one in {listed(odd)}."
    yield from _telling_names(reference)


SPOTTING, QUESTIONS = AuditHooks(_of_spotting), AuditHooks(_of_questions)
LONG_VIDEO_QUESTIONS = AuditHooks(_telling_names)
