"""One track of one phase: its manifest and, for those who hold them, its labels."""

from affectbench.reference.files import (
    LABELS,
    MANIFEST,
    label_header,
    load_manifest,
    load_reference,
    reference_of,
)
from affectbench.reference.parts import Labels, Manifest, Reference

__all__ = [
    "LABELS",
    "MANIFEST",
    "Labels",
    "Manifest",
    "Reference",
    "label_header",
    "load_manifest",
    "load_reference",
    "reference_of",
]
