import itertools
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from affectbench_toolkit.codabench.entries import ledger
from affectbench_toolkit.codabench.entries.gate import RESEND_AFTER
from codabench.loopback import DROP

LEDGER = Path("gate-7.sqlite")


class Killed(BaseException):
    pass


def start_over(site):
    """Entries of which the first and the third must run, and no other."""
    site.reset()
    LEDGER.unlink(missing_ok=True)
    return [site.submit(owner) for owner in "aab"] + [site.submit("c")]


def assert_recovers(site, gate, numbers):
    # The first rerun comes before any worker has moved, when a released entry still looks held.
    for _ in range(3):
        decisions = gate()
        for number in site.released:
            site.finish(number)
        site.now += RESEND_AFTER
    assert sorted(site.released) == numbers[::2]
    assert [decisions[n] for n in numbers] == ["release", "cancel"] * 2
    assert [site.entries[n]["status"] for n in numbers] == ["Finished", "Cancelled"] * 2
    assert {address for address, _ in site.emails} == {"a@example.org", "c@example.org"}


@pytest.mark.slow
def test_killed_before_or_after_any_call_or_write(cli, site, gate, monkeypatch):
    fuse = iter(())

    def mined(function):
        def call(*arguments, **options):
            if next(fuse, False):
                raise Killed
            result = function(*arguments, **options)
            if next(fuse, False):
                raise Killed
            return result

        return call

    send = httpx.HTTPTransport.handle_request
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", mined(send))
    monkeypatch.setattr(ledger.Ledger, "_put", mined(ledger.Ledger._put))
    for point in itertools.count():
        numbers = start_over(site)
        fuse = iter([False] * point + [True])
        try:
            cli("gate", "run", 7)
        except Killed:
            assert_recovers(site, gate, numbers)
        else:
            break
    assert point > 60


@pytest.mark.slow
@pytest.mark.parametrize("after", [False, True], ids=["unheard", "heard"])
@pytest.mark.parametrize("call", ["101/run_submission", "cancel_submission"])
def test_a_real_process_killed_during_a_call(site, gate, call, after):
    def kill(request, answer):
        if call not in request:
            return answer()
        process.kill()
        if after:
            answer()
        site.intercept = lambda request, answer: answer()
        return DROP

    numbers = start_over(site)
    site.intercept = kill
    process = subprocess.Popen([sys.executable, "-m", "affectbench_toolkit", "gate", "run", "7"])
    assert process.wait(60) not in (0, 3)
    assert_recovers(site, gate, numbers)


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("reply", [DROP, (502, b""), (403, {"detail": "No."})])
def test_a_release_that_fails_is_made_exactly_once(cli, site, gate, reply, after):
    numbers = start_over(site)
    site.fail("101/run_submission", reply, after=after and reply[0] != 403)
    result = cli("gate", "run", 7)
    assert result.exit_code == 3 and "Entry 101" in result.output
    assert numbers[2] in site.released
    assert_recovers(site, gate, numbers)


def test_a_confirmed_release_is_never_repeated(site, gate):
    number = site.submit()
    gate()
    site.now += timedelta(days=1)
    gate()
    assert site.released == [number]
    assert "has not started" in gate.output
    site.released.append(number)
    site.finish(number)
    gate()
    assert "scored twice" in gate.output


def test_an_entry_that_cannot_be_read_is_not_overtaken(cli, site, gate):
    numbers = start_over(site)
    site.fail("/101/entry.zip", *[(500, b"")] * 4)
    result = cli("gate", "run", 7)
    assert result.exit_code == 3 and "Signature" not in result.output
    assert site.released == [numbers[2]]
    assert_recovers(site, gate, numbers)


@pytest.mark.parametrize(
    ("replies", "said"), [([(503, b"")] * 4, "answered 503"), ([(404, b"")], "no competition 7")]
)
def test_watching_outlasts_an_outage(cli, site, monkeypatch, replies, said):
    steps = iter([lambda: site.fail("", *replies), site.submit])

    def sleep(seconds):
        if seconds:
            if not (step := next(steps, None)):
                raise KeyboardInterrupt
            step()

    monkeypatch.setattr(time, "sleep", sleep)
    result = cli("gate", "run", 7, "--watch")
    assert said in result.output
    assert site.released == [101]
    assert result.exit_code == 0


@pytest.mark.parametrize("has_ledger", [False, True])
def test_a_dry_run_foretells_and_changes_nothing(cli, site, gate, tmp_path, has_ledger):
    if has_ledger:
        gate()
    for owner in "aac":
        site.submit(owner)
    site.requests.clear()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    foretold = cli("gate", "run", 7, "--dry-run").output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert all(r.startswith("GET") and "cancel" not in r for r in site.requests)
    gate()
    decisions = cli("gate", "log", 7).output
    assert decisions.count("\n") == 3 and foretold.startswith(decisions)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 0", "not a gate's ledger"),
        ("UPDATE gate SET competition = 8", "ledger of competition 8"),
        ("UPDATE gate SET server = 'http://127.0.0.1:1'", "at http://127.0.0.1:1"),
        ("UPDATE entries SET decision = 'maybe'", "damaged"),
        (None, "not a database"),
    ],
)
def test_a_ledger_that_is_not_ours_is_refused_untouched(cli, site, gate, change, message):
    site.submit("b")
    gate()
    if change:
        with closing(sqlite3.connect(LEDGER)) as database:
            database.executescript(change)
    else:
        LEDGER.write_text("entry,team\n" * 50)
    before, number = LEDGER.read_bytes(), site.submit()
    result = cli("gate", "run", 7)
    assert result.exit_code == 3 and message in result.output
    assert LEDGER.read_bytes() == before and number not in site.released


def test_two_gates_never_decide_at_once(cli, site, monkeypatch):
    monkeypatch.setattr(ledger, "BUSY_SECONDS", 0)
    site.submit()
    with ledger.opened(LEDGER, 7, site.url) as book:
        book.arrive([], site.now)
        result = cli("gate", "run", 7)
    assert "another gate is using it" in result.output
    assert not site.released


def test_the_manual_gives_every_column(site, gate, checkout):
    gate()
    manual = (checkout / "docs/codabench.md").read_text()
    with closing(sqlite3.connect(LEDGER)) as database:
        query = "SELECT c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
        names = {name for (name,) in database.execute(query)}
    assert "seen_at" in names
    assert not [name for name in names | set(ledger.Decision) if f"`{name}`" not in manual]
