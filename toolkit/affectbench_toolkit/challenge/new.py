"""Lay out an editable challenge folder."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path, PurePosixPath

import yaml
from jinja2 import StrictUndefined, Template

from affectbench.api.loading import together
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.declarations.resolver import COMPETITION
from affectbench.errors import OrganizerError
from affectbench.files import atomic, git
from affectbench.files.walking import files_in, unfolded
from affectbench.files.yaml_file import read_yaml
from affectbench.reference import load_reference
from affectbench.track import Track
from affectbench_toolkit.challenge import TITLE_LENGTH, check_track_names
from affectbench_toolkit.challenge.overlay import defaults, installation
from affectbench_toolkit.folders import DATA
from affectbench_toolkit.synthetic import demo

_TO_EDIT = ("logos/all.png", *(f"pages/{n}.md" for n in ("overview", "data", "rules", "terms")))
# Users put raw files into data/ before any command has written there.
_IGNORED = (f"/{DATA}", "/dist", "gate-*.sqlite*")


def lay_out(folder: Path, tracks: Sequence[Track] = ()) -> None:
    """Write a challenge into `folder`, which has none of its parts yet.

    It is for `tracks` or, without any, for those of the repository's own challenge.
    """
    check_track_names(track.name for track in tracks)
    files = {name: defaults()[name] for name in _TO_EDIT} | _files_for(tracks)
    original = installation() / COMPETITION
    with atomic.replacing_files(folder, "affectbench init", private=False) as draft:
        for file, path in files.items():
            atomic.write(draft / file, path.read_bytes())
        competition = _competition(original, tracks) if tracks else original.read_bytes()
        atomic.write(draft / COMPETITION, competition)
        _write_tracks(draft, tracks or [built_in(name) for name in FIRST_SEVEN])
        _refuse_to_overwrite(folder, draft)
        git.add_patterns(folder, _IGNORED)


def _files_for(tracks: Sequence[Track]) -> dict[str, Path]:
    """The files that the organizer's declarations name."""
    kept: dict[str, Path] = {}
    for track in (track for track in tracks if not track.is_built_in):
        paths = {name: track.folder / name for name in track.own_files}
        for name, path in unfolded(paths).items():
            if not path.exists():
                raise OrganizerError(f"{path} is missing, and {track.name} declares it.")
            if kept.setdefault(f"tracks/{name}", path).read_bytes() != path.read_bytes():
                other = kept[f"tracks/{name}"]
                raise OrganizerError(f"{other} and {path} would both be tracks/{name}. Rename one.")
    return kept


def _competition(original: Path, tracks: Sequence[Track]) -> str:
    """The tracks' leaderboards are left to the builder, so that they follow the declarations."""
    listed = read_yaml(original).at("pages").value
    titles = {PurePosixPath(page["file"]).stem: page["title"] for page in listed}
    has_page = [t.is_built_in and f"pages/{t.name}.md" in defaults() for t in tracks]
    alone = tracks[0] if len(tracks) == 1 else None
    text = Path(__file__).with_name("competition.yaml.jinja").read_text("utf-8")
    return Template(
        text, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    ).render(
        title=alone.title[:TITLE_LENGTH] if alone else "Emotion challenge",
        description=alone.description if alone else "",
        pages={
            t.name: "Task" if alone else titles.get(t.name, t.title[:TITLE_LENGTH]) for t in tracks
        },
        has_citations=any(has_page) or any(track.citation for track in tracks),
        scalar=_scalar,
    )


def _scalar(text: str) -> str:
    """YAML for one text, in quotes if it needs them."""
    return yaml.safe_dump([text], default_flow_style=True, allow_unicode=True, width=10**6)[1:-2]


def _write_tracks(draft: Path, tracks: Sequence[Track]) -> None:
    """The declarations, and demo labels and an example entry for each track."""
    for track in (track for track in tracks if not track.is_built_in):
        atomic.write(draft / "tracks" / f"{track.name}.yaml", track.declaration)
    for track, phase in product(tracks, demo.PHASES):
        for name, content in demo.phase_files(track, draft, phase, {}).items():
            atomic.write(draft / name, content)
    first = draft / demo.REFERENCE_DATA / demo.PHASES[0]
    # Stops if two tracks cannot be in one phase.
    together(load_reference(track, first / track.name) for track in tracks)


def _refuse_to_overwrite(folder: Path, draft: Path) -> None:
    """The organizer may already have written a declaration into tracks/."""
    for name, path in files_in(draft).items():
        if (folder / name).exists() and (folder / name).read_bytes() != path.read_bytes():
            raise FileExistsError(0, "another file of this name is in the way", str(folder / name))
