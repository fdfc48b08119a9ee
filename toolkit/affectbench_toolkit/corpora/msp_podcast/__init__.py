"""MSP-Podcast: speaking turns with an emotion class and three attributes."""

from affectbench_toolkit.corpora.corpus import Corpus
from affectbench_toolkit.corpora.msp_podcast import demo_attributes, demo_classes, importer

CORPUS = Corpus(
    importers=[importer.IMPORTER],
    demo={
        "msp-podcast-categorical": demo_classes.DEMO,
        "msp-podcast-attributes": demo_attributes.DEMO,
    },
)
