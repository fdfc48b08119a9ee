"""What single corpora need, in one package each. The rest of the toolkit names no corpus."""

from affectbench_toolkit.corpora import emotiontalk, megc, msp_conversation, msp_podcast, ravdess

CORPORA = (
    emotiontalk.CORPUS,
    megc.CORPUS,
    msp_conversation.CORPUS,
    msp_podcast.CORPUS,
    ravdess.CORPUS,
)
