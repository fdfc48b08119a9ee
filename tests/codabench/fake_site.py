"""A loopback server that answers as Codabench v1.25 was seen to, and a file store beside it."""

import io
import json
import re
import threading
import zipfile
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "5ec4e7" * 6
START = datetime(2030, 1, 1, tzinfo=UTC)
MSP = {"msp_conversation_pred.csv": "Conversation_part,Central_Time,Arousal,Valence,Dominance\n"}
STR = {"cas_pred.csv": "subject,video,onset,offset,emotion\n"}
DROP = "close the connection without a reply"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def phase(number, name, start, end=None):
    return {"id": number, "name": name, "start": start.isoformat(), "end": end and end.isoformat()}


class FakeSite:
    """Competition 7, whose clock and workers move only when a test says so."""

    def __init__(self):
        self._servers = [_serve(self, self._api), _serve(self, self._store)]
        self.url, self.store_url = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        self.reset()

    def reset(self):
        self.now = START + timedelta(days=1)
        self.competition = {
            "id": 7,
            "title": "Emotion [DEMO]",
            "published": False,
            "secret_key": "0000",
            "phases": [phase(1, "Final", START)],
            "leaderboards": [{"columns": [{"key": k} for k in ("overall", "str_strs", "msp_ccc")]}],
            "auto_run_submissions": False,
            "fact_sheet": {"team": {"key": "team", "is_required": "true"}},
            "whitelist_emails": ["a@example.org", "b@example.org"],
        }
        self.participants = {
            name: {"id": number, "username": name, "email": f"{name}@example.org"}
            | {"status": "approved"}
            for number, name in enumerate("abc", 11)
        }
        self.entries, self.files, self.uploads = {}, {}, {}
        self.released, self.emails, self.requests, self.store_headers = [], [], [], []
        self.unpacking = [{"status": "Starting"}, {"status": "Finished"}]
        self.page_size = None
        self.intercept = lambda request, answer: answer()

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def fail(self, pattern, *replies, after=False):
        """Give these replies to the next matching requests; with `after`, they take effect too."""
        pending = list(replies)

        def intercept(request, answer):
            if not (pending and re.search(pattern, request)):
                return answer()
            if after:
                answer()
            return pending.pop(0)

        self.intercept = intercept

    def submit(self, owner="a", team="Owls", files=MSP, **fields):
        number = len(self.uploads) + 101
        self.uploads[number] = f"/private/dataset/{number}.zip"
        self.files[self.uploads[number]] = files if isinstance(files, bytes) else zipped(files)
        self.entries[number] = {
            "id": number,
            "phase": 1,
            "owner": owner,
            "status": "Submitting",
            "created_when": self.now.isoformat(),
            "filename": "entry.zip",
            "fact_sheet_answers": team and {"team": team},
            "scores": [],
            "task": None,
            "parent": None,
            "on_leaderboard": False,
            "is_soft_deleted": False,
        } | fields
        return number

    def finish(self, number, *keys, status="Finished"):
        """What the workers do. Until then a released entry looks held, as on the real site."""
        keys = (keys or ("msp_ccc",)) * max(1, self.released.count(number))
        scores = [{"column_key": key, "score": "0.5000000000"} for key in keys]
        scored = status == "Finished"
        self.entries[number] |= {"status": status, "task": {"id": 1}, "on_leaderboard": scored}
        self.entries[number]["scores"] = scores if scored else []
        self.files[f"/private/result/{number}.zip"] = self.files[self.uploads[number]]
        return number

    def rerun(self, number):
        old = self.entries[number]
        new = self.submit(
            old["owner"], fact_sheet_answers=old["fact_sheet_answers"], task={"id": 1}
        )
        self.uploads[new] = self.uploads[number]
        return new

    def _store(self, method, path, query, body, headers):
        self.store_headers.append(headers)
        if query.get("Signature") != "signed":
            return 403, b"<Error><Code>AccessDenied</Code></Error>"
        if method == "PUT":
            if headers["Content-Type"] != "application/zip":
                return 403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>"
            self.files[path] = body
            return 200, b""
        return (200, self.files[path]) if path in self.files else (404, b"<Error/>")

    def _signed(self, path):
        return f"{self.store_url}{path}?Signature=signed"

    def _list(self, items, query):
        if not self.page_size:
            return 200, items
        page = int(query.get("page", 1))
        end = page * self.page_size
        # Behind a proxy the link names another address than the one that was called.
        link = f"{self.store_url}/api/?{urlencode(query | {'page': page + 1})}"
        results = items[end - self.page_size : end]
        return 200, {"next": link if end < len(items) else None, "results": results}

    def _api(self, method, path, query, body, headers):
        if headers["Authorization"] != f"Token {TOKEN}":
            return 403, {"detail": "Invalid token."}
        body = json.loads(body or "null")
        match method, *path.strip("/").split("/")[1:]:
            case "GET", "competitions", "7":
                return 200, self.competition
            case "PATCH", "competitions", "7":
                self.competition["whitelist_emails"] = [a.lower() for a in body["whitelist_emails"]]
                return 200, self.competition
            case "POST", "competitions", "7", "toggle_publish":
                self.competition["published"] ^= True
                return 200, {"published": self.competition["published"]}
            case "POST", "datasets":
                assert body["type"] == "competition_bundle" and body["file_size"]
                return 201, {"key": "k", "sassy_url": self._signed("/private/bundle.zip")}
            case "PUT", "datasets", "completed", "k":
                return 200, {"status_id": 3}
            case "GET", "competitions", "3", "creation_status":
                state = self.unpacking.pop(0) if len(self.unpacking) > 1 else self.unpacking[0]
                made = 7 if state["status"] == "Finished" else None
                return 200, {"details": None, "resulting_competition": made} | state
            case "GET", "participants" if query["competition"] == "7":
                return self._list(list(self.participants.values()), query)
            case _, "participants", number, *action:
                (person,) = (p for p in self.participants.values() if p["id"] == int(number))
                if action == ["send_email"]:
                    self.emails.append((person["email"], body["message"]))
                    return 200, {}
                person["status"] = body["status"]
                return 200, person
            case "GET", "submissions" if query["phase__competition"] == "7":
                hidden_too = query.get("show_is_soft_deleted") == "true"
                shown = [e for e in self.entries.values() if hidden_too or not e["is_soft_deleted"]]
                return self._list(shown[::-1], query)
            case _, "submissions", number, action if int(number) in self.entries:
                return self._act(method, action, self.entries[int(number)], body)
        return 404, {"detail": "No Competition matches the given query."}

    def _act(self, method, action, entry, body):
        match method, action:
            case "GET", "get_details":
                if entry["filename"] == "Deleted File":
                    return 500, b"<h1>Server Error (500)</h1>"
                result = f"/private/result/{entry['id']}.zip"
                return 200, {
                    "data_file": self._signed(self.uploads[entry["id"]]),
                    "prediction_result": self._signed(result) if result in self.files else None,
                }
            case "POST", "run_submission":
                if entry["status"] != "Submitting":
                    return 403, {
                        "detail": "Cannot run a submission which is not in submitting status"
                    }
                self.released.append(entry["id"])
                return 200, {"id": entry["id"]}
            case "GET", "cancel_submission":
                if is_open := entry["status"] not in ("Finished", "Failed", "Cancelled"):
                    entry["status"] = "Cancelled"
                return 200, {"canceled": is_open}
            case "PATCH", "update_fact_sheet":
                if set(body) != set(self.competition["fact_sheet"]):
                    return 400, {"non_field_errors": ["Fact Sheet keys do not match Answer keys"]}
                entry["fact_sheet_answers"] = body
                return 200, {}
        return 405, {"detail": "Method not allowed."}


def _serve(site, route):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            site.requests.append(request := f"{self.command} {url.path}")
            reply = site.intercept(
                request, lambda: route(self.command, url.path, query, body, self.headers)
            )
            if reply is DROP:
                self.close_connection = True
                return
            status, content, *extra = reply
            is_json = not isinstance(content, bytes)
            content = json.dumps(content).encode() if is_json else content
            self.send_response_only(status)
            self.send_header("Date", format_datetime(site.now, usegmt=True))
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            self.send_header("Content-Length", str(len(content)))
            for header in extra:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = answer

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    return server
