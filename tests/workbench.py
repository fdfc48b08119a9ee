"""A reference folder and an entry to fill in, for tests of the scorer."""

import json
from textwrap import dedent

import pytest
import yaml

import affectbench


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


class Bench:
    def __init__(self, folder):
        self.reference, self.entry = folder / "reference", folder / "entry"
        self.entry.mkdir(parents=True)

    def labels(self, track, text, **settings):
        folder = self.reference / track
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "labels.csv").write_text(text, "utf-8")
        (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
        return self

    def declare(self, declaration, labels, entry=None, track="own", **settings):
        """A track of one's own. Labels and entry are CSV text or DataFrames."""
        as_text = lambda rows: rows if isinstance(rows, str) else rows.to_csv(index=False)  # noqa: E731
        self.labels(track, as_text(labels), **settings)
        (self.reference / track / "track.yaml").write_text(dedent(declaration), "utf-8")
        return self if entry is None else self.put(f"{track}_pred.csv", as_text(entry))

    def put(self, name, content):
        path = self.entry / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def result(self):
        return affectbench.score(self.entry, self.reference)

    def scores(self):
        return self.result().scores

    def warnings(self):
        return "\n".join(map(str, self.result().warnings))

    def rejection(self):
        with pytest.raises(affectbench.Rejected) as caught:
            self.result()
        return str(caught.value)

    def fault(self):
        with pytest.raises(affectbench.OrganizerError) as caught:
            self.result()
        return str(caught.value)
