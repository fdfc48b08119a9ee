"""The scale that judges rate on."""

import re

import click

Scale = dict[int, str]
"""Consecutive whole numbers, each with its label, which may be empty. Higher is better."""

DEFAULT_SCALE = "Very poor,Poor,Fair,Good,Very good"
_HIGHEST = 10
_RANGE = re.compile(r"([0-9]{1,3})\s*(?:-|–|\.\.|to)\s*([0-9]{1,3})")
_POINT = re.compile(r"(-?[0-9]{1,3})\s*(?:[=:]\s*(.*))?")


def parse_scale(text: str) -> Scale:
    """Read `1-7`, `Wrong,Partly right,Right` or `1=Useless,7=Perfect`."""
    parts = [part.strip() for part in re.split("[,，]", text)]
    numbered = [found for part in parts if (found := _POINT.fullmatch(part))]
    if ends := _RANGE.fullmatch(text.strip()):
        labels = [(int(end), "") for end in ends.groups()]
    elif len(numbered) == len(parts):
        labels = [(int(found[1]), found[2] or "") for found in numbered]
    elif not numbered and all(parts):
        labels = list(enumerate(parts, 1))
    else:
        raise click.BadParameter(
            "write a range (1-7), labels from worst to best (Wrong,Partly right,Right), "
            "or numbered labels (1=Useless,7=Perfect)."
        )
    points = [point for point, _ in labels]
    if len(points) < 2 or points != sorted(set(points)) or points[0] < 0 or points[-1] > _HIGHEST:
        raise click.BadParameter(f"give at least two points from 0 to {_HIGHEST}, in rising order.")
    return dict.fromkeys(range(points[0], points[-1] + 1), "") | dict(labels)
