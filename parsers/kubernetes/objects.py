"""What all of `kubectl get` shares: its lists, its tables, and its two kinds of nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from sitesweep.parsers.fact import Fact, NoneFound, Parser, Problem, Trouble
from sitesweep.parsers.failures import failure_in
from sitesweep.parsers.json_text import Json, read_json
from sitesweep.parsers.kubernetes.yaml_text import is_yaml, read_yaml
from sitesweep.parsers.text import numbered

ObjectParser = Callable[[Json], Iterable[Fact | Problem]]

_ERROR = re.compile(
    r"^[ \t]*(?:Error from server|[Ee]rror:|Unable to connect to the server"
    r"|The connection to the server).*",
    re.M,
)
_WITHOUT_STATUS = ("SriovNetworkNodePolicy", "ResourceSlice", "ConfigMap")
_NO_SUCH_TYPE = "the server doesn't have a resource type"
# kubectl also says that there is no such type when it could not ask.
_DISCOVERY_FAILED = re.compile(
    r"couldn't get current server API group list"
    r"|couldn't get resource list for (?:mellanox|nvidia|sriovnetwork|resource\.k8s)"
)


def refusal(text: str) -> Problem | None:
    """The error that kubectl or helm printed. Beside one, an empty list proves nothing."""
    match = _ERROR.search(text)
    if not match:
        return None
    said = match[0].strip()[:300]
    known = failure_in(said)
    kind = known.kind if known else Trouble.DEVICE_ERROR
    return Problem(said, kind, text.count("\n", 0, match.start()) + 1)


def each_object(kind: str, custom: bool = False) -> Callable[[ObjectParser], Parser]:
    """Make a parser of a list or one object, in JSON or YAML, from that of an object."""

    def decorate(parse_object: ObjectParser) -> Parser:
        @wraps(parse_object)
        def parse(text: str) -> Iterator[Fact | Problem]:
            error = refusal(text)
            if error and custom and _NO_SUCH_TYPE in error.reason:
                failed = _DISCOVERY_FAILED.search(text)
                yield error if failed else NoneFound(what=f"{kind} CRD", line=error.line or 1)
                return
            if error:
                yield error
            if is_yaml(text):
                yield from _yaml_objects(text, kind, parse_object, failed=error is not None)
                return
            root = read_json(text)
            if isinstance(root, Json):
                yield from _objects(root, kind, parse_object, failed=error is not None)
            elif not error:
                yield root

        return parse

    return decorate


def _yaml_objects(
    text: str, kind: str, parse: ObjectParser, failed: bool
) -> Iterator[Fact | Problem]:
    """Read objects in YAML. Cut YAML is still valid, so the last key in kubectl's order tells."""
    documents, problem = read_yaml(text)
    for root in documents:
        is_list = isinstance(root["items"].value, list)
        ends = root["kind"] if is_list else root["status"] or kind in _WITHOUT_STATUS
        if not (ends or problem):
            problem = Problem("the YAML stops before its end", Trouble.CUT_SHORT, root.line)
        if is_list or root["kind"]:
            yield from _objects(root, kind, parse, failed or problem is not None)
    if problem:
        yield problem


def _objects(root: Json, kind: str, parse: ObjectParser, failed: bool) -> Iterator[Fact | Problem]:
    items = root["items"]
    if items.value == [] and not failed:
        yield NoneFound(what=kind, line=items.line)
    for item in items if isinstance(items.value, list) else [root]:
        if item["kind"].text in (kind, None) and name_of(item):
            yield from parse(item)
        else:
            yield Problem(f"JSON that is not a {kind}", line=item.line)


def name_of(item: Json) -> str:
    return item["metadata"]["name"].text or ""


def texts(part: Json) -> tuple[str, ...]:
    return tuple(element.text for element in part if element.text)


def labels_of(part: Json) -> dict[str, str]:
    pairs = part.value.items() if isinstance(part.value, dict) else ()
    return {key: value for key, value in pairs if isinstance(value, str)}


def wide_table(text: str) -> tuple[int, list[str], list[tuple[int, list[str]]]] | None:
    """The line and words of the heading of `-A -o wide`, and each later line's words."""
    lines = [(number, line.split()) for number, line in numbered(text)]
    for number, words in lines:
        if words[:2] == ["NAMESPACE", "NAME"] and "IMAGES" in words:
            return number, words, [(n, row) for n, row in lines[number:] if row]
    return None


def empty_table(text: str, what: str) -> Iterator[NoneFound | Problem]:
    """Read a `kubectl get` that printed no table: an error, or "No resources found"."""
    if error := refusal(text):
        yield error
        return
    for number, line in numbered(text):
        if line.strip().startswith("No resources found"):
            yield NoneFound(what=what, line=number)
