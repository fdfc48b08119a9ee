"""What a Codabench v1.25 site holds, and what its participants and workers do to that."""

import base64
import itertools
import json
import re
import uuid
from datetime import timedelta

import yaml

from codabench import fake_routes
from codabench.builders import MSP, PHASE_DATASETS, START, board, phase, unzipped, zipped
from codabench.loopback import serve

TASK_DATASETS = ("ingestion_program", "input_data", "reference_data", "scoring_program")


class Store(dict):
    """Files by path, which remembers when each was last written."""

    def __init__(self, clock):
        self.clock, self.written = clock, {}

    def __setitem__(self, path, content):
        super().__setitem__(path, content)
        self.written[path] = self.clock()


class FakeSite:
    """Competition 7, whose clock and workers move only when a test says so.

    It starts as a bare competition. Publishing a bundle replaces that with the bundle's.
    """

    def __init__(self):
        self._servers = [serve(self, fake_routes.api), serve(self, fake_routes.store)]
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
        self.entries, self.files, self.uploads = {}, Store(lambda: self.now), {}
        self.released, self.emails, self.requests, self.store_headers = [], [], [], []
        self.unpacking = [{"status": "Starting"}, {"status": "Finished"}]
        self.datasets, self.tasks, self.bundle = {}, {}, None
        self._numbers = itertools.count(1000)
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
        entry = self.entries[number]
        entry |= {"status": status, "task": {"id": 1}, "scores": []}
        if status == "Finished":
            for other in self.entries.values():
                if (other["owner"], other["phase"]) == (entry["owner"], entry["phase"]):
                    other["on_leaderboard"] = other is entry
            entry["scores"] = [
                {"id": next(self._numbers), "column_key": key, "score": f"{score:.10f}"}
                for _ in range(max(1, self.released.count(number)))
                for key, score in scores.items()
            ]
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
                keys = [column["key"] for column in self.competition["leaderboards"][0]["columns"]]
                scores = scores and {key: scores[key] for key in keys if key in scores}
                self.finish(number, status="Finished" if scores else "Failed", scores=scores)

    def stored(self, phase_number, kind):
        """The zip that a phase has as its labels, kit or program."""
        found = self.find_phase(phase_number)
        held = [found[kind]] if kind in found else found["tasks"][0]["public_datasets"]
        return next((self.files[d["path"]] for d in held if d and d["type"] == kind), None)

    def find_phase(self, number):
        return next(p for p in self.competition["phases"] if p["id"] == int(number))

    def new_dataset(self, kind, content=b"", **fields):
        key = str(uuid.uuid4())
        self.datasets[key] = {
            "id": next(self._numbers),
            "key": key,
            "type": kind,
            "name": kind,
            "created_when": self.now.isoformat(),
            "description": None,
            "file_name": "",
            "was_created_by_competition": False,
            "path": f"/private/{key}.zip",
        } | fields
        self.files[self.datasets[key]["path"]] = content
        return self.datasets[key]

    def listed(self, dataset):
        used = [
            found and found["key"]
            for phase in self.competition["phases"]
            for found in (
                *(phase[kind] for kind in PHASE_DATASETS),
                *(found for task in phase["tasks"] for found in task["public_datasets"]),
            )
        ]
        return dataset | {"in_use": [{"pk": 7}] * (dataset["key"] in used)}

    def everything_stored(self):
        """The content of each file in the store, and of each file in its zips."""
        for content in self.files.values():
            yield from unzipped(content).values() if content.startswith(b"PK") else [content]

    def set_task(self, task, body):
        held = [self.datasets[body[kind]] for kind in TASK_DATASETS if body.get(kind)]
        task |= {"public_datasets": held, "created_when": body["created_when"]}
        return task

    def new_task(self, body):
        task = {"id": next(self._numbers), "key": str(uuid.uuid4())}
        self.tasks[task["key"]] = self.set_task(task, body)
        return task

    def unpack(self, content):
        files = unzipped(content)
        stated = yaml.safe_load(files["competition.yaml"])
        if "phases" not in stated:
            return

        def dataset(kind, path):
            stored = files.get(path) or zipped(unzipped(content, path))
            return self.new_dataset(kind, stored, was_created_by_competition=True)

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
                | {"tasks": [self.new_task(keys | {"created_when": self.now.isoformat()})]}
            )
        pages = [
            {"title": page["title"], "content": files[page["file"]].decode(), "index": index}
            for index, page in enumerate(stated["pages"])
        ]
        plain = stated.keys() - {"version", "image", "tasks", "affectbench", "leaderboards"}
        self.competition |= {key: stated[key] for key in plain} | {"phases": phases}
        self.files["/public/logo.png"] = files[stated["image"]]
        self.competition |= {"logo": self.signed("/public/logo.png"), "whitelist_emails": []}
        self._set_board(stated["leaderboards"][0])
        self.change({"pages": pages, "terms": files[stated["terms"]].decode()})

    def _set_board(self, stated):
        defaults = {"sorting": "desc", "hidden": False, "precision": 2}
        columns = [defaults | {"id": next(self._numbers)} | c for c in stated["columns"]]
        defaults = {"id": 1, "primary_index": 0, "hidden": False}
        self.competition["leaderboards"] = [defaults | stated | {"columns": columns}]

    def change(self, body):
        """A list replaces the old one: a page, phase or column that is left out is deleted."""
        if "leaderboards" in body:
            self._set_board(body.pop("leaderboards")[0])
            for found in body["phases"]:
                for kind in PHASE_DATASETS:
                    found[kind] = found[kind] and self.datasets[found[kind]["value"]]
        if "phases" in body:
            new = phase(len(body["phases"]), "", self.now)
            body["phases"] = [
                (self.find_phase(p["id"]) if "id" in p else new) | p for p in body["phases"]
            ]
        for page in body.get("pages", []):
            page |= {
                "id": page.get("id") or next(self._numbers),
                "content": page["content"].strip(),
            }
        if "logo" in body:
            self.files["/public/logo.png"] = base64.b64decode(json.loads(body.pop("logo"))["data"])
        self.competition |= {k: v.strip() if isinstance(v, str) else v for k, v in body.items()}

    def signed(self, path):
        return f"{self.store_url}{path}?Signature=signed"
