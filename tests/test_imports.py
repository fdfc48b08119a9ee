"""Imports point one way."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}: write the import in full"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def graph_of(package):
    """For each subpackage or top-level module, the others that it imports, also in functions."""
    graph = defaultdict(set)
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for name in imported(path):
            top, other, *_ = *name.split("."), ""
            if top == package.name and other != own:
                graph[own].add(other)
    return graph


@pytest.mark.parametrize("package", ["toolkit/affectbench_toolkit", "scoring_program/affectbench"])
def test_no_two_packages_import_each_other(checkout, package):
    graph = graph_of(checkout / package)
    assert len(graph) > 5
    TopologicalSorter(graph).prepare()


def test_the_scoring_package_never_imports_the_toolkit(checkout):
    for path in (checkout / "scoring_program").rglob("*.py"):
        assert not any(name.startswith("affectbench_toolkit") for name in imported(path)), path
