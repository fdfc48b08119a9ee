title: "SemEval-2025 Task 11, track A: emotions"
description: >-
  Say which of six emotions most people would think a text's writer feels, in any of 28 languages.
  The task ranked each language by itself. The mean over the languages is our choice.
citation: >-
  Muhammad et al., "SemEval-2025 Task 11: Bridging the Gap in Text-Based Emotion Detection",
  SemEval 2025.
# The folder train has a stray file with `test` in its name.
import: >-
  affectbench import table task-dataset/semeval-2025-task11-dataset/track_a/dev
  task-dataset/semeval-2025-task11-dataset/track_a/test
  --track semeval2025-labels --output data --drop anger=
item_name: text
modalities: [text]
id: [dataset, id]
public: [text]
file: pred_{dataset}.csv
partial: true
breakdown: dataset
datasets:
  afr: {title: Afrikaans, without: [surprise]}
  amh: {title: Amharic}
  arq: {title: Algerian Arabic}
  ary: {title: Moroccan Arabic}
  chn: {title: Chinese}
  deu: {title: German}
  eng: {title: English, without: [disgust]}
  esp: {title: Spanish}
  hau: {title: Hausa}
  hin: {title: Hindi}
  ibo: {title: Igbo}
  kin: {title: Kinyarwanda}
  mar: {title: Marathi}
  orm: {title: Oromo}
  pcm: {title: Nigerian Pidgin}
  ptbr: {title: Brazilian Portuguese}
  ptmz: {title: Mozambican Portuguese}
  ron: {title: Romanian}
  rus: {title: Russian}
  som: {title: Somali}
  sun: {title: Sundanese}
  swa: {title: Swahili}
  swe: {title: Swedish}
  tat: {title: Tatar}
  tir: {title: Tigrinya}
  ukr: {title: Ukrainian}
  vmw: {title: Emakhuwa}
  yor: {title: Yoruba}
targets:
  emotions: {type: labels, columns: [anger, disgust, fear, joy, sadness, surprise]}
scores:
  sem25_f1: {metric: macro_f1, per: dataset, title: Macro F1}
  sem25_micro_f1: {metric: micro_f1, per: dataset, title: Micro F1}
