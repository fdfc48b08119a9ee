"""RAVDESS: acted speech in eight emotions."""

from affectbench_toolkit.corpora.corpus import Corpus
from affectbench_toolkit.corpora.ravdess import importer

CORPUS = Corpus(importers=[importer.IMPORTER])
