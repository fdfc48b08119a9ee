"""What the site gets of the labels of a phase that it scores."""

from affectbench.entry_files import to_csv
from affectbench.neural.settings import CACHE
from affectbench.reference import LABELS, Reference, public_labels
from affectbench.resolver import SETTINGS, TRACK
from affectbench.walking import unfolded
from affectbench.yaml_file import dump_yaml
from affectbench.zips import Files


def label_files(reference: Reference) -> Files:
    """A track's labels, declaration and settings, and the other files that scoring reads."""
    track, folder = reference.track, reference.labels.folder
    files: Files = {**unfolded(reference.files), LABELS: folder / LABELS}
    if reference.has_private_rows:
        # The cache holds encoded references, and does not say whose.
        files = {name: file for name, file in files.items() if not name.startswith(f"{CACHE}/")}
        files[LABELS] = to_csv(public_labels(track, folder))
    return files | {TRACK: track.declaration, SETTINGS: dump_yaml(track.stated_settings)}
