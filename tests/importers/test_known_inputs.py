"""The small inputs in AFFECTBENCH_SHARED/faults."""

import pytest

TABLE = "table {0}/%s --track {0}/t.yaml --phase final"
EVENTS = "megc-str {0}/input --videos {0}/videos.csv --phase final"
IMPORTS = {
    "import-tsv-bare-quotes": (TABLE % "s.tsv", "t", "mood", "calm|upset|upset|calm"),
    "import-wrong-encoding": (TABLE % "labels.csv", "t", "caption", "Il est déçu"),
    "sheet-unnamed-last-column": (EVENTS, "megc-str", "onset", "10|200"),
    "samm-long-no-emotion": (EVENTS, "megc-str", "emotion", "negative"),
    "samm-asymmetric-au": (
        "megc-vqa {0}/input --phase final",
        "megc-vqa",
        "answer",
        "negative|contempt|dimpler",
    ),
    "vqa-2026-long-video": (
        "megc2026-lvqa {0}/input --phase final",
        "megc2026-lvqa",
        "answer",
        "7|5|2",
    ),
    "vqa-2026-smic-rows": (
        "megc2026-vqa {0}/input --phase final",
        "megc2026-vqa",
        "dataset",
        "cas|samm|smic",
    ),
    "podcast-labels-folder": (
        "msp-podcast {0}/input",
        "msp-podcast-attributes",
        "EmoAct",
        "5.0|3.0",
    ),
    "msp-test2-part-list": (
        "msp-conversation {0}/input",
        "msp-conversation",
        "Conversation_part",
        "MSP-Conversation_9002_1",
    ),
}


@pytest.mark.parametrize("name", IMPORTS)
def test_the_first_labels(name, importing, shared):
    command, track, column, first = IMPORTS[name]
    corpus, source, *options = (part.format(shared / "faults" / name) for part in command.split())
    importing.run(corpus, *options, sources=[source])
    phase = max(path.parent.name for path in importing.output.glob(f"*/{track}"))
    assert "|".join(importing.labels(phase, track)[column][: first.count("|") + 1]) == first


def test_transcripts_of_a_long_id(importing, shared):
    folder = shared / "faults" / "import-transcripts-long-id"
    options = "--track", folder / "t.yaml", "--phase", "final", "--text", "words"
    importing.run("table", *options, sources=[folder / "lines.csv"])
    assert importing.labels("final", "t", "media/transcription.csv")["name"].nunique() == 4
