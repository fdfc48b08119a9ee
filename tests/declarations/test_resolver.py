"""Every command gets a track's declaration and settings from one place."""

import shutil

import pandas as pd
import pytest

import affectbench

LABELS = "dataset,subject,video,onset,offset,emotion\ncas,1,a,1,9,negative\ncas,2,a,1,9,negative\n"
ENTRY = "subject,video,onset,offset,emotion\n1,a,1,9,negative\n"
COMPETITION = """\
tasks: [{reference_data: reference_data/reference}]
affectbench:
  settings:
    megc-str: {protocol: strs-2024}
"""
OWN = "id: [id]\ntargets: {v: {type: number}}\nscores: {mae: {metric: mae}, r: {metric: pearson}}\n"


@pytest.fixture
def bench(bench):
    return bench.labels("megc-str", LABELS).put("cas_pred.csv", ENTRY)


def test_a_setting_in_the_challenge_reaches_score(bench, tmp_path):
    assert bench.scores()["str_spotting_f1"] == pytest.approx(2 / 3)
    (tmp_path / "competition.yaml").write_text(COMPETITION)
    assert bench.scores()["str_spotting_f1"] == 1


def test_labels_kept_elsewhere_belong_to_the_current_challenge_by_their_phase(
    bench, tmp_path, monkeypatch
):
    (tmp_path / "challenge").mkdir()
    (tmp_path / "challenge/competition.yaml").write_text(COMPETITION)
    monkeypatch.chdir(tmp_path / "challenge")
    assert "protocol=strs-2024" in bench.result().signature
    bench.reference = shutil.move(bench.reference, tmp_path / "unrelated")
    assert "protocol=strict" in bench.result().signature


def test_two_places_that_disagree_are_both_named(bench, tmp_path):
    (tmp_path / "competition.yaml").write_text(COMPETITION)
    message = bench.labels("megc-str", LABELS, protocol="strict").fault()
    assert "settings.yaml, line 1, protocol" in message
    assert (
        "competition.yaml, line 4, affectbench.settings.megc-str.protocol says otherwise" in message
    )
    assert bench.labels("megc-str", LABELS, protocol="strs-2024").scores()["str_spotting_f1"] == 1


def test_a_key_twice_in_settings_names_both_lines(bench):
    (bench.reference / "megc-str/settings.yaml").write_text(
        "protocol: strict\n\nprotocol: strs-2024"
    )
    assert "line 3, protocol: this key is on line 1 too" in bench.fault()


@pytest.mark.parametrize("key", ["str_spotting_f1", "str_spotting_f1_cas"])
def test_the_boards_primary_column_is_the_headline(bench, tmp_path, key):
    (tmp_path / "competition.yaml").write_text(f"""
leaderboards:
  - key: megc-str
    primary_index: 1
    columns: [{{index: 0, key: str_strs}}, {{index: 1, key: {key}}}]
""")
    scores = bench.scores()
    assert list(scores)[:2] == ["overall", key]
    assert scores["overall"] == scores[key] != scores["str_strs"]


def test_the_signature_holds_what_changes_scores_and_no_more(bench):
    before = bench.result().signature
    assert (
        bench.labels("megc-str", LABELS, first_frame=1, frame_rate=25).result().signature == before
    )
    assert (
        bench.labels("megc-str", LABELS, analysis_classes=["negative"]).result().signature != before
    )


def test_a_challenges_declaration_serves_its_labels_and_a_copy_must_agree(bench, tmp_path):
    shutil.rmtree(bench.reference)
    bench.labels("own", "id,v\na,1").put("own_pred.csv", "id,v\na,3")
    assert "own is not named after a track" in bench.fault()
    (tmp_path / "competition.yaml").write_text("title: Ours")
    (tmp_path / "tracks").mkdir()
    (tmp_path / "tracks/own.yaml").write_text(OWN)
    assert bench.scores()["mae"] == 2
    (bench.reference / "own/track.yaml").write_text("# A comment\n\n" + OWN)
    assert bench.scores()["mae"] == 2
    (tmp_path / "tracks/own.yaml").write_text(OWN.replace("metric: mae", "metric: mse"))
    assert (
        f"{tmp_path}/tracks/own.yaml and {bench.reference}/own/track.yaml disagree" in bench.fault()
    )


@pytest.mark.parametrize("name", ["track.yml", "Track.yaml", "track.yaml.txt"])
def test_a_misnamed_declaration_is_not_passed_over(bench, name):
    (bench.reference / "megc-str" / name).write_text("extends: megc-str")
    assert "Rename it to track.yaml" in bench.fault()


def test_a_built_bundle_is_a_reference(bench, tmp_path):
    folder = tmp_path / "bundle"
    shutil.copytree(bench.reference, folder / "reference_data/dev")
    bench.labels("megc-str", LABELS, protocol="strs-2024")
    shutil.copytree(bench.reference, folder / "reference_data/test")
    (folder / "competition.yaml").write_text("""
tasks:
  - {index: 0, reference_data: reference_data/dev/}
  - {index: 1, reference_data: reference_data/test/}
phases: [{name: Development, tasks: [0]}, {name: Final round, tasks: [1]}]
""")
    bundle = shutil.make_archive(tmp_path / "built", "zip", folder)
    for phase, value in {"development": 2 / 3, "Final round": 1, "test": 1}.items():
        scores = affectbench.score(bench.entry, bundle, phase=phase).scores
        assert scores["str_spotting_f1"] == pytest.approx(value)
    for phase, expected in {
        None: "Give one as --phase",
        "Final": "Did you mean 'Final round'",
    }.items():
        with pytest.raises(affectbench.OrganizerError, match=expected):
            affectbench.score(bench.entry, bundle, phase=phase)
    with pytest.raises(affectbench.OrganizerError, match="neither a folder nor a built bundle"):
        affectbench.score(bench.entry, bench.entry / "cas_pred.csv")


def test_a_track_yaml_comes_with_the_settings_beside_it(bench, importing):
    declaration = """
    id: [id]
    targets: {x: {type: number}}
    scores: {error: {metric: mae}, squared: {metric: mse}}
    """
    rows = pd.DataFrame({"id": [1, 2], "x": [1, 2]})
    bench.declare(declaration, rows, headline="squared")
    track = bench.reference / "own/track.yaml"
    assert affectbench.score(rows, rows, track=track).signature.endswith("headline=squared")
    importing.put("rows.csv", rows.to_csv(index=False))
    importing.run("table", "--track", track, "--phase", "final")
    assert affectbench.load(importing.output / "final")["own"].track.headline.key == "squared"
