"""What the site gets of the labels of a phase that it scores."""

from affectbench.reference import LABELS, Reference
from affectbench.resolver import SETTINGS, TRACK
from affectbench.yaml_file import dump_yaml
from affectbench.zips import Files
from affectbench_toolkit.folders import unfolded


def label_files(reference: Reference) -> Files:
    """A track's labels, declaration and settings, and the other files that scoring reads."""
    return {
        **unfolded(reference.files),
        LABELS: reference.labels.folder / LABELS,
        TRACK: reference.track.declaration,
        SETTINGS: dump_yaml(reference.track.stated_settings),
    }
