"""EmotionTalk: Chinese dialogues with emotions, sentiments and captions."""

from affectbench_toolkit.corpora.corpus import Corpus
from affectbench_toolkit.corpora.emotiontalk import demo_captions, demo_emotions, importer, oddities

CORPUS = Corpus(
    importers=[importer.IMPORTER],
    demo={"emotiontalk-recognition": demo_emotions.DEMO, "emotiontalk-caption": demo_captions.DEMO},
    audit={
        "emotiontalk-recognition": oddities.RECOGNITION,
        "emotiontalk-caption": oddities.CAPTION,
    },
)
