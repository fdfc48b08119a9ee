"""What single corpora need, beyond their tracks. The rest of the toolkit names no corpus."""

from affectbench.declarations.catalogue import built_in
from affectbench.track import Track
from affectbench_toolkit.importers.corpora import ravdess
from affectbench_toolkit.importers.corpora.emotiontalk import demo as emotiontalk_demo
from affectbench_toolkit.importers.corpora.emotiontalk import importer as emotiontalk
from affectbench_toolkit.importers.corpora.emotiontalk import oddities as emotiontalk_audit
from affectbench_toolkit.importers.corpora.hooks import AuditHooks, DemoData
from affectbench_toolkit.importers.corpora.megc import demo as megc_demo
from affectbench_toolkit.importers.corpora.megc import oddities as megc_audit
from affectbench_toolkit.importers.corpora.megc import str_importer, vqa_importer
from affectbench_toolkit.importers.corpora.msp_conversation import demo as conversation_demo
from affectbench_toolkit.importers.corpora.msp_conversation import importer as msp_conversation
from affectbench_toolkit.importers.corpora.msp_conversation import oddities as conversation_audit
from affectbench_toolkit.importers.corpora.msp_podcast import demo as podcast_demo
from affectbench_toolkit.importers.corpora.msp_podcast import importer as msp_podcast

IMPORTERS = (
    emotiontalk.command,
    str_importer.command,
    vqa_importer.of_clips("megc-vqa", "MEGC2025"),
    vqa_importer.of_clips("megc2026-vqa", "MEGC2026"),
    vqa_importer.of_long_videos,
    msp_conversation.command,
    msp_podcast.command,
    ravdess.command,
)
_AUDITS = {
    "emotiontalk-recognition": emotiontalk_audit.RECOGNITION,
    "emotiontalk-caption": emotiontalk_audit.CAPTION,
    "megc-str": megc_audit.SPOTTING,
    "megc-vqa": megc_audit.QUESTIONS,
    "megc2026-lvqa": megc_audit.LONG_VIDEO_QUESTIONS,
    "msp-conversation": conversation_audit.HOOKS,
}
_DEMOS = {
    "emotiontalk-recognition": emotiontalk_demo.EMOTIONS,
    "emotiontalk-caption": emotiontalk_demo.CAPTIONS,
    "megc-str": megc_demo.EVENTS,
    "megc-vqa": megc_demo.ANSWERS,
    "msp-conversation": conversation_demo.DEMO,
    "msp-podcast-categorical": podcast_demo.CLASSES,
    "msp-podcast-attributes": podcast_demo.ATTRIBUTES,
}


def audit_hooks(track: Track) -> AuditHooks:
    """Those of the built-in track that this one is or extends, if it has the same columns."""
    for name, hooks in _AUDITS.items():
        if name in (track.name, track.extends) and _columns(track) == _columns(built_in(name)):
            return hooks
    return AuditHooks()


def demo_data(track: Track) -> DemoData | None:
    """Likewise, if the track also takes the same values in those columns."""
    for name, data in _DEMOS.items():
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
