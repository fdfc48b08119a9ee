"""A live competition in full, as `update` compares it.

Fields that are not named here are kept as they came. The other commands read only the few in
`site`, so that a new version of Codabench is less likely to stop them.
"""

from typing import Any

from pydantic import AwareDatetime, BaseModel, Field

from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.client import Client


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


class LivePhase(site.Phase, extra="allow"):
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


class LiveCompetition(site.Competition, extra="allow"):
    """A competition with its pages and settings."""

    logo: str | None
    queue: Any = None
    pages: list[_Page]
    phases: list[LivePhase]

    @property
    def dataset_keys(self) -> set[str]:
        """Those of all that its phases use."""
        return {dataset.key for phase in self.phases for dataset in phase.datasets.values()}


def read(client: Client, number: int) -> LiveCompetition:
    """A competition that the token's account organizes."""
    return site.parse(LiveCompetition, site.competition_reply(client, number))
