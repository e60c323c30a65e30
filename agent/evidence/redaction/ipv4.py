"""IPv4 addresses, told apart from the four-part versions that look like them."""

import re
from collections.abc import Collection, Iterator
from ipaddress import IPv4Address

from sitesweep.evidence.redaction.prefixes import Prefixes
from sitesweep.evidence.redaction.spans import Span, line_before
from sitesweep.inputs.errors import InputError

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
QUAD = re.compile(rf"(?<![0-9])(?<![0-9]\.){_OCTET}(?:\.{_OCTET}){{3}}(?![0-9])")
_RESPELT = re.compile(
    r"(?<![0-9])(?=(([0-9]{1,3})([-_.])([0-9]{1,3})\3([0-9]{1,3})\3([0-9]{1,3}))(?![0-9]))"
)
_FIFTH_PART = re.compile(r"\.[0-9]")
_REVERSE_ZONE = ".in-addr.arpa"
_VERSION_BEFORE = re.compile(
    r"(?:(?:version|firmware|release|revision|build|\bbios|\bonie|diagos|cpld|isilon onefs)"
    r"[\"']?[ \t]*(?:is )?[:=>(]?[ \t]*[\"']?|(?<![a-z])v|ffv"
    r"|(?<![0-9.])[0-9]+\.[0-9]+-|/(?:installed|current|previous)-[0-9]+-)$",
    re.IGNORECASE,
)
_ADDRESS_BEFORE = re.compile(r"(?:ip|ipv4|addr|address|addresses|inet|gateway)\W*$", re.IGNORECASE)

# The last octet stays. 240 to 254 are reserved, so those stand-ins are nobody's address.
_MAPPED_BITS = range(8, 24)
_FIRST_OCTETS = (*range(240, 255), *range(11, 127), *range(170, 224), *range(128, 169))


class Ipv4:
    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        self._found: set[str] = set()
        self._first_octets: dict[int, int] = {}
        self._prefixes = Prefixes(32)
        for address, stand_in in table.items():
            before, after = int(IPv4Address(address)), int(IPv4Address(stand_in))
            self._first_octets[before >> 24] = after >> 24
            self._prefixes.recall(before, after, _MAPPED_BITS)

    def learn(self, text: str, versions: Collection[str]) -> None:
        self._found.update(address for _, address in _addresses(text, versions))

    def settle(self) -> None:
        addresses = sorted(int(IPv4Address(each)) for each in self._found - self.table.keys())
        taken = {*(a >> 24 for a in addresses), *self._first_octets, *self._first_octets.values()}
        free = [octet for octet in _FIRST_OCTETS if octet not in taken]
        for address in addresses:
            if address >> 24 not in self._first_octets:
                if not free:
                    raise InputError("the bundle's addresses lie in too many networks to redact")
                self._first_octets[address >> 24] = free.pop(0)
            rest = self._prefixes.mapped(address, _MAPPED_BITS) & 0xFFFFFF
            stand_in = IPv4Address(self._first_octets[address >> 24] << 24 | rest)
            self.table[str(IPv4Address(address))] = str(stand_in)

    def spans(self, text: str, versions: Collection[str]) -> Iterator[Span]:
        for match, address in _addresses(text, versions):
            if stand_in := self.table.get(address):
                yield Span(*match.span(), stand_in if address == match[0] else _reversed(stand_in))
        for match in _RESPELT.finditer(text):
            octets, separator = match.group(2, 4, 5, 6), match[3]
            padded = all(len(octet) == 3 for octet in octets) and "0" in match[1][::4]
            stand_in = self.table.get(".".join(str(int(octet)) for octet in octets))
            if stand_in and (padded or separator != "."):
                parts = (part.zfill(3 * padded) for part in stand_in.split("."))
                yield Span(*match.span(1), separator.join(parts))


def _addresses(text: str, versions: Collection[str]) -> Iterator[tuple[re.Match[str], str]]:
    """A quad that is called a version once is one throughout the text, unless called an address."""
    quads = [(match, line_before(text, match.start())) for match in QUAD.finditer(text)]
    called_versions = {match[0] for match, before in quads if _VERSION_BEFORE.search(before)}
    for match, before in quads:
        backwards = text.startswith(_REVERSE_ZONE, match.end())
        address = _reversed(match[0]) if backwards else match[0]
        like_version = (
            address in called_versions
            or address in versions
            or _FIFTH_PART.match(text, match.end())
        )
        if _identifies(address) and (not like_version or _ADDRESS_BEFORE.search(before)):
            yield match, address


def _identifies(address: str) -> bool:
    """Masks, and loopback, link-local and multicast addresses, are the same at every site."""
    first = int(address.partition(".")[0])
    return not (first in (0, 127, 255) or 224 <= first < 240 or address.startswith("169.254."))


def _reversed(address: str) -> str:
    return ".".join(reversed(address.split(".")))
