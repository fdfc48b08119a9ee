"""A track: its declaration with its settings applied. All else derives from this."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from string import Formatter
from typing import Any, Literal

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.expressions import Condition, Expression
from affectbench.metrics.emotions import Emotions, built_in_words
from affectbench.metrics.metric import OWN_RULE, Metric, ModelMetric
from affectbench.metrics.registry import METRICS
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column, plain
from affectbench.reading.emotion_words import read_emotion_words
from affectbench.reading.formats import format_of
from affectbench.reading.layout import Layout, Unions
from affectbench.settings import Setting, Settings
from affectbench.targets import Target
from affectbench.targets.target import QUESTION

OVERALL = "overall"
"""The key of the mean of the tracks' headlines. No track may use it."""
DATASET = "dataset"
"""The column that says which corpus a row is from, in a track with `datasets`."""
ONSET = Column("onset", "The first frame, a whole number.", (100, 400, 700))
OFFSET = Column("offset", "The last frame, inclusive; not before the onset.", (112, 460, 715))
_IN_SECONDS = (
    Column(ONSET.name, "The start, in seconds.", (0.5, 2.25, 4.0), numeric=True),
    Column(OFFSET.name, "The end, in seconds; after the onset.", (1.5, 3.0, 6.5), numeric=True),
)
GROUP = Column("group", "Rows with one value are resampled together.", optional=True)
PEOPLE = ("subject", "speaker", "subject_id", "speaker_id")
"""Columns that say who was recorded. Without a `group`, they are the groups."""
TOTAL_FRAMES = Column(
    "total_frames", "How many frames the whole recording has.", optional=True, is_id=True
)
SCORED = Column("scored", "`no` keeps an item in the manifest, and out of scores.", optional=True)


@dataclass(frozen=True)
class Score:
    """A key of `scores.json`, and the rule that computes it."""

    signed = (
        *("key", "low", "high", "better", "metric", "formula", "function"),
        *("targets", "where", "map", "per", "iou", "classes", "words"),
        *("ious", "same_class", "over", "between"),
    )
    key: str
    title: str
    about: str
    low: float = 0.0
    high: float = 1.0
    better: Literal["higher", "lower"] = "higher"
    optional: bool = False
    """Computed only if the entry and the labels have an optional target."""
    parent: str | None = None
    """The score that this one repeats on a part of the items, or on one of its targets."""
    breakdown: str | None = None
    """That part: a value of the track's breakdown column."""
    partial: bool = False
    """It covers one of its parent's targets."""
    metric: str | None = None
    formula: Expression | None = None
    function: tuple[str, str] | None = None
    """The organizer's file, and the name of a function in it."""
    targets: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    map: Expression | None = None
    per: str | None = None
    over: Literal["min", "max", None] = None
    """How the values of `per` combine, if not by their mean."""
    between: str | None = None
    iou: float = 0.5
    ious: tuple[float, ...] = ()
    """Those that an average precision is the mean over. `iou` is then the one nearest to 0.5."""
    same_class: Literal[True] | None = None
    """Only intervals of one class pair up."""
    classes: tuple[str, ...] = ()
    """The only classes that count."""
    words: str | None = None
    """For a metric that needs words of emotion: the organizer's table, or empty for our lists."""

    @property
    def own_file(self) -> str | None:
        """The organizer's file without which it cannot be computed."""
        return self.function[0] if self.function else self.words or None

    @property
    def definition(self) -> Metric:
        """The metric that it names."""
        return METRICS[self.metric] if self.metric else OWN_RULE

    @property
    def parts(self) -> list[str]:
        """The keys of the scores that its formula takes, in the order of `formula.names`."""
        suffix = "" if self.breakdown is None else f"_{self.breakdown}"
        return [name + suffix for name in self.formula.names] if self.formula else []

    def needs(self, datasets: Collection[str]) -> list[str]:
        """Of these datasets, those without which a partial entry does not get this score.

        A formula needs what its parts do. Counting 0 would reward an error that was left out.
        """
        if self.formula or (not self.breakdown and self.per == DATASET and self.better == "higher"):
            return []
        return [name for name in datasets if self.breakdown in (None, name)]


@dataclass(frozen=True)
class EntryFile:
    """A file of an entry."""

    name: str
    columns: tuple[Column, ...]
    max_rows: int
    dataset: str | None = None
    """The file covers this dataset only, and is due only if the manifest has it."""
    any_name: bool = False
    """Known by its header too, so it may have any name."""
    in_pieces: bool = False
    """The rows may be spread over several files."""
    template_name: str | None = None
    """The name under which the challenge hands out the unanswered file."""

    @property
    def is_jsonl(self) -> bool:
        """Whether the file is JSON Lines."""
        return self.name.endswith((".jsonl", ".ndjson"))

    @property
    def form(self) -> str:
        """What the pages call its format."""
        names = {".jsonl": "a JSON list", ".xlsx": "a workbook", ".csv": "a table with a header"}
        usual = "CSV with a header" if self.name.endswith(".csv") else names[format_of(self.name)]
        return "JSON Lines" if self.is_jsonl else usual

    @property
    def written_name(self) -> str:
        """The name of templates and examples, which are never workbooks."""
        is_workbook = format_of(self.name) == ".xlsx"
        return f"{self.name.rpartition('.')[0]}.csv" if is_workbook else self.name


@dataclass(frozen=True)
class Dataset:
    """One of several corpora in a track. It has its own file, and is resampled by itself."""

    title: str
    file: str
    template: str | None = None
    without: tuple[str, ...] = ()
    """The columns of an entry that it lacks."""


@dataclass(frozen=True)
class Timing:
    """The time axis of traces, in seconds."""

    signed = ("column", "step", "tail")
    column: str
    step: float
    tail: float = 0.0
    """Rows up to this long after a recording's last frame are ignored."""

    @property
    def tolerance(self) -> float:
        """How far a row may be from its frame."""
        return self.step / 5


@dataclass(frozen=True, kw_only=True)
class Track:
    """The fields are the keys of the declaration, unless they say otherwise."""

    name: str
    title: str
    description: str
    citation: str
    second_hand: str
    import_command: str
    """The key `import`."""
    extends: str | None
    kind: str
    item_name: str
    language: str | None
    modalities: tuple[str, ...]
    recording: str | None
    entries_per_day: int | None
    file: str
    any_name: bool
    layout: Layout
    datasets: Mapping[str, Dataset]
    partial: bool
    id: tuple[str, ...]
    numbered: tuple[str, ...]
    public: tuple[str, ...]
    columns: Mapping[str, str]
    unit: tuple[str, ...]
    group: str | None
    breakdown: str | None
    time: Timing | None
    in_seconds: bool
    """Its intervals have `time: seconds`."""
    confidence: str | None
    targets: Mapping[str, Target]
    scores: tuple[Score, ...]
    """Without the breakdown's copies. The headline is first, unless it is such a copy."""
    files: tuple[str, ...]

    hidden: Mapping[str, str]
    """The further columns that `labels.csv` needs, each with the place that names it."""
    options: tuple[Setting, ...] = field(compare=False)
    settings: Settings
    declaration: bytes = field(compare=False, repr=False)
    folder: Path = field(compare=False)
    """Where the declaration lies, with the files that it names."""
    warnings: tuple[str, ...] = field(compare=False)
    """What the declaration says and may not mean."""

    @property
    def is_built_in(self) -> bool:
        """Whether the declaration is the catalogue's, or an exact copy of it."""
        path = Path(__file__).with_name("tracks") / f"{self.name}.yaml"
        return path.is_file() and path.read_bytes() == self.declaration

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that identify a row of the manifest."""
        return (*self.id, self.time.column) if self.time else self.id

    @property
    def interval(self) -> tuple[Column, ...]:
        """The onset and the offset, in a track of intervals."""
        return _IN_SECONDS if self.in_seconds else (ONSET, OFFSET) * (self.kind == "intervals")

    @property
    def counts_in(self) -> str:
        """The unit of its intervals."""
        return "seconds" if self.in_seconds else "frames"

    @property
    def last_frame(self) -> int:
        """What an interval is longer than offset minus onset: in frames, both ends count."""
        return 0 if self.in_seconds else 1

    @property
    def answered(self) -> list[Target]:
        """The targets that an entry fills in. The others are read out of its answers."""
        return [target for target in self.targets.values() if not target.reading]

    @property
    def unions(self) -> Unions:
        """For each target that a layout may give in several rows, what unites them."""
        return {t.name: union for t in self.answered if (union := getattr(t, "union", None))}

    @property
    def has_one_row_an_item(self) -> bool:
        """Whether an item is one row of `labels.csv`. Events and texts take a row each."""
        is_read = any(target.reading for target in self.targets.values())
        has_texts = any(target.is_text for target in self.answered)
        return self.kind != "intervals" and (is_read or not has_texts)

    @cached_property
    def manifest_columns(self) -> tuple[Column, ...]:
        """The public columns of `labels.csv`."""
        default = f"The {self.item_name}, as in the manifest."
        about = dict.fromkeys(self.id, default) | dict.fromkeys(self.public, "")
        columns = [Column(name, self.columns.get(name, about[name]), is_id=True) for name in about]
        if time := self.time:
            default = f"In seconds, as in the manifest: one row every {time.step:.4g} s."
            column = Column(time.column, self.columns.get(time.column, default), numeric=True)
            columns.insert(len(self.id), column)
        return tuple(columns)

    @property
    def optional_manifest_columns(self) -> tuple[Column, ...]:
        """Columns that are public if `labels.csv` has them. They change no score."""
        declared = (*self.id, *self.public, *self.hidden, *self.targets)
        is_free = plain(TOTAL_FRAMES.name) not in map(plain, declared)
        return (TOTAL_FRAMES,) if self.kind == "intervals" and is_free else ()

    @cached_property
    def label_columns(self) -> tuple[Column, ...]:
        """The hidden columns that `labels.csv` is read for, besides `group` and `scored`."""
        columns = list(self.interval)
        columns += [Column(name, self.columns.get(name, ""), is_id=True) for name in self.hidden]
        # Of targets that share a column, one that needs it decides.
        needed_first = sorted(self.answered, key=lambda target: target.optional)
        columns += [column for target in needed_first for column in target.label_columns]
        columns = [replace(c, optional=True) if c.name in self.lacked else c for c in columns]
        first: dict[str, Column] = {}
        return tuple(c for c in columns if first.setdefault(c.name, c) is c)

    @cached_property
    def entry_columns(self) -> tuple[Column, ...]:
        """The columns of an entry's file. The file's name tells the dataset."""
        stated = set(self.key) - ({DATASET} if self.datasets else set())
        sure = "Your confidence: any number, higher when surer."
        return (
            *(column for column in self.manifest_columns if column.name in stated),
            *self.interval,
            *(column for target in self.answered for column in target.columns),
            *([Column(self.confidence, sure, (0.9, 0.6), numeric=True)] if self.confidence else ()),
        )

    def known(self, items: pd.DataFrame | None = None) -> Known:
        """What the declaration, and a manifest's ids, tell of the text in the track's files."""

        def words() -> Iterator[str]:
            for target in self.targets.values():
                if vocabulary := getattr(target, "vocabulary", None):
                    yield from vocabulary.names
                yield from target.ignore
            for column in (*self.manifest_columns, *self.label_columns, *self.entry_columns):
                yield from (column.name, *column.aliases)
            yield from self.datasets
            if items is not None:
                yield from (value for name in self.id for value in items[name].unique())

        return Known(self.language, words)

    def dataset(self, name: str) -> Dataset:
        """Labels may name a corpus that the declaration does not."""
        default = Dataset(name.upper(), self.file.replace("{dataset}", name))
        return self.datasets.get(name, default)

    @cached_property
    def lacked(self) -> set[str]:
        """The columns that some dataset lacks, by their names in entries and in labels."""
        names = {name for dataset in self.datasets.values() for name in dataset.without}
        return names | {target.truth for target in self.answered if target.name in names}

    def within(self, dataset: str | None) -> "Track":
        """With only the targets and columns that a dataset has. It serves to read, not to score."""
        if not (lacked := self.dataset(dataset).without if dataset else ()):
            return self
        targets = {
            name: target.without(lacked)
            for name, target in self.targets.items()
            if any(column.name not in lacked for column in target.columns)
        }
        return replace(self, targets=targets)

    def layout_of(self, file: EntryFile) -> Layout:
        """The layout, without the steps to columns that the file's dataset lacks."""
        lacked = {c.name for c in self.entry_columns} - {c.name for c in file.columns}
        return self.layout.within(self.entry_columns, lacked)

    def by_columns(self, rows: pd.DataFrame) -> list[tuple["Track", np.ndarray]]:
        """Splits rows by the columns that their datasets have: `within`, and a mask for each."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for name in self.datasets_in(rows) if self.lacked else ():
            alike.setdefault(self.dataset(name).without, []).append(name)
        return [
            (self.within(names[0]), rows[DATASET].isin(names).to_numpy())
            for names in alike.values()
        ] or [(self, np.ones(len(rows), bool))]

    def datasets_in(self, items: pd.DataFrame) -> list[str]:
        """The datasets of some rows, the declared ones first."""
        present = set(items[DATASET].unique()) if self.datasets else set()
        return [name for name in self.datasets if name in present] + sorted(
            present - set(self.datasets)
        )

    def files_for(self, items: pd.DataFrame | None = None) -> list[EntryFile]:
        """The files that an entry for a manifest needs; by default, those of all datasets."""
        rows = limits.JSON_RECORDS if self.file.endswith(".jsonl") else limits.USUAL_ROWS
        rows = min(max(rows, 0 if items is None else 2 * len(items)), limits.ROWS)
        is_trace = self.kind == "traces"
        file = EntryFile(
            self.file,
            self.entry_columns,
            limits.ROWS if is_trace else rows,
            any_name=self.any_name,
            in_pieces=self.any_name and is_trace,
        )
        names = list(self.datasets) if items is None else self.datasets_in(items)
        return [
            replace(
                file,
                name=found.file,
                columns=self.within(name).entry_columns,
                dataset=name,
                template_name=found.template,
            )
            for name, found in zip(names, map(self.dataset, names), strict=True)
        ] or [file]

    @cached_property
    def headline(self) -> Score:
        """The score that ranks the track."""
        return self.all_scores()[0]

    def all_scores(self, values: Iterable[str] | None = None) -> list[Score]:
        """The scores, headline first, and their copies for these values of the breakdown.

        By default, the values are the declared datasets, if they are the breakdown, or else the
        one that the headline is about.
        """
        by_dataset = bool(self.datasets) and self.breakdown == DATASET
        values = (
            (self.datasets if by_dataset else self._headline_values) if values is None else values
        )
        copies = [
            replace(
                score,
                key=f"{score.key}_{value}",
                title=f"{score.title} {self.dataset(value).title if by_dataset else value}",
                parent=score.key,
                breakdown=value,
            )
            for value in values
            for score in self.scores
        ]
        return sorted([*self.scores, *copies], key=lambda s: s.key != self.settings["headline"])

    @property
    def _headline_values(self) -> list[str]:
        """`HU`, for the headline `ccc_HU`. Only the labels tell whether there is such a value."""
        key, keys = self.settings["headline"], [score.key for score in self.scores]
        if not (self.breakdown and key) or key in keys:
            return []
        values = [key.removeprefix(f"{own}_") for own in keys if key.startswith(f"{own}_")]
        return sorted(filter(None, values), key=len)[:1]

    @property
    def own_files(self) -> list[str]:
        """The organizer's functions and tables, relative to `folder`. They stay hidden."""
        named = (score.own_file for score in self.scores if score.own_file)
        return list(dict.fromkeys([*named, *self.files]))

    @cached_property
    def emotions(self) -> dict[str, Emotions]:
        """The lists that its scores use, by their `words`."""
        return {
            name: Emotions(
                read_emotion_words(self.folder / name, self.language) if name else built_in_words()
            )
            for name in dict.fromkeys(s.words for s in self.scores if s.words is not None)
        }

    @cached_property
    def rules_hash(self) -> str:
        """A short hash of the organizer's files, and of what each part names as `signed`."""
        scores = {score.key: score for score in self.scores}
        time = "seconds" if self.in_seconds else self.time
        rules: list[Any] = [self.kind, self.id, time, self.breakdown, self.targets, scores]
        rules += [self.layout] if self.layout else []
        lacks = {name: found.without for name, found in self.datasets.items() if found.without}
        rules += [lacks] if lacks else []
        digest = hashlib.sha256(json.dumps(rules, default=_signed, sort_keys=True).encode())
        for path in (self.folder / name for name in self.own_files):
            for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
                digest.update(file.read_bytes() if file.is_file() else b"")
        return digest.hexdigest()[:8]

    @property
    def metrics(self) -> list[Metric]:
        """Those that its scores name, each once."""
        named = {score.metric for score in self.scores}
        return [metric for name, metric in METRICS.items() if name in named]

    @property
    def models(self) -> list[ModelMetric]:
        """Those that its scores need."""
        return list(dict.fromkeys(filter(None, (score.definition.model for score in self.scores))))

    @property
    def libraries(self) -> list[str]:
        """What scoring imports and the stock image lacks, by the names that bundles pin."""
        if any(s.function for s in self.scores) and any(t.is_text for t in self.answered):
            # The organizer's function may call any of `affectbench.metrics`.
            return ["nltk", "rapidfuzz", "rouge-score"]
        return sorted({name for metric in self.metrics for name in metric.libraries})

    @property
    def stated_settings(self) -> dict[str, Any]:
        """What a `settings.yaml` beside the declaration must say to give this track."""
        return {
            option.name: self.settings[option.name]
            for option in self.options
            if option.name == "format" or self.settings[option.name] != option.default
        }

    @property
    def public_settings(self) -> dict[str, Any]:
        """Those of them that a participant gets. Others may name the organizer's own paths."""
        public = {option.name for option in self.options if option.public}
        return {name: value for name, value in self.stated_settings.items() if name in public}

    @property
    def _recording_fields(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.recording or "") if name]

    def frame_column(self, rows: pd.DataFrame) -> str | None:
        """The last id column, if the items are numbered frames: its name begins with `frame`."""
        *others, last = self.id
        if self.kind != "items" or not others or not last.casefold().startswith("frame"):
            return None
        # A frame that names a file of its own is an item like any other.
        if last in self._recording_fields:
            return None
        return last if all(str(number).isdecimal() for number in rows[last].unique()) else None

    def recording_columns(self, rows: pd.DataFrame) -> list[str]:
        """The columns that name a row's recording. Its frames and its questions share it."""
        others = (DATASET if self.datasets else None, self.frame_column(rows), QUESTION)
        return self._recording_fields or [n for n in self.id if n not in others] or list(self.id)

    def recordings(self, rows: pd.DataFrame) -> list[str]:
        """For each row, the name of its media file: by `recording`, or else the last of those."""
        if self.recording is None:
            return list(rows[self.recording_columns(rows)[-1]])
        return [self.recording.format_map(row) for row in rows.to_dict("records")]

    def frame_rate(self, dataset: str | None = None) -> float | None:
        """The frames a second of a dataset's videos, if known."""
        rate = self.settings["frame_rate"]
        return rate.get(dataset) if isinstance(rate, dict) else rate


def _signed(part: Any) -> dict[str, Any]:
    """Fields that are not set are left out, so that a new key changes no other track's hash."""
    values = {name: getattr(part, name) for name in part.signed}
    return {name: value for name, value in values.items() if value not in (None, ())}


def has_overall(tracks: Iterable[Track]) -> bool:
    """Whether entries get `overall`. A track left out counts 0, which for an error is the best."""
    return all(track.headline.better == "higher" for track in tracks)
