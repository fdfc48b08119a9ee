title: MSP-Podcast categorical emotion
description: Name one of eight emotions for each speaking turn (Interspeech 2025, task 1).
import: affectbench import msp-podcast labels_consensus.csv --output data
item_name: recording
modalities: [audio]
entries_per_day: 1
file: msp_podcast_categorical_pred.csv
any_name: true
id: [FileName]
columns:
  FileName: The recording, as in the manifest. Folders and `.wav` may differ.
targets:
  EmoClass:
    type: class
    classes: [A, S, H, U, F, D, C, N]
    aliases:
      {anger: A, sadness: S, happiness: H, surprise: U, fear: F, disgust: D, contempt: C, neutral: N}
    about: One of A, S, H, U, F, D, C, N, or the emotion's name.
scores:
  pod_f1: {metric: macro_f1, about: The mean F1 of the classes in the truth.}
  pod_acc: {metric: accuracy, about: The share of recordings with the right class.}
