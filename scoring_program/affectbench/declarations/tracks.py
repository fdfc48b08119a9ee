"""A whole declaration."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from string import Formatter

from affectbench.declarations.columns import Columns
from affectbench.declarations.layout import check_layout, declared_layout
from affectbench.declarations.scores import declared_scores, own_file
from affectbench.declarations.settings import SettingValues
from affectbench.declarations.targets import declared_targets
from affectbench.errors import OrganizerError
from affectbench.files.yaml_file import Field, near, parse_yaml
from affectbench.kinds import CHECKS
from affectbench.neural import settings as models
from affectbench.problems import printable
from affectbench.reading import TABLE_SUFFIXES, is_junk
from affectbench.settings import COMMON, OF_INTERVALS, PUBLISHED, parse_format
from affectbench.targets import Target
from affectbench.targets.target import QUESTION
from affectbench.track import DATASET, OFFSET, ONSET, Dataset, Score, Timing, Track

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("tracks/*.yaml"))}
"""The catalogue's files, by track."""
_NOT_INHERITED = ("description", "citation", "second_hand", "import")
_KEYS = (
    *("format", "extends", "title", *_NOT_INHERITED, "kind", "item_name", "language"),
    *("modalities", "recording", "entries_per_day", "file", "any_name", "datasets", "id"),
    *("numbered", "public", "columns", "unit", "group", "breakdown", "time", "targets", "scores"),
    *("confidence", "layout", "files", "settings", "partial"),
)
_MODALITIES = ("text", "audio", "video", "image")
_UNITS = ("frames", "seconds")
_SHORTEST_STEP, _LONGEST_STEP = 0.001, 3_600


@dataclass(frozen=True)
class Declaration:
    """A declaration's file."""

    content: bytes
    root: Field
    folder: Path

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "Declaration":
        """Read the file. Messages call it `name`."""
        try:
            content = path.read_bytes()
        except OSError as error:
            raise OrganizerError(f"{path}: {error.strerror}.") from None
        return cls(content, parse_yaml(content, name or str(path)), path.parent)

    @classmethod
    def built_in(cls, name: str) -> "Declaration":
        """One of the catalogue."""
        return cls.at(BUILT_IN[name], f"the built-in {name}.yaml")


def _keys(root: Field) -> tuple[dict[str, Field], dict[str, Field]]:
    """Every key, and the defaults of settings, with what `extends` brings."""
    # First, since a later format may have keys that this one lacks.
    if root.is_mapping and root.at("format"):
        root.at("format").attempt(parse_format, root.at("format").value)
    own, defaults = root.entries(_KEYS), root.at("settings").entries()
    keys = {key: root.at(key) for key in _KEYS}
    if root.at("extends"):
        base = Declaration.built_in(root.at("extends").choice(BUILT_IN))
        inherited, base_defaults = _keys(base.root)
        keys |= {
            key: field for key, field in inherited.items() if field and key not in _NOT_INHERITED
        }
        defaults = base_defaults | defaults
    return keys | own, defaults


def declare(name: str, declaration: Declaration, stated: Mapping[str, list[Field]]) -> Track:
    """The track, with the settings that are `stated`, each in one or more places."""
    root = declaration.root
    if not re.fullmatch(r"\w[\w.-]*", name) or name == "all":
        root.fail(f"'{printable(name)}' cannot name a track. Use letters, digits and hyphens.")
    keys, defaults = _keys(root)
    settings, columns, warnings = SettingValues(defaults, stated), Columns(), list[str]()
    kind = keys["kind"].choice(CHECKS, "items")
    settings.offer(COMMON + (OF_INTERVALS if kind == "intervals" else ()))

    ids, public = ([columns.define(f.text(), f) for f in keys[k].items()] for k in ("id", "public"))
    file = _file_name(keys["file"], f"{name}_pred.csv")
    datasets = _datasets(keys, file, ids)
    if not set(ids) - ({DATASET} if datasets else set()):
        keys["id"].fail("list the columns that identify an item, such as [clip].")
    time = _timing(keys["time"], kind, columns)
    for column in (ONSET, OFFSET) if kind == "intervals" else ():
        columns.define(column.name, keys["kind"])
    targets = declared_targets(keys["targets"], columns, settings)
    _check_targets(keys["targets"], kind, targets, [*ids, *public])
    for dataset, field in zip(list(datasets), keys["datasets"].entries().values(), strict=True):
        lacked = _without(field.at("without"), targets)
        datasets[dataset] = replace(datasets[dataset], without=lacked)
    scores = declared_scores(keys["scores"], kind, columns, settings, warnings)
    if any(target.is_text for target in targets.values()):
        settings.offer(models.SETTINGS)
    if settings.values.get("synonyms"):
        scores = [_with_synonyms(score) for score in scores]
    _check_settings(name, root, settings)
    group, breakdown = (
        columns.refer(keys[key].text(), keys[key]) if keys[key] else None
        for key in ("group", "breakdown")
    )
    unit = [field.choice([*ids, *public]) for field in keys["unit"].items()] or ids
    per_day = keys["entries_per_day"].number(0)
    if keys["entries_per_day"] and (per_day < 1 or per_day % 1):
        keys["entries_per_day"].fail("write a whole number from 1.")
    if keys["files"] and not any(score.function for score in scores):
        keys["files"].fail("only a `function` reads these, and no score has one.")
    timed = [time.column] if time else []
    described = keys["columns"].entries([*ids, *public, *timed, *columns.hidden])
    track = Track(
        name=name,
        title=keys["title"].text(name),
        description=keys["description"].text(""),
        citation=keys["citation"].text(""),
        second_hand=keys["second_hand"].text(""),
        import_command=keys["import"].text(""),
        extends=keys["extends"].text("") or None,
        kind=kind,
        item_name=keys["item_name"].text("item" if kind == "items" else "recording"),
        language=_language(keys["language"]),
        modalities=tuple(field.choice(_MODALITIES) for field in keys["modalities"].items()),
        recording=_recording(keys["recording"], [*ids, *public]),
        entries_per_day=int(per_day) or None,
        file=file,
        any_name=keys["any_name"].flag(),
        layout=declared_layout(keys["layout"]),
        datasets=datasets,
        partial=keys["partial"].flag(),
        id=tuple(ids),
        numbered=tuple(field.choice(ids) for field in keys["numbered"].items()),
        public=tuple(public),
        columns={column: field.text() for column, field in described.items()},
        unit=tuple(dict.fromkeys([DATASET, *unit] if datasets else unit)),
        group=group,
        breakdown=breakdown,
        time=time,
        in_seconds=kind == "intervals" and keys["time"].choice(_UNITS, "frames") == "seconds",
        confidence=columns.define(sure.text(), sure) if (sure := keys["confidence"]) else None,
        targets=targets,
        scores=tuple(scores),
        files=tuple(own_file(field.text(), field) for field in keys["files"].items()),
        hidden=columns.hidden,
        options=tuple(settings.options.values()),
        settings=settings.values,
        declaration=declaration.content,
        folder=declaration.folder,
        warnings=tuple(warnings),
    )
    check_layout(keys["layout"], track)
    _check_intervals(track, keys, settings)
    track = _with_headline(track, settings, keys["scores"])
    if track.partial and not (datasets and breakdown == DATASET):
        keys["partial"].fail(f"this needs `datasets` and `breakdown: {DATASET}`.")
    if track.partial and (track.headline.formula or track.headline.needs(datasets)):
        keys["partial"].fail(
            f"a dataset that is left out counts 0, so the headline needs `per: {DATASET}`, over "
            f"all datasets and better when higher. {track.headline.key} is not like that."
        )
    return track


def redeclare(track: Track, settings: Field, content: bytes | None = None) -> Track:
    """The track with other settings and, given `content`, with another declaration."""
    content = track.declaration if content is None else content
    declaration = Declaration(content, parse_yaml(content, track.name), track.folder)
    return declare(track.name, declaration, {k: [v] for k, v in settings.entries().items()})


def _file_name(place: Field, default: str) -> str:
    name = place.text(default)
    is_plain = re.fullmatch(r"[\w .+{}()-]+\.\w+", name) and name.lower().endswith(TABLE_SUFFIXES)
    if not is_plain or is_junk(name) or re.search("[{}]", name.replace("{dataset}", "")):
        place.fail(f"write a file's name without folders. It ends in {', '.join(TABLE_SUFFIXES)}.")
    # Entries' names count in any letter case.
    return name.lower()


def _datasets(keys: Mapping[str, Field], file: str, ids: list[str]) -> dict[str, Dataset]:
    found: dict[str, Dataset] = {}
    for name, field in keys["datasets"].entries().items():
        field.entries(("title", "file", "template", "without"))
        template = _file_name(field.at("template"), "") if field.at("template") else None
        own = _file_name(field.at("file"), file.replace("{dataset}", name))
        if any(own == other.file for other in found.values()):
            field.fail(f"another dataset has the file {own}. Put {{dataset}} into `file`.")
        found[name.casefold()] = Dataset(field.at("title").text(name), own, template)
    if bool(found) != ("{dataset}" in file):
        keys["file"].fail("with `datasets`, and only then, the name must hold {dataset}.")
    if found and DATASET not in ids:
        keys["id"].fail(f"with `datasets`, this must have the column {DATASET}.")
    if found and keys["any_name"].flag():
        keys["any_name"].fail("with `datasets`, a file's name says which dataset it is for.")
    return found


def _without(place: Field, targets: Mapping[str, Target]) -> tuple[str, ...]:
    """The entry's columns that a dataset lacks."""
    sources = {target.reading.source for target in targets.values() if target.reading}
    columns = {
        name: [column.name for column in target.columns]
        for name, target in targets.items()
        if not target.reading
    }
    every = [column for own in columns.values() for column in own]
    # Shares that sum to 1 can be lacked only together.
    known = {c: [c] for n, own in columns.items() if not targets[n].is_continuous for c in own}
    known = {name: own for name, own in (known | columns).items() if name not in sources}
    lacked = {column for item in place.items() for column in known[item.choice(known)]}
    if lacked and all(targets[name].optional or {*own} <= lacked for name, own in columns.items()):
        place.fail("this leaves the dataset nothing that every entry predicts.")
    return tuple(column for column in every if column in lacked)


def _timing(place: Field, kind: str, columns: Columns) -> Timing | None:
    if kind != "traces":
        return (
            place.fail("only `kind: traces` and intervals have this.")
            if place and kind == "items"
            else None
        )
    if not place.entries(("column", "step", "tail")):
        place.fail("traces need this, such as {column: time, step: 0.1}.")
    step, tail = place.at("step").number(), place.at("tail").number(0)
    if not _SHORTEST_STEP <= step <= _LONGEST_STEP:
        place.at("step").fail(f"write seconds, from {_SHORTEST_STEP} to {_LONGEST_STEP}.")
    if not 0 <= tail <= _LONGEST_STEP:
        place.at("tail").fail(f"write seconds, from 0 to {_LONGEST_STEP}.")
    return Timing(columns.define(place.at("column").text(), place.at("column")), step, tail)


def _check_targets(
    place: Field, kind: str, targets: Mapping[str, Target], public: list[str]
) -> None:
    if kind == "intervals":
        for at, (name, target) in enumerate(targets.items()):
            if at or target.type != "class" or target.optional or target.truth != name:
                place.at(name).fail("intervals have no target, or one plain target of type class.")
    elif all(target.optional for target in targets.values()):
        place.fail("declare what every entry predicts, such as `valence: {type: number}`.")
    for name, target in targets.items():
        if kind == "traces" and target.is_text:
            place.at(name, "type").fail("a trace cannot be text. Use `kind: items`.")
        if target.reading and QUESTION not in public:
            place.at(name, "question").fail(f"this needs the column {QUESTION} under `public`.")


def _check_intervals(track: Track, keys: Mapping[str, Field], settings: SettingValues) -> None:
    if track.confidence and track.kind != "intervals":
        keys["confidence"].fail("only `kind: intervals` has this.")
    if not track.confidence and any(score.definition.ranks for score in track.scores):
        keys["confidence"].fail("average precision needs this: the entry's column, such as score.")
    if track.in_seconds and track.settings["first_frame"] is not None:
        settings.place_of("first_frame").fail("this is for frames. Seconds count from 0.")
    is_beyond = any(score.same_class or score.definition.ranks for score in track.scores)
    if is_beyond and track.settings["protocol"] == PUBLISHED:
        settings.place_of("protocol").fail("that script has no `same_class` or average precision.")


def _check_settings(name: str, root: Field, settings: SettingValues) -> None:
    stated = [
        *root.at("settings").entries().items(),
        *((k, v[0]) for k, v in settings.stated.items()),
    ]
    for key, place in stated:
        if key not in settings.options:
            place.fail(f"{name} has no setting '{printable(key)}'.{near(key, settings.options)}")
    for key in ("format", "demo"):
        if key in settings.defaults:
            settings.defaults[key].fail("this is about the labels, so it goes into settings.yaml.")


def _with_synonyms(score: Score) -> Score:
    metric = score.definition
    about = score.about.replace(metric.about, metric.about_with_synonyms or metric.about)
    return replace(score, about=about)


def _language(place: Field) -> str | None:
    if place and not re.fullmatch("[a-z]{2,3}", place.text()):
        place.fail("write a language code in lower case, such as en or zh.")
    return place.text("") or None


def _recording(place: Field, public: list[str]) -> str | None:
    for _, column, form, conversion in place.attempt(list, Formatter().parse(place.text(""))):
        if form or conversion:
            place.fail("write only a column's name between { and }.")
        if column is not None and column not in public:
            place.fail(
                f"{{{printable(column)}}} is no column of the manifest.{near(column, public)}"
            )
    return place.text("") or None


def _with_headline(track: Track, settings: SettingValues, place: Field) -> Track:
    """Only a score that every valid entry has can rank."""
    key = track.settings["headline"]
    certain = [score.key for score in track.all_scores() if not score.optional]
    if key is not None and key not in certain:
        problem = f"not every entry to {track.name} has a score {printable(key)}"
        settings.place_of("headline").fail(f"{problem}.{near(key, certain)}")
    first = next(iter(place.entries()))
    if key is None and (first not in certain or place.at(first, "on_request")):
        place.at(first).fail("the first score is the headline, so every entry must have it.")
    if key == first and settings.options["headline"].default is None:
        return replace(track, settings={**track.settings, "headline": None})
    return replace(track, scores=tuple(sorted(track.scores, key=lambda score: score.key != key)))
