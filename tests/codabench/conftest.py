import ssl
from pathlib import Path

import pytest

from affectbench_toolkit.codabench import client
from affectbench_toolkit.codabench.entries import ledger
from codabench.fake_routes import TOKEN
from codabench.fake_site import FakeSite
from codabench.small_bundle import Bundle, worker


@pytest.fixture(scope="session")
def running_site():
    site = FakeSite()
    yield site
    site.close()


@pytest.fixture
def site(running_site, monkeypatch, tmp_path):
    """The fake site, with the commands pointed at it and no pauses between their calls."""
    running_site.reset()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CODABENCH_URL", running_site.url)
    monkeypatch.setenv("CODABENCH_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(client, "WAIT_SECONDS", 0)
    # Loading the system's certificates would take most of each command's time.
    trusts_none = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: trusts_none)
    return running_site


@pytest.fixture
def gate(cli, site):
    """Runs the gate once, and returns each entry's decision."""

    def run(*arguments):
        result = cli("gate", "run", 7, *arguments)
        assert result.exit_code == 0, result.output
        run.output = result.output
        with ledger.opened(Path("gate-7.sqlite"), 7, site.url, keep=False) as book:
            return {number: record.decision for number, record in book.records.items()}

    return run


@pytest.fixture
def publish(cli, site):
    def run(bundle, *flags):
        assert cli("publish", bundle.write(), *flags).exit_code == 0
        site.worker = worker
        site.competition["whitelist_emails"] = ["a@example.org"]
        site.requests.clear()
        return bundle

    return run


@pytest.fixture
def bundle(publish):
    return publish(Bundle())


@pytest.fixture
def update(cli):
    def run(bundle, *flags, exit_code=0, **given):
        result = cli("update", bundle.write(), 7, *flags, **given)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run
