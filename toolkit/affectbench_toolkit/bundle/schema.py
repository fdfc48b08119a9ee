"""The keys of `competition.yaml`, with the types and lengths that Codabench accepts."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, date, datetime
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from affectbench.problems import suggestion
from affectbench_toolkit.challenge import TITLE_LENGTH

Place = tuple[str | int, ...]
"""Keys and list positions, from the top of the file."""

_QUOTED = 'write it in quotes and in UTC, such as "2030-06-01 11:59:00"'
_EXPLAINED = {
    "whitelist_emails": ("Codabench ignores this key", "list addresses with `affectbench gate`"),
    "solutions": ("bundles carry no solutions", "put the files into starting_kit/"),
    "input_data": ("the builder makes it", "remove it, and put media/ beside labels.csv"),
    "ingestion_only_during_scoring": ("true shows the labels to entries", "remove the key"),
    "submission_rule": ("other rules lose entries or show the wrong one", "write Force_Last"),
    "enable_detailed_results": ("participants need the report", "write true"),
}


def _moment(value: object) -> datetime:
    """Its errors have two arguments: the problem and the fix."""
    if isinstance(value, date):
        raise ValueError("Codabench turns an unquoted time into midnight", _QUOTED)
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("this is no date", _QUOTED) from None
    if moment.utcoffset() or not isinstance(value, str):
        utc = moment.astimezone(UTC) if moment.tzinfo else moment
        raise ValueError("Codabench needs quoted text in UTC", f'write "{utc:%Y-%m-%d %H:%M:%S}"')
    return moment.replace(tzinfo=UTC)


KEY_LENGTH, BOARD_TITLE_LENGTH, NAME_LENGTH = 36, 64, 256

Moment = Annotated[datetime, BeforeValidator(_moment)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Count = Annotated[int, Field(ge=1, lt=2**31)]
Text = Annotated[str, Field(pattern=r"\S")]
Name = Annotated[Text, Field(max_length=NAME_LENGTH)]
Short = Annotated[Text, Field(max_length=KEY_LENGTH)]
Flag = Literal["true", "false"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Question(_Section):
    """An entry of `fact_sheet`."""

    key: Text
    type: Literal["text", "select", "checkbox"]
    title: Text
    selection: Any
    is_required: Flag
    is_on_leaderboard: Flag


class Page(_Section):
    """An entry of `pages`."""

    title: Annotated[Text, Field(max_length=255)]
    file: Text


class Task(_Section):
    """An entry of `tasks`."""

    index: Index
    name: Name
    description: str = ""
    scoring_program: Text
    ingestion_program: Text
    reference_data: Text
    ingestion_only_during_scoring: Literal[False] = False

    @property
    def folder(self) -> str:
        """The name of the folder of labels, under `--data` and in the kit."""
        return PurePosixPath(self.reference_data).name


class Quota(_Section):
    """Entries that a participant may make; 0 or null lifts a limit. Defaults are Codabench's."""

    max_submissions_per_day: Index | None = 5
    max_submissions: Index | None = 100


class PhaseConfig(Quota):
    """An entry of `phases`."""

    index: Index = 0
    name: Name
    description: str = ""
    start: Moment
    end: Moment | None = None
    tasks: list[Index]
    starting_kit: Text | None = None
    public_data: Text | None = None
    execution_time_limit: Count = 600
    auto_migrate_to_this_phase: bool = False
    hide_output: bool = False
    hide_prediction_output: bool = False
    hide_score_output: bool = False

    @property
    def is_over(self) -> bool:
        """Whether the phase has ended."""
        return self.end is not None and self.end <= datetime.now(UTC)


class BoardColumn(_Section):
    """A column of a leaderboard."""

    index: Index
    key: Short
    title: Short
    sorting: Literal["desc", "asc"] | None = None
    """By default, the score's own direction."""
    precision: Annotated[int, Field(ge=0, le=10)] = 4
    hidden: bool = False


class Leaderboard(_Section):
    """An entry of `leaderboards`."""

    index: Index = 0
    key: Short
    title: Annotated[Text, Field(max_length=BOARD_TITLE_LENGTH)]
    submission_rule: Literal["Force_Last"]
    primary_index: Index = 0
    hidden: bool = False
    columns: Annotated[list[BoardColumn], Field(min_length=1)]

    @property
    def primary(self) -> BoardColumn | None:
        """The column that ranks."""
        return next((c for c in self.columns if c.index == self.primary_index), None)


class OwnKeys(_Section):
    """The key `affectbench`."""

    tracks: Annotated[list[str], Field(min_length=1)]
    code_entries: bool = False
    gate: bool = False
    blind: list[str] | None = None
    withheld: list[str] | None = None
    public: list[Text] | None = None
    omit: list[Text] | None = None
    settings: dict[str, Any] | None = None
    quotas: dict[str, Quota] | None = None


class Competition(_Section):
    """The whole file."""

    version: Literal[2]
    title: Annotated[Text, Field(max_length=TITLE_LENGTH)]
    description: str = ""
    image: Text
    terms: Text
    docker_image: Annotated[Text, Field(max_length=128)]
    queue: Annotated[str, Field(pattern=r"^[0-9a-fA-F-]{32,36}$")] | None = None
    contact_email: Annotated[Name, Field(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")] | None = None
    reward: Name | None = None
    competition_type: Literal["competition", "benchmark"] = "competition"
    registration_auto_approve: bool = False
    enable_detailed_results: Literal[True]
    show_detailed_results_in_submission_panel: bool = True
    show_detailed_results_in_leaderboard: bool = True
    auto_run_submissions: bool = True
    can_participants_make_submissions_public: bool = True
    make_programs_available: bool = False
    make_input_data_available: bool = False
    forum_enabled: bool = True
    fact_sheet: dict[str, Question] | None = None
    pages: Annotated[list[Page], Field(min_length=1)]
    tasks: Annotated[list[Task], Field(min_length=1)]
    phases: Annotated[list[PhaseConfig], Field(min_length=1)]
    leaderboards: Annotated[list[Leaderboard], Field(min_length=1)]
    affectbench: OwnKeys

    def ordered_phases(self) -> dict[int, PhaseConfig]:
        """The phases in Codabench's order, by their position in the file."""
        return dict(sorted(enumerate(self.phases), key=lambda found: found[1].index))

    def task_of(self, phase: PhaseConfig) -> Task:
        """The phase's one task."""
        return next(task for task in self.tasks if task.index == phase.tasks[0])

    def folder_of(self, phase: PhaseConfig) -> str:
        """The name of the phase's folder of labels."""
        return self.task_of(phase).folder

    def sharing_labels(self, phase: PhaseConfig) -> list[PhaseConfig]:
        """The phases that use this one's labels, in their order."""
        phases = self.ordered_phases().values()
        return [other for other in phases if self.folder_of(other) == self.folder_of(phase)]

    def is_blind(self, phase: PhaseConfig) -> bool:
        """Whether the phase's labels stay off the site."""
        return self.is_listed(phase, self.affectbench.blind)

    def is_listed(self, phase: PhaseConfig, names: list[str] | None) -> bool:
        """Whether `names` has the phase's name or its folder's, in any letter case."""
        listed = {name.strip().casefold() for name in names or ()}
        return not listed.isdisjoint({phase.name.casefold(), self.folder_of(phase).casefold()})


def name_fix(name: str, known: Collection[str]) -> str:
    """The fix for an unknown name: the nearest known one, or else all of them."""
    close = get_close_matches(name, known, n=1)
    return f"write '{close[0]}'" if close else f"use one of {', '.join(known)}"


def is_ignored(key: str) -> bool:
    """Codabench ignores other top keys, and they may hold anchors. A near miss is a slip."""
    known = Competition.model_fields
    return key not in known and key not in _EXPLAINED and not suggestion(str(key), known)


def explain(error: Mapping[str, Any]) -> tuple[str, str]:
    """One of pydantic's errors as a problem and its fix."""
    place, kind = error["loc"], error["type"]
    key = str(place[-1])
    if kind == "missing":
        return "this key is missing", _EXPLAINED[key][1] if key in _EXPLAINED else "add it"
    if key in _EXPLAINED:
        return _EXPLAINED[key]
    if kind == "extra_forbidden":
        return "there is no such key", name_fix(key, _keys_at(place[:-1]))
    if kind == "value_error":
        problem, fix = error["ctx"]["error"].args
        return problem, fix
    if kind == "string_pattern_mismatch":
        wanted = {"queue": "the queue's vhost", "contact_email": "an e-mail address"}
        return "this value is not accepted", f"write {wanted.get(key, 'some text')}"
    if kind == "model_type":
        return "this value is not accepted", f"give the keys {', '.join(_keys_at(place))}"
    quotes = ", in quotes" if kind == "string_type" or key.startswith("is_") else ""
    return "this value is not accepted", f"it {error['msg'].split(' ', 1)[1]}{quotes}"


def _keys_at(place: Place) -> list[str]:
    section: type[BaseModel] = Competition
    for step in place:
        if field := section.model_fields.get(str(step)):
            section = next(_sections_in(field.annotation), section)
    return list(section.model_fields)


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
