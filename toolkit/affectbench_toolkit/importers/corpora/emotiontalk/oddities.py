"""What the audit looks for in EmotionTalk's labels."""

from collections.abc import Iterator

from affectbench.reference import Reference
from affectbench_toolkit.importers.corpora.emotiontalk.importer import PUBLIC
from affectbench_toolkit.importers.corpora.emotiontalk.release import UTTERANCE
from affectbench_toolkit.importers.corpora.hooks import AuditHooks

_UNEXPECTED = {"happy": "negative"} | dict.fromkeys(
    ("sad", "angry", "disgusted", "fearful"), "positive"
)
_ODD_SHARE = 0.25


def _speakers(reference: Reference) -> set[str]:
    return {found["speaker"] for found in map(UTTERANCE.match, reference.truth["id"]) if found}


def _published_labels(reference: Reference) -> Iterator[str]:
    if not reference.track.settings["demo"] and _speakers(reference):
        yield PUBLIC


def _opposite_sentiments(reference: Reference) -> Iterator[str]:
    truth = reference.truth
    for emotion, sign in _UNEXPECTED.items():
        signs = truth["sentiment"][truth["emotion7"] == emotion]
        if (against := int((signs == sign).sum())) > _ODD_SHARE * len(signs):
            yield f'{against:,} of the {len(signs):,} "{emotion}" rows have {sign} sentiment.'


def _of_recognition(reference: Reference) -> list[str]:
    return [*_published_labels(reference), *_opposite_sentiments(reference)]


RECOGNITION = AuditHooks(_of_recognition, _speakers, "speakers")
CAPTION = AuditHooks(_published_labels, _speakers, "speakers")
