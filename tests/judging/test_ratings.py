"""All ratings here are simulated."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from affectbench_toolkit.agreement import krippendorff_alpha

LEVELS = {"the": 4, "something": 2, "no": 1}


def steady(at, text):
    return LEVELS[text.split()[0]] + at % 2


def uneven(at, text):
    return LEVELS[text.split()[0]] + (at % 4 > 0)


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 12), st.integers(2, 5)),
        elements=st.sampled_from([np.nan, 1, 2, 3, 5]),
        fill=st.nothing(),
    )
)
def test_alpha_is_that_of_the_krippendorff_package(ratings):
    alpha = krippendorff_alpha((row[np.isfinite(row)] for row in ratings), "interval")
    assume(alpha is not None)
    assert alpha == pytest.approx(krippendorff.alpha(ratings.T, level_of_measurement="interval"))


@pytest.mark.parametrize("ratings", [[[1], [2]], [[3, 3], [3, 3]], [[], [2]]])
def test_alpha_needs_shared_ratings_that_vary(ratings):
    assert krippendorff_alpha(ratings, "interval") is None


def test_means_intervals_and_alpha_stand_beside_the_headline(study):
    study.judge("--judges", 2)
    one, two = study.simulate("judge-1", steady), study.simulate("judge-2", uneven)
    run = study.rank()
    assert (run.exit_code, run.stderr) == (0, "")
    rows = study.rows()
    assert [float(row["rating"]) for row in rows.values()] == [4.625, 2.625, 1.625]
    answers = [(steady(at, "the") + uneven(at, "the")) / 2 for at in range(40)]
    interval = [float(rows["Kestrel"][end]) for end in ("rating_low", "rating_high")]
    assert interval == pytest.approx(stats.ttest_1samp(answers, 0).confidence_interval(), abs=0.02)
    both = pd.merge(one, two, on="code")[["rating_x", "rating_y"]].to_numpy().T
    alpha = krippendorff.alpha(both, level_of_measurement="interval")
    assert float(rows["Merlin"]["alpha"]) == pytest.approx(alpha)
    for text in (run.stdout, study.result("ranking.html"), study.result("ranking.tex")):
        assert "4.62" in text and f"is {alpha:.3f}" in text


def test_items_of_one_group_are_resampled_together(study):
    study.judge("--judges", 1)
    study.simulate("judge-1", lambda at, text: 5 if text[-1] in "01234" else 1)
    widths = []
    for groups in (range(40), [number % 10 for number in range(40)]):
        study.labels(group=groups)
        study.rank()
        row = study.rows()["Kestrel"]
        widths.append(float(row["rating_high"]) - float(row["rating_low"]))
    assert widths[1] > 2 * widths[0]


def test_partial_files_count_and_are_named(study):
    study.judge()
    study.simulate("judge-1", lambda at, text: steady(at, text) if at < 10 else "")
    study.simulate("judge-2", lambda at, text: 3 if at == 10 and text == "no idea" else "")
    run = study.rank()
    assert "all 120 answers: judge-1 30, judge-2 1, judge-3 0." in run.stderr
    assert "not all rated on the same items" in run.stderr
    assert [
        (float(row["rating"]), row["rated"], row["alpha"]) for row in study.rows().values()
    ] == [
        (4.5, "10", ""),
        (2.5, "10", ""),
        (pytest.approx(18 / 11), "11", ""),
    ]


SAVED = {
    "europe.csv": lambda t, path: t.astype({"rating": float}).to_csv(
        path, sep=";", decimal=",", encoding="utf-8-sig"
    ),
    "unicode.txt": lambda t, path: t.to_csv(path, sep="\t", encoding="utf-16"),
    "sorted.csv": lambda t, path: t.sort_values("rating").assign(note="好").to_csv(path),
    "typed.csv": lambda t, path: path.write_text(
        "My ratings\n\n" + t.to_csv(index=False).upper().replace("JUDGE-1", "Judge 1") + ",,,,\n"
    ),
    "workbook.xlsx": lambda t, path: t.to_excel(path),
}


def test_files_that_a_spreadsheet_saved_again_give_the_same_table(study):
    study.judge("--judges", 1, "--items", 6)
    table = study.simulate("judge-1", uneven)
    study.rank()
    clean = study.rows()
    (study.pages / "judge-1.csv").unlink()
    for name, save in SAVED.items():
        save(table, study.pages / name)
        assert study.rank().exit_code == 0, name
        assert study.rows() == clean, name
        (study.pages / name).unlink()
    table[:9].to_csv(study.pages / "judge-1.csv")
    table[4:].to_csv(study.pages / "judge-1 (1).csv")
    study.rank()
    assert study.rows() == clean


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("rating", "6", "line 3, column rating"),
        ("rating", "2,5", "not on the scale"),
        ("rating", "3", "differs from judge-1.csv, line 3"),
        ("code", "bcdf", "code is unknown"),
        ("folder", "bcdf", "another judging folder"),
        ("judge", "judge-9", "judge is unknown"),
    ],
)
def test_a_faulty_file_names_its_line_and_nothing_is_written(study, column, value, cause):
    study.judge("--judges", 1, "--items", 1)
    table = study.simulate("judge-1", lambda at, text: "1")
    table.loc[1, column] = value
    table.to_csv(study.pages / "later.csv", index=False)
    run = study.rank()
    assert (run.exit_code, cause in run.stderr) == (3, True), run.stderr
    assert not (study.folder / "results").exists()


def test_a_folder_without_ratings_or_a_key_says_so(study):
    study.judge("--items", 1)
    assert "no ratings yet" in study.rank().stderr
    (study.pages / "private-key.json").write_text("{")
    assert "is damaged" in study.rank().stderr
    (study.pages / "private-key.json").unlink()
    assert "has no private-key.json" in study.rank().stderr


def test_ratings_follow_the_texts_and_the_scored_items(study):
    study.judge("--judges", 1)
    study.simulate("judge-1", lambda at, text: 1 if text.endswith("clip0") else 5)
    study.entries[0] = study.entries[0].rename(study.folder / "Renamed")
    study.team("Lapwing", lambda clip: "a later answer")
    study.labels(scored=["no"] + ["yes"] * 39)
    assert "Lapwing has no rating" in study.rank().stderr
    assert {team: (row["rating"], row["rated"]) for team, row in study.rows().items()} == {
        "Renamed": ("5.0", "39"),
        "Lapwing": ("", ""),
        "Merlin": ("5.0", "39"),
    }


def ratings(study):
    return {(round(float(row["rating"]), 3), int(row["rated"])) for row in study.rows().values()}


def follow_a_correction(study):
    """The first of three items is rated 1 against a wrong reference, and then 2."""
    study.simulate("judge-1", lambda at, text: 5 if at else 1)
    assert "left out" not in study.rank().stderr
    assert ratings(study) == {(3.667, 3)}
    study.correct(wrong := study.sampled()[0])
    for is_judged_again in (False, True):
        if is_judged_again:
            run = study.judge("--items", 3, "--judges", 1)
            assert (run.exit_code, f"1 item ({wrong})" in run.stderr) == (0, True)
        said = study.rank().stderr
        assert f"1 item ({wrong})" in said and "Run `judge` again" in said
        assert ratings(study) == {(5, 2)}
        page = study.result("ranking.html")
        assert "3 ratings are left out" in page and wrong not in page
    (study.pages / "judge-1.csv").rename(study.pages / "first.csv")
    study.simulate("judge-1", lambda at, text: "" if at else 2)
    assert "left out" not in study.rank().stderr
    assert ratings(study) == {(4, 3)}


def test_ratings_against_a_corrected_reference_are_left_out_until_made_again(study):
    study.judge("--items", 3, "--judges", 1)
    follow_a_correction(study)


def test_ratings_count_only_while_all_that_the_judge_saw_is_the_same(study):
    options = "--items", 2, "--judges", 1, "--overwrite"
    study.judge(*options)
    study.simulate("judge-1", lambda at, text: 4)
    study.labels(question="Who smiles?")
    run = study.rank()
    assert (run.exit_code, "no rating counts" in run.stderr) == (3, True)
    study.labels(question="What  happens? ")
    for change in (["--scale", "1-7"], ["--criterion", "How kind?"], ["--seed", 1]):
        study.judge(*options, *change)
        assert "no rating counts" in study.rank().stderr
    study.judge(*options)
    study.rank()
    assert ratings(study) == {(4, 2)}


@pytest.mark.parametrize("made", ["study", pytest.param("released", marks=pytest.mark.slow)])
def test_a_damaged_key_is_made_again_for_the_same_pages(request, made):
    study = request.getfixturevalue(made)
    if made == "study":
        study.judge("--items", 3, "--judges", 1)
    study.simulate("judge-1", lambda at, text: 4)
    (study.pages / "private-key.json").write_text("{")
    assert "is damaged" in study.judge("--items", 3).stderr
    study.judge("--items", 3, "--overwrite")
    study.rank()
    assert ratings(study) == {(4, 3)}


@pytest.mark.slow
def test_a_released_key_is_checked_against_its_pages(released):
    follow_a_correction(released)


@pytest.mark.slow
def test_a_released_key_without_its_pages_loads_and_says_what_it_cannot_know(released):
    released.simulate("judge-1", lambda at, text: 4)
    (released.pages / "judge-1.html").unlink()
    for _ in range(2):
        assert "not known whether the judges saw" in released.rank().stderr
        assert ratings(released) == {(4, 3)}
        assert released.judge("--items", 3, "--judges", 1).exit_code == 0


def test_an_optional_text_is_rated_for_the_teams_that_gave_it(study):
    declaration = study.track / "track.yaml"
    track = yaml.safe_load(declaration.read_text())
    track["targets"]["why"] = {"type": "text", "optional": True}
    track["scores"]["reason"] = {"metric": "rouge_l", "target": "why"}
    declaration.write_text(yaml.safe_dump(track, sort_keys=False))
    file = study.entries[0] / "answers.jsonl"
    file.write_text(file.read_text().replace('"}', '", "why": "no idea why"}'))
    run = study.judge("--target", "why")
    assert (run.exit_code, "nothing to judge" in run.stderr) == (2, True)

    study.labels(why="a surprise")
    assert "16 answers to rate" in study.judge("--items", 4, "--judges", 1).stdout
    study.simulate("judge-1", lambda at, text: LEVELS[text.split()[0]])
    assert "not all rated on the same items" in study.rank().stderr
    assert {team: (row["rating"], row["rated"]) for team, row in study.rows().items()} == {
        "Kestrel": ("2.5", "8"),
        "Lapwing": ("2.0", "4"),
        "Merlin": ("1.0", "4"),
    }
