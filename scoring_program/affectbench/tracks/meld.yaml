title: MELD emotion in conversations
description: Name the emotion and the sentiment of each utterance in dialogues from a TV series.
citation: >-
  Poria et al., "MELD: A Multimodal Multi-Party Dataset for Emotion Recognition in Conversations",
  ACL 2019.
import: >-
  affectbench import table MELD --track meld --output data --text Utterance
  --set 'id=dia{Dialogue_ID}_utt{Utterance_ID}' --rename Dialogue_ID=dialogue
item_name: utterance
language: en
modalities: [text, audio, video]
id: [id]
columns:
  id: The utterance, named as its clip is, such as `dia12_utt3`.
group: dialogue
targets:
  emotion:
    type: class
    classes: [neutral, joy, surprise, anger, sadness, disgust, fear]
  sentiment:
    type: class
    classes: [neutral, positive, negative]
scores:
  meld_wf1: {metric: weighted_f1, target: emotion, title: Emotion weighted F1}
  meld_acc: {metric: accuracy, target: emotion, title: Emotion accuracy}
  meld_f1: {metric: macro_f1, target: emotion, title: Emotion macro F1}
  meld_sentiment_wf1: {metric: weighted_f1, target: sentiment, title: Sentiment weighted F1}
