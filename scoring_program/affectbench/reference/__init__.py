"""One track of one phase: its manifest and, for those who hold them, its labels."""

from affectbench.reference.files import (
    LABELS,
    MANIFEST,
    label_header,
    load_manifest,
    load_reference,
    public_labels,
    reference_of,
)
from affectbench.reference.parts import Labels, Manifest, Reference, once_per_reference
from affectbench.reference.sides import PRIVATE

__all__ = [
    "LABELS",
    "MANIFEST",
    "PRIVATE",
    "Labels",
    "Manifest",
    "Reference",
    "label_header",
    "load_manifest",
    "load_reference",
    "once_per_reference",
    "public_labels",
    "reference_of",
]
