title: GoEmotions
description: Say which of 27 emotions, or none, each English comment expresses.
citation: 'Demszky et al., "GoEmotions: A Dataset of Fine-Grained Emotions", ACL 2020.'
import: >-
  affectbench import table goemotions --track goemotions --output data --text text
  --header text,emotions,id --class-numbers 0
item_name: comment
language: en
modalities: [text]
id: [id]
targets:
  emotions:
    type: labels
    threshold: 0.3
    # In the corpus's order, which its label numbers count in.
    columns:
      [admiration, amusement, anger, annoyance, approval, caring, confusion,
       curiosity, desire, disappointment, disapproval, disgust, embarrassment, excitement,
       fear, gratitude, grief, joy, love, nervousness, optimism,
       pride, realization, relief, remorse, sadness, surprise, neutral]
scores:
  goemotions_macro_f1: {metric: macro_f1}
  goemotions_micro_f1: {metric: micro_f1}
  goemotions_weighted_f1: {metric: weighted_f1}
  goemotions_exact_match: {metric: exact_match}
