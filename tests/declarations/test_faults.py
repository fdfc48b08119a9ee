"""A faulty declaration names its file, line and key. No key is accepted and ignored."""

import pytest

SOUND = """\
title: Film clips
id: [clip]
group: speaker
targets:
  emotion: {type: class, classes: [angry, happy, sad], aliases: {joy: happy}}
  valence: {type: number, range: [-5, 5]}
scores:
  combined: {formula: wf1 - 0.25 * mse}
  wf1: {metric: weighted_f1, target: emotion}
  mse: {metric: mse, target: valence}
"""
LABELS = "clip,speaker,emotion,valence\na,s1,angry,-2\nb,s2,Joy,3.25\n"
ENTRY = "clip,emotion,valence\na,anger,-2\nb,happiness,1.25\n"


def test_the_sound_one_scores(bench):
    assert bench.declare(SOUND, LABELS, ENTRY).scores()["combined"] == 1 - 0.25 * 2


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("mse, target: valence", "mse, target: valence, over: min", "the values of `per`"),
        ("mse, target: valence", "mse, target: valence, per: a, between: b", "not both"),
        ("f1, target: emotion", "f1, target: emotion, between: speaker", "between: there is no"),
        ("f1, target: emotion", "f1, target: emotion, classes: [sadd]", "'sadd' is no class"),
        ("f1, target: emotion", "f1, target: emotion, map: x, classes: [sad]", "replaces the"),
        ("title: Film clips", "partial: true", "line 1, partial: this needs `datasets`"),
        ("title:", "titel:", "line 1, titel: there is no such key here. Did you mean 'title'?"),
        ("title: Film clips", "format: 2\nnew: 1", "line 1, format: this release reads format 1"),
        ("title: Film clips", "kind: trace", "line 1, kind: 'trace' is not known here. Did you"),
        ("title: Film clips", "kind: traces", "time: traces need this"),
        ("title: Film clips", "time: {column: t, step: 1}", "line 1, time: only `kind: traces`"),
        ("title: Film clips", "extends: megc_str", "Did you mean 'megc-str'?"),
        ("title: Film clips", "group: clip", "line 3, group: this key is on line 1 too"),
        ("title: Film clips", "title: a: b", "line 1: mapping values are not allowed"),
        ("title: Film clips", "file: ../a.csv", "line 1, file: write a file's name"),
        ("title: Film clips", "files: [words.csv]", "line 1, files: only a `function` reads"),
        (
            "{metric: mse, target: valence}",
            "{function: rules.py:mse, files: [words.csv]}",
            "line 10, scores.mse.files: this holds for the whole track. Write it unindented",
        ),
        ("title: Film clips", "public: [emotion]", "targets.emotion: 'emotion' is taken"),
        ("title: Film clips", "public: [scored]", "line 1, public[0]: `scored` is the column"),
        ("title: Film clips", "settings: {protocol: strict}", "own has no setting 'protocol'"),
        ("title: Film clips", "settings: {headline: wf}", "Did you mean 'wf1'?"),
        ("title: Film clips", "kind: intervals", "targets.valence: intervals have no target, or"),
        ("id: [clip]", "id: []", "line 2, id: list the columns"),
        (
            "group: speaker",
            "group: speker",
            "line 3, group: reference/own/labels.csv has no column speker. Did",
        ),
        (
            "type: class",
            "type: clas",
            "line 5, targets.emotion.type: 'clas' is not known here. Did",
        ),
        ("type: class, ", "", "line 5, targets.emotion.type: this needs a value"),
        ("aliases:", "alias:", "line 5, targets.emotion.alias: there is no such key here. Did"),
        ("aliases: {joy: happy}", "range: [0, 1]", "line 5, targets.emotion.range: there is no"),
        ("joy: happy", "joy: hapy", "targets.emotion.aliases.joy: an alias must stand for one"),
        ("joy: happy", "sad: happy", "'sad' is a class itself"),
        (
            "happy, sad]",
            "happy, Happy]",
            "targets.emotion.classes[2]: 'Happy' is in the list twice",
        ),
        ("[angry, happy, sad]", "'angry, happy'", "targets.emotion.classes: list the classes"),
        ("[angry, happy, sad]", "$mine", "`settings` has no mine"),
        ("[-5, 5]", "[5, -5]", "line 6, targets.valence.range: write the lowest and the highest"),
        ("[-5, 5]", "[-5, five]", "targets.valence.range[1]: write a number"),
        ("wf1 - 0.25", "wf - 0.25", "line 8, scores.combined.formula: there is no score wf. Did"),
        ("wf1 - 0.25", "combined - 0.25", "it depends on itself"),
        ("wf1 - 0.25", "wf1 ** 2", "'wf1 ** 2' is not allowed here"),
        ("wf1 - 0.25", "sqr(wf1) - 1", "there is no function sqr. Did you mean 'sqrt'?"),
        ("wf1 - 0.25", "wf1.real - 1", "is not allowed here"),
        ("wf1 - 0.25", "__import__('os') - 1", "there is no function __import__"),
        ("wf1 - 0.25", "wf1 - (0.25", "cannot be read"),
        ("* mse}", "* mse, target: valence}", "line 8, scores.combined.target: there is no such"),
        ("* mse}", "* mse, metric: mse}", "line 8, scores.combined: give exactly one of"),
        ("* mse}", "* mse, better: low}", "scores.combined.better: 'low' is not known here. Did"),
        ("combined:", "overall:", "line 8, scores.overall: a key has letters"),
        (
            "weighted_f1",
            "weigthed_f1",
            "'weigthed_f1' is not known here. Did you mean 'weighted_f1'?",
        ),
        ("weighted_f1", "ccc", "ccc does not score emotion, a target of type class"),
        ("target: emotion", "target: emotions", "line 9, scores.wf1.target: 'emotions' is not"),
        (", target: emotion", "", "line 9, scores.wf1.target: say which to score"),
        ("target: emotion", "target: valence", "With `map`, numbers serve as classes"),
        ("target: emotion", "target: emotion, iou: 0.5", "line 9, scores.wf1.iou: there is no"),
        (
            "target: emotion",
            "target: emotion, per: speakr",
            "line 9, scores.wf1.per: reference/own/labels.csv has no column speakr. Did",
        ),
        ("target: emotion", "target: emotion, where: emotion != hapy", "Did you mean 'happy'?"),
        ("target: emotion", "target: emotion, where: emotion > 1", "are not numbers"),
        ("target: emotion", "target: emotion, where: valence = 1", "To compare, write =="),
        ("target: emotion", "target: emotion, where: valence > high", "compare valence with a num"),
        ("target: emotion", "target: emotion, where: speaker > 1", "needs numbers"),
        ("target: emotion", "target: emotion, where: speaker == emotion", "two columns"),
        ("target: emotion", "target: emotion, where: valence > 1 or valence < 0", "compare a col"),
        ("target: emotion", "target: emotion, map: x == 'hapy'", "Did you mean 'happy'?"),
        ("target: valence", "target: valence, map: y > 0", "line 10, scores.mse.map: write an exp"),
        ("metric: mse", "metric: auc", "auc needs a truth of 0 or 1"),
        ("metric: mse", "function: rules", "line 10, scores.mse.function: write the file and"),
        ("metric: mse", "function: '../rules.py:f'", "name a file beside the declaration"),
        ("metric: mse", "function: 'rules.py:f'", "rules.py is missing"),
        (
            "range: [-5, 5]",
            "optional: true",
            "line 8, scores.combined: the first score is the head",
        ),
    ],
)
def test_a_fault(bench, old, new, expected):
    assert old in SOUND
    message = bench.declare(SOUND.replace(old, new), LABELS, ENTRY).fault()
    assert expected in message
    assert "line" not in expected or "track.yaml, line" in message


@pytest.mark.parametrize(
    "content",
    ["", "- a", "text", "a: " + "[" * 5000, "id: !!python/name:os.system", "id: 2025-13-01"],
)
def test_a_file_that_is_no_declaration_exits_3(bench, cli, tmp_path, content):
    bench.declare(content, LABELS, ENTRY)
    run = cli("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    assert (run.exit_code, "track.yaml" in run.stderr) == (3, True)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (LABELS.replace("3.25", ""), "line 3, column valence"),
        (LABELS.replace("3.25", "7.125"), "out of range"),
        (LABELS.replace("Joy", "Marker"), "line 3, column emotion"),
        (LABELS.replace("s2", ""), "line 3, column speaker"),
    ],
)
def test_faulty_labels_are_not_quoted(bench, labels, expected):
    message = bench.declare(SOUND, labels, ENTRY).fault()
    assert expected in message
    assert not any(label in message for label in ("Marker", "7.125"))


def test_a_mean_of_errors_that_counts_higher_as_better_draws_a_warning(bench):
    bench.declare(SOUND.replace("wf1 - 0.25 * mse", "sqrt(mse)"), LABELS, ENTRY)
    assert "line 8, scores.combined grows with the errors" in bench.warnings()


def test_two_tracks_of_a_phase_may_not_share_a_key_or_a_file(bench):
    bench.declare(SOUND, LABELS, ENTRY).declare(SOUND, LABELS, track="other")
    assert "both have the score key combined" in bench.fault()
    other = SOUND.replace("combined", "c").replace("wf1", "f").replace("mse:", "e:")
    bench.declare("file: own_pred.csv\n" + other.replace("* mse", "* e"), LABELS, track="other")
    assert "both have the file own_pred.csv" in bench.fault()


@pytest.mark.parametrize(
    ("where", "expected"),
    [("speaker != s3", "leaves out no row"), ("speaker == s3", "No item of this phase counts")],
)
def test_a_where_that_meets_every_row_or_none_draws_a_warning(bench, where, expected):
    declaration = SOUND.replace("target: emotion", f"target: emotion, where: {where}")
    assert expected in bench.declare(declaration, LABELS, ENTRY).warnings()
