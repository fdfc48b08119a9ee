"""Turn a declaration and its settings into a `Track`. A fault names its file, line and key."""

from affectbench.declarations.tracks import BUILT_IN, Declaration, declare, redeclare

__all__ = ["BUILT_IN", "Declaration", "declare", "redeclare"]
