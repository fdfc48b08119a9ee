"""EmotionTalk: the label release and the full release's JSON, alone or together."""

from functools import partial

import click
import pandas as pd

from affectbench.metrics.tokens import is_empty
from affectbench.reading.table import fold, to_number
from affectbench.targets.words import Vocabulary
from affectbench_toolkit.importers.corpora.emotiontalk import release
from affectbench_toolkit.importers.corpora.emotiontalk.release import (
    CAPTIONS,
    SEVEN,
    TABLES,
    UTTERANCE,
    VOTES_OF,
    Fact,
)
from affectbench_toolkit.importers.importer import Importer
from affectbench_toolkit.importers.job import PARTITION, Job, TrackRows, find_files
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.terminal import with_progress

PUBLIC = (
    "EmotionTalk's authors have published its labels, those of the test set too, "
    "so a leaderboard on them rests on trust."
)
_SESSIONS = {"G00001": "validation", "G00012": "validation", "G00003": "test", "G00015": "test"}
_OPTIONAL = ["text_emotion", "audio_emotion", "video_emotion"]
# Where two kinds of file disagree, the one that is easier to correct by hand counts.
_READERS = {".csv": release.read_table, ".json": release.read_record, ".npz": release.read_archive}


def _partition(utterance: str) -> str:
    return _SESSIONS.get(utterance[:6], "train")


def _read_facts(job: Job) -> pd.DataFrame:
    files = []
    for name, path in find_files(job.sources, *_READERS).items():
        suffix, utterance = path.suffix.lower(), release.utterance_id(path.name)
        if suffix == ".json" and UTTERANCE.fullmatch(utterance):
            files += [(name, path)] * (_partition(utterance) in job.partitions)
        elif (suffix == ".csv" and path.stem.lower() in TABLES) or path.match("mm_label*.npz"):
            files.append((name, path))
        else:
            job.log.dropped("The file has none of the release's names", name)
    facts = [
        (*fact, list(_READERS).index(path.suffix.lower()))
        for name, path in with_progress(files, len(files), "Reading")
        for fact in _READERS[path.suffix.lower()](name, path, job.log.findings)
        if fact.value
    ]
    job.log.stop_on_problems()
    if not facts:
        raise job.log.failure(
            "Give the label release (mm.csv, mm_label.npz...), "
            "or the full release's JSON files (G00001_02_01_002.json...)."
        )
    frame = pd.DataFrame(facts, columns=[*Fact._fields, "rank"])
    return frame.rename(columns={"file": "_file", "line": "_line"}).assign(_item=frame["id"])


def _checked(facts: pd.DataFrame, job: Job) -> pd.DataFrame:
    """The facts of the chosen partitions, in their usual spelling."""
    log = job.log
    odd = ~facts["id"].str.fullmatch(UTTERANCE.pattern)
    # Such a cell may hold anything, a label too.
    strays = facts[odd].drop_duplicates(["_file", "_line"]).assign(_item="")
    fix = "Name each utterance like G00001_02_01_002."
    log.refuse(strays, [True] * len(strays), "An id is not one of EmotionTalk's", fix)
    facts = facts[~odd & facts["id"].map(_partition).isin(job.partitions)]

    is_class, is_number = facts["field"].isin(TABLES.values()), facts["field"] == "sentiment"
    classes = facts["value"][is_class].map(fold).map(Vocabulary(SEVEN).names).reindex(facts.index)
    numbers = facts["value"][is_number].map(to_number).reindex(facts.index).astype(float)
    fix = f"Use one of: {', '.join(SEVEN)}."
    log.refuse(facts, is_class & classes.isna(), "An emotion is not one of the seven", fix)
    outside = is_number & ~numbers.between(-2, 2)
    log.refuse(facts, outside, "A sentiment is not a number from -2 to 2", "Correct it.")
    log.stop_on_problems()
    spelled = (numbers.round(9) + 0.0).map(str)
    return facts.assign(value=facts["value"].mask(is_class, classes).mask(is_number, spelled))


def _utterances(facts: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    """One row an utterance, with a column for each field."""
    facts = facts.sort_values("rank", kind="stable")
    listed = facts[facts["field"] == "listed"]
    log.drop(listed, listed.duplicated(["id", "_file"]), "The utterance is listed twice")
    facts = facts.drop_duplicates(["id", "field", "value"])
    # The text's and the audio's record both hold the transcript, which is no label.
    torn = facts.duplicated(["id", "field", "rank"], keep=False) & (facts["field"] != "chinese")
    log.refuse(facts, torn, "An utterance has two different labels", "Keep one of them.")
    log.stop_on_problems()
    later = facts.duplicated(["id", "field"])
    reason = "Another file gives another label, which counts (CSV before JSON before NPZ)"
    log.doubt(facts, later & (facts["field"] != "chinese"), reason)
    facts = facts[~later]
    fields = [*TABLES.values(), "sentiment", *VOTES_OF.values(), "chinese", *CAPTIONS]
    wide = facts.pivot(index="id", columns="field", values="value").reindex(columns=fields)
    places = facts.drop_duplicates("id").set_index("id")[["_file", "_line", "_item"]]
    rows = wide.join(places).reset_index()
    dialogue = rows["id"].str.extract(UTTERANCE)["dialogue"]
    return rows.assign(group=dialogue, **{PARTITION: rows["id"].map(_partition)})


def _recognition(rows: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    for field in ("emotion", "sentiment"):
        rows = log.drop(rows, rows[field].isna(), f"The utterance has no multimodal {field}")
    columns = ["id", "emotion", "sentiment"]
    for name in _OPTIONAL:
        lacks = rows[name].isna()
        if not lacks.any():
            columns.append(name)
        elif not lacks.all():
            log.doubt(rows, lacks, f"The utterance has no {name}, so that column is left out")
    votes = [of for name, of in VOTES_OF.items() if name in columns and rows[of].notna().any()]
    return rows[[*columns, "group", *votes, PARTITION]]


def _captions(rows: pd.DataFrame, log: ImportLog) -> pd.DataFrame:
    texts = rows[list(CAPTIONS)].fillna("").astype(object)
    rows = rows.assign(**texts.mask(texts.map(is_empty)))
    for dimension in dict.fromkeys(CAPTIONS.values()):
        lacks = rows[[key for key, of in CAPTIONS.items() if of == dimension]].isna().all(axis=1)
        rows = log.drop(rows, lacks, f"The utterance has no {dimension} caption")
    fewer = rows[list(CAPTIONS)].isna().any(axis=1)
    log.doubt(rows, fewer, "The utterance has fewer than five overall captions")
    long = rows.melt(["id", "group", PARTITION], list(CAPTIONS), "dimension", "caption").dropna()
    long = long.assign(dimension=long["dimension"].map(CAPTIONS)).sort_values("id", kind="stable")
    return long[["id", "dimension", "caption", "group", PARTITION]]


def _transcripts(utterances: pd.DataFrame, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The release's table without its `emotion` column, which is a label."""
    spoken = utterances.loc[utterances["id"].isin(rows["id"]), ["id", "chinese"]]
    table = spoken.rename(columns={"id": "name"})
    return {"transcription.csv": table} if spoken["chinese"].notna().any() else {}


@click.command(
    "emotiontalk",
    Importer,
    partitions={"train": None, "validation": "development", "test": "final"},
)
def command(job: Job) -> list[TrackRows]:
    """EmotionTalk's emotions, sentiments, captions and transcripts.

    SOURCE is the label release (mm.csv, mm_label.npz, audio.csv, video.csv, transcription.csv),
    the full release's folder of JSON files, or both.
    """
    log = job.log
    rows = _utterances(_checked(_read_facts(job), job), log)
    media = partial(_transcripts, rows)
    if rows["chinese"].notna().any():
        log.doubt(rows, rows["chinese"].isna(), "The utterance has no transcript")
    found, lacks = [], []
    if rows["emotion"].notna().any() and rows["sentiment"].notna().any():
        labels = _recognition(rows, log)
        found.append(TrackRows(job.track("emotiontalk-recognition"), labels, media=media))
    else:
        lacks.append("No recognition labels: they need mm_label.npz or the multimodal JSON files.")
    if rows[list(CAPTIONS)].notna().any(axis=None):
        captions = _captions(rows, log)
        found.append(TrackRows(job.track("emotiontalk-caption"), captions, media=media))
    else:
        lacks.append("No captions: they need the audio JSON files, or an audio.csv with content.")
    if not found:
        chosen = f"Partitions looked for: {', '.join(sorted(job.partitions))}."
        raise log.failure(" ".join([*lacks, chosen]))
    log.notes += [*lacks, PUBLIC]
    return found
