"""Find what an organizer's Python imports from ours in vain. It is read, and never run."""

import ast
from collections.abc import Iterator, Mapping
from importlib.util import resolve_name
from pathlib import Path

import affectbench
import affectbench_toolkit
from affectbench.files.walking import files_in
from affectbench_toolkit.challenge.overlay import defaults


def broken_imports(files: Mapping[str, Path], package: str = "") -> Iterator[str]:
    """A fault for each such file, in a folder with the organizer's code. It may be a `package`."""
    own = _modules(package, files)
    if {path.resolve() for path in own.values()} <= {p.resolve() for p in defaults().values()}:
        return
    modules = dict(own)
    for ours in (affectbench, affectbench_toolkit):
        modules |= _modules(ours.__name__, files_in(Path(ours.__path__[0])))
    for name, path in own.items():
        try:
            for module, taken in imports(
                path, name if path.stem == "__init__" else name.rpartition(".")[0]
            ):
                is_ours = module.partition(".")[0] in (
                    package,
                    "affectbench",
                    "affectbench_toolkit",
                )
                is_there = module in modules and taken.encode() in modules[module].read_bytes()
                if is_ours and not is_there and f"{module}.{taken}" not in modules:
                    raise ImportError(f"there is no {module}.{taken}".rstrip("."))
        except (SyntaxError, ValueError, ImportError) as error:
            yield (
                f"{path} cannot run: {error}. Fix: mend your files there, or move them out of the "
                "challenge folder. `affectbench customize` gives you today's."
            )


def _modules(package: str, files: Mapping[str, Path]) -> dict[str, Path]:
    return {
        ".".join(Path(package, name).with_suffix("").parts).removesuffix(".__init__"): path
        for name, path in files.items()
        if name.endswith(".py")
    }


def imports(path: Path, package: str = "") -> Iterator[tuple[str, str]]:
    """Each module that a file imports, and the name that is taken from it, if any."""
    for node in ast.walk(ast.parse(path.read_bytes(), path.name)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, alias.name.strip("*")) for alias in node.names)
