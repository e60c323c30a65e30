"""Render the package's templates. Whatever one prints is escaped for its format.

A name that holds `.md` is Markdown, and any other is HTML. `|safe` opts out, and `|code` makes
a code span. None prints as nothing.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from sitesweep.inputs.phrases import counted
from sitesweep.reports import wording
from sitesweep.reports.escaping import html_text, markdown_code, markdown_text
from sitesweep.reports.unread import split_sudoers


def render(name: str, /, **context: Any) -> str:
    """`name` is relative to templates/: `documents/note.md.j2`."""
    return environment(markdown=".md" in name).get_template(name).render(context)


@cache
def environment(*, markdown: bool) -> Environment:
    made = Environment(
        loader=FunctionLoader(template_text),
        # On for Markdown too, so that a macro's output is known to be escaped already.
        autoescape=True,
        finalize=_escaping(markdown_text if markdown else html_text),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    made.filters |= {
        "code": markdown_code if markdown else _html_code,
        "counted": counted,
        "some": wording.some,
        "sentence": wording.sentence,
        "month_name": wording.month_name,
        "accepted_by": wording.accepted_by,
        "split_sudoers": split_sudoers,
    }
    return made


def template_text(name: str) -> str:
    return files("sitesweep.templates").joinpath(name).read_text(encoding="utf-8")


def _escaping(escape: Callable[[str], Markup]) -> Callable[[object], Markup]:
    def finalize(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        return escape("" if value is None else str(value))

    return finalize


def _html_code(text: object) -> Markup:
    return Markup("<code>%s</code>") % html_text(str(text))
