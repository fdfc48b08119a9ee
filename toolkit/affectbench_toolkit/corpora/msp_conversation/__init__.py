"""MSP-Conversation: time-continuous arousal, valence and dominance."""

from affectbench_toolkit.corpora.corpus import Corpus
from affectbench_toolkit.corpora.msp_conversation import demo, importer, oddities

CORPUS = Corpus(
    importers=[importer.IMPORTER],
    demo={"msp-conversation": demo.DEMO},
    audit={"msp-conversation": oddities.HOOKS},
)
