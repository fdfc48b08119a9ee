"""`ask --server` against a mock on loopback."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from affectbench_toolkit.synthetic.media.faces import film, write_frames

KEY = "sk-never-shown"
TRACK = {
    "id": ["clip"],
    "public": ["text"],
    "modalities": ["text"],
    "targets": {"mood": {"type": "class", "classes": ["sad", "happy"]}},
    "scores": {"acc": {"metric": "accuracy", "target": "mood"}},
}
STALL = "stall"


def says(content, finish="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": finish}
    return 200, json.dumps({"choices": [choice]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.seen.append((self.path, self.headers, body["messages"][0]["content"]))
        if (reply := mock.replies.pop(0) if mock.replies else says("Happy.")) == STALL:
            mock.stalled.set()
            mock.over.wait(30)
            return
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock(declared, monkeypatch):
    """A server that gives its `replies`, then "Happy.", and the command that asks it."""
    declared("test", TRACK, clip=list("abcd"), text=["w", "xx", "yyy", "zzzz"], mood="sad")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.seen = [], []
        server.stalled, server.over = threading.Event(), threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        server.ask = "ask", "own", "--reference=test", "--output=entry", "--model=m"
        server.ask += (f"--server={url}/v1",)
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"{url}/elsewhere")
        for name in ("NO_PROXY", "no_proxy", "AFFECTBENCH_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.over.set()
        server.shutdown()
    assert {path for path, _, _ in server.seen} <= {"/v1/chat/completions"}


def moods():
    return list(pd.read_csv(*Path("entry").iterdir())["mood"])


@pytest.mark.slow
def test_it_asks_again_after_429_and_a_stall_and_next_time_for_what_was_empty(mock, baselines):
    mock.replies = [(429, "{}"), STALL, says("happy"), says(None), (200, '{"choices": []}')]
    said = baselines(*mock.ask, "--timeout=0.5")
    assert "2 of 4 replies are empty" in said
    assert "They become sad" in said
    assert moods() == ["happy", "sad", "sad", "happy"]
    mock.seen.clear()
    assert "Warning: mood" not in baselines(*mock.ask)
    assert moods() == ["happy"] * 4
    assert len(mock.seen) == 2
    assert '"xx"' in mock.seen[0][2]
    assert "one of: sad, happy." in mock.seen[0][2]


def test_reasoning_is_never_the_answer(mock, baselines):
    mock.replies = [
        says(None, reasoning_content="happy"),
        says("<think>happy"),
        says("Let me see: it may be happy", "length"),
        says("It is not happy. Or sad?</think>happy", reasoning="sad"),
    ]
    assert "3 of 4 replies are empty" in baselines(*mock.ask)
    assert moods() == ["sad", "sad", "sad", "happy"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ((401, json.dumps(f"Wrong key {KEY[:9]}")), "refused the key"),
        ((400, json.dumps(f"No model m for {KEY}")), "No model m"),
        ((429, '"Slow down"'), "Slow down"),
        ((307, '"Moved"'), "Moved"),
        ((200, ""), "not a chat completion"),
        ((200, "[]"), "not a chat completion"),
        (says("Hm."), "4 of 4 replies are unclear"),
    ],
)
def test_a_failure_is_explained_without_the_key(reply, told, mock, baselines, here, monkeypatch):
    monkeypatch.setenv("AFFECTBENCH_API_KEY", f"{KEY}\n")
    mock.replies = [reply] * 6
    said = baselines(*mock.ask, exits=2)
    assert told in said
    assert KEY[:9] not in said
    assert mock.seen[0][1]["Authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in path.read_bytes() for path in here.rglob("*") if path.is_file())
    assert not list(Path("entry").iterdir())


def test_openais_variables_reach_no_server_and_name_none(mock, baselines, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    for address in ("", "127.0.0.1", mock.ask[-1][9:].replace("//", f"//me:{KEY}@")):
        assert KEY not in baselines(*mock.ask, f"--server={address}", exits=2)
    assert not mock.seen
    baselines(*mock.ask)
    assert KEY not in str(mock.seen[0][1])


def test_a_trial_shows_the_chosen_frames_and_is_not_asked_twice(mock, declared, baselines, rng):
    both = TRACK | {"modalities": ["video", "text"]}
    folder = declared("test", both, clip=["a", "b"], text="Oh", mood="sad")
    write_frames(folder / "media/a", film(rng, rng.normal(size=(6, 8)), 30))
    for frames in (5, 1, 1):
        said = baselines(*mock.ask, "--limit=1", f"--frames={frames}", "--whole-frames")
        assert "clip: a  mood: happy" in said.replace("  text: Oh", "")
    assert not list(Path("entry").iterdir())
    baselines(*mock.ask, "--only=text")
    assert [str(content).count("image/jpeg") for _, _, content in mock.seen] == [5, 1, 0]


@pytest.mark.slow
def test_a_killed_run_resumes(mock, baselines, checkout):
    mock.replies = [says("sad"), says("sad"), STALL]
    with subprocess.Popen([sys.executable, checkout / "starting_kit/baselines", *mock.ask]) as run:
        is_waiting = mock.stalled.wait(120)
        run.kill()
    assert is_waiting
    assert "2 of 4 are in the cache" in baselines(*mock.ask)
    assert moods() == ["sad", "sad", "happy", "happy"]
