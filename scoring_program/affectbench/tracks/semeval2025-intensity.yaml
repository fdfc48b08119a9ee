title: "SemEval-2025 Task 11, track B: intensity"
description: >-
  Rate how strongly a text's writer seems to feel each of six emotions, in any of 11 languages.
  The task ranked each language by itself. The mean over the languages is our choice.
citation: >-
  Muhammad et al., "SemEval-2025 Task 11: Bridging the Gap in Text-Based Emotion Detection",
  SemEval 2025.
second_hand: We have not seen the task's scorer for this track, and follow its description.
import: >-
  affectbench import table task-dataset/semeval-2025-task11-dataset/track_b
  --track semeval2025-intensity --output data
item_name: text
modalities: [text]
id: [dataset, id]
public: [text]
file: pred_{dataset}.csv
partial: true
breakdown: dataset
datasets:
  amh: {title: Amharic}
  arq: {title: Algerian Arabic}
  chn: {title: Chinese}
  deu: {title: German}
  eng: {title: English, without: [disgust]}
  esp: {title: Spanish}
  hau: {title: Hausa}
  ptbr: {title: Brazilian Portuguese}
  ron: {title: Romanian}
  rus: {title: Russian}
  ukr: {title: Ukrainian}
targets:
  anger: &level {type: number, range: [0, 3], about: "From 0 (none) to 3 (high).", examples: [0, 1, 2]}
  disgust: *level
  fear: *level
  joy: *level
  sadness: *level
  surprise: *level
scores:
  sem25_r:
    metric: pearson
    target: [anger, disgust, fear, joy, sadness, surprise]
    per: dataset
    title: Pearson's r
