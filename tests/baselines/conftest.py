import pytest
from click.testing import CliRunner

from affectbench.tracks import all_tracks
from affectbench_toolkit.demo_media import write_set
from baselines.cli import main


@pytest.fixture(scope="session")
def baselines():
    """Runs the baselines' command in this process, checks its exit code and returns its output."""

    def run(*arguments, exits=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result.output

    return run


@pytest.fixture
def small(baselines, tmp_path, monkeypatch):
    """Writes a track's train/ and test/ in the working folder, and trains model.npz."""
    monkeypatch.chdir(tmp_path)

    def make(name, size, *options):
        for phase in ("train", "test"):
            write_set(all_tracks()[name], tmp_path, phase, size)
        baselines("train", name, "--data", "train", "--output", "model.npz", *options)
        return tmp_path / "test" / name

    return make
