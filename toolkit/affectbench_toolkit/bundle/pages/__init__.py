"""Render what participants read, from the Jinja templates of a challenge.

`pages/README.md` tells organizers what a template may use.
"""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path

from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.bccache import FileSystemBytecodeCache
from jinja2.environment import TemplateModule
from jinja2.loaders import split_template_path

from affectbench import __version__
from affectbench.errors import OrganizerError
from affectbench_toolkit.bundle.pages import facts, markdown
from affectbench_toolkit.bundle.pages.fields import PageEnvironment
from affectbench_toolkit.bundle.plan import Plan
from affectbench_toolkit.challenge.migration import page_source
from affectbench_toolkit.challenge.overlay import Overlay, installation

TRACK_PAGE = "pages/shared/track.md"
"""The page of a track that has no file."""
_STYLE = "pages/style.css"
_COMMENT_START = re.compile(
    r"""
    \{%-?\s*raw\s*-?%\} .*? endraw | \{\{ .*? \}\}  # where Jinja looks for no comment
    | \{\# (?! [^{}\#\n]* \} ) .*? \#\}  # a real comment
    | (?P<stray> \{\# )
    """,
    re.DOTALL | re.VERBOSE,
)


def render_pages(plan: Plan) -> dict[str, str]:
    """The texts of the pages that the bundle's `competition.yaml` lists, by file."""
    files, style = [page["file"] for page in plan.competition["pages"]], _style(plan)
    return {file: markdown.plain_dollars(render(plan, file)) + style for file in files}


def render_terms(plan: Plan) -> str:
    """The terms that participants accept when they register."""
    return markdown.plain_dollars(render(plan, plan.competition["terms"]))


def render(plan: Plan, file: str) -> str:
    """One template of the challenge folder. A file named after a track is given that track."""
    name = Path(file).stem
    own = facts.of_track(plan, name) if name in plan.tracks else {}
    if file == f"pages/{name}.md" and own and not _has_page(plan, name):
        file = TRACK_PAGE
    with _blaming(plan.overlay.folder, file):
        return markdown.tidy(_environment(plan).get_template(file).render(own))


def _has_page(plan: Plan, name: str) -> bool:
    return bool(plan.overlay.for_track(f"pages/{name}.md", plan.tracks[name].track))


def _style(plan: Plan) -> str:
    """It goes last: the site drops a style element that opens a page."""
    if not (path := plan.overlay.file(_STYLE)):
        return ""
    with _blaming(plan.overlay.folder, _STYLE):
        return f"\n<style>\n{path.read_text('utf-8-sig')}</style>\n"


def _source(overlay: Overlay, name: str) -> tuple[str, str, None] | None:
    path = overlay.file("/".join(split_template_path(name)))
    return (page_source(path.read_text("utf-8-sig")), str(path), None) if path else None


class _Environment(PageEnvironment):
    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        """Jinja takes `{#prizes}` for the start of a comment, and drops all up to the next `#}`."""
        for found in _COMMENT_START.finditer(source):
            if found["stray"]:
                line = source.count("\n", 0, found.start()) + 1
                message = "`{#` starts a comment. To show it as text, write `&#123;#`"
                raise TemplateSyntaxError(message, line, name, filename)
        return source


@lru_cache(maxsize=1)
def _environment(plan: Plan) -> PageEnvironment:
    environment = _Environment(
        loader=FunctionLoader(partial(_source, plan.overlay)),
        # Every bundle uses the same templates. Jinja compiles one again if its text has changed.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"affectbench-{__version__}-%s"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    @cache
    def modules() -> dict[Path | None, TemplateModule]:
        """Each track's file. A file that tracks share follows the last of them."""
        found: dict[Path | None, TemplateModule] = {}
        for name in (name for name in plan.tracks if _has_page(plan, name)):
            file = f"pages/{name}.md"
            own = environment.get_template(file).make_module(facts.of_track(plan, name))
            found[plan.overlay.file(file)] = own
            for shared in getattr(own, "shares", ()):
                found.pop(plan.overlay.file(shared), None)
                found[plan.overlay.file(shared)] = environment.get_template(shared).module
        return found

    def parts(macro: str) -> list[str]:
        return [getattr(module, macro)() for module in modules().values() if hasattr(module, macro)]

    def defines(track: str, macro: str) -> bool:
        return hasattr(modules().get(plan.overlay.file(f"pages/{track}.md")), macro)

    environment.globals |= facts.of_bundle(plan) | {"parts": parts, "defines": defines}
    environment.filters |= markdown.FILTERS
    return environment


@contextmanager
def _blaming(folder: Path, file: str) -> Iterator[None]:
    """Turn whatever a template raises into a message with its file and line."""
    try:
        yield
    except Exception as error:
        place = file
        # Jinja rewrites tracebacks so that they name the template's own lines.
        for frame in traceback.extract_tb(error.__traceback__):
            path = Path(frame.filename).absolute()
            for root in (installation(), folder.absolute()):
                if path.suffix != ".py" and path.is_file() and path.is_relative_to(root):
                    place = f"{path.relative_to(root).as_posix()}, line {frame.lineno}"
        if isinstance(error, TemplateNotFound):
            cause = f"there is no file {error.name} in {folder}."
        elif isinstance(error, UnicodeDecodeError):
            cause = "this page, or one that it uses, is not in UTF-8. Save it as UTF-8."
        else:
            cause = (
                f"{str(error).rstrip('.')}. The page is a Jinja template: see pages/README.md, "
                "which `affectbench customize pages/README.md` copies here."
            )
        raise OrganizerError(f"{place}: {cause}") from error
