"""What single corpora need, in one package each. The rest of the toolkit names no corpus."""

from affectbench.catalogue import built_in
from affectbench.track import Track
from affectbench_toolkit.corpora import emotiontalk, megc, msp_conversation, msp_podcast, ravdess
from affectbench_toolkit.corpora.corpus import AuditHooks
from affectbench_toolkit.corpora.synthetic import DemoData

CORPORA = (
    emotiontalk.CORPUS,
    megc.CORPUS,
    msp_conversation.CORPUS,
    msp_podcast.CORPUS,
    ravdess.CORPUS,
)


def audit_hooks(track: Track) -> AuditHooks:
    """Those of the built-in track that this one is or extends, if it has the same columns."""
    for name, hooks in (pair for corpus in CORPORA for pair in corpus.audit.items()):
        if name in (track.name, track.extends) and _columns(track) == _columns(built_in(name)):
            return hooks
    return AuditHooks()


def demo_data(track: Track) -> DemoData | None:
    """Likewise, if the track also takes the same values in those columns."""
    for name, data in (pair for corpus in CORPORA for pair in corpus.demo.items()):
        if name in (track.name, track.extends) and _values(track) == _values(built_in(name)):
            return data
    return None


def _columns(track: Track) -> tuple[object, ...]:
    targets = {name: (target.type, target.optional) for name, target in track.targets.items()}
    return track.kind, track.key, track.public, targets


def _values(track: Track) -> tuple[object, ...]:
    rules = {(score.where, score.definition.truth_is == "binary") for score in track.scores} - {
        ((), False)
    }
    layout = (track.unit, track.time, track.group, list(track.hidden), list(track.datasets))
    return _columns(track), layout, track.targets, rules
