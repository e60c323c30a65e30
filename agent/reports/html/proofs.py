"""Links from values to their evidence lines, and the excerpts that the page embeds for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote

from markupsafe import Markup

from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.journal import Record
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import printable
from sitesweep.reports.escaping import html_text
from sitesweep.reports.long_lines import LONG_LINE, Claim, single_out
from sitesweep.site.value import Evidence

_LONGEST_CONTEXT = 200
_SKIPPED = "     ⋮"
_ANY = Claim()

MOST_FILES = 800
MOST_LINES = 4_000
_FEW_FILES = 400
_CONTEXT_OF_FEW, _CONTEXT_OF_MANY = 20, 2


@dataclass(slots=True)
class _Cited:
    """The cited lines of one file."""

    anchor: str
    long_lines: set[int]
    lines: dict[int, dict[Claim, str]] = field(default_factory=dict)
    """The anchors of each line. A long line has one for each claim, and any other has one."""


def _lines_of(bundle: Bundle, file: str) -> list[bytes]:
    try:
        return bundle.read(file).removesuffix(b"\n").split(b"\n")
    except InputError:
        return []


def _numbered(lines: list[bytes], cited: _Cited, context: int) -> Iterator[str]:
    shown = {
        number
        for line in cited.lines
        for number in range(max(line - context, 1), min(line + context, len(lines)) + 1)
    }
    last = 0
    for number in sorted(shown.union(cited.lines)):
        if number > last + 1:
            yield _SKIPPED
        last = number
        line = lines[number - 1] if 1 <= number <= len(lines) else b"(not in the bundle)"
        if number not in cited.lines:
            cut = " …" if len(line) > _LONGEST_CONTEXT else ""
            yield f"{number:6}  {_html(_decoded(line[:_LONGEST_CONTEXT]))}{cut}"
        elif number in cited.long_lines:
            yield "".join(_parts_of(_decoded(line), number, cited.lines[number]))
        else:
            anchor, text = cited.lines[number][_ANY], _html(_decoded(line))
            yield f'<span id="{anchor}" tabindex="-1">{number:6}  {text}</span>'
    if last < len(lines):
        yield _SKIPPED


def _parts_of(line: str, number: int, anchors: dict[Claim, str]) -> Iterator[str]:
    for claim, anchor in anchors.items():
        pieces = map(_html, single_out(line, claim))
        text = "".join(f"<mark>{p}</mark>" if n % 2 else p for n, p in enumerate(pieces))
        yield f'<span id="{anchor}" tabindex="-1" class="part">{number:6}  {text}</span>'


def _decoded(line: bytes) -> str:
    return line.decode(errors="replace").rstrip("\r").expandtabs()


def _html(text: str) -> str:
    return escape(text if text.isprintable() else printable(text), quote=False)


@dataclass(frozen=True, slots=True)
class Excerpt:
    file: str
    record: Record | None
    url: str | None
    body: Markup


class Proofs:
    """Links values to their evidence. Lines are embedded as cited, until the budget is spent."""

    def __init__(self, bundle: Bundle | None, bundle_url: str | None) -> None:
        self._bundle, self._url = bundle, bundle_url
        records = bundle.records if bundle else ()
        self._records = {file: record for record in records for file in record.files}
        self._cited: dict[str, _Cited] = {}
        self._outside: dict[str, tuple[str | None, str]] = {}
        self._room = MOST_LINES
        self.overflowed = False

    def link(self, text: object, evidence: Sequence[Evidence], claim: Claim = _ANY) -> Markup:
        return Markup(self.around(html_text(str(text)), evidence, claim))

    def around(self, html: str, evidence: Sequence[Evidence], claim: Claim = _ANY) -> str:
        """Wrap `html` in a link to the first of `evidence`."""
        if not evidence:
            return html
        file, line = evidence[0]
        if anchor := self.embed(evidence[0], claim):
            return f'<a href="#{anchor}">{html}</a>'
        self.overflowed = True
        url, name = self._outside.get(file) or self._outside.setdefault(
            file, (self.url(file), str(html_text(file)))
        )
        title = f'title="{name}:{line}"'
        return f'<a href="{url}" {title}>{html}</a>' if url else f"<span {title}>{html}</span>"

    def embed(self, evidence: Evidence, claim: Claim = _ANY) -> str | None:
        """Embed a line in the page, and return its anchor. None if there is no room for it."""
        file, line = evidence
        cited = self._cited.get(file) or self._cite(file)
        if cited is None:
            return None
        claim = claim if line in cited.long_lines else _ANY
        if anchor := cited.lines.get(line, {}).get(claim):
            return anchor
        if not self._room:
            return None
        self._room -= 1
        anchors = cited.lines.setdefault(line, {})
        anchors[claim] = f"{cited.anchor}-{line}" + (f"-{len(anchors)}" if anchors else "")
        return anchors[claim]

    def _cite(self, file: str) -> _Cited | None:
        if not (self._bundle and self._room) or len(self._cited) >= MOST_FILES:
            return None
        lines = enumerate(_lines_of(self._bundle, file), 1)
        long_lines = {number for number, line in lines if len(line) > LONG_LINE}
        return self._cited.setdefault(file, _Cited(f"e{len(self._cited)}", long_lines))

    def by_command(self, evidence: Sequence[Evidence]) -> list[tuple[str, list[Evidence]]]:
        """Lines under the command that printed them, such as `leaf01: nv show system`."""
        return [
            (f"{record.device}: {record.line}" if record else file, lines)
            for file, lines in grouped(evidence, lambda place: place.file).items()
            for record in [self._records.get(file)]
        ]

    def url(self, file: str) -> str | None:
        return None if self._url is None else self._url + quote(file, errors="replace")

    def excerpts(self) -> Iterator[Excerpt]:
        """The excerpts to embed. Call it last, when every line has been cited."""
        if self._bundle is None:
            return
        context = _CONTEXT_OF_FEW if len(self._cited) <= _FEW_FILES else _CONTEXT_OF_MANY
        for file, cited in self._cited.items():
            body = Markup("\n".join(_numbered(_lines_of(self._bundle, file), cited, context)))
            yield Excerpt(file, self._records.get(file), self.url(file), body)
