"""The challenge folder: it holds the organizer's files, and the installation gives the others."""

from collections.abc import Iterable

from affectbench.errors import OrganizerError

KIT, BASELINES = "starting_kit", "starting_kit/baselines"
PROGRAMS = ("scoring_program", "ingestion_program")
TITLE_LENGTH = 180
"""Shorter than Codabench's, to leave room for DEMO and a track's title."""
_GENERAL_PAGES = ("overview", "data", "rules", "submitting", "faq", "citations", "terms")


def check_track_names(names: Iterable[str]) -> None:
    """A track's page is pages/<track>.md, so no track can be named after a general page."""
    for name in (name for name in names if name in _GENERAL_PAGES):
        raise OrganizerError(
            f"'{name}' cannot name a track, because pages/{name}.md is a page of every challenge. "
            "Rename the declaration's file, and any folder of its labels."
        )
