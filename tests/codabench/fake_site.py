"""A loopback server that answers as Codabench v1.25 was seen to, and a file store beside it."""

import base64
import io
import itertools
import json
import re
import threading
import uuid
import zipfile
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import yaml

TOKEN = "5ec4e7" * 6
START = datetime(2030, 1, 1, tzinfo=UTC)
MSP = {"msp_conversation_pred.csv": "Conversation_part,Central_Time,Arousal,Valence,Dominance\n"}
STR = {"cas_pred.csv": "subject,video,onset,offset,emotion\n"}
TASK_DATASETS = ("ingestion_program", "input_data", "reference_data", "scoring_program")
PHASE_DATASETS = ("starting_kit", "public_data")
DROP = "close the connection without a reply"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def unzipped(content, folder=""):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if name.startswith(folder)]
        return {name.removeprefix(folder): archive.read(name) for name in names}


def phase(number, name, start, end=None):
    dates = {"start": start.isoformat(), "end": end and end.isoformat()}
    return {"id": number, "name": name, "tasks": []} | dates | dict.fromkeys(PHASE_DATASETS)


def board(*keys, key="all"):
    columns = [{"id": at, "index": at, "key": column} for at, column in enumerate(keys)]
    return [{"id": 1, "key": key, "columns": columns}]


class FakeSite:
    """Competition 7, whose clock and workers move only when a test says so.

    It starts as a bare competition. Publishing a bundle replaces that with the bundle's.
    """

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
            "logo": None,
            "pages": [],
            "phases": [phase(1, "Final", START)],
            "leaderboards": board("overall", "str_strs", "msp_ccc"),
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
        self.datasets, self.tasks, self.bundle = {}, {}, None
        self._numbers = itertools.count(1000)
        self.version = "v1.25"
        self.worker = None  # Given an entry's zip and the reference data's, it returns the scores.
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
        folder = f"{self.now:%Y-%m-%d}-{self.now.timestamp():.0f}/{number}"
        self.uploads[number] = f"/private/dataset/{folder}/entry.zip"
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

    def finish(self, number, *keys, status="Finished", scores=None):
        """What the workers do. Until then a released entry looks held, as on the real site."""
        scores = scores or dict.fromkeys(keys or ["msp_ccc"], 0.5)
        stored = [{"column_key": key, "score": f"{score:.10f}"} for key, score in scores.items()]
        entry = self.entries[number]
        entry |= {"status": status, "task": {"id": 1}, "scores": []}
        if status == "Finished":
            for other in self.entries.values():
                if (other["owner"], other["phase"]) == (entry["owner"], entry["phase"]):
                    other["on_leaderboard"] = other is entry
            entry["scores"] = stored * max(1, self.released.count(number))
        self.files[f"/private/result/{number}.zip"] = self.files[self.uploads[number]]
        return number

    def rerun(self, number):
        """A new entry with today's date, which nothing but the zip links to the old one."""
        old = self.entries[number]
        kept = {key: old[key] for key in ("phase", "fact_sheet_answers", "filename")}
        new = self.submit(old["owner"], task={"id": 1}, **kept)
        self.uploads[new] = self.uploads[number]
        return new

    def soft_delete(self, number):
        """What the bin on a participant's page does."""
        assert not self.entries[number]["on_leaderboard"]
        self.entries[number] |= {"is_soft_deleted": True, "filename": "Deleted File"}

    def split(self, number, *keys):
        """Run an entry as a child for each key. The parent gets their scores, and no files."""
        parent, children = self.entries[number], []
        for key in keys:
            child = self.submit(parent["owner"], parent=number, phase=parent["phase"])
            self.uploads[child] = self.uploads[number]
            children.append(self.finish(child, key))
            parent["scores"] = parent["scores"] + self.entries[child]["scores"]
        parent["status"] = "Finished"
        return children

    def work(self):
        """Have `worker` score each entry that was started. One without a file hangs."""
        for number, entry in self.entries.items():
            started = entry["task"] or number in self.released
            started = started or self.competition["auto_run_submissions"]
            if started and entry["status"] == "Submitting" and entry["filename"] != "Deleted File":
                reference = self.stored(entry["phase"], "reference_data")
                scores = self.worker(self.files[self.uploads[number]], reference)
                self.finish(number, status="Finished" if scores else "Failed", scores=scores)

    def stored(self, phase_number, kind):
        """The zip that a phase has as its labels, kit or program."""
        found = self._phase(phase_number)
        held = [found[kind]] if kind in found else found["tasks"][0]["public_datasets"]
        return next((self.files[d["path"]] for d in held if d and d["type"] == kind), None)

    def _phase(self, number):
        return next(p for p in self.competition["phases"] if p["id"] == int(number))

    def _dataset(self, kind, content=b"", **fields):
        key = str(uuid.uuid4())
        self.datasets[key] = {
            "id": next(self._numbers),
            "key": key,
            "type": kind,
            "description": None,
            "file_name": "",
            "was_created_by_competition": False,
            "path": f"/private/{key}.zip",
        } | fields
        self.files[self.datasets[key]["path"]] = content
        return self.datasets[key]

    def _set_task(self, task, body):
        held = [self.datasets[body[kind]] for kind in TASK_DATASETS if body.get(kind)]
        task |= {"public_datasets": held, "created_when": body["created_when"]}
        return task

    def _new_task(self, body):
        task = {"id": next(self._numbers), "key": str(uuid.uuid4())}
        self.tasks[task["key"]] = self._set_task(task, body)
        return task

    def _unpack(self, content):
        files = unzipped(content)
        stated = yaml.safe_load(files["competition.yaml"])
        if "phases" not in stated:
            return

        def dataset(kind, path):
            stored = files.get(path) or zipped(unzipped(content, path))
            return self._dataset(kind, stored, was_created_by_competition=True)

        phases = []
        for number, found in enumerate(stated["phases"], 1):
            task = stated["tasks"][found["tasks"][0]]
            keys = {k: dataset(k, task[k])["key"] for k in TASK_DATASETS if k in task}
            flags = ("hide_output", "hide_prediction_output", "hide_score_output")
            phases.append(
                dict.fromkeys([*flags, "auto_migrate_to_this_phase"], False)
                | {key: value for key, value in found.items() if key != "max_submissions"}
                | {key: found.get(key) and f"{found[key]}Z" for key in ("start", "end")}
                | {kind: found.get(kind) and dataset(kind, found[kind]) for kind in PHASE_DATASETS}
                | {"id": number, "max_submissions_per_person": found.get("max_submissions", 100)}
                | {"tasks": [self._new_task(keys | {"created_when": self.now.isoformat()})]}
            )
        pages = [
            {"title": page["title"], "content": files[page["file"]].decode(), "index": index}
            for index, page in enumerate(stated["pages"])
        ]
        plain = stated.keys() - {"version", "image", "tasks", "affectbench", "leaderboards"}
        self.competition |= {key: stated[key] for key in plain} | {"phases": phases}
        self.files["/public/logo.png"] = files[stated["image"]]
        self.competition |= {"logo": self._signed("/public/logo.png"), "whitelist_emails": []}
        self._set_board(stated["leaderboards"][0])
        self._change({"pages": pages, "terms": files[stated["terms"]].decode()})

    def _set_board(self, stated):
        defaults = {"sorting": "desc", "hidden": False, "precision": 2}
        columns = [defaults | {"id": next(self._numbers)} | c for c in stated["columns"]]
        defaults = {"id": 1, "primary_index": 0, "hidden": False}
        self.competition["leaderboards"] = [defaults | stated | {"columns": columns}]

    def _change(self, body):
        """A list replaces the old one: a page, phase or column that is left out is deleted."""
        if "leaderboards" in body:
            self._set_board(body.pop("leaderboards")[0])
            for found in body["phases"]:
                for kind in PHASE_DATASETS:
                    found[kind] = found[kind] and self.datasets[found[kind]["value"]]
        if "phases" in body:
            new = phase(len(body["phases"]), "", self.now)
            body["phases"] = [
                (self._phase(p["id"]) if "id" in p else new) | p for p in body["phases"]
            ]
        for page in body.get("pages", []):
            page |= {
                "id": page.get("id") or next(self._numbers),
                "content": page["content"].strip(),
            }
        if "logo" in body:
            self.files["/public/logo.png"] = base64.b64decode(json.loads(body.pop("logo"))["data"])
        self.competition |= {k: v.strip() if isinstance(v, str) else v for k, v in body.items()}

    def _store(self, method, path, query, body, headers):
        self.store_headers.append(headers)
        if query.get("Signature") != "signed":
            return 403, b"<Error><Code>AccessDenied</Code></Error>"
        if method == "PUT":
            if headers["Content-Type"] != "application/zip":
                return 403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>"
            self.files[path] = body
            return 200, b""
        if path not in self.files:
            return 404, b"<Error/>"
        content = self.files[path]
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", headers.get("Range", "")):
            first, last = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
            extent = "Content-Range", f"bytes {first}-{last}/{len(content)}"
            return 206, content[first : last + 1], extent
        return 200, content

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
        if path == "/":
            footer = f'<div id="version">\n <a href="#" target="_blank">{self.version}</a></div>'
            return 200, footer.encode() if self.version else b""
        if headers["Authorization"] != f"Token {TOKEN}":
            return 403, {"detail": "Invalid token."}
        body = json.loads(body or "null")
        match method, *path.strip("/").split("/")[1:]:
            case "GET", "competitions", "7":
                return 200, self.competition
            case "PATCH", "competitions", "7":
                if "whitelist_emails" not in body:
                    return 500, b"<h1>Server Error (500)</h1>"
                self._change(
                    body | {"whitelist_emails": [*map(str.lower, body["whitelist_emails"])]}
                )
                return 200, self.competition
            case "GET", "competitions", "7", "get_files":
                bundle = {"bundle": {"url": self._signed(self.bundle)}} if self.bundle else {}
                return 200, {"dumps": []} | bundle
            case "PATCH", "phases", number:
                by_number = {found["id"]: found for found in self.datasets.values()}
                body |= {k: body[k] and by_number[body[k]] for k in PHASE_DATASETS if k in body}
                if "tasks" in body:
                    body["tasks"] = [self.tasks[key] for key in body["tasks"]]
                self._phase(number).update(body)
                return 200, {}
            case "POST", "tasks":
                return 201, self._new_task(body)
            case "PATCH", "tasks", number:
                (task,) = (task for task in self.tasks.values() if task["id"] == int(number))
                return 200, self._set_task(task, body)
            case "GET", "datasets":
                return 200, {"next": None, "results": [self.datasets[query["key"]]]}
            case "POST", "datasets":
                assert body["file_size"]
                if body.get("name", "") in [found.get("name") for found in self.datasets.values()]:
                    return 400, {"non_field_errors": ["You already have a dataset by this name"]}
                texts = {
                    key: body[key] for key in ("name", "description", "file_name") if key in body
                }
                made = self._dataset(body["type"], **texts)
                return 201, {"key": made["key"], "sassy_url": self._signed(made["path"])}
            case "PUT", "datasets", "completed", key:
                if self.datasets[key]["type"] != "competition_bundle":
                    return 200, {"key": key}
                self.bundle = self.datasets[key]["path"]
                self._unpack(self.files[self.bundle])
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
                if self.worker:
                    self.work()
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
            case "POST", "re_run_submission":
                if entry["status"] not in ("Finished", "Failed", "Cancelled"):
                    return 403, {"detail": "Cannot request a re-run on a submission that has not"}
                return 200, {"id": self.rerun(entry["id"])}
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
