title: EmotionTalk speaking-style captioning
description: Describe, in Chinese, how an utterance is spoken.
import: affectbench import emotiontalk EmotionTalk --output data
item_name: utterance
language: zh
modalities: [audio, text]
file: emotiontalk_caption_pred.jsonl
id: [id]
columns:
  id: The utterance, as in the manifest, or its media file's name or path.
  dimension: One of speaker, style, emotion, overall.
targets:
  speaker:
    <<: &caption {type: text, truth: caption, max_length: 2000}
    rows: dimension == 'speaker'
    about: "Who seems to speak: age, sex, voice."
    examples: [一位青年在讲话，声音自然。]
  style:
    <<: *caption
    rows: dimension == 'style'
    about: "How they speak: pace, pitch, pauses."
    examples: [讲话不快不慢，语调没有起伏。]
  emotion:
    <<: *caption
    rows: dimension == 'emotion'
    about: What they seem to feel.
    examples: [情绪显得比较平静。]
  overall:
    <<: *caption
    rows: dimension == 'overall'
    about: All three in one description.
    examples: [一位青年不快不慢地讲话，情绪平静。]
scores:
  cap_score:
    formula: mean(cap_bleu4, cap_rouge_l, cap_meteor)
    range: [0, 1]
    title: Caption score
    about: The mean of BLEU-4, ROUGE-L and METEOR (our choice).
  cap_bleu4:
    <<: &all {target: [speaker, style, emotion, overall], each: true}
    metric: bleu
    title: BLEU-4
  cap_corpus_bleu4: {<<: *all, metric: corpus_bleu, title: Corpus BLEU-4}
  cap_rouge_l: {<<: *all, metric: rouge_l, title: ROUGE-L}
  cap_meteor: {<<: *all, metric: meteor, title: METEOR}
  cap_cider_d: {<<: *all, metric: cider_d, title: CIDEr-D}
  cap_emotion_overlap:
    metric: emotion_overlap
    target: [emotion, overall]
    each: true
    title: Emotion overlap
  cap_bertscore: {<<: *all, metric: bertscore, title: BERTScore, on_request: true}
  cap_spider: {<<: *all, metric: spider, title: SPIDEr (adapted), on_request: true}
  cap_spice: {<<: *all, metric: spice, title: SPICE (adapted), on_request: true}
  cap_fense: {<<: *all, metric: fense, title: FENSE (adapted), on_request: true}
  cap_clapscore: {<<: *all, metric: clapscore, title: CLAPScore, on_request: true}
  cap_clap_text: {<<: *all, metric: clap_text, title: CLAPScore to references, on_request: true}
