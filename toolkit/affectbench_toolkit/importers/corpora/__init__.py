"""What single corpora need, beyond their tracks. The rest of the toolkit names no corpus."""

from affectbench.declarations.catalogue import built_in
from affectbench.track import Track
from affectbench_toolkit.importers.corpora import msp_podcast, ravdess
from affectbench_toolkit.importers.corpora.demos import DEMOS, DemoData
from affectbench_toolkit.importers.corpora.emotiontalk import importer as emotiontalk
from affectbench_toolkit.importers.corpora.megc import str_importer, vqa_importer
from affectbench_toolkit.importers.corpora.msp_conversation import importer as msp_conversation
from affectbench_toolkit.importers.corpora.pitfalls import AUDITS, AuditHooks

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


def audit_hooks(track: Track) -> AuditHooks:
    """Those of the built-in track that this one is or extends, if it has the same columns."""
    for name, hooks in AUDITS.items():
        if name in (track.name, track.extends) and _columns(track) == _columns(built_in(name)):
            return hooks
    return AuditHooks()


def demo_data(track: Track) -> DemoData | None:
    """Likewise, if the track also takes the same values in those columns."""
    for name, data in DEMOS.items():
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
