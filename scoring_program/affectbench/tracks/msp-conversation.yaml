title: MSP-Conversation continuous attributes
description: Follow arousal, valence and dominance through a conversation.
import: affectbench import msp-conversation MSP-Conversation --output data
kind: traces
item_name: conversation part
modalities: [audio]
entries_per_day: 1
file: msp_conversation_pred.csv
any_name: true
id: [Conversation_part]
# Raters react about 3 s late, so the last 3 s of a part have no labels.
time: {column: Central_Time, step: 0.1, tail: 3}
columns:
  Central_Time: Seconds from the part's start, one row every 0.1 s.
targets:
  Arousal:
    type: number
    range: [-100, 100]
    about: From -100 (calm) to 100 (active).
    examples: [25.5, 27.0, 24.25]
  Valence:
    type: number
    range: [-100, 100]
    about: From -100 (negative) to 100 (positive).
    examples: [-4.5, 12.0]
  Dominance:
    type: number
    range: [-100, 100]
    about: From -100 (weak) to 100 (strong).
    examples: [30.0, 33.5, 31.0]
scores:
  msp_ccc:
    metric: ccc
    target: [Arousal, Valence, Dominance]
    about: The mean of the three attributes' CCCs.
  msp_ccc_arousal:
    metric: ccc
    target: Arousal
    title: Arousal CCC
    about: CCC of arousal over all frames joined (our choice).
  msp_ccc_valence:
    metric: ccc
    target: Valence
    title: Valence CCC
    about: CCC of valence over all frames joined (our choice).
  msp_ccc_dominance:
    metric: ccc
    target: Dominance
    title: Dominance CCC
    about: CCC of dominance over all frames joined (our choice).
  msp_ccc_per_part:
    metric: ccc
    target: [Arousal, Valence, Dominance]
    per: Conversation_part
    title: CCC per part
    about: CCC within each part, averaged.
