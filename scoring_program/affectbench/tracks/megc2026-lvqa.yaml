title: MEGC2026 long-video question answering
description: >-
  Answer questions about long videos: how many expressions they show, with which action units, and
  whether a given one is a micro-expression or a macro-expression.
second_hand: >-
  The files are as an entrant keeps them, and the metrics are as others report them. The official
  ranking rule is not known, so the headline is our choice.
import: affectbench import megc2026-lvqa answers --phase final --output data
item_name: question
language: en
modalities: [video]
recording: "{video}"
file: me_lvqa_{dataset}_test_pred.jsonl
datasets:
  cas:
    title: CAS
    file: me_lvqa_casme3_test_pred.jsonl
    template: me_lvqa_casme3_test_to_answer.jsonl
  samm: {title: SAMM, template: me_lvqa_samm_test_to_answer.jsonl}
id: [dataset, video_id]
public: [video, question]
columns:
  dataset: "`cas` or `samm`."
  video_id: The question's id, as in the manifest; one line for each.
  video: The video that the question is about.
  question: The question.
unit: [video]
breakdown: dataset
targets:
  answer:
    type: text
    about: Your answer, as text. A count may be a JSON number.
    examples: ["3 micro-expressions: dimpler"]
  events:
    type: number
    range: [0, 10000]
    from: answer
    question: How many expression events appear in this video?
  micro:
    type: number
    range: [0, 10000]
    from: answer
    question: How many micro-expression events appear in this video?
  macro:
    type: number
    range: [0, 10000]
    from: answer
    question: How many macro-expression events appear in this video?
  units:
    type: set
    separator: ","
    from: answer
    question: What distinct action units appear in this video?
  type:
    type: class
    classes: [micro-expression, macro-expression]
    aliases:
      micro: micro-expression
      microexpression: micro-expression
      macro: macro-expression
      macroexpression: macro-expression
    from: answer
    question: What is the expression type of the * expression event in this video?
scores:
  lvqa_score:
    formula: mean(1 / (1 + mean(lvqa_mae_events, lvqa_mae_micro, lvqa_mae_macro)), lvqa_f1_units, lvqa_uf1_type)
    range: [0, 1]
    title: Long-video score
    about: >-
      The mean of the action units' F1, the type's UF1, and 1 / (1 + the counts' mean MAE)
      (our choice).
  lvqa_mae_events: {metric: mae, target: events, title: MAE of all events}
  lvqa_rmse_events: {metric: rmse, target: events, title: RMSE of all events}
  lvqa_mae_micro: {metric: mae, target: micro, title: MAE of micro-expressions}
  lvqa_rmse_micro: {metric: rmse, target: micro, title: RMSE of micro-expressions}
  lvqa_mae_macro: {metric: mae, target: macro, title: MAE of macro-expressions}
  lvqa_rmse_macro: {metric: rmse, target: macro, title: RMSE of macro-expressions}
  lvqa_f1_units: {metric: item_f1, target: units, title: Action units F1}
  lvqa_jaccard_units: {metric: jaccard, target: units, title: Action units Jaccard}
  lvqa_uf1_type: {metric: macro_f1, target: type, title: Type UF1}
  lvqa_uar_type: {metric: uar, target: type, title: Type UAR}
settings:
  frame_rate: {cas: 30, samm: 200}
