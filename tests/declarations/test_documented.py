"""The reference has every key, and its examples work."""

import re

import pytest
import yaml

import affectbench
from affectbench.declarations import scores, targets, tracks
from affectbench.declarations.catalogue import catalogue
from affectbench.declarations.resolver import named_track
from affectbench.metrics.registry import METRICS
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_every_key_metric_and_setting_is_explained(checkout):
    page = (checkout / "docs/declarations.md").read_text("utf-8")
    settings = {o.name for track in catalogue().values() for o in track.options if o.public}
    metrics = (metric.declared_as or name for name, metric in METRICS.items())
    names = {*tracks._KEYS, *targets._EVERY_KEY, *scores._EVERY_KEY, *metrics, *settings}
    own = {name for name in settings if name.endswith("_classes")}
    assert [name for name in names - own if not re.search(rf"[`\s]{name}[`:]", page)] == []


@pytest.mark.parametrize("page", ["README.md", "docs/declarations.md"])
def test_every_declaration_shown_scores_its_demo_data(checkout, tmp_path, page):
    shown = [text for text in blocks(checkout / page, "yaml") if "scores" in yaml.safe_load(text)]
    assert shown
    (tmp_path / "rules.py").write_text(
        "\n".join(blocks(checkout / "docs/declarations.md", "python"))
    )
    for number, text in enumerate(shown):
        (path := tmp_path / f"shown{number}.yaml").write_text(text, "utf-8")
        track = named_track(path)
        write_entry(track, labels := demo_labels(track), tmp_path / track.name, skill=1)
        result = affectbench.score(tmp_path / track.name, labels, track=path, intervals=False)
        best = float(track.headline.better == "higher")
        assert result.scores[track.headline.key] == pytest.approx(best)
