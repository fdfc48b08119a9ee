"""What a Codabench site says about a competition, its participants and its entries."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

import httpx
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from affectbench.worker import blind
from affectbench_toolkit.codabench.client import Client, SiteError

TEAM_QUESTION = "team"
LONGEST_NAME = 100
MOST_PAGES = 2_000
HELD, FINISHED, FAILED, CANCELLED = "Submitting", "Finished", "Failed", "Cancelled"
DELETED = "Deleted"  # Ours, for an entry that the site no longer lists.
ENDED = (FINISHED, FAILED, CANCELLED, DELETED)
CLOCK_STEP = timedelta(seconds=2)
"""The site gives its times in whole seconds, and a little late."""

Reply = TypeVar("Reply", bound=BaseModel)


class Phase(BaseModel):
    """A phase; an open-ended one has no `end`."""

    id: int
    name: str
    start: AwareDatetime
    end: AwareDatetime | None

    def is_over(self, now: datetime) -> bool:
        """Whether its deadline has passed."""
        return self.end is not None and self.end <= now


class BoardColumn(BaseModel, extra="allow"):
    """A leaderboard's column."""

    id: int
    key: str


class Leaderboard(BaseModel, extra="allow"):
    """A competition's leaderboard."""

    id: int
    key: str
    columns: list[BoardColumn]


class Competition(BaseModel):
    """A competition as its organizers see it."""

    id: int
    title: str
    published: bool
    phases: Sequence[Phase]
    leaderboards: list[Leaderboard]
    auto_run_submissions: bool
    fact_sheet: dict[str, Any] | None
    whitelist_emails: list[str]

    @property
    def asks_for_team(self) -> bool:
        """Whether the submission form has the team question."""
        return TEAM_QUESTION in (self.fact_sheet or {})

    @property
    def registered(self) -> set[str]:
        """The addresses that may enter. The site's own allow-list is the only list of them."""
        return {address.lower() for address in self.whitelist_emails}


class Dataset(BaseModel):
    """A zip that the site stores: a program, labels, a kit."""

    key: str
    type: str
    description: str | None
    file_name: str
    was_created_by_competition: bool


class Task(BaseModel):
    """The programs and data that score a phase's entries."""

    id: int
    changed_at: AwareDatetime = Field(alias="created_when")
    """When it was made, or when `update` last changed how it scores."""
    datasets: list[Dataset] = Field(alias="public_datasets")


class LivePhase(Phase, extra="allow"):
    """A phase with its files and settings."""

    tasks: list[Task]
    starting_kit: Dataset | None
    public_data: Dataset | None

    @property
    def datasets(self) -> dict[str, Dataset]:
        """Its own and its task's, by kind."""
        own = {"starting_kit": self.starting_kit, "public_data": self.public_data}
        found = {dataset.type: dataset for task in self.tasks for dataset in task.datasets}
        return found | {kind: dataset for kind, dataset in own.items() if dataset}


class _Page(BaseModel):
    id: int
    title: str
    content: str
    index: int


class LiveCompetition(Competition, extra="allow"):
    """A competition in full. Commands that need less read less, so a new Codabench stops fewer."""

    logo: str | None
    queue: Any = None
    pages: list[_Page]
    phases: list[LivePhase]

    @property
    def dataset_keys(self) -> set[str]:
        """Those of all that its phases use."""
        return {dataset.key for phase in self.phases for dataset in phase.datasets.values()}


class Participant(BaseModel):
    """An account in one competition. Only `id` is beyond its owner's reach."""

    id: int
    username: str
    email: str | None
    status: str


class Score(BaseModel):
    """A stored score."""

    id: int
    column_key: str
    score: float | None = None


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
    runs: list["Entry"] = []
    """Its child entries, where the site ran it once for each task or group."""

    @property
    def is_held(self) -> bool:
        """Whether it has yet to start. A starting one has a task, and still the held status."""
        return self.status == HELD and not self.was_started

    @property
    def was_started(self) -> bool:
        """Whether the site has handed it to its workers."""
        return self.task is not None or bool(self.runs)

    @property
    def is_running(self) -> bool:
        """Whether it will end by itself. The re-run of a deleted entry has no file, and hangs."""
        return self.status not in ENDED and self.was_started and self.has_file

    def is_under_way(self, now: datetime) -> bool:
        """Whether it is running, and has not been for so long that it must be stuck."""
        return self.is_running and now - timedelta(days=1) < self.created_when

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
        """The team's name, or nothing: on one line, without what cannot be seen."""
        if not isinstance(answer := self.answers.get(TEAM_QUESTION), str):
            return ""
        seen = "".join(c for c in answer if c.isprintable() or c.isspace())
        return unicodedata.normalize("NFC", " ".join(seen.split()))[:LONGEST_NAME].rstrip()

    @property
    def is_unscored(self) -> bool:
        """Whether it has the placeholder that a blind phase gives for a score."""
        placeholders = {blind.placeholder(ascending=ascending) for ascending in (True, False)}
        return any(score.score in placeholders for score in self.scores)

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


class _Listed(BaseModel):
    results: list[Any]
    next: str | None = None


def upload_began(url: str) -> datetime | None:
    """When a zip's upload began. The site tells that only in the name of the zip's folder."""
    stamp = re.search(r"/dataset/\d{4}-\d\d-\d\d-(\d{10})/", url.partition("?")[0])
    return datetime.fromtimestamp(int(stamp[1]), UTC) if stamp else None


def parse(model: type[Reply], reply: object) -> Reply:
    """Check a reply against what we rely on."""
    try:
        return model.model_validate(reply)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "content"
        raise SiteError(
            f"The site's reply is not what Codabench v1.25 sends: see its '{field}'."
        ) from None


def listing(client: Client, model: type[Reply], path: str, query: dict[str, Any]) -> list[Reply]:
    """Every item of a list, whether or not the site pages it."""
    items: list[Reply] = []
    asked = httpx.QueryParams(query)
    for _ in range(MOST_PAGES):
        reply = client.call("GET", f"{path}?{asked}")
        page = parse(_Listed, {"results": reply} if isinstance(reply, list) else reply)
        items += (parse(model, item) for item in page.results)
        if not page.next:
            return items
        # Only the link's query is used: behind a proxy, it names another host or scheme.
        asked = asked.merge(httpx.URL(page.next).params)
    raise SiteError(f"The pages of {path} do not end.")


def competition(client: Client, model: type[Reply]) -> Reply:
    """The client's competition, which the token's account must organize."""
    number = client.competition
    try:
        reply = client.call("GET", f"/competitions/{number}/")
    except SiteError as error:
        if error.status != 404:
            raise
        reply = {}
    # To anyone else the site would list their own entries alone, without an error.
    if isinstance(reply, dict) and "whitelist_emails" not in reply:
        raise SiteError(
            f"{client.address} has no competition {number} that this token's account organizes. "
            "The number is in the address of the competition's page.",
            status=404,
        )
    return parse(model, reply)


def entries(client: Client) -> dict[int, Entry]:
    """A competition's entries by number, oldest first, with those that their owners hid."""
    query = {"phase__competition": client.competition, "show_is_soft_deleted": "true"}
    found = sorted(listing(client, Entry, "/submissions/", query), key=lambda entry: entry.id)
    parents = {entry.id: entry for entry in found if entry.parent is None}
    for child in found:
        if child.parent in parents:
            parents[child.parent].runs.append(child)
            parents[child.parent].on_leaderboard |= child.on_leaderboard
    return parents


def participants(client: Client) -> dict[str, Participant]:
    """A competition's participants by username."""
    found = listing(client, Participant, "/participants/", {"competition": client.competition})
    return {participant.username: participant for participant in found}


def files(client: Client, entry: int) -> Files:
    """Where an entry's files are."""
    return parse(Files, client.call("GET", f"/submissions/{entry}/get_details/"))


def change_competition(client: Client, changes: dict[str, Any], *, once: bool = False) -> None:
    """Change some of a competition's fields."""
    # The site needs the allow-list with every change, and replaces its own with it.
    body = {"whitelist_emails": competition(client, Competition).whitelist_emails} | changes
    client.call("PATCH", f"/competitions/{client.competition}/", body, once=once)


def utc(moment: datetime) -> str:
    """A time as messages give it."""
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
