"""What the audit of a track can find only by knowing its corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from affectbench.metrics.tokens import tokenize
from affectbench.reference import Reference
from affectbench_toolkit.importers.corpora.emotiontalk.importer import PUBLIC
from affectbench_toolkit.importers.corpora.emotiontalk.release import UTTERANCE
from affectbench_toolkit.importers.corpora.megc.sheets import ADJECTIVES, COARSE
from affectbench_toolkit.importers.corpora.msp_conversation.importer import conversation_of
from affectbench_toolkit.showing.alerts import Alert, Severity
from affectbench_toolkit.showing.sentences import listed

_UNEXPECTED = {"happy": "negative"} | dict.fromkeys(
    ("sad", "angry", "disgusted", "fearful"), "positive"
)
_ODD_SHARE = 0.25


@dataclass(frozen=True)
class AuditHooks:
    """A track's checks, and how its ids tell who was recorded."""

    checks: Sequence[Callable[[Reference], Iterable[Alert]]] = ()
    subjects: Callable[[Reference], Iterable[str]] = lambda _: ()
    """A column of `labels.csv` that says so comes first."""
    subjects_name: str = "subjects"

    def oddities(self, reference: Reference) -> list[Alert]:
        """What the organizer should look at."""
        return [alert for check in self.checks for alert in check(reference)]


def _speakers(reference: Reference) -> set[str]:
    return {found["speaker"] for found in map(UTTERANCE.match, reference.truth["id"]) if found}


def _published_labels(reference: Reference) -> Iterator[Alert]:
    if not reference.track.settings["demo"] and _speakers(reference):
        yield Alert(
            Severity.LEAK,
            "The labels are public",
            PUBLIC,
            why="Anyone can download them and submit them as an entry.",
            action="Give no prize on these labels unless you rerun the winners' code, and say so "
            "in the terms. Or label new items for the last phase.",
        )


def _opposite_sentiments(reference: Reference) -> Iterator[Alert]:
    truth = reference.truth
    for emotion, sign in _UNEXPECTED.items():
        signs = truth["sentiment"][truth["emotion7"] == emotion]
        if (against := int((signs == sign).sum())) > _ODD_SHARE * len(signs):
            yield Alert(
                Severity.NOTE,
                "Labels contradict each other",
                f'{against:,} of the {len(signs):,} "{emotion}" rows have {sign} sentiment.',
                why="A system that derives one label from the other loses on these rows.",
                action="Listen to a few. If the labels stand, tell participants that the two are "
                "independent.",
                example=truth["id"][signs.index[signs == sign][0]],
            )


def _telling_names(reference: Reference) -> Iterator[Alert]:
    """Some corpora name a video after the emotion that it was meant to elicit."""
    words = {*COARSE, *ADJECTIVES}
    names = reference.manifest.items["video"].unique()
    if telling := [n for n in names if words & {t.strip("0123456789") for t in tokenize(n)}]:
        yield Alert(
            Severity.LEAK,
            "Names give labels away",
            f"Participants see video names, and these name an emotion: {listed(telling)}.",
            why="A participant can read the likely class from the name.",
            action="Give the videos neutral names, in the labels and in the files that you hand "
            "out.",
        )


def _conversations(reference: Reference) -> set[str]:
    """Speakers are not in the labels, so conversations stand in for them."""
    return set(map(conversation_of, reference.truth["Conversation_part"].unique()))


def _parts_resampled_apart(reference: Reference) -> Iterator[Alert]:
    if "group" not in reference.truth and reference.group_count > len(_conversations(reference)):
        yield Alert(
            Severity.WEAKNESS,
            "Related items count as independent",
            "Parts of one conversation are resampled apart.",
            why="Intervals come out too narrow, and teams that tie are called different.",
            action="Add a column `group` that names each part's conversation.",
        )


AUDITS = {
    "emotiontalk-recognition": AuditHooks(
        [_published_labels, _opposite_sentiments], _speakers, "speakers"
    ),
    "emotiontalk-caption": AuditHooks([_published_labels], _speakers, "speakers"),
    **dict.fromkeys(("megc-str", "megc-vqa", "megc2026-lvqa"), AuditHooks([_telling_names])),
    "msp-conversation": AuditHooks([_parts_resampled_apart], _conversations, "conversations"),
}
