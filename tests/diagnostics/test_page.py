import re
import subprocess
import sys

import pytest

from affectbench.api.loading import load_manifests
from affectbench.entries import entry_files
from affectbench_toolkit.analysis import diagnostics
from workbench import Bench, jsonl


@pytest.fixture
def phase(checkout):
    return checkout / "reference_data" / "development"


def test_the_flag_changes_no_score(cli, checkout, phase, tmp_path):
    examples, written = checkout / "starting_kit" / "examples", []
    for flags in ([], ["--diagnostics"]):
        run = cli("score", examples, "--reference", phase, "--output", tmp_path, *flags)
        files = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
        page = files.pop("detailed_results.html")
        assert bool(files.pop("mistakes.csv", "")) == bool(flags)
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


@pytest.mark.slow
def test_plain_scoring_loads_no_diagnostics(checkout, phase, tmp_path):
    program = (
        "import sys; from affectbench_toolkit.cli import main;"
        "main(standalone_mode=False); print(*sys.modules)"
    )
    entry = checkout / "starting_kit" / "examples" / "megc-str"
    arguments = ["score", entry, "--reference", phase, "--output", tmp_path]
    modules = set(subprocess.check_output([sys.executable, "-c", program, *arguments]).split())
    assert b"affectbench.api.scoring" in modules
    assert not modules & {b"matplotlib", b"scipy", b"affectbench_toolkit.analysis.diagnostics"}
