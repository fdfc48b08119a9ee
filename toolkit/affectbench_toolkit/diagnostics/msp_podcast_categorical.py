"""The confusion matrix of the eight emotions."""

from affectbench.scoring import ScoredTrack
from affectbench.tracks.msp_podcast_categorical import CLASSES
from affectbench_toolkit.diagnostics.confusion import Confusion, confusion


def diagnose(scored: ScoredTrack) -> Confusion:
    """With the emotions' names, not their letters."""
    sides = scored.reference.labels.rows, scored.predictions
    truth, given = (rows["EmoClass"].map(CLASSES) for rows in sides)
    return confusion("EmoClass", truth, given, list(CLASSES.values()))
