import shutil
import zipfile

import pytest
import yaml

from affectbench.declarations.catalogue import catalogue
from affectbench_toolkit.bundle import build, wheels
from affectbench_toolkit.synthetic.demo import PHASES, demo_labels
from plans import omit_baselines


class Challenge:
    """A new challenge folder, which is the working folder."""

    def __init__(self, cli, folder):
        self.cli, self.folder = cli, folder

    def edit(self, old, new):
        """Replace the first `old` in competition.yaml, and return its line."""
        path = self.folder / "competition.yaml"
        text = path.read_text()
        path.write_text(text.replace(old, new, 1))
        return text[: text.index(old)].count("\n") + 1

    def change(self, **keys):
        path = self.folder / "competition.yaml"
        path.write_text(yaml.safe_dump(self.content | keys))

    @property
    def content(self):
        return yaml.safe_load((self.folder / "competition.yaml").read_text())

    def labels(self, track, phase=PHASES[0], change=lambda rows: rows, settings=None):
        """Write labels that are not marked as demo to data/, and return their folder."""
        folder = self.folder / "data" / phase / track
        folder.mkdir(parents=True, exist_ok=True)
        rows = demo_labels(catalogue()[track], phase)
        change(rows.iloc[::-1].reset_index(drop=True)).to_csv(folder / "labels.csv", index=False)
        if settings:
            (folder / "settings.yaml").write_text(settings)
        return folder

    def build(self, *arguments):
        result = self.cli("bundle", *arguments)
        assert result.exit_code == 0, result.output
        return result.output

    def refuse(self, *arguments):
        result = self.cli("bundle", *arguments)
        assert result.exit_code == 3, result.output
        return result.output

    def files(self, name):
        with zipfile.ZipFile(self.folder / "dist" / f"{name}.zip") as archive:
            return {member: archive.read(member) for member in archive.namelist()}

    def built(self, name):
        return yaml.safe_load(self.files(name)["competition.yaml"])


@pytest.fixture
def no_wheels(monkeypatch):
    """Bundles get an empty file for each library, so that no network is needed."""
    monkeypatch.setattr(wheels, "wheel_files", lambda names, say: {f"{n}.txt": b"" for n in names})


@pytest.fixture
def no_leak_search(monkeypatch):
    """For tests of other things: it takes a third of a build on real labels."""
    monkeypatch.setattr(build, "check_leaks", lambda *arguments: None)


@pytest.fixture
def challenge_for(cli, tmp_path, monkeypatch, no_wheels):
    """Runs `init` with these tracks."""

    def lay_out(*tracks):
        folder = tmp_path / "my challenge"
        result = cli("init", folder, *(f"--track={track}" for track in tracks))
        assert result.exit_code == 0, result.output
        monkeypatch.chdir(folder)
        return Challenge(cli, folder)

    return lay_out


@pytest.fixture(scope="session")
def laid_out(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("challenge")
    assert cli("init", folder).exit_code == 0
    omit_baselines(folder)
    return folder


@pytest.fixture
def challenge(cli, laid_out, tmp_path, monkeypatch, no_wheels):
    folder = shutil.copytree(laid_out, tmp_path / "my challenge")
    monkeypatch.chdir(folder)
    return Challenge(cli, folder)
