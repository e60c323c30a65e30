"""SHA256SUMS, in the form that `sha256sum -c` reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from sitesweep.evidence.layout import SIGNATURE, SUMS, stays_inside
from sitesweep.evidence.store import Damaged, Store
from sitesweep.inputs.errors import InputError

_LINE = re.compile(r"([0-9a-f]{64})  (.+)")


@dataclass(frozen=True, slots=True, order=True)
class Mismatch:
    file: str
    kind: Literal["changed", "missing", "added"]

    def __str__(self) -> str:
        return f"{self.kind}: {self.file}"


def covered(store: Store) -> list[str]:
    return sorted(name for name in store.names if name not in (SUMS, SIGNATURE))


def encoded_sums(digests: Mapping[str, str]) -> bytes:
    text = "".join(f"{digest}  {name}\n" for name, digest in digests.items())
    return text.encode(errors="surrogateescape")


def read_sums(store: Store) -> tuple[dict[str, str], bool]:
    """Each file's digest, and whether every line was one that we could have written."""
    *lines, rest = store.read(SUMS).decode(errors="surrogateescape").split("\n")
    digests: dict[str, str] = {}
    for match in filter(None, map(_LINE.fullmatch, lines)):
        if ".." in re.split(r"[/\\]", match[2]) or match[2].startswith(("/", "\\")):
            raise InputError(f"{store.path}: a path in {SUMS} leaves the folder: {match[2][:200]}")
        if stays_inside(match[2]):
            digests[match[2]] = match[1]
    return digests, not rest and len(digests) == len(lines)


def mismatches(store: Store, known: Mapping[str, bytes] | None = None) -> list[Mismatch]:
    """How a sealed bundle differs from its checksums. `known` spares reading a file twice."""
    try:
        listed, well_formed = read_sums(store)
    except Damaged:
        return [Mismatch(SUMS, "changed")]
    found = [] if well_formed else [Mismatch(SUMS, "changed")]
    found += [Mismatch(name, "added") for name in covered(store) if name not in listed]
    for name, digest in listed.items():
        if name not in store.names:
            found.append(Mismatch(name, "missing"))
        elif ((known and known.get(name)) or _digest(store, name)).hex() != digest:
            found.append(Mismatch(name, "changed"))
    return sorted(found)


def _digest(store: Store, name: str) -> bytes:
    try:
        return sha256(store.read(name)).digest()
    except Damaged:
        return b""
