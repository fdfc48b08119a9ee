"""Find what an organizer's Python imports from ours in vain. It is read, and never run."""

import ast
import symtable
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import affectbench
import affectbench_toolkit
from affectbench.files.walking import files_in
from affectbench_toolkit.challenge.overlay import Overlay, defaults


def broken_imports(overlay: Overlay, folder: str, package: str = "") -> Iterator[str]:
    """A fault for each, in a folder that has the organizer's code. It may be a `package`."""
    own = _modules(package, overlay.files(folder))
    if {path.resolve() for path in own.values()} <= {p.resolve() for p in defaults().values()}:
        return
    modules = dict(own)
    for ours in (affectbench, affectbench_toolkit):
        modules |= _modules(ours.__name__, files_in(Path(ours.__path__[0])))
    tops = (package, affectbench.__name__, affectbench_toolkit.__name__)
    for module, path in own.items():
        try:
            for line, source, name in _imports(path, module):
                if source.partition(".")[0] in tops and not _has(modules, source, name):
                    yield (
                        f"{path}, line {line}: it imports {f'{source}.{name}'.rstrip('.')}, which "
                        f"is not there. Fix: mend your files in {folder}, or move them out of the "
                        "challenge folder. `affectbench customize` gives you today's."
                    )
        except (SyntaxError, ValueError, ImportError) as error:
            yield f"{path} cannot run: {error}. Fix: mend it, or remove it."


def _modules(package: str, files: Mapping[str, Path]) -> dict[str, Path]:
    names = {f"{package}/{name}".strip("/"): path for name, path in files.items()}
    return {
        name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): path
        for name, path in names.items()
        if name.endswith(".py")
    }


def _imports(path: Path, module: str) -> Iterator[tuple[int, str, str]]:
    """The line, the module, and the name that is taken from it, if any."""
    parent = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes(), path.name)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), parent)
            yield from ((node.lineno, source, alias.name.strip("*")) for alias in node.names)


def _has(modules: Mapping[str, Path], source: str, name: str) -> bool:
    if f"{source}.{name}" in modules:
        return True
    return source in modules and (not name or name in _defined(modules[source].read_bytes()))


@cache
def _defined(code: bytes) -> set[str]:
    try:
        return set(symtable.symtable(code.decode("utf-8-sig"), "", "exec").get_identifiers())
    except (SyntaxError, ValueError):
        return set()
