"""What the audit looks for in MSP-Conversation's labels."""

from collections.abc import Iterator

from affectbench.reference import Reference
from affectbench_toolkit.importers.corpora.hooks import AuditHooks
from affectbench_toolkit.importers.corpora.msp_conversation.importer import conversation_of


def _conversations(reference: Reference) -> set[str]:
    """Speakers are not in the labels, so conversations stand in for them."""
    return set(map(conversation_of, reference.truth["Conversation_part"].unique()))


def _parts_resampled_apart(reference: Reference) -> Iterator[str]:
    if "group" not in reference.truth and reference.group_count > len(_conversations(reference)):
        yield "Parts of one conversation are resampled apart. Add a group column that joins them."


HOOKS = AuditHooks(_parts_resampled_apart, _conversations, "conversations")
