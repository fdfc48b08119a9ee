"""MSP-Podcast: speaking turns with an emotion class and three attributes."""

from affectbench_toolkit.corpora.declaration import Corpus
from affectbench_toolkit.corpora.msp_podcast import importer

CORPUS = Corpus(importers=[importer.IMPORTER])
