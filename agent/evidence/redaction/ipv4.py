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
# Part of every spelling. Most text lacks it, and looking for it is far quicker.
_HINT = re.compile(r"[-_.][0-9]{1,3}[-_.][0-9]{1,3}[-_.][0-9]")
_MORE_PARTS = re.compile(r"(?:\.[0-9]+)+")
_PORT = re.compile(r"\.[1-9][0-9]{0,4}")
_REVERSE_ZONE = ".in-addr.arpa"
_VERSION_BEFORE = re.compile(
    r"(?:(?:version|firmware|release|revision|build|kernel|\btag|\bbios|\bonie|diagos|cpld"
    r"|isilon onefs)"
    r"[\"']?[ \t]*(?:is )?[:=>(]?[ \t]*[\"']?|(?<![a-z])v|ffv"
    r"|(?<![0-9.])[0-9]+\.[0-9]+(?:\.[0-9]+)?-|/(?:installed|current|previous)-[0-9]+-"
    # An image's name, after its registry or its label.
    r"|(?:[a-z]\.[a-z]+|[a-z]:[0-9]+)(?:/[\w.-]+)+:|\bimage\W{1,6}[a-z][\w./-]*:"
    r"|\b(?:nvidia|mellanox)(?:/[\w.-]+)+:|/lib/modules/)$",
    re.IGNORECASE,
)
# Few customers have an address below 10.0.0.0, and most kernels and packages have such a version.
_LOWEST_NETWORK = 10
_PACKAGE_BEFORE = re.compile(r"(?:/[\w.-]+:|[a-z]{3}[-_]|\blinux \S+ )$", re.IGNORECASE)
_SUFFIX = re.compile(r"[-+~_](?![0-9]+\.[0-9]+\.[0-9]+\.)\w|\.(?:el|fc)[0-9]")
_CONNECTION = re.compile(
    r"\b(?:tcp|udp)[46]?\b|\b(?:ip|from|to|peer|neighbou?r|server|host):? $|> $", re.IGNORECASE
)
_ADDRESS_BEFORE = re.compile(r"(?:ip|ipv4|addr|address|addresses|inet|gateway)\W*$", re.IGNORECASE)

# The last octet stays. 240 to 254 are reserved, so those pseudonyms are nobody's address.
_MAPPED_BITS = range(8, 24)
_FIRST_OCTETS = (*range(240, 255), *range(11, 127), *range(170, 224), *range(128, 169))


class Ipv4:
    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        self._found: set[str] = set()
        self._first_octets: dict[int, int] = {}
        self._prefixes = Prefixes(32)
        for address, pseudonym in table.items():
            before, after = int(IPv4Address(address)), int(IPv4Address(pseudonym))
            self._first_octets[before >> 24] = after >> 24
            self._prefixes.recall(before, after, _MAPPED_BITS)

    def add(self, address: str) -> None:
        self._found.add(address)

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
            pseudonym = IPv4Address(self._first_octets[address >> 24] << 24 | rest)
            self.table[str(IPv4Address(address))] = str(pseudonym)

    def spans(self, text: str, versions: Collection[str]) -> Iterator[Span]:
        for match, address in _addresses(text, versions, self.table):
            if pseudonym := self.table.get(address):
                yield Span(
                    *match.span(), pseudonym if address == match[0] else _reversed(pseudonym)
                )
        for match in _RESPELT.finditer(text) if _HINT.search(text) else ():
            octets, separator = match.group(2, 4, 5, 6), match[3]
            padded = all(len(octet) == 3 for octet in octets) and "0" in match[1][::4]
            pseudonym = self.table.get(".".join(str(int(octet)) for octet in octets))
            if pseudonym and (padded or separator != "."):
                parts = (part.zfill(3 * padded) for part in pseudonym.split("."))
                yield Span(*match.span(1), separator.join(parts))


def ipv4_in(text: str, versions: Collection[str]) -> Iterator[str]:
    return (address for _, address in _addresses(text, versions))


def _addresses(
    text: str, versions: Collection[str], known: Collection[str] = ()
) -> Iterator[tuple[re.Match[str], str]]:
    """Find the IPv4 addresses among the four-part numbers of a text.

    A number called a version once is one throughout the text, unless it is called an address.
    One that only looks like part of a version is an address if it is `known` as one.
    """
    if not _HINT.search(text):
        return
    quads = [(match, line_before(text, match.start())) for match in QUAD.finditer(text)]
    called_versions = {match[0] for match, before in quads if _VERSION_BEFORE.search(before)}
    for match, before in quads:
        backwards = text.startswith(_REVERSE_ZONE, match.end())
        address = _reversed(match[0]) if backwards else match[0]
        like_version = (
            address in called_versions
            or address in versions
            or (address not in known and _is_in_a_version(match, before))
        )
        if _identifies(address) and (not like_version or _ADDRESS_BEFORE.search(before)):
            yield match, address


def _is_in_a_version(quad: re.Match[str], before: str) -> bool:
    """Whether four numbers are part of a longer version."""
    # A fifth number may be a port: tcpdump and BSD's netstat write one after a dot.
    is_low = int(quad[0].partition(".")[0]) < _LOWEST_NETWORK
    if more := _MORE_PARTS.match(quad.string, quad.end()):
        return not _PORT.fullmatch(more[0]) or (is_low and not _CONNECTION.search(before))
    return is_low and bool(_PACKAGE_BEFORE.search(before) or _SUFFIX.match(quad.string, quad.end()))


def _identifies(address: str) -> bool:
    """Whether an address is the site's own: not a mask, loopback, link-local or multicast."""
    first = int(address.partition(".")[0])
    return not (first in (0, 127, 255) or 224 <= first < 240 or address.startswith("169.254."))


def _reversed(address: str) -> str:
    return ".".join(reversed(address.split(".")))
