"""EmotionTalk: Chinese dialogues with emotions, sentiments and captions."""

from affectbench_toolkit.corpora.declaration import Corpus
from affectbench_toolkit.corpora.emotiontalk import importer

CORPUS = Corpus(importers=[importer.IMPORTER])
