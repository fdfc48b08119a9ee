title: RAVDESS speech emotion
description: >-
  Name the emotion that an actor puts into one of two English sentences. The corpus is public, and a
  clip's name tells its class, so this track is for measuring systems, not for a contest.
citation: >-
  S. R. Livingstone and F. A. Russo (2018). The Ryerson Audio-Visual Database of Emotional Speech and
  Song (RAVDESS). *PLoS ONE* 13(5), e0196391. The corpus is under CC BY-NC-SA 4.0.
import: affectbench import ravdess AUDIO --phase all --output data
item_name: clip
language: en
modalities: [audio]
id: [clip]
group: actor
targets:
  emotion:
    type: class
    classes: [neutral, calm, happy, sad, angry, fearful, disgust, surprised]
scores:
  ravdess_uar: {metric: uar, target: emotion, title: UAR}
  ravdess_accuracy: {metric: accuracy, target: emotion, title: Accuracy}
  ravdess_macro_f1: {metric: macro_f1, target: emotion, title: Macro F1}
