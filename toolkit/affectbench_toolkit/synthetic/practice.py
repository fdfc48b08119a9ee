"""The kit's practice set: synthetic labels that no phase uses, and two simulated systems."""

import yaml

from affectbench.declarations import redeclare
from affectbench.declarations.resolver import SETTINGS, TRACK
from affectbench.errors import OrganizerError
from affectbench.files.yaml_file import dump_yaml, from_python
from affectbench.files.zips import Files, under
from affectbench.reference import LABELS
from affectbench.settings import Settings
from affectbench.track import Track
from affectbench_toolkit.synthetic import demo

_SKILLS = {"weak": 0.35, "strong": 0.7}


def practice_files(track: Track, settings: Settings) -> Files:
    """By name in the kit's demo/. There are none if only the organizer's files can score."""
    if not (public := practice_track(track, settings)):
        return {}
    labels = demo.demo_labels(public, "practice")
    reference = {
        LABELS: labels.to_csv(index=False, lineterminator="\n").encode(),
        TRACK: public.declaration,
        SETTINGS: b"# Synthetic labels for practice.\n" + dump_yaml(public.stated_settings),
    }
    files = under(f"reference/{track.name}", reference)
    for seed, (system, skill) in enumerate(_SKILLS.items()):
        entry = demo.entry_files(public, labels, skill, seed)
        files |= under(f"{system}/{track.name}", entry)
    return files


def practice_track(track: Track, settings: Settings) -> Track | None:
    """The track with these settings, less the scores that need the organizer's files."""
    content = track.declaration
    hidden = {score.key for score in track.scores if score.own_file}
    while more := {score.key for score in track.scores if hidden & {*score.parts}} - hidden:
        hidden |= more
    if hidden:
        # Nodes keep each value as it is typed, so that a class called `no` stays one.
        root = yaml.compose(content, yaml.SafeLoader)
        assert root
        root.value = [(key, value) for key, value in root.value if key.value != "files"]
        scores = next(value for key, value in root.value if key.value == "scores")
        scores.value = [(key, value) for key, value in scores.value if key.value not in hidden]
        content = yaml.serialize(root, allow_unicode=True).encode()
    is_lost = hidden & {track.headline.key, track.headline.parent}
    kept = {name: v for name, v in settings.items() if not (name == "headline" and is_lost)}
    stated = from_python(kept | {"demo": True}, SETTINGS)
    try:
        return redeclare(track, stated, content)
    except OrganizerError:
        return None
