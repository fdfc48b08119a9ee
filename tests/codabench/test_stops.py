"""What `publish` and `update` do only after a yes."""

from pathlib import Path

import pytest

from codabench.builders import Typed, unzipped, zipped
from codabench.small_bundle import CORRECTED, LABELS, TRACK, Bundle, writes

FINAL = "id,emotion,sentiment\nu1,angry,-2\nu2,neutral,0\n"
CLIP = "a hidden recording"


def with_labels(bundle):
    return bundle.labels("final", FINAL)


def with_media(bundle):
    bundle.yaml["tasks"][1]["input_data"] = "input_data/final/"
    bundle.files[f"input_data/final/{TRACK}/media/u1.wav"] = CLIP
    return bundle


def with_queue(bundle):
    bundle.yaml["queue"] = "0" * 32
    return bundle


def with_labels_of_an_earlier_blind_phase(bundle):
    final = bundle.yaml["phases"][1]
    bundle.yaml["phases"].append(final | {"name": "Open", "tasks": [2]})
    bundle.yaml["tasks"].append({**bundle.yaml["tasks"][1], "index": 2, "reference_data": "open/"})
    bundle.files[f"open/{TRACK}/manifest.csv"] = "id\nu1\n"
    with_labels(bundle).yaml["affectbench"]["blind"] = ["Open"]
    return bundle


@pytest.mark.parametrize("flags", [(), ("--public",)])
@pytest.mark.parametrize(
    ("change", "said"),
    [(with_labels, "labels of Final"), (with_media, "media of Final"), (with_queue, "your queue")],
)
def test_publish_stops_before_it_uploads_a_secret(cli, site, change, said, flags):
    result = cli("publish", change(Bundle()).write(), *flags)
    assert result.exit_code == 2 and said in result.output and "--yes" in result.output
    assert not site.requests
    assert cli("publish", "b.zip", *flags, "--yes").exit_code == 0 and site.bundle


def test_another_tools_bundle_may_hold_anything(cli, site):
    Path("b.zip").write_bytes(zipped({"competition.yaml": "version: 2"}))
    assert cli("publish", "b.zip").exit_code == 2 and not site.requests


def test_a_terminal_is_asked(cli, site):
    path = with_labels(Bundle()).write()
    assert cli("publish", path, input=Typed(b"\n")).exit_code == 2 and not site.requests
    assert cli("publish", path, input=Typed(b"y\n")).exit_code == 0
    assert "Go on?" not in cli("publish", path, "--yes", input=Typed()).output
    assert "Go on?" not in cli("publish", Bundle().write(), input=Typed()).output


@pytest.mark.parametrize("change", [with_labels, with_media, with_labels_of_an_earlier_blind_phase])
def test_update_stops_before_it_uploads_a_secret(site, bundle, update, change):
    assert "of Final" in update(change(bundle), exit_code=2)
    assert "of Final" in update(bundle, "--dry-run") and not writes(site)
    update(bundle, "--yes")
    assert {FINAL.encode(), CLIP.encode()} & set(site.everything_stored())
    bundle.files["Rules.md"] = "New rules"
    update(bundle)


@pytest.mark.parametrize("change", [with_labels, with_media, with_queue])
def test_going_public_with_a_secret_takes_another_yes(site, publish, update, change):
    bundle = publish(change(Bundle()), "--yes")
    bundle.yaml.pop("queue", None)
    update(bundle, "--public", exit_code=2)
    assert not site.competition["published"]


def test_going_public_with_a_secret_that_cannot_be_deleted_takes_a_yes(site, publish, update):
    publish(with_labels(Bundle()), "--yes")
    site.new_dataset("competition_bundle", name=next(iter(site.datasets.values()))["name"])
    assert "first published" in update(Bundle(), "--public", exit_code=2) and not writes(site)


def test_a_repeated_name_does_not_hide_the_last_phase(cli, site):
    bundle = Bundle()
    bundle.yaml["phases"].append(bundle.yaml["phases"][0])
    assert cli("publish", bundle.write()).exit_code == 2 and not site.requests


def test_private_rows_need_no_yes_until_they_would_go_up(site, publish, update):
    bundle = with_labels(Bundle())
    bundle.yaml["affectbench"]["private"] = {"Final": [TRACK]}
    update(publish(bundle).labels("final", CORRECTED), "--public")
    bundle.files[table := f"reference_data/final/{TRACK}/votes.csv"] = "id,votes\n"
    assert "votes.csv" in update(bundle, exit_code=2)
    del bundle.files[table], bundle.yaml["affectbench"]["private"]
    update(bundle.labels("final", FINAL), exit_code=2)


@pytest.mark.parametrize("was_updated", [False, True])
def test_replaced_labels_and_media_are_deleted(site, publish, update, was_updated):
    bundle = publish(with_media(with_labels(Bundle())), "--yes")
    if was_updated:
        update(bundle.labels("final", CORRECTED), "--yes")
    unrelated = site.new_dataset("reference_data", b"another competition's")
    update(Bundle())
    stored = set(site.everything_stored())
    assert not {FINAL.encode(), CORRECTED.encode(), CLIP.encode()} & stored
    assert LABELS.encode() in stored and unrelated["key"] in site.datasets
    site.requests.clear()
    assert "nothing to change" in update(Bundle()) and not writes(site)
    other = Bundle()
    other.yaml["affectbench"]["tracks"] = ["megc-str"]
    assert "another challenge" in update(other, exit_code=3)


def replace_kit(site):
    site.find_phase(1)["starting_kit"] = site.new_dataset("starting_kit", zipped({"a": "mine"}))


EDITS = {
    "page 'Rules'": lambda site: site.competition["pages"][1].update(content="Edited"),
    "page 'Overview'": lambda site: site.competition["pages"].pop(0),
    "page 'News'": lambda site: site.competition["pages"].append(
        {"id": 9, "title": "News", "content": "Added", "index": 2}
    ),
    "terms": lambda site: site.competition.update(terms="Edited"),
    "logo": lambda site: site.files.__setitem__("/public/logo.png", b"edited"),
    "Development: max_submissions": lambda site: site.find_phase(1).update(
        max_submissions_per_person=7
    ),
    "Final: end": lambda site: site.find_phase(2).update(end="2031-01-01T00:00:00Z"),
    "column 'rec_acc'": lambda site: site.competition["leaderboards"][0]["columns"][0].update(
        precision=3
    ),
    "Development: starting kit": replace_kit,
    "Final: new phase": lambda site: site.competition["phases"].pop(),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_on_the_site_is_not_undone_without_a_yes(site, bundle, update, name):
    bundle.yaml["phases"][1]["end"] = "2030-03-01 00:00:00"
    bundle.files["Rules.md"] = "Our own change"
    update(bundle)
    EDITS[name](site)
    site.requests.clear()
    assert name in update(bundle, exit_code=2).partition("undoes edits")[2]
    assert not writes(site)
    update(bundle, "--yes")
    assert "nothing to change" in update(bundle)
    assert unzipped(site.stored(1, "starting_kit")) == {"README.md": b"kit"}


def test_an_edit_that_the_bundle_does_not_mention_stays(site, bundle, update):
    bundle.yaml["phases"][1]["hide_output"] = True
    update(bundle)
    site.find_phase(1)["hide_output"], site.competition["reward"] = True, "Fame"
    del bundle.yaml["phases"][1]["hide_output"]
    update(bundle)
    assert [site.find_phase(number)["hide_output"] for number in (1, 2)] == [True, False]
    assert site.competition["reward"] == "Fame"


def test_an_edit_that_was_copied_into_the_bundle_is_ours_from_then_on(site, bundle, update):
    EDITS["page 'Rules'"](site)
    for text in ("Edited", "Edited again", "Rules"):
        bundle.files["Rules.md"] = text
        update(bundle)
    site.competition["pages"][1]["content"] = "Edited"
    update(bundle, exit_code=2)
