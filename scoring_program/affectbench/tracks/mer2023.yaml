title: MER2023 emotion and valence
description: Name the emotion of each Chinese video clip, and rate its valence.
citation: >-
  Lian et al., "MER 2023: Multi-label Learning, Modality Robustness, and Semi-Supervised Learning",
  ACM Multimedia 2023.
import: >-
  affectbench import table test-labels --track mer2023 --output data --phase test1=development
  --phase test2=final
item_name: clip
language: zh
modalities: [audio, video, text]
id: [name]
targets:
  discrete:
    type: class
    classes: [neutral, angry, happy, sad, worried, surprise]
  valence:
    type: number
    about: Below 0 for an unpleasant emotion, above 0 for a pleasant one.
scores:
  mer_combined:
    formula: mer_wf1 - 0.25 * mer_mse
    range: [-.inf, 1]
    title: Combined score
    about: The weighted F1, less a quarter of the mean squared error.
  mer_wf1: {metric: weighted_f1, target: discrete, title: Emotion weighted F1}
  mer_mse: {metric: mse, target: valence, title: Valence MSE}
