title: MSP-Podcast emotional attributes
description: Rate the arousal, valence and dominance of each speaking turn (Interspeech 2025, task 2).
import: affectbench import msp-podcast labels_consensus.csv --output data
item_name: recording
modalities: [audio]
entries_per_day: 1
file: msp_podcast_attributes_pred.csv
any_name: true
id: [FileName]
columns:
  FileName: The recording, as in the manifest. Folders and `.wav` may differ.
targets:
  EmoAct:
    <<: &rating {type: number, range: [1, 7], examples: [4.25, 3.5, 5.0]}
    about: The arousal, from 1 to 7.
  EmoVal: {<<: *rating, about: "The valence, from 1 to 7."}
  EmoDom: {<<: *rating, about: "The dominance, from 1 to 7."}
scores:
  pod_ccc:
    metric: ccc
    target: [EmoAct, EmoVal, EmoDom]
    about: The mean of the three attributes' CCCs.
  pod_ccc_arousal: {metric: ccc, target: EmoAct, title: Arousal CCC}
  pod_ccc_valence: {metric: ccc, target: EmoVal, title: Valence CCC}
  pod_ccc_dominance: {metric: ccc, target: EmoDom, title: Dominance CCC}
