import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.synthetic.media import write_set
from baselines.cli import main


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFFECTBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFFECTBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture(scope="session")
def baselines():
    """Runs the baselines' command in this process, checks its exit code and returns its output."""

    def run(*arguments, exits=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result.output

    return run


@pytest.fixture
def small(baselines, here):
    """Writes a built-in track's train/ and test/ in the working folder, and trains model.npz."""

    def make(name, size, *options):
        for phase in ("train", "test"):
            write_set(built_in(name), here, phase, size)
        baselines("train", name, "--data", "train", "--output", "model.npz", *options)
        return here / "test" / name

    return make


@pytest.fixture
def declared(here):
    """Writes `<phase>/own/` with a declaration and labels, and returns that folder."""

    def write(phase, declaration, **columns):
        folder = here / phase / "own"
        (folder / "media").mkdir(parents=True, exist_ok=True)
        (folder / "track.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))
        pd.DataFrame(columns).to_csv(folder / "labels.csv", index=False)
        return folder

    return write


@pytest.fixture
def rng():
    return np.random.default_rng(0)
