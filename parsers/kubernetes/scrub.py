"""What is taken out of kubectl's output before it is stored.

These work on the bytes, not on parsed JSON, so that output which is cut short is scrubbed too.
"""

import re
from collections.abc import Callable, Iterable

from sitesweep.parsers.kubernetes.cni import AUTODETECTION

MARK = b"[scrubbed]"

_GAP = rb"(?>\s|\x1b\[[0-9;]*m)*+"
_STRING = rb'"(?P<secret>(?>[^"\\]++|\\.?)*+)'
_COLON = rb'"' + _GAP + rb":" + _GAP
_SECRETS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        # kubectl, Rancher and kapp each keep a copy of the whole object in an annotation.
        rb"last-applied[\w-]{0,40}" + _COLON + _STRING,
        rb"/(?:applied|original)" + _COLON + _STRING,
        rb'"value' + _COLON + _STRING,
    )
]
# What comes just before a `value` that is no secret: Calico's uplink, or a toleration.
_HARMLESS_BEFORE = re.compile(
    rb'(?:"name":\s*"%s"|"operator":\s*"Equal"),\s*\Z' % AUTODETECTION.encode()
)
_WORKLOADS = re.compile(rb"^(( *)(?:Non-terminated Pods|Events):.*\n)((?>\2 .*\n)*+)", re.MULTILINE)
_HARMLESS = (b"", b"true", b"false", MARK)


def without_secrets(output: bytes) -> tuple[bytes, int]:
    """Blank `env` values and copies of the object. Lines stay as they are."""
    count = 0

    def blank(match: re.Match[bytes]) -> bytes:
        nonlocal count
        secret, start = match["secret"], match.start()
        if secret in _HARMLESS or _HARMLESS_BEFORE.search(match.string, max(0, start - 120), start):
            return match[0]
        count += 1
        return match[0][: match.start("secret") - start] + MARK + b"\n" * secret.count(b"\n")

    for pattern in _SECRETS:
        output = pattern.sub(blank, output)
    return output, count


def without_workloads(output: bytes) -> tuple[bytes, int]:
    """Also empty the pods and events that `kubectl describe nodes` lists: the customer's own."""
    emptied = _WORKLOADS.sub(lambda rows: rows[1] + b"\n" * rows[3].count(b"\n"), output)
    return without_secrets(emptied)


def only_rows_with(words: Iterable[str]) -> Callable[[bytes], tuple[bytes, int]]:
    """Make a filter that empties rows without any of `words`: the customer's own workloads."""
    wanted = re.compile("|".join(map(re.escape, words)).encode())

    def narrow(output: bytes) -> tuple[bytes, int]:
        before, heading, table = output.partition(b"NAMESPACE ")
        first, *rows = table.split(b"\n")
        kept = (row if wanted.search(row) else b"" for row in rows)
        return before + heading + b"\n".join((first, *kept)), 0

    return narrow
