"""Render what participants read, from the Jinja templates in a challenge folder.

`pages/README.md` tells organizers what a template may use.
"""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import (
    Environment,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.environment import TemplateModule
from jinja2.ext import Extension

from affectbench.errors import OrganizerError
from affectbench_toolkit.folders import installed_challenge
from affectbench_toolkit.pages import facts, markdown
from affectbench_toolkit.pages.released import PageLoader
from affectbench_toolkit.plan import Plan

_STYLE, _DEFAULT = "pages/style.css", "pages/shared/track.md"
_GENERAL = ("overview", "data", "rules", "submitting", "faq", "citations", "terms")
_COMMENT_START = re.compile(
    r"""
    \{%-?\s*raw\s*-?%\} .*? endraw | \{\{ .*? \}\}  # where Jinja looks for no comment
    | \{\# (?! [^{}\#\n]* \} ) .*? \#\}  # a real comment
    | (?P<stray> \{\# )
    """,
    re.DOTALL | re.VERBOSE,
)


def check_track_names(names: Iterable[str]) -> None:
    """A track's page is pages/<track>.md, so no track can be named after a general page."""
    for name in (name for name in names if name in _GENERAL):
        raise OrganizerError(
            f"'{name}' cannot name a track, because pages/{name}.md is a page of every challenge. "
            "Rename the declaration's file, and any folder of its labels."
        )


def render_pages(plan: Plan) -> dict[str, str]:
    """The texts of the pages that the bundle's `competition.yaml` lists, by file."""
    environment, style = _environment(plan), _style(plan)
    pages = {}
    for file in (page["file"] for page in plan.competition["pages"]):
        is_own = (plan.folder / file).is_file()
        text = _render(environment, plan, file) if is_own else _default(plan, file)
        pages[file] = markdown.plain_dollars(text) + style
    return pages


def render_terms(plan: Plan) -> str:
    """The terms that participants accept when they register."""
    return markdown.plain_dollars(render(plan, plan.competition["terms"]))


def render(plan: Plan, file: str) -> str:
    """One template of the challenge folder. A file named after a track is given that track."""
    return _render(_environment(plan), plan, file)


def _render(environment: Environment, plan: Plan, file: str) -> str:
    name = Path(file).stem
    own = facts.of_track(plan, name) if name in plan.tracks else {}
    with _blaming(plan.folder, file):
        return markdown.tidy(environment.get_template(file).render(own))


def _default(plan: Plan, file: str) -> str:
    """The page of a track that has no file. An older challenge folder lacks the template too."""
    if not (plan.folder / _DEFAULT).is_file():
        plan = replace(plan, folder=installed_challenge() or plan.folder)
    with _blaming(plan.folder, _DEFAULT):
        template = _environment(plan).get_template(_DEFAULT)
        return markdown.tidy(template.render(facts.of_track(plan, Path(file).stem)))


def _style(plan: Plan) -> str:
    """It goes last: the site drops a style element that opens a page."""
    if not (path := plan.folder / _STYLE).is_file():
        return ""
    with _blaming(plan.folder, _STYLE):
        return f"\n<style>\n{path.read_text('utf-8-sig')}</style>\n"


class _CommentCheck(Extension):
    """Jinja takes `{#prizes}` for the start of a comment, and drops all up to the next `#}`."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        for found in _COMMENT_START.finditer(source):
            if found["stray"]:
                line = source.count("\n", 0, found.start()) + 1
                message = "`{#` starts a comment. To show it as text, write `&#123;#`"
                raise TemplateSyntaxError(message, line, name, filename)
        return source


class _InMemory(BytecodeCache):
    """Every bundle uses the same templates. Jinja compiles one again if its text has changed."""

    def __init__(self) -> None:
        self._stored: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._stored.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._stored[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _InMemory()


def _environment(plan: Plan) -> Environment:
    environment = Environment(
        loader=PageLoader(plan.folder, encoding="utf-8-sig"),
        bytecode_cache=_COMPILED,
        extensions=[_CommentCheck],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    @cache
    def modules() -> dict[str, TemplateModule]:
        """Each track's file. A file that tracks share follows the last of them."""
        found: dict[str, TemplateModule] = {}
        for name in plan.tracks:
            if (plan.folder / (file := f"pages/{name}.md")).is_file():
                found[file] = environment.get_template(file).make_module(facts.of_track(plan, name))
                for shared in getattr(found[file], "shares", ()):
                    found.pop(shared, None)
                    found[shared] = environment.get_template(shared).module
        return found

    def parts(macro: str) -> list[str]:
        return [getattr(module, macro)() for module in modules().values() if hasattr(module, macro)]

    def defines(track: str, macro: str) -> bool:
        return hasattr(modules().get(f"pages/{track}.md"), macro)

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
            if path.suffix != ".py" and path.is_file() and path.is_relative_to(folder.absolute()):
                place = f"{path.relative_to(folder.absolute()).as_posix()}, line {frame.lineno}"
        if isinstance(error, TemplateNotFound):
            cause = f"there is no file {error.name} in {folder}."
        elif isinstance(error, UnicodeDecodeError):
            cause = "this page, or one that it uses, is not in UTF-8. Save it as UTF-8."
        else:
            cause = f"{str(error).rstrip('.')}. The page is a Jinja template: see pages/README.md."
        raise OrganizerError(f"{place}: {cause}") from error
