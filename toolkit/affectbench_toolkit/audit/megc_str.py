"""The audit of MEGC spot-then-recognize."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.tracks.megc_str import overlapping, subject_name
from affectbench_toolkit.audit.parts import Labelled, listed
from affectbench_toolkit.corpora.megc.sheets import ADJECTIVES, COARSE
from affectbench_toolkit.corpora.megc.str_importer import FRAME_RATES, LONGEST_SECONDS

GUESSES = (
    "Both cover each video up to its last event. Constant: back-to-back intervals of the "
    "dataset's median length, all of the most frequent class. Prior: as many intervals as the "
    "video has events, at random places, with the length and class of random events."
)
_COLUMNS = ["dataset", "subject", "video", "onset", "offset", "emotion"]
_MOST_TILES = 100_000


def truth(labels: Labelled) -> pd.DataFrame:
    """The events; a video without any keeps its empty row."""
    return _with_quiet_videos(labels, _events(labels))


def _events(labels: Labelled) -> pd.DataFrame:
    events = labels.rows.dropna(subset=["onset"])
    length = events["offset"] - events["onset"] + 1
    return events.assign(length=length, end=events.groupby("item")["offset"].transform("max"))


def _with_quiet_videos(labels: Labelled, events: pd.DataFrame) -> pd.DataFrame:
    # So that a dataset without events still gets its file.
    quiet = labels.rows[labels.rows["onset"].isna()].assign(onset="", offset="", emotion="")
    events = events.astype({"onset": "int64", "offset": "int64"})
    return pd.concat([rows[_COLUMNS].astype(object) for rows in (events, quiet)], ignore_index=True)


def constant(labels: Labelled) -> pd.DataFrame:
    """Tile each video."""
    events = _events(labels)
    if events.empty:
        return truth(labels)
    events["length"] = events.groupby("dataset")["length"].transform("median").round()
    videos = events.drop_duplicates("item")
    counts = (videos["end"] // videos["length"] + 1).clip(1, _MOST_TILES // len(videos))
    tiles = videos.loc[videos.index.repeat(counts.astype(int))].reset_index(drop=True)
    onset = tiles.groupby("item").cumcount() * tiles["length"]
    scored = events["emotion"][events["emotion"] != "others"]
    emotion = scored.mode().iloc[0] if len(scored) else "others"
    tiles = tiles.assign(onset=onset, offset=onset + tiles["length"] - 1, emotion=emotion)
    return _with_quiet_videos(labels, tiles)


def prior(labels: Labelled, rng: np.random.Generator) -> pd.DataFrame:
    """Scatter as many intervals as there are events."""
    return _with_quiet_videos(labels, _scattered(_events(labels), rng))


def simulate(labels: Labelled, skill: float, rng: np.random.Generator) -> pd.DataFrame:
    """Each event is found exactly, or else guessed."""
    events = _events(labels)
    knows = rng.random(len(events)) < skill
    rows = pd.concat([events[knows], _scattered(events, rng)[~knows]], ignore_index=True)
    return rows[["item", "onset", "offset", "emotion"]]


def _scattered(events: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    drawn = np.arange(len(events))
    for rows in events.groupby("dataset").indices.values():
        drawn[rows] = rng.choice(rows, len(rows))
    length, emotion = (events[name].to_numpy()[drawn] for name in ("length", "emotion"))
    onset = np.floor(rng.random(len(events)) * events["end"])
    return events.assign(onset=onset, offset=onset + length - 1, emotion=emotion)


def classes(labels: Labelled) -> dict[str, pd.Series]:
    """Each dataset's events, with the analysis classes that it lacks."""
    scored, found = labels.reference.manifest.settings["analysis_classes"], {}
    for dataset, rows in labels.rows.groupby("dataset"):
        emotions = rows["emotion"][rows["onset"].notna()]
        known = pd.CategoricalDtype(list(dict.fromkeys([*scored, *emotions])))
        found[f"{dataset} events"] = emotions.astype(known)
    return found


def subjects(labels: Labelled) -> pd.Series:
    """Each dataset numbers its own subjects."""
    stated = labels.stated
    if "subject" not in stated:
        return pd.Series(dtype=object)
    names = stated["dataset"].str.casefold() + " " + stated["subject"].map(subject_name)
    return names[stated["subject"] != ""]


def telling_names(labels: Labelled) -> Iterator[str]:
    """Video names are public, and some corpora name a video after its emotion."""
    words = {*COARSE, *ADJECTIVES}
    names = labels.rows["video"].unique()
    telling = [n for n in names if words & {t.strip("0123456789") for t in tokenize(n)}]
    if telling:
        yield f"Participants see video names, and these name an emotion: {listed(telling)}."


def oddities(labels: Labelled) -> Iterator[str]:
    """Events that are hardly micro-expressions, and classes that cap the score."""
    settings, events = labels.reference.manifest.settings, _events(labels)
    if settings["first_frame"] is None:
        yield "The setting first_frame is not stated, so participants cannot know it."
    seconds = events["length"] / events["dataset"].map(FRAME_RATES).astype(float)
    for what, where in {
        f"last over {LONGEST_SECONDS} s at the dataset's usual rate": seconds > LONGEST_SECONDS,
        "last a single frame": events["length"] == 1,
        "overlap an earlier one": overlapping(events, labels.track.key),
        "start before the first frame": events["onset"] < (settings["first_frame"] or 0),
    }.items():
        odd = events.loc[where, ["dataset", "subject", "video", "onset"]].itertuples(index=False)
        if names := [f"{d} {s}/{v} at {onset:.0f}" for d, s, v, onset in odd]:
            yield f"Events that {what}: {listed(names)}."
    for title, emotions in classes(labels).items():
        if absent := [name for name in settings["analysis_classes"] if name not in set(emotions)]:
            yield f"The {title} lack {listed(absent)}, so no entry can score 1 on that dataset."
    yield from telling_names(labels)
