"""Zips, phases and leaderboards for the tests and the fake site."""

import io
import json
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from affectbench.worker import program

START = datetime(2030, 1, 1, tzinfo=UTC)
MSP = {"msp_conversation_pred.csv": "Conversation_part,Central_Time,Arousal,Valence,Dominance\n"}
STR = {"cas_pred.csv": "subject,video,onset,offset,emotion\n"}
PHASE_DATASETS = ("starting_kit", "public_data")


class Typed(io.BytesIO):
    """A command's input, as if it came from a terminal."""

    def isatty(self):
        return True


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


def score_as_the_site(entry, reference):
    with tempfile.TemporaryDirectory() as folder:
        results, labels, output = (Path(folder, name) for name in ("res", "ref", "output"))
        for target, content in ((results, entry), (labels, reference), (output, zipped({}))):
            target.mkdir()
            for name, file in unzipped(content).items():
                (target / name).parent.mkdir(exist_ok=True)
                (target / name).write_bytes(file)
        failed = program.main(results, labels, output)
        return None if failed else json.loads((output / "scores.json").read_text())


def phase(number, name, start, end=None):
    dates = {"start": start.isoformat(), "end": end and end.isoformat()}
    return {"id": number, "name": name, "tasks": []} | dates | dict.fromkeys(PHASE_DATASETS)


def board(*keys, key="all"):
    columns = [{"id": at, "index": at, "key": column} for at, column in enumerate(keys)]
    return [{"id": 1, "key": key, "columns": columns}]
