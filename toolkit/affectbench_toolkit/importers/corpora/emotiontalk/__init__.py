"""EmotionTalk: Chinese dialogues with emotions, sentiments and captions."""
