"""Baselines that read real media and write valid entries, for any declared track.

- `reading/` finds and decodes each row's recording or text.
- `encoders/` turn one modality into features.
- `heads/` learn one type of target from features.
- `kinds/` put them together for items, traces and intervals.
- `ask.py` needs no training: it asks a vision-language or chat model.
"""

VISION_MODEL, CHAT_MODEL = "HuggingFaceTB/SmolVLM-Instruct", "Qwen/Qwen2.5-1.5B-Instruct"
