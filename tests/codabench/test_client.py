import socket
import time

import httpx
import pytest

from affectbench import OrganizerError
from affectbench_toolkit.codabench import client
from codabench.fake_routes import TOKEN
from codabench.loopback import DROP

COMMANDS = [("gate", "run", 7), ("gate", "allow", 7), ("collect", 7, "--output", "out")]


@pytest.mark.parametrize("arguments", [*COMMANDS, ("publish", __file__)])
def test_the_address_has_no_default(cli, site, monkeypatch, arguments):
    monkeypatch.delenv("CODABENCH_URL")
    result = cli(*arguments)
    assert result.exit_code == 2
    assert "--server" in result.output


@pytest.mark.parametrize("tail", ["", "/", "/api/", "/competitions/7/?secret_key=1#/results-tab"])
def test_the_address_may_be_pasted_from_the_browser(site, tail):
    assert client.site_address(f" {site.url}{tail}") == site.url


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "ftp://127.0.0.1", "http://u:hush@127.0.0.1", ":"]
)
def test_a_wrong_address_is_refused_and_not_repeated(cli, site, address):
    result = cli("gate", "allow", 7, "--server", address)
    assert result.exit_code == 3
    assert "https://HOST" in result.output and "hush" not in result.output


@pytest.mark.parametrize("host", ["site.invalid", "192.0.2.1:81", "localhost.invalid"])
def test_http_is_for_this_machine_alone(host):
    with pytest.raises(OrganizerError, match="token in clear"):
        client.site_address(f"http://{host}")
    for address in (f"https://{host}", "http://localhost:8000", "http://[::1]", "http://127.0.0.2"):
        assert client.site_address(address) == address


def test_a_proxy_never_gets_the_token_in_clear(cli, site, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", site.store_url)
    assert cli("gate", "allow", 7).exit_code == 0
    assert not site.store_headers


@pytest.mark.parametrize("token", ["", "hush\nhush", "hushé", "hush"])
def test_a_wrong_token_is_named_but_not_printed(cli, site, monkeypatch, token):
    monkeypatch.setenv("CODABENCH_TOKEN", token)
    result = cli("gate", "allow", 7)
    assert result.exit_code == 3
    assert "CODABENCH_TOKEN" in result.output and "hush" not in result.output


def test_a_reply_cannot_print_the_token_or_drive_the_terminal(cli, site):
    site.fail("", (400, f"\x1b[2J {TOKEN}".encode(), ("Content-Type", "application/json")))
    output = cli("gate", "allow", 7, color=True).output
    assert "answered 400" in output and "***" in output
    assert TOKEN not in output and "\x1b" not in output


def test_a_redirect_is_not_followed(cli, site):
    site.fail("", (302, b"", ("Location", f"{site.store_url}/moved")))
    result = cli("gate", "allow", 7)
    assert result.exit_code == 3
    assert f"redirect to {site.store_url}/moved" in result.output
    assert not site.store_headers


def test_pages_are_followed_and_the_store_never_sees_the_token(site, gate):
    site.page_size = 1
    numbers = [site.submit(owner) for owner in "abc"]
    assert gate() == dict(zip(numbers, ["release", "release", "cancel"], strict=True))
    assert len(site.store_headers) == 3
    assert not any(TOKEN in str(headers) for headers in site.store_headers)


def test_endless_pages_end(cli, site, monkeypatch):
    monkeypatch.setattr("affectbench_toolkit.codabench.site.MOST_PAGES", 5)
    site.fail("submissions", *[(200, {"results": [], "next": f"{site.url}/?page=2"})] * 9)
    assert "do not end" in cli("gate", "run", 7).output


def test_passing_trouble_is_retried(cli, site, monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    site.fail("", (502, b""), DROP, (429, b"", ("Retry-After", "9999")))
    assert cli("gate", "allow", 7).output == "a@example.org\nb@example.org\n"
    assert pauses == [0, 0, 60]


@pytest.mark.parametrize(("status", "tries"), [(503, 4), (400, 1)])
def test_retries_are_bounded(cli, site, status, tries):
    site.fail("", *[(status, b"")] * 9)
    assert cli("gate", "allow", 7).exit_code == 3
    assert len(site.requests) == tries


def test_a_silent_server_times_out(cli, site, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", httpx.Timeout(0.02))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = cli("gate", "allow", 7, "--server", f"http://127.0.0.1:{silent.getsockname()[1]}")
    assert result.exit_code == 3
    assert "timed out" in result.output


@pytest.mark.parametrize("content", [b"<html>", [], {"whitelist_emails": 1}])
def test_another_kind_of_server_is_named(cli, site, content):
    site.fail("", (200, content))
    result = cli("gate", "allow", 7)
    assert result.exit_code == 3
    assert "Codabench" in result.output


@pytest.mark.parametrize("arguments", COMMANDS)
def test_only_organizers_are_served(cli, site, arguments):
    del site.competition["whitelist_emails"]
    result = cli(*arguments)
    assert result.exit_code == 3
    assert "that this token's account organizes" in result.output
