"""The fake site's REST API and file store, which answer as Codabench v1.25 was seen to."""

import json
import re
from email.utils import format_datetime
from urllib.parse import urlencode

from codabench.builders import PHASE_DATASETS

TOKEN = "5ec4e7" * 6


def store(site, method, path, query, body, headers):
    site.store_headers.append(headers)
    if query.get("Signature") != "signed":
        return 403, b"<Error><Code>AccessDenied</Code></Error>"
    if method == "PUT":
        if headers["Content-Type"] != "application/zip":
            return 403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>"
        site.files[path] = body
        return 200, b""
    if path not in site.files:
        return 404, b"<Error/>"
    content = site.files[path]
    if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", headers.get("Range", "")):
        if not content:
            return 416, b"<Error/>"
        first, last = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
        extent = "Content-Range", f"bytes {first}-{last}/{len(content)}"
        written = "Last-Modified", format_datetime(site.files.written[path], usegmt=True)
        return 206, content[first : last + 1], extent, written
    return 200, content


def _list(site, items, query):
    if not site.page_size:
        return 200, items
    page = int(query.get("page", 1))
    end = page * site.page_size
    # Behind a proxy the link names another address than the one that was called.
    link = f"{site.store_url}/api/?{urlencode(query | {'page': page + 1})}"
    results = items[end - site.page_size : end]
    return 200, {"next": link if end < len(items) else None, "results": results}


def api(site, method, path, query, body, headers):
    if headers["Authorization"] != f"Token {TOKEN}":
        return 403, {"detail": "Invalid token."}
    body = json.loads(body or "null")
    match method, *path.strip("/").split("/")[1:]:
        case "GET", "competitions", "7":
            return 200, site.competition
        case "PATCH", "competitions", "7":
            if "whitelist_emails" not in body:
                return 500, b"<h1>Server Error (500)</h1>"
            site.change(body | {"whitelist_emails": [*map(str.lower, body["whitelist_emails"])]})
            return 200, site.competition
        case "GET", "competitions", "7", "get_files":
            kept = [found for found in site.datasets.values() if found["path"] == site.bundle]
            bundle = [{"name": found["name"], "url": site.signed(site.bundle)} for found in kept]
            return 200, {"dumps": []} | ({"bundle": bundle[0]} if bundle else {})
        case "PATCH", "phases", number:
            by_number = {found["id"]: found for found in site.datasets.values()}
            body |= {k: body[k] and by_number[body[k]] for k in PHASE_DATASETS if k in body}
            if "tasks" in body:
                body["tasks"] = [site.tasks[key] for key in body["tasks"]]
            site.find_phase(number).update(body)
            return 200, {}
        case "POST", "tasks":
            return 201, site.new_task(body)
        case "PATCH", "tasks", number:
            (task,) = (task for task in site.tasks.values() if task["id"] == int(number))
            return 200, site.set_task(task, body)
        case "GET", "datasets":
            found = [
                site.listed(found)
                for found in site.datasets.values()
                if query.get("key", found["key"]) == found["key"]
                if (found["type"] == "competition_bundle") == (query.get("_type") == "bundle")
            ]
            return 200, {"next": None, "results": found[::-1]}
        case "DELETE", "datasets", number:
            for found in [found for found in site.datasets.values() if found["id"] == int(number)]:
                if site.listed(found)["in_use"]:
                    return 400, {"error": "Cannot delete dataset: dataset is in use"}
                del site.datasets[found["key"]], site.files[found["path"]]
                return 204, b""
        case "PATCH", "submission_scores", number:
            if not re.fullmatch(r"-?\d{1,10}(\.\d{1,10})?", body["score"]):
                return 400, {"score": ["Ensure that there are no more than 20 digits in total."]}
            for score in (score for entry in site.entries.values() for score in entry["scores"]):
                if score["id"] == int(number):
                    score |= body
                    return 200, score
        case "POST", "datasets":
            assert body["file_size"]
            if body.get("name", "") in [found.get("name") for found in site.datasets.values()]:
                return 400, {"non_field_errors": ["You already have a dataset by this name"]}
            texts = {key: body[key] for key in ("name", "description", "file_name") if key in body}
            made = site.new_dataset(body["type"], **texts)
            return 201, {"key": made["key"], "sassy_url": site.signed(made["path"])}
        case "PUT", "datasets", "completed", key:
            if site.datasets[key]["type"] != "competition_bundle":
                return 200, {"key": key}
            site.bundle = site.datasets[key]["path"]
            site.unpack(site.files[site.bundle])
            return 200, {"status_id": 3}
        case "GET", "competitions", "3", "creation_status":
            state = site.unpacking.pop(0) if len(site.unpacking) > 1 else site.unpacking[0]
            made = 7 if state["status"] == "Finished" else None
            return 200, {"details": None, "resulting_competition": made} | state
        case "GET", "participants" if query["competition"] == "7":
            return _list(site, list(site.participants.values()), query)
        case _, "participants", number, *action:
            (person,) = (p for p in site.participants.values() if p["id"] == int(number))
            if action == ["send_email"]:
                site.emails.append((person["email"], body["message"]))
                return 200, {}
            person["status"] = body["status"]
            return 200, person
        case "GET", "submissions" if query["phase__competition"] == "7":
            if site.worker:
                site.work()
            hidden_too = query.get("show_is_soft_deleted") == "true"
            shown = [e for e in site.entries.values() if hidden_too or not e["is_soft_deleted"]]
            return _list(site, shown[::-1], query)
        case _, "submissions", number, action if int(number) in site.entries:
            return _act(site, method, action, site.entries[int(number)], body)
    return 404, {"detail": "No Competition matches the given query."}


def _act(site, method, action, entry, body):
    match method, action:
        case "GET", "get_details":
            if entry["filename"] == "Deleted File":
                return 500, b"<h1>Server Error (500)</h1>"
            result = f"/private/result/{entry['id']}.zip"
            return 200, {
                "data_file": site.signed(site.uploads[entry["id"]]),
                "prediction_result": site.signed(result) if result in site.files else None,
            }
        case "POST", "run_submission":
            if entry["status"] != "Submitting":
                return 403, {"detail": "Cannot run a submission which is not in submitting status"}
            site.released.append(entry["id"])
            return 200, {"id": entry["id"]}
        case "POST", "re_run_submission":
            if entry["status"] not in ("Finished", "Failed", "Cancelled"):
                return 403, {"detail": "Cannot request a re-run on a submission that has not"}
            return 200, {"id": site.rerun(entry["id"])}
        case "GET", "cancel_submission":
            if is_open := entry["status"] not in ("Finished", "Failed", "Cancelled"):
                entry["status"] = "Cancelled"
            return 200, {"canceled": is_open}
        case "PATCH", "update_fact_sheet":
            if set(body) != set(site.competition["fact_sheet"]):
                return 400, {"non_field_errors": ["Fact Sheet keys do not match Answer keys"]}
            entry["fact_sheet_answers"] = body
            return 200, {}
    return 405, {"detail": "Method not allowed."}
