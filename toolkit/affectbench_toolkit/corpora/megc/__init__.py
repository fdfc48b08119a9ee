"""The micro-expression corpora of the MEGC challenges, such as SAMM and CAS(ME)³."""

from affectbench_toolkit.corpora.corpus import Corpus
from affectbench_toolkit.corpora.megc import (
    demo_answers,
    demo_events,
    oddities,
    str_importer,
    vqa_importer,
)

CORPUS = Corpus(
    importers=[str_importer.IMPORTER, *vqa_importer.IMPORTERS],
    demo={"megc-str": demo_events.DEMO, "megc-vqa": demo_answers.DEMO},
    audit={
        "megc-str": oddities.SPOTTING,
        "megc-vqa": oddities.QUESTIONS,
        "megc2026-lvqa": oddities.LONG_VIDEO_QUESTIONS,
    },
)
