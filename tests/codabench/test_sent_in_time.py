"""A sender can overwrite an upload for days. That must change no score."""

from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

from codabench.small_bundle import CORRECTED, MINUTE, TRACK, answers, board, enter

AFTER_DEADLINE = timedelta(days=40)


@pytest.fixture
def ranked(cli):
    def run():
        labels = Path("labels", TRACK, "labels.csv")
        labels.parent.mkdir(parents=True)
        labels.write_text(CORRECTED)
        run.said = cli("collect", 7, "--phase", "development", "--output", "entries").output
        by = "--by", "rec_acc_emotion7", "--resamples", 100
        result = cli("rank", "entries", "--reference", "labels", "--output", "table", *by)
        assert result.exit_code == 0, result.output
        return pd.read_csv("table/ranking.csv", index_col="team")["score"].to_dict()

    return run


@pytest.mark.parametrize("was_run_again", [False, True])
def test_a_swapped_upload_changes_nothing_and_is_reported(
    site, bundle, update, ranked, was_run_again
):
    swapped, _ = enter(site, "a", "sad"), enter(site, "b", "happy")
    site.now += AFTER_DEADLINE
    site.files[site.uploads[swapped]] = answers("happy")
    if was_run_again:
        site.rerun(swapped)
        site.work()
    said = update(bundle.labels("development", CORRECTED), "--rescore")
    assert "of 'A' had its upload changed" in said
    assert board(site) == {"a": pytest.approx(2 / 3), "b": 1}
    assert "nothing to change" in update(bundle, "--rescore")
    assert ranked() == {"A": 0.5, "B": 1}
    assert "of 'A' had its upload changed" in ranked.said


def test_a_swap_while_the_rerun_waits_is_mended(site, bundle, update):
    swapped = enter(site, "a", "sad")

    def intercept(request, answer):
        if "re_run" in request:
            site.files[site.uploads[swapped]] = answers("happy")
        return answer()

    site.intercept = intercept
    assert "had its upload changed" in update(bundle.labels("development", CORRECTED), "--rescore")
    assert board(site) == {"a": pytest.approx(2 / 3)}


@pytest.mark.parametrize("trick", ["while queued", "twice", "original deleted", "backdated"])
def test_what_cannot_be_shown_to_be_in_time_does_not_count(site, bundle, ranked, trick):
    enter(site, "a", "sad")
    enter(site, "b", "sad")
    in_time = site.now.isoformat()
    number = site.submit("a", "A", answers("angry"))
    if trick == "original deleted":
        site.work()
    site.now += AFTER_DEADLINE
    if trick == "backdated":
        del site.entries[number]
        number = site.submit("a", "A", answers("happy"), created_when=in_time)
    site.files[site.uploads[number]] = answers("happy")
    site.now += MINUTE
    if trick == "original deleted":
        site.rerun(number)
        del site.entries[number]
    site.work()
    if trick == "twice":
        site.now += MINUTE
        site.files[site.uploads[number]] = answers("happy")
    assert ranked() == {"A": 0.5, "B": 0.5}
    assert "of a is left out" in ranked.said
