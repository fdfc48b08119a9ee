# The one source of every bundle: a Codabench version 2 file, with our settings at the end.
# `affectbench bundle` checks it, and narrows it to each bundle's tracks and phases.
version: 2
title: Emotion benchmarks
description: Recognize and describe emotion in faces, voices and conversations.
image: logos/all.png
terms: pages/terms.md
docker_image: codalab/codalab-legacy:py312
# contact_email: organizers@example.org
registration_auto_approve: false
enable_detailed_results: true

fact_sheet:
  team:
    key: team
    type: text
    title: Team
    selection: ""
    is_required: "true"
    is_on_leaderboard: "true"

# A page that is named after a track appears only in bundles with that track.
pages:
  - {title: Overview, file: pages/overview.md}
  - {title: "Spot, then recognize", file: pages/megc-str.md}
  - {title: Question answering, file: pages/megc-vqa.md}
  - {title: Continuous attributes, file: pages/msp-conversation.md}
  - {title: Emotion recognition, file: pages/emotiontalk-recognition.md}
  - {title: Captioning, file: pages/emotiontalk-caption.md}
  - {title: Data, file: pages/data.md}
  - {title: Rules, file: pages/rules.md}
  - {title: Submitting, file: pages/submitting.md}
  - {title: FAQ, file: pages/faq.md}
  - {title: Citations, file: pages/citations.md}

# One task a phase. With `--data DIR`, reference_data/NAME is read from DIR/NAME.
tasks:
  - index: 0
    name: Development
    description: Takes the entries for the development items.
    scoring_program: scoring_program
    ingestion_program: ingestion_program
    reference_data: reference_data/development
  - index: 1
    name: Final
    description: Takes the entries for the final items.
    scoring_program: scoring_program
    ingestion_program: ingestion_program
    reference_data: reference_data/final

# Set your own dates: in quotes, and in UTC. 23:59 Anywhere on Earth is 11:59 the next day.
phases:
  - index: 0
    name: Development
    description: Try your system and see its scores.
    start: "2025-01-01 00:00:00"
    end: "2036-01-01 11:59:00"
    tasks: [0]
    starting_kit: starting_kit
    max_submissions_per_day: 5
    max_submissions: 100
    execution_time_limit: 600
  - index: 1
    name: Final
    description: Your last accepted entry decides your rank.
    start: "2036-01-01 12:00:00"
    tasks: [1]
    starting_kit: starting_kit
    max_submissions_per_day: 5
    max_submissions: 5
    execution_time_limit: 600
    hide_output: true  # so that teams cannot download each other's entries

# The first leaderboard is all.zip's. A track's own bundle takes the one with its name as the key.
leaderboards:
  - key: all
    title: All tracks
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: overall, title: Overall, sorting: desc, precision: 4}
      - {index: 1, key: str_strs, title: STRS, sorting: desc, precision: 4}
      - {index: 2, key: vqa_score, title: VQA score, sorting: desc, precision: 4}
      - {index: 3, key: msp_ccc, title: MSP mean CCC, sorting: desc, precision: 4}
      - {index: 4, key: rec_acc, title: Recognition accuracy, sorting: desc, precision: 4}
      - {index: 5, key: cap_score, title: Caption score, sorting: desc, precision: 4}
  - key: megc-str
    title: MEGC2025 spot-then-recognize
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: str_strs, title: STRS, sorting: desc, precision: 4}
      - {index: 1, key: str_spotting_f1, title: Spotting F1, sorting: desc, precision: 4}
      - {index: 2, key: str_analysis_f1, title: Analysis F1, sorting: desc, precision: 4}
      - {index: 3, key: str_strs_samm, title: STRS SAMM, sorting: desc, precision: 4}
      - {index: 4, key: str_spotting_f1_samm, title: Spotting F1 SAMM, sorting: desc, precision: 4}
      - {index: 5, key: str_analysis_f1_samm, title: Analysis F1 SAMM, sorting: desc, precision: 4}
      - {index: 6, key: str_strs_cas, title: STRS CAS, sorting: desc, precision: 4}
      - {index: 7, key: str_spotting_f1_cas, title: Spotting F1 CAS, sorting: desc, precision: 4}
      - {index: 8, key: str_analysis_f1_cas, title: Analysis F1 CAS, sorting: desc, precision: 4}
  - key: megc-vqa
    title: MEGC2025 visual question answering
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: vqa_score, title: VQA score, sorting: desc, precision: 4}
      - {index: 1, key: vqa_uf1_coarse, title: Coarse UF1, sorting: desc, precision: 4}
      - {index: 2, key: vqa_uar_coarse, title: Coarse UAR, sorting: desc, precision: 4}
      - {index: 3, key: vqa_uf1_fine, title: Fine UF1, sorting: desc, precision: 4}
      - {index: 4, key: vqa_uar_fine, title: Fine UAR, sorting: desc, precision: 4}
      - {index: 5, key: vqa_bleu, title: BLEU, sorting: desc, precision: 4}
      - {index: 6, key: vqa_rouge1, title: ROUGE-1, sorting: desc, precision: 4}
      - {index: 7, key: vqa_score_samm, title: VQA score SAMM, sorting: desc, precision: 4}
      - {index: 8, key: vqa_uf1_coarse_samm, title: Coarse UF1 SAMM, sorting: desc, precision: 4}
      - {index: 9, key: vqa_uar_coarse_samm, title: Coarse UAR SAMM, sorting: desc, precision: 4}
      - {index: 10, key: vqa_uf1_fine_samm, title: Fine UF1 SAMM, sorting: desc, precision: 4}
      - {index: 11, key: vqa_uar_fine_samm, title: Fine UAR SAMM, sorting: desc, precision: 4}
      - {index: 12, key: vqa_bleu_samm, title: BLEU SAMM, sorting: desc, precision: 4}
      - {index: 13, key: vqa_rouge1_samm, title: ROUGE-1 SAMM, sorting: desc, precision: 4}
      - {index: 14, key: vqa_score_cas, title: VQA score CAS, sorting: desc, precision: 4}
      - {index: 15, key: vqa_uf1_coarse_cas, title: Coarse UF1 CAS, sorting: desc, precision: 4}
      - {index: 16, key: vqa_uar_coarse_cas, title: Coarse UAR CAS, sorting: desc, precision: 4}
      - {index: 17, key: vqa_uf1_fine_cas, title: Fine UF1 CAS, sorting: desc, precision: 4}
      - {index: 18, key: vqa_uar_fine_cas, title: Fine UAR CAS, sorting: desc, precision: 4}
      - {index: 19, key: vqa_bleu_cas, title: BLEU CAS, sorting: desc, precision: 4}
      - {index: 20, key: vqa_rouge1_cas, title: ROUGE-1 CAS, sorting: desc, precision: 4}
  - key: msp-conversation
    title: MSP-Conversation continuous attributes
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: msp_ccc, title: Mean CCC, sorting: desc, precision: 4}
      - {index: 1, key: msp_ccc_arousal, title: Arousal CCC, sorting: desc, precision: 4}
      - {index: 2, key: msp_ccc_valence, title: Valence CCC, sorting: desc, precision: 4}
      - {index: 3, key: msp_ccc_dominance, title: Dominance CCC, sorting: desc, precision: 4}
      - {index: 4, key: msp_ccc_per_part, title: CCC per part, sorting: desc, precision: 4}
  - key: emotiontalk-recognition
    title: EmotionTalk recognition
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: rec_acc, title: Mean accuracy, sorting: desc, precision: 4}
      - {index: 1, key: rec_acc_emotion7, title: 7-class accuracy, sorting: desc, precision: 4}
      - {index: 2, key: rec_acc_emotion4, title: 4-class accuracy, sorting: desc, precision: 4}
      - {index: 3, key: rec_acc_sentiment, title: Sentiment accuracy, sorting: desc, precision: 4}
      - {index: 4, key: rec_f1_emotion7, title: 7-class macro F1, sorting: desc, precision: 4}
      - {index: 5, key: rec_f1_emotion4, title: 4-class macro F1, sorting: desc, precision: 4}
      - {index: 6, key: rec_f1_sentiment, title: Sentiment macro F1, sorting: desc, precision: 4}
  - key: emotiontalk-caption
    title: EmotionTalk speaking-style captioning
    submission_rule: Force_Last
    primary_index: 0
    columns:
      - {index: 0, key: cap_score, title: Caption score, sorting: desc, precision: 4}
      - {index: 1, key: cap_bleu4, title: BLEU-4, sorting: desc, precision: 4}
      - {index: 2, key: cap_rouge_l, title: ROUGE-L, sorting: desc, precision: 4}
      - {index: 3, key: cap_meteor, title: METEOR, sorting: desc, precision: 4}
      - {index: 4, key: cap_cider_d, title: CIDEr-D, sorting: desc, precision: 4}
      - {index: 5, key: cap_emotion_overlap, title: Emotion overlap, sorting: desc, precision: 4}
      - {index: 6, key: cap_corpus_bleu4, title: Corpus BLEU-4, sorting: desc, precision: 4}

# Codabench ignores this key.
affectbench:
  # The tracks of all.zip. Every track with labels also gets a bundle of its own.
  tracks:
    - megc-str
    - megc-vqa
    - msp-conversation
    - emotiontalk-recognition
    - emotiontalk-caption
  # Run the model.py of an entry that has no prediction files. It can read your media/ folders.
  code_entries: false
  # Hold every entry until `affectbench gate` releases it.
  gate: false
  # Phases whose labels stay off the site. It only checks their entries: `affectbench post` scores them.
  blind: [Final]
  # Phases whose items stay off the site until you remove them here and run `affectbench update`.
  withheld: []
  # Files that are meant to be public although the leak check cannot search them or finds labels in
  # them, such as [starting_kit/paper.pdf, starting_kit/features/*.h5].
  public: []
  # Each track's settings, added to those of the settings.yaml beside its labels.
  settings:
    megc-str: {}  # such as {protocol: strs-2024, first_frame: 1}
    megc-vqa: {}  # such as {fine_classes: [anger, disgust, happiness, surprise]}
    msp-conversation: {}
    emotiontalk-recognition: {}
    emotiontalk-caption: {}  # such as {model_metrics: [bertscore]}
  # Quotas for a track's own bundle. By default it has the phases' quotas, lowered to the track's
  # `entries_per_day`. For the MSP portal's limit of one entry in 14 days, turn on `gate`.
  quotas:
    msp-conversation: {max_submissions_per_day: 1}
