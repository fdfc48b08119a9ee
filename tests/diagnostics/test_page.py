import re
import subprocess
import sys

import pytest

from affectbench import entry_files, score
from affectbench.loading import load_manifests
from affectbench_toolkit import demo, diagnostics
from declared_tracks import DECLARATIONS, track_named
from workbench import Bench, jsonl


@pytest.fixture
def phase(checkout):
    return checkout / "reference_data" / "development"


def test_the_flag_changes_the_page_alone(cli, checkout, phase, tmp_path):
    examples, written = checkout / "starting_kit" / "examples", []
    for flags in ([], ["--diagnostics"]):
        run = cli("score", examples, "--reference", phase, "--output", tmp_path, *flags)
        files = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
        page = files.pop("detailed_results.html")
        written.append(files)
        private = ["Do not publish" in run.stdout, "Do not publish" in page, "DEMO-CAS-" in page]
        assert private == [bool(flags)] * 3
    assert written[0] == written[1]
    assert not re.search(r"<script|<link|src=|url\(|href=\"[^#]|\bnan\b", page)


def test_constant_entries_can_be_diagnosed(phase, tmp_path):
    bench = Bench(tmp_path)
    bench.reference = phase
    for manifest in load_manifests(phase).values():
        for name, content in entry_files.example(manifest).items():
            bench.put(name, content)
    result = bench.result()
    page = diagnostics.page(result)
    assert page.count("Diagnostics: ") == len(result.tracks)
    assert not re.search(r"\b(nan|inf)\b", page)


@pytest.mark.parametrize("name", DECLARATIONS)
def test_a_declared_track_gets_a_part_for_each_type_of_target(name, tmp_path):
    track = track_named(name, tmp_path)
    labels = demo.demo_labels(track, size=24)
    demo.write_labels(track, labels, tmp_path / "phase")
    demo.write_entry(track, labels, tmp_path / "entry")
    page = diagnostics.page(score(tmp_path / "entry", tmp_path / "phase", intervals=False))
    parts = {
        "class": 'class="confusion',
        "number": 'class="dots"',
        "set": "each label",
        "labels": "each label",
        "text": "The worst texts",
        "traces": "Traces, from the worst",
        "intervals": "Timelines",
    }
    due = {parts.get(name) for name in (track.kind, *(t.type for t in track.targets.values()))}
    assert {part for part in parts.values() if part in page} == due - {None}
    assert not re.search(r"\b(nan|inf|None)\b", page)


def test_answers_stay_text(tmp_path):
    labels = (
        "dataset,video_id,video,question,answer\nsamm,<u>,v,Is it <em>?,<s>yes\n"
        "samm,1,v,What is the coarse expression class?,negative\n"
        "samm,2,v,What is the fine-grained expression class?,fear\n"
    )
    answers = jsonl({"video_id": name, "answer": "<script>no"} for name in ("<u>", "1", "2"))
    bench = Bench(tmp_path).labels("megc-vqa", labels).put("me_vqa_samm_test_pred.jsonl", answers)
    page = diagnostics.page(bench.result())
    for tag in ("u", "em", "s", "script"):
        assert f"&lt;{tag}&gt;" in page and f"<{tag}>" not in page


def test_plain_scoring_loads_no_diagnostics(checkout, phase, tmp_path):
    program = (
        "import sys; from affectbench_toolkit.cli import main;"
        "main(standalone_mode=False); print(*sys.modules)"
    )
    entry = checkout / "starting_kit" / "examples" / "megc-str"
    arguments = ["score", entry, "--reference", phase, "--output", tmp_path]
    modules = set(subprocess.check_output([sys.executable, "-c", program, *arguments]).split())
    assert b"affectbench.scoring" in modules
    assert not modules & {b"matplotlib", b"scipy", b"affectbench_toolkit.diagnostics"}
