"""Read `competition.yaml`, and say where in it a fault lies."""

from pathlib import Path
from typing import Any

import yaml

from affectbench.errors import OrganizerError
from affectbench.problems import printable

NAME = "competition.yaml"
Place = tuple[str | int, ...]
"""Keys and list positions, from the top of the file."""


class CompetitionFile:
    """The file's content, with the faults and the notes that checks have made on it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.faults: list[str] = []
        self.notes: list[str] = []
        self._lines: dict[Place, int] = {}
        path = folder / NAME
        if not path.is_file():
            raise OrganizerError(
                f"there is no {NAME} in {folder}. Go to a challenge folder, or make one with "
                "`affectbench init DIR`."
            )
        try:
            loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(path.read_bytes())
            if not isinstance(root := loader.get_single_node(), yaml.MappingNode):
                raise OrganizerError(f"{NAME}: write one `name: value` a line.")
            self._index(root, (), set())
            self.content: dict[str, Any] = loader.construct_document(root)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            line = f", line {mark.line + 1}" if mark else ""
            cause = printable(getattr(error, "problem", None) or error)
            raise OrganizerError(
                f"{NAME}{line}: {cause}. Fix: write YAML in UTF-8, indent with spaces, and put "
                "dates and text with a colon in quotes."
            ) from None

    def _index(self, node: yaml.Node, place: Place, seen: set[int]) -> None:
        if id(node) in seen:
            return
        seen.add(id(node))
        if node.tag.endswith(":timestamp"):
            try:
                yaml.safe_load(node.value)
            except ValueError as error:
                # PyYAML's own error has no place.
                raise yaml.MarkedYAMLError(
                    problem=str(error), problem_mark=node.start_mark
                ) from None
        elif isinstance(node, yaml.SequenceNode):
            for at, item in enumerate(node.value):
                self._lines[(*place, at)] = item.start_mark.line + 1
                self._index(item, (*place, at), seen)
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                inner = (*place, str(key.value))
                earlier = self._lines.get(inner)
                self._lines[inner] = key.start_mark.line + 1
                if earlier:
                    self.fault(inner, f"this key is on line {earlier} too", "keep one")
                else:
                    self._index(value, inner, seen)

    def where(self, place: Place) -> str:
        """The file, line and path of a place. What is absent has the line of what holds it."""
        known = (self._lines.get(place[:length]) for length in range(len(place), 0, -1))
        line = next(filter(None, known), None)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        return f"{NAME}{f', line {line}' if line else ''}, {printable(path.lstrip('.'))}"

    def fault(self, place: Place, problem: str, fix: str) -> None:
        """Record what stops the build."""
        self.faults.append(f"{self.where(place)}: {problem}. Fix: {fix}.")

    def note(self, place: Place, text: str) -> None:
        """Record what works but may not be meant."""
        self.notes.append(f"{self.where(place)}: {text}.")

    def stop_at_faults(self) -> None:
        """Raise all faults so far, if there are any."""
        if self.faults:
            raise OrganizerError("\n".join(["nothing was built.", *dict.fromkeys(self.faults)]))
