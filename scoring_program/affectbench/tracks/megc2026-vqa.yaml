extends: megc-vqa
title: MEGC2026 short-video question answering
description: Answer questions about short clips of micro-expressions.
second_hand: >-
  The files are as an entrant keeps them, and the metrics are 2025's. The official ranking rule is
  not known, so the headline is our choice. One source lists only six fine classes.
import: affectbench import megc2026-vqa answers --phase final --output data
file: me_vqa_{dataset}_v2_test_pred.jsonl
datasets:
  cas:
    title: CAS
    file: me_vqa_casme3_v2_test_pred.jsonl
    template: me_vqa_casme3_v2_test_to_answer.jsonl
  samm: {title: SAMM, template: me_vqa_samm_v2_test_to_answer.jsonl}
