"""What all replies share: errors, collections with their pages, and links."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Literal

from sitesweep.parsers.fact import Fact, Parser, Problem, Trouble
from sitesweep.parsers.facts import redfish as facts
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.json_text import Json, read_json

Found = Iterator[Fact | Problem]
Reader = Callable[[Json], Iterable[Fact | Problem]]
"""Reads the body of one resource."""

STATUS_LINE = re.compile(r"HTTP ([1-5][0-9]{2})\b.*")
"""It opens what is stored of any reply but a success."""
_SKIP = re.compile(r"[?&](?:\$|%24)skip=([0-9]{1,5})(?:&|$)")


def resource(read: Reader, *, named: bool = True) -> Parser:
    """Make the parser of a reply that is one resource. Some of a maker's own have no Id."""

    def parse(text: str) -> Found:
        body = _body(text)
        if isinstance(body, Problem):
            yield body
        else:
            yield from _member(body, read) if named else read(body)

    return parse


def collection(read: Reader | None, *, paged: bool = False, linked: bool = True) -> Parser:
    """Make the parser of a collection. `read` reads the members that it holds in full.

    `paged` and `linked` say whether further pages, and members that it only names, will be asked
    for. If not, such a collection is reported as incomplete.
    """

    def parse(text: str) -> Found:
        body = _body(text)
        if isinstance(body, Problem):
            yield body
        elif not isinstance(body["Members"].value, list):
            yield Problem("the reply has no list of Members", line=body["Members"].line)
        else:
            yield from _page(body, paged)
            for member in body["Members"]:
                if read and member["Id"]:
                    yield from _member(member, read)
                elif linked and (found := link("member", member)):
                    yield found
                else:
                    yield Problem("a member is listed without its content", line=member.line)

    return parse


def link(to: Literal["member", "chassis", "nvidia"], holder: Json) -> facts.ResourceLink | None:
    target = holder["@odata.id"]
    return facts.ResourceLink(to=to, path=target.text, line=target.line) if target.text else None


def word(value: Json) -> str | None:
    """A value without its padding. Old firmware wraps some as `[{"Member": "x"}]`."""
    return (value.text or value[0]["Member"].text or "").strip() or None


def id_of(body: Json) -> str:
    return word(body["Id"]) or ""


def lines_of(**values: Json) -> dict[str, int]:
    return {field: value.line for field, value in values.items() if value}


def only_attributes(names: Collection[str]) -> Callable[[bytes], tuple[bytes, int]]:
    """Make a filter that keeps these attributes of a reply. Others hold passwords and hashes."""

    def keep(reply: bytes) -> tuple[bytes, int]:
        with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
            body = json.loads(reply)
            wanted = {k: v for k, v in body["Attributes"].items() if k in names}
            kept = {"Id": body.get("Id"), "Attributes": wanted}
            return json.dumps(kept, indent=2).encode() + b"\n", 0
        return b"The reply had no Attributes, and was not stored.\n" if reply else b"", 0

    return keep


def _body(text: str) -> Json | Problem:
    if status := STATUS_LINE.match(text):
        kind = Trouble.DENIED if status[1] in ("401", "403") else Trouble.DEVICE_ERROR
        return Problem(f"{status[0]}{explanation(text)}"[: 2 * LONGEST_QUOTE], kind, 1)
    body = read_json(text)
    if isinstance(body, Json) and body["error"]:
        return Problem(f"the iDRAC reported an error{explanation(text)}", Trouble.DEVICE_ERROR, 1)
    return body


def explanation(text: str) -> str:
    """The message in the body of an error, after a colon. Empty if there is none."""
    if isinstance(body := read_json(text), Problem):
        return ""
    error = body["error"]
    said = word(error.at("@Message.ExtendedInfo", 0, "Message")) or word(error["message"])
    return f": {said[:LONGEST_QUOTE]}" if said else ""


def _member(body: Json, read: Reader) -> Found:
    if name := id_of(body):
        yield facts.Resource(id=name, line=body["Id"].line)
        yield from read(body)
    else:
        yield Problem("the resource has no Id", line=body.line)


def _page(body: Json, paged: bool) -> Found:
    members, count = body["Members"], body["Members@odata.count"].value
    more = body["Members@odata.nextLink"] or body["@odata.nextLink"]
    skip = _SKIP.search(more.text or "") if paged else None
    yield facts.Collection(
        members=len(members.value), next_skip=int(skip[1]) if skip else None, line=members.line
    )
    is_short = not paged and isinstance(count, int) and count > len(members.value)
    if is_short or (more.text and not skip):
        yield Problem("the collection has more members than were read", Trouble.CUT_SHORT)
