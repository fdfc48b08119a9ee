"""A slip in --reference, --phase or --track blames nobody."""

import pytest

ROWS = "FileName,EmoClass\na,N\nb,A\n"


@pytest.mark.parametrize("command", ["validate", "score", "pack", "template"])
@pytest.mark.parametrize(
    ("path", "more", "told"),
    [
        (".", (), "Give one phase"),
        ("reference/msp-podcast-categorical", (), "Give the folder above it"),
        ("entry/a.csv", (), "neither a folder nor a built bundle"),
        (".", ("--phase", "referense"), "Did you mean 'reference'?"),
    ],
)
def test_it_says_what_is_wrong_with_the_path(bench, cli, tmp_path, command, path, more, told):
    bench.labels("msp-podcast-categorical", ROWS).put("a.csv", ROWS)
    entry = [bench.entry] * (command != "template")
    output = ["--output", tmp_path / "out.zip"] * (command != "validate")
    run = cli(command, *entry, "--reference", tmp_path / path, *more, *output)
    assert (run.exit_code, told in run.output, "organizer" in run.output) == (3, True, False)
    assert not list(tmp_path.glob("out.zip/*"))


def test_a_manifest_cannot_score_and_broken_labels_are_the_organizers(bench, cli, tmp_path):
    bench.labels("msp-podcast-categorical", ROWS + "c,?\n").put("a.csv", ROWS)
    arguments = ("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    assert "organizer's" in cli(*arguments).output
    (labels,) = bench.reference.glob("*/labels.csv")
    labels.rename(labels.with_name("manifest.csv"))
    run = cli(*arguments)
    assert "enough to validate" in run.output and "organizer's" not in run.output
