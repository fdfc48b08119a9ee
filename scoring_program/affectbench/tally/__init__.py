"""From checked predictions and labels to sums for each group."""

from affectbench.tally.counter import tally

__all__ = ["tally"]
