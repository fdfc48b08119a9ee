"""RAVDESS has no table of labels: each audio file's name tells its class and its actor."""

import re

import click
import pandas as pd

from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import Job, TrackRows, find_files

# Audio only, speech, then the class, intensity, sentence, repetition and actor.
_SPEECH = re.compile(r"03-01-0([1-8])(?:-0[12]){3}-(0[1-9]|1[0-9]|2[0-4])")
_CLASSES = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")
_CLIPS = 1440
# The actors that each of EmoBox's folds holds out (Ma et al., 2024).
_HELD_OUT = (
    *((1, 11, 20, 21), (4, 10, 12, 14), (8, 9, 19, 23)),
    *((3, 5, 7, 24), (2, 15, 16, 18), (6, 13, 17, 22)),
)
_FOLDS = {actor: fold for fold, actors in enumerate(_HELD_OUT, 1) for actor in actors}


@click.command("ravdess", Importer)
def command(job: Job) -> list[TrackRows]:
    """Emotion classes of RAVDESS's speech clips, read from their names.

    SOURCE is the folder that holds Actor_01 to Actor_24. The column `fold` gives EmoBox's six
    folds, for cross-validation.
    """
    log, clips = job.log, []
    for name, path in find_files(job.sources, ".wav", ".flac").items():
        if not (fields := _SPEECH.fullmatch(path.stem)):
            log.dropped("The file is not named as a clip of the speech set", name)
            continue
        actor = int(fields[2])
        labels = {"emotion": _CLASSES[int(fields[1]) - 1], "actor": actor, "fold": _FOLDS[actor]}
        clips.append({"clip": path.stem, **labels, "_file": name, "_line": None, "_item": ""})
    if not clips:
        raise log.failure("Give the folder that holds Actor_01 to Actor_24.")
    rows = log.once_each(pd.DataFrame(clips), ["clip"])
    if len(rows) != _CLIPS:
        log.notes.append(f"Found {len(rows):,} of the {_CLIPS:,} clips of the speech set.")
    return [TrackRows(job.track("ravdess"), rows, split_by=["actor"])]
