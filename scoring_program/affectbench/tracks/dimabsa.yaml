title: DimABSA valence and arousal of aspects
description: >-
  Rate the valence and the arousal that a text expresses towards each of its given aspects. This is
  the first subtask of track A in SemEval-2026 Task 3.
citation: >-
  Yu et al., "SemEval-2026 Task 3: Dimensional Aspect-Based Sentiment Analysis (DimABSA)",
  SemEval 2026.
import: >-
  affectbench import table task-dataset/track_a/subtask_1 --track dimabsa --output data
  --phase test=final --rows 'Aspect_VA/*' --extract 'VA={valence}#{arousal}'
  --extract 'file={dataset}_*_task1'
item_name: aspect
modalities: [text]
file: pred_{dataset}.jsonl
layout:
  rows: Aspect_VA/*
  extract: {VA: "{valence}#{arousal}"}
datasets:
  eng_laptop: {title: English laptops}
  eng_restaurant: {title: English restaurants}
  jpn_finance: {title: Japanese finance}
  jpn_hotel: {title: Japanese hotels}
  rus_restaurant: {title: Russian restaurants}
  tat_restaurant: {title: Tatar restaurants}
  ukr_restaurant: {title: Ukrainian restaurants}
  zho_finance: {title: Chinese finance}
  zho_laptop: {title: Chinese laptops}
  zho_restaurant: {title: Chinese restaurants}
id: [dataset, ID, Aspect]
public: [Text]
columns:
  ID: The text, as in the manifest.
unit: [ID]
breakdown: dataset
targets:
  valence: {type: number, range: [1, 9]}
  arousal: {type: number, range: [1, 9]}
scores:
  dimabsa_rmse:
    formula: sqrt(2 * dimabsa_mse)
    title: RMSE
    about: The root of the mean squared distance between the true and the predicted pair.
    range: [0, 11.32]
    better: lower
  dimabsa_mse: {metric: mse, target: [valence, arousal], title: MSE}
  dimabsa_pcc_valence: {metric: pearson, target: valence, title: Valence PCC}
  dimabsa_pcc_arousal: {metric: pearson, target: arousal, title: Arousal PCC}
