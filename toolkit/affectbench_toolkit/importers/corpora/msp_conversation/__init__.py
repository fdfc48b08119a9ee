"""MSP-Conversation: time-continuous arousal, valence and dominance."""
