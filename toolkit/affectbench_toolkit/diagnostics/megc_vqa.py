"""The classes that answers confuse, the hardest questions, and the worst answers."""

from typing import Any

from affectbench.scoring import ScoredTrack
from affectbench.tracks.megc_vqa import QUESTIONS, classes_named
from affectbench_toolkit.diagnostics.confusion import confusion

SHOWN, PER_QUESTION = 15, 3


def diagnose(scored: ScoredTrack) -> dict[str, Any]:
    """A mistake that repeats is listed once, and before rarer ones that score the same."""
    labels, sums = scored.reference.labels, scored.tally.sums
    rows = labels.rows.assign(
        given=scored.predictions["answer"].to_numpy(), bleu=sums["bleu"], rouge1=sums["rouge1"]
    )
    matrices = []
    for level, question in QUESTIONS.items():
        truth, guess = (
            classes_named(rows["question"], list(rows[side]), level, labels.settings)[1]
            for side in ("answer", "given")
        )
        classes = labels.settings[f"{level}_classes"]
        matrices.append(confusion(question, truth, guess, classes, "no class"))

    means = {"times": ("bleu", "size"), "bleu": ("bleu", "mean"), "rouge1": ("rouge1", "mean")}
    questions = rows.groupby("question", observed=True).agg(**means).reset_index()
    questions["lost"] = questions["times"] * (2 - questions["bleu"] - questions["rouge1"])
    mistakes = (
        rows[rows["bleu"] + rows["rouge1"] < 2 - 1e-9]
        .groupby(["question", "answer", "given"], observed=True)
        .agg(id=("video_id", "first"), **means)
        .sort_values(["rouge1", "times", "bleu"], ascending=[True, False, True])
    )
    varied = mistakes.groupby("question", observed=True).head(PER_QUESTION)
    return {
        "matrices": matrices,
        "questions": questions[questions["lost"] > 1e-9].nlargest(SHOWN, "lost").to_dict("records"),
        "worst": varied.head(SHOWN).reset_index().to_dict("records"),
    }
