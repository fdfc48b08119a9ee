"""What a Codabench site says about a competition, its participants and its entries."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from affectbench.errors import OrganizerError
from affectbench_toolkit.codabench import teams
from affectbench_toolkit.codabench.client import Client, SiteError

TEAM_QUESTION = "team"
HELD, FINISHED, FAILED, CANCELLED = "Submitting", "Finished", "Failed", "Cancelled"
DELETED = "Deleted"  # Ours, for an entry that the site no longer lists.
ENDED = (FINISHED, FAILED, CANCELLED, DELETED)

Reply = TypeVar("Reply", bound=BaseModel)


class Phase(BaseModel):
    """A phase; an open-ended one has no `end`."""

    id: int
    name: str
    start: AwareDatetime
    end: AwareDatetime | None


class Column(BaseModel):
    """A leaderboard's column."""

    key: str


class Leaderboard(BaseModel):
    """A competition's leaderboard."""

    columns: list[Column]


class Competition(BaseModel):
    """A competition as its organizers see it."""

    id: int
    title: str
    published: bool
    secret_key: str
    phases: list[Phase]
    leaderboards: list[Leaderboard]
    auto_run_submissions: bool
    fact_sheet: dict[str, Any] | None
    whitelist_emails: list[str]

    @property
    def asks_for_team(self) -> bool:
        """Whether the submission form has the team question."""
        return TEAM_QUESTION in (self.fact_sheet or {})


class Participant(BaseModel):
    """An account in one competition. Only `id` is beyond its owner's reach."""

    id: int
    username: str
    email: str | None
    status: str


class Score(BaseModel):
    """A stored score."""

    column_key: str


class Entry(BaseModel):
    """A submission. Its date, first status and fact sheet are the participant's word."""

    id: int
    phase: int
    owner: str
    status: str
    created_when: AwareDatetime
    filename: str
    fact_sheet_answers: Any
    scores: list[Score]
    task: Any
    parent: int | None
    on_leaderboard: bool
    is_soft_deleted: bool

    @property
    def is_held(self) -> bool:
        """Whether it has yet to start. A starting one has a task, and still the held status."""
        return self.status == HELD and self.task is None

    @property
    def has_file(self) -> bool:
        """Whether a zip goes with it. The site answers 500 when asked for a missing one."""
        return self.filename != "Deleted File"

    @property
    def answers(self) -> dict[str, Any]:
        """The fact sheet, which may have been left out."""
        return self.fact_sheet_answers if isinstance(self.fact_sheet_answers, dict) else {}

    @property
    def team(self) -> str:
        """The team's name, or nothing."""
        return teams.tidy(self.answers.get(TEAM_QUESTION))

    @property
    def score_keys(self) -> list[str]:
        """The leaderboard columns that it has scores for."""
        return [score.column_key for score in self.scores]


class Files(BaseModel):
    """Signed addresses of an entry's zip and of what the scorer was given."""

    upload: str = Field(alias="data_file")
    scored: str | None = Field(alias="prediction_result")

    @property
    def identity(self) -> str:
        """Where the zip is stored. An entry and its re-runs share it."""
        return self.upload.partition("?")[0]


def parse(model: type[Reply], reply: object) -> Reply:
    """Check a reply against what we rely on."""
    try:
        return model.model_validate(reply)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "content"
        raise SiteError(
            f"The site's reply is not what Codabench v1.25 sends: see its '{field}'."
        ) from None


def competition(client: Client, number: int) -> Competition:
    """A competition that the token's account organizes."""
    try:
        reply = client.call("GET", f"/competitions/{number}/")
    except SiteError as error:
        if error.status != 404:
            raise
        reply = {}
    # To anyone else the site would list their own entries alone, without an error.
    if isinstance(reply, dict) and "whitelist_emails" not in reply:
        raise OrganizerError(
            f"{client.address} has no competition {number} that this token's account organizes. "
            "The number is in the address of the competition's page."
        )
    return parse(Competition, reply)


def entries(client: Client, number: int) -> dict[int, Entry]:
    """A competition's entries by number, oldest first, with those that their owners hid."""
    items = client.listing("/submissions/", phase__competition=number, show_is_soft_deleted="true")
    found = sorted((parse(Entry, item) for item in items), key=lambda entry: entry.id)
    return {entry.id: entry for entry in found if entry.parent is None}


def participants(client: Client, number: int) -> dict[str, Participant]:
    """A competition's participants by username."""
    found = (
        parse(Participant, item) for item in client.listing("/participants/", competition=number)
    )
    return {participant.username: participant for participant in found}


def files(client: Client, entry: int) -> Files:
    """Where an entry's files are."""
    return parse(Files, client.call("GET", f"/submissions/{entry}/get_details/"))


def utc(moment: datetime) -> str:
    """A time as messages give it."""
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
