title: EmotionTalk recognition
description: Name the emotion and the sentiment of Chinese utterances.
import: affectbench import emotiontalk EmotionTalk --output data
item_name: utterance
language: zh
modalities: [text, audio, video]
file: emotiontalk_pred.csv
id: [id]
columns:
  id: The utterance, as in the manifest, or its media file's name or path.
targets:
  emotion7:
    type: class
    truth: emotion
    classes: &seven [neutral, happy, sad, angry, surprised, disgusted, fearful]
  emotion4:
    type: class
    truth: emotion
    classes: *seven
    ignore: &three [surprised, disgusted, fearful]
  sentiment:
    type: class
    classes: [negative, positive]
    by_sign: true
    about: "`positive`, `negative`, or a number whose sign counts."
  text_emotion7:
    type: class
    optional: true
    truth: text_emotion
    classes: *seven
    about: As `emotion7`, scored against the labels given to the text alone.
  text_emotion4:
    type: class
    optional: true
    truth: text_emotion
    classes: *seven
    ignore: *three
    about: As `emotion4`, scored against the labels given to the text alone.
  audio_emotion7:
    type: class
    optional: true
    truth: audio_emotion
    classes: *seven
    about: As `emotion7`, scored against the labels given to the audio alone.
  audio_emotion4:
    type: class
    optional: true
    truth: audio_emotion
    classes: *seven
    ignore: *three
    about: As `emotion4`, scored against the labels given to the audio alone.
  video_emotion7:
    type: class
    optional: true
    truth: video_emotion
    classes: *seven
    about: As `emotion7`, scored against the labels given to the video alone.
  video_emotion4:
    type: class
    optional: true
    truth: video_emotion
    classes: *seven
    ignore: *three
    about: As `emotion4`, scored against the labels given to the video alone.
scores:
  rec_acc:
    formula: mean(rec_acc_emotion7, rec_acc_emotion4, rec_acc_sentiment)
    range: [0, 1]
    title: Mean accuracy
    about: The mean of the three accuracies (our choice).
  rec_acc_emotion7: {metric: accuracy, target: emotion7, title: 7-class accuracy}
  rec_acc_emotion4: {metric: accuracy, target: emotion4, title: 4-class accuracy}
  rec_acc_sentiment: {metric: accuracy, target: sentiment, title: Sentiment accuracy}
  rec_f1_emotion7: {metric: macro_f1, target: emotion7, title: 7-class macro F1}
  rec_f1_emotion4: {metric: macro_f1, target: emotion4, title: 4-class macro F1}
  rec_f1_sentiment: {metric: macro_f1, target: sentiment, title: Sentiment macro F1}
  rec_acc_text_emotion7: {metric: accuracy, target: text_emotion7, title: Text 7-class accuracy}
  rec_acc_text_emotion4: {metric: accuracy, target: text_emotion4, title: Text 4-class accuracy}
  rec_acc_audio_emotion7: {metric: accuracy, target: audio_emotion7, title: Audio 7-class accuracy}
  rec_acc_audio_emotion4: {metric: accuracy, target: audio_emotion4, title: Audio 4-class accuracy}
  rec_acc_video_emotion7: {metric: accuracy, target: video_emotion7, title: Video 7-class accuracy}
  rec_acc_video_emotion4: {metric: accuracy, target: video_emotion4, title: Video 4-class accuracy}
  rec_f1_text_emotion7: {metric: macro_f1, target: text_emotion7, title: Text 7-class macro F1}
  rec_f1_text_emotion4: {metric: macro_f1, target: text_emotion4, title: Text 4-class macro F1}
  rec_f1_audio_emotion7: {metric: macro_f1, target: audio_emotion7, title: Audio 7-class macro F1}
  rec_f1_audio_emotion4: {metric: macro_f1, target: audio_emotion4, title: Audio 4-class macro F1}
  rec_f1_video_emotion7: {metric: macro_f1, target: video_emotion7, title: Video 7-class macro F1}
  rec_f1_video_emotion4: {metric: macro_f1, target: video_emotion4, title: Video 4-class macro F1}
