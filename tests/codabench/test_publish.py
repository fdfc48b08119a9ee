from pathlib import Path

import pytest

from codabench.builders import zipped
from codabench.fake_routes import TOKEN
from codabench.loopback import DROP
from codabench.small_bundle import Bundle


@pytest.fixture
def bundle(site):
    large = Bundle()
    large.files["padding"] = "x" * 600_000
    large.yaml["auto_run_submissions"] = False
    return Path(large.write())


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
