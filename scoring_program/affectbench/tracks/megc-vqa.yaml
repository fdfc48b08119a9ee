title: MEGC2025 visual question answering
description: Answer questions about short clips of micro-expressions.
import: affectbench import megc-vqa answers --phase final --output data
item_name: question
language: en
modalities: [video]
recording: "{video}"
file: me_vqa_{dataset}_test_pred.jsonl
datasets:
  cas:
    title: CAS
    file: me_vqa_casme3_test_pred.jsonl
    template: me_vqa_casme3_test_to_answer.jsonl
  samm: {title: SAMM, template: me_vqa_samm_test_to_answer.jsonl}
id: [dataset, video_id]
public: [video, question]
columns:
  dataset: "`cas` or `samm`."
  video_id: The question's id, as in the manifest; one line for each.
  video: The clip that the question is about.
  question: The question.
unit: [video]
breakdown: dataset
targets:
  answer:
    type: text
    about: Your answer, as text.
    examples: ["It looks negative: disgust."]
  coarse:
    type: class
    classes: $coarse_classes
    from: answer
    question: What is the coarse expression class?
    after: coarse [expression] class [is]
  fine:
    type: class
    classes: $fine_classes
    from: answer
    question: What is the fine-grained expression class?
    after: fine-grained [expression] class [is]
scores:
  vqa_score:
    formula: mean(vqa_uf1_coarse, vqa_uar_coarse, vqa_uf1_fine, vqa_uar_fine, vqa_bleu, vqa_rouge1)
    range: [0, 1]
    title: VQA score
    about: The mean of the other six scores (our choice).
  vqa_uf1_coarse:
    {metric: macro_f1, target: coarse, title: Coarse UF1, about: Macro F1 on the coarse question.}
  vqa_uar_coarse:
    {metric: uar, target: coarse, title: Coarse UAR, about: Macro recall on the coarse question.}
  vqa_uf1_fine:
    {metric: macro_f1, target: fine, title: Fine UF1, about: Macro F1 on the fine-grained question.}
  vqa_uar_fine:
    {metric: uar, target: fine, title: Fine UAR, about: Macro recall on the fine-grained question.}
  vqa_bleu:
    metric: bleu
    target: answer
    title: BLEU
    about: Mean sentence BLEU-4 of all answers (our variant).
  vqa_rouge1:
    {metric: rouge_1, target: answer, title: ROUGE-1, about: Mean unigram F1 of all answers.}
settings:
  coarse_classes: [negative, positive, surprise]
  fine_classes: [anger, contempt, disgust, fear, happiness, repression, sadness, surprise]
  frame_rate: {cas: 30, samm: 200}
