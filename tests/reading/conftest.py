import pytest

ANSWERS = """
file: answers.jsonl
id: [video_id]
targets: {answer: {type: text}}
scores: {rouge: {metric: rouge_1, target: answer}}
"""


@pytest.fixture
def answers(bench):
    """Gives the bench a text track with these rows of labels."""

    def label(rows="q,yes"):
        bench.labels("answers", f"video_id,answer\n{rows}")
        (bench.reference / "answers/track.yaml").write_text(ANSWERS)
        return bench

    return label
