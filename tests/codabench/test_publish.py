import pytest

from affectbench_toolkit import terminal
from codabench.builders import zipped
from codabench.fake_routes import TOKEN
from codabench.loopback import DROP


@pytest.fixture
def bundle(tmp_path):
    path = tmp_path / "all.zip"
    path.write_bytes(zipped({"competition.yaml": "version: 2", "padding": "x" * 600_000}))
    return path


@pytest.mark.parametrize("flags", [(), ("--public",)])
def test_a_bundle_becomes_a_competition(cli, site, bundle, flags):
    result = cli("publish", bundle, *flags)
    assert result.exit_code == 0
    assert site.files[site.bundle] == bundle.read_bytes()
    assert site.competition["published"] == bool(flags)
    assert f"{site.url}/competitions/7/" in result.output
    assert "affectbench gate run 7" in result.output
    assert TOKEN not in result.output + str(site.store_headers[0])


def test_a_broken_upload_is_sent_again_from_its_start(cli, site, bundle):
    site.fail("PUT /private", DROP)
    assert cli("publish", bundle).exit_code == 0
    assert site.files[site.bundle] == bundle.read_bytes()


def test_a_lost_reply_does_not_make_two_competitions(cli, site, bundle):
    site.fail("completed", DROP, after=True)
    result = cli("publish", bundle)
    assert result.exit_code == 3
    assert "may yet become a competition" in result.output
    assert sum("completed" in request for request in site.requests) == 1


def test_the_sites_reason_for_a_refusal_is_shown(cli, site, bundle):
    site.unpacking = [{"status": "Failed", "details": "Unable to find image: logo.png"}]
    result = cli("publish", bundle)
    assert result.exit_code == 3
    assert "Unable to find image: logo.png" in result.output


def test_the_wait_is_bounded(cli, site, bundle):
    site.unpacking = [{"status": "Starting"}]
    result = cli("publish", bundle, "--wait", 0)
    assert result.exit_code == 3
    assert "still unpacking" in result.output


@pytest.mark.parametrize("content", [b"", b"text", zipped({"folder/competition.yaml": ""})])
def test_what_is_no_bundle_is_not_uploaded(cli, site, bundle, content):
    bundle.write_bytes(content)
    result = cli("publish", bundle)
    assert result.exit_code == 3
    assert "competition.yaml at its root" in result.output
    assert not site.requests


@pytest.mark.parametrize(
    ("version", "warning"),
    [
        ("v1.25", "v1.25, so anyone can download"),
        ("v1.9.2", "v1.9.2, so anyone can download"),
        ("v1.27", "v1.27, so anyone may be able to download"),
        (None, "does not show its Codabench version"),
        ("v1.31.2", None),
        ("v2.0", None),
    ],
)
def test_going_public_warns_of_a_site_that_serves_labels(cli, site, bundle, version, warning):
    site.version = version
    result = cli("publish", bundle, "--public")
    assert result.exit_code == 0 and site.competition["published"]
    assert warning in result.stderr if warning else not result.stderr


def test_a_terminal_is_asked_before_anything_is_uploaded(cli, site, bundle, monkeypatch):
    monkeypatch.setattr(terminal, "_is_terminal", lambda: True)
    assert cli("publish", bundle, "--public", input="\n").exit_code == 3
    assert site.requests == ["GET /"]
    assert cli("publish", bundle, "--public", input="y\n").exit_code == 0
    assert "Go on?" not in cli("publish", bundle, "--public", "--yes").output
