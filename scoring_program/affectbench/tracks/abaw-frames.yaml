title: Valence, arousal, expression and action units in video frames
description: >-
  For each frame of a video, rate the valence and arousal of the face, name its expression, and say
  which of twelve action units are active.
second_hand: >-
  It is shaped like the multi-task track of the ABAW competitions, and was not tried on their files.
import: >-
  affectbench import table validation_set_annotations.txt --track abaw-frames --output data
  --header image,valence,arousal,expression,AU1,AU2,AU4,AU6,AU7,AU10,AU12,AU15,AU23,AU24,AU25,AU26
  --skip 1 --extract 'image={video}/{frame}.jpg'
item_name: frame
modalities: [image]
id: [video, frame]
numbered: [frame]
columns:
  video: The video, as in the manifest.
  frame: The frame's number in it.
group: video
targets:
  valence: {type: number, range: [-1, 1], ignore: [-5]}
  arousal: {type: number, range: [-1, 1], ignore: [-5]}
  expression:
    type: class
    classes: [neutral, anger, disgust, fear, happiness, sadness, surprise, other]
    aliases:
      {0: neutral, 1: anger, 2: disgust, 3: fear, 4: happiness, 5: sadness, 6: surprise, 7: other}
    ignore: [-1]
  units:
    type: labels
    columns: [AU1, AU2, AU4, AU6, AU7, AU10, AU12, AU15, AU23, AU24, AU25, AU26]
    ignore: [-1]
scores:
  abaw_total:
    formula: abaw_ccc + abaw_expression_f1 + abaw_units_f1
    range: [-1, 3]
    title: Total
    about: The sum of the other three scores.
  abaw_ccc: {metric: ccc, target: [valence, arousal]}
  abaw_expression_f1: {metric: macro_f1, target: expression, title: Expression macro F1}
  abaw_units_f1: {metric: macro_f1, target: units, title: Action units macro F1}
