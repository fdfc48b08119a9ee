title: MEGC2025 spot-then-recognize
description: Find the micro-expressions in long videos, then name their emotion.
import: >-
  affectbench import megc-str cas.xlsx samm.csv --videos videos.csv --phase final --output data
kind: intervals
item_name: video
modalities: [video]
file: "{dataset}_pred.csv"
datasets:
  cas: {title: CAS}
  samm: {title: SAMM}
id: [dataset, subject, video]
numbered: [subject]
columns:
  dataset: "`cas` or `samm`."
  subject: The subject, as in the manifest; `001` and `1` are the same.
  video: The video's name, as in the manifest.
breakdown: dataset
targets:
  emotion:
    type: class
    classes: [$analysis_classes, others]
    aliases: {other: others}
    about: One of the analysis classes, or `others`.
    examples: [others]
scores:
  str_strs:
    formula: str_spotting_f1 * str_analysis_f1
    range: [0, 1]
    title: STRS
    about: Spotting F1 times analysis F1.
  str_spotting_f1:
    metric: spotting_f1
    about: F1 of intervals matched at an IoU of 0.5 or more.
  str_analysis_f1:
    metric: analysis_f1
    classes: $analysis_classes
    about: F1 of the emotions of the matched intervals.
settings:
  analysis_classes: [negative, positive, surprise]
  frame_rate: {cas: 30, samm: 200}
