"""Labels with a column `private`: what each side covers, and what the site gets."""

import io

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.api.loading import load_references
from affectbench.declarations.resolver import named_track
from affectbench.files import zips
from affectbench.reference import load_reference
from affectbench_toolkit.bundle.contents import label_files
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels
from declared_tracks import DECLARATIONS, track_named

MOOD = """
id: [id]
group: speaker
targets: {mood: {type: class, classes: [calm, upset]}}
scores: {acc: {metric: accuracy}}
"""
ENTRY = pd.DataFrame({"id": range(8), "mood": "calm"})


def moods(private=("yes", "yes", "no", "no"), **more):
    """The entry is right on 3 of the first four rows, and on 1 of the last four."""
    mood = ["calm"] * 3 + ["upset"] * 4 + ["calm"]
    speaker, private = np.repeat([*"abcd"], 2), np.repeat(private, 8 // len(private))
    return pd.DataFrame(
        {"id": range(8), "speaker": speaker, "mood": mood, "private": private, **more}
    )


def site_copy(reference, folder):
    for name, content in zips.under(reference.track.name, label_files(reference)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())
    return folder


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, None) for name in (*DECLARATIONS, "megc-vqa", "emotiontalk-caption")),
        ("megc-str", {}),
        ("megc-str", {"protocol": "strs-2024"}),
    ],
)
def test_each_side_scores_as_if_the_other_were_withdrawn(tmp_path, name, settings):
    track = named_track(name, settings=settings) if settings else track_named(name, tmp_path)
    rows = demo_labels(track)
    write_entry(track, rows, tmp_path / "entry")
    whole = load_reference(track, rows)
    key = list(track.id)
    items = whole.truth.loc[whole.groups % 3 > 0, key].astype(str)
    own = load_reference(track, rows.drop(columns="scored", errors="ignore")).manifest.items
    spelled = rows[key].astype(str).map(lambda text: text.lstrip("0") or "0")
    private = pd.MultiIndex.from_frame(spelled.map(str.casefold)).isin(
        pd.MultiIndex.from_frame(items.map(lambda text: text.casefold().lstrip("0") or "0"))
    )

    def scored(folder, **columns):
        write_labels(track, rows.assign(**columns), tmp_path / folder)
        return affectbench.score(tmp_path / "entry", tmp_path / folder, intervals=False)

    both = scored("both", private=private)
    assert both.scores == scored("private", scored=private).scores
    reference = both.tracks[name].reference
    assert reference.manifest.items.astype(str).equals(own.astype(str))
    assert reference.whole.fingerprint == whole.fingerprint or track.own_files
    site, public = (
        affectbench.score(tmp_path / "entry", labels, intervals=False)
        for labels in (site_copy(reference, tmp_path / "site"), {name: reference.public})
    )
    assert site.scores == public.scores == scored("public", scored=~private).scores
    assert site.signature == public.signature
    assert list(site.tracks[name].reference.groups) == list(reference.public.groups)
    assert (both.rows, site.rows) == ({name: "private"}, {name: "public"})
    assert "rows=private" in both.signature and "rows=public" in site.signature


def test_the_site_gets_the_same_bytes_whatever_the_private_labels_are(bench):
    declaration = DECLARATIONS["laughs"]
    public = "v1,one,close,1,9,no,x\n"
    versions = (
        public + "v2,two,close,5,9,yes,x\nv2,two,close,20,30,yes,x\nv3,two,far,,,yes,y\n",
        "v3,six,close,1,2,YES,z\nv3,six,close,4,6,yes,z\n" + public + "v2,ten,far,,,1,z\n",
    )
    files = []
    for rows in versions:
        bench.declare(declaration, "video,show,camera,onset,offset,private,note\n" + rows)
        files.append(label_files(affectbench.load(bench.reference)["own"]))
    assert files[0] == files[1]
    site = pd.read_csv(io.BytesIO(files[0]["labels.csv"]), dtype=str).set_index("video")
    assert site.loc["v2"].dropna().to_dict() == {"scored": "no", "private": "yes"}


def test_the_cache_of_references_stays_at_home(bench):
    def names(private):
        rows = pd.DataFrame({"id": [1, 2], "reason": "glad", "private": private})
        declaration = "id: [id]\ntargets: {reason: {type: text}}\nscores: {b: {metric: bertscore}}"
        bench.declare(declaration, rows)
        (bench.reference / "own/cache").mkdir(exist_ok=True)
        (bench.reference / "own/cache/a.npz").write_text("vectors")
        return label_files(affectbench.load(bench.reference)["own"])

    assert "cache/a.npz" in names(["no", "no"])
    assert "cache/a.npz" not in names(["no", "yes"])


@pytest.mark.parametrize(
    "marks",
    [(" Yes", "Y", "NO", "n"), ("TRUE", "1.0", "0", "False"), ("yes", ""), ("Private", "Public")],
)
def test_marks_as_people_type_them(bench, marks):
    assert bench.declare(MOOD, moods(marks), ENTRY).scores()["acc"] == 0.75


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (["yes", "maybe"], "neither yes nor no"),
        (["yes", "yes", "", "no"], "A cell is empty, while others say yes or no"),
        (["yes"] * 3 + ["no"] * 5, "Give all rows of one speaker the same value"),
        (["yes"], "Every scored row is private"),
    ],
)
def test_unusable_marks_are_named_without_a_label(bench, marks, cause):
    message = bench.declare(MOOD, moods(marks), ENTRY).fault()
    assert cause in message and "calm" not in message and "upset" not in message


def test_a_column_of_no_is_like_none(bench):
    marked = bench.declare(MOOD, moods(["no"]), ENTRY).result()
    reference = marked.tracks["own"].reference
    assert reference.public is None and reference.whole is reference
    assert marked == bench.declare(MOOD, moods().drop(columns="private")).result()


def test_withdrawn_rows_count_on_no_side_and_are_never_uploaded(bench):
    bench.declare(MOOD, moods(scored=["no", *[""] * 6, "no"]), ENTRY)
    assert bench.scores()["acc"] == pytest.approx(2 / 3)
    public = affectbench.load(bench.reference)["own"].public
    assert affectbench.score(ENTRY, {"own": public}).scores["acc"] == 0
    bench.declare(MOOD, moods(scored=["no"] * 4 + [""] * 4))
    assert label_files(affectbench.load(bench.reference)["own"])["labels.csv"].count(b"calm") == 1


def test_a_declared_column_named_private_keeps_its_meaning(bench):
    declaration = MOOD.replace("accuracy", "accuracy, where: private == 'no'")
    assert bench.declare(declaration, moods(), ENTRY).scores()["acc"] == 0.25
    declaration = "id: [id]\ntargets: {Private: {type: class, classes: [yes, no]}}\n"
    declaration += "scores: {acc: {metric: accuracy}}"
    result = bench.declare(declaration, moods(), ENTRY.assign(private="yes")).result()
    assert (result.scores["acc"], result.rows) == (0.5, {})


def test_a_side_without_items_for_the_headline_is_refused(bench):
    declaration = MOOD.replace("accuracy", "accuracy, where: speaker == 'd'")
    assert "private rows cannot be scored" in bench.declare(declaration, moods(), ENTRY).fault()
    bench.declare(declaration, moods(["no", "yes"]))
    with pytest.raises(affectbench.OrganizerError, match="public rows cannot be scored"):
        _ = affectbench.load(bench.reference)["own"].public


def test_a_value_that_one_side_lacks_has_no_key_there(bench):
    bench.declare(MOOD + "breakdown: room", moods(room=[*"xxxxxxyy"]), ENTRY)
    assert "acc_y" not in bench.scores()
    assert "A value of room has no private row" in bench.warnings()


def test_the_commands_say_which_rows_they_cover(bench, cli, tmp_path):
    bench.declare(MOOD, moods(), ENTRY)
    site = site_copy(affectbench.load(bench.reference)["own"], tmp_path / "elsewhere/site")
    for reference, side in ((bench.reference, "private"), (site, "public")):
        run = cli("score", bench.entry, "--reference", reference, "--output", tmp_path / "out")
        page = (tmp_path / "out/detailed_results.html").read_text("utf-8")
        assert all(f"scores cover the {side} rows" in text for text in (run.stdout, page))
    run = cli("rank", bench.entry, "--reference", site, "--output", tmp_path / "ranked")
    assert (run.exit_code, "Give your own folder of labels" in run.stderr) == (3, True)
    sizes = "Private: 4 rows in 2 groups. Public: 4 rows in 2 groups."
    assert sizes in " ".join(cli("audit", "--data", tmp_path).stdout.split())
    cli("template", "--reference", bench.reference, "--output", tmp_path / "blank")
    assert (tmp_path / "blank/own_pred.csv").read_text().startswith("id,mood\n")


def test_a_partial_entry_counts_0_for_a_dataset_on_each_side(bench, tmp_path):
    declaration = """
        id: [dataset, id]
        file: "{dataset}.csv"
        datasets: {eng: {title: English}, deu: {title: German}}
        breakdown: dataset
        partial: true
        targets: {mood: {type: class, classes: [calm, upset]}}
        scores: {acc: {metric: accuracy, per: dataset}}
    """
    labels = pd.concat(moods(dataset=name).drop(columns="speaker") for name in ("eng", "deu"))
    bench.declare(declaration, labels).put("eng.csv", ENTRY.to_csv(index=False))
    assert bench.scores() == {"overall": 3 / 8, "acc": 3 / 8, "acc_eng": 3 / 4}
    site = site_copy(load_references(bench.reference)["own"], tmp_path / "site")
    public = affectbench.score(bench.entry, site).scores
    assert public == {"overall": 1 / 8, "acc": 1 / 8, "acc_eng": 1 / 4}
