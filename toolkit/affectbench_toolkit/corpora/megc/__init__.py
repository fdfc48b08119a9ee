"""The micro-expression corpora of the MEGC challenges, such as SAMM and CAS(ME)³."""

from affectbench_toolkit.corpora.declaration import Corpus
from affectbench_toolkit.corpora.megc import str_importer, vqa_importer

CORPUS = Corpus(importers=[str_importer.IMPORTER, *vqa_importer.IMPORTERS])
