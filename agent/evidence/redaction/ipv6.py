"""IPv6 addresses. One that was made from a MAC gets that MAC's pseudonym."""

import re
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import IPv6Address

from sitesweep.evidence.redaction.macs import Macs
from sitesweep.evidence.redaction.prefixes import Prefixes
from sitesweep.evidence.redaction.spans import Span

_CANDIDATE = re.compile(
    r"(?<![0-9A-Za-z])[0-9A-Fa-f]{4}(?::[0-9A-Fa-f]{0,4}){2,7}(?![0-9A-Za-z]|\.[0-9]{1,3}\.)"
)
_DOCUMENTATION = 0x3FFF0000
_LINK_LOCAL = 0xFE800000
_NETWORK_BITS = range(32, 64)
_ALL_BUT_THE_LAST_GROUP = range(32, 112)
_HOST = (1 << 64) - 1


class Ipv6:
    def __init__(self, table: dict[str, str], macs: Macs) -> None:
        self.table = table
        self._macs = macs
        self._found: set[int] = set()
        self._heads = {_LINK_LOCAL: _LINK_LOCAL}
        self._prefixes = Prefixes(128)
        for address, pseudonym in table.items():
            before, after = int(IPv6Address(address)), int(IPv6Address(pseudonym))
            self._heads[before >> 96] = after >> 96
            self._prefixes.recall(before, after, _mapped_bits(before))

    def add(self, address: int) -> None:
        self._found.add(address)
        if mac := _mac_in(address):
            self._macs.add(mac)

    def settle(self) -> None:
        """Give each address its pseudonym. Call it after the MACs have theirs."""
        taken = {*(address >> 96 for address in self._found), *self._heads, *self._heads.values()}
        free = (head for head in range(_DOCUMENTATION, 1 << 32) if head not in taken)
        for address in sorted(self._found):
            if address >> 96 not in self._heads:
                self._heads[address >> 96] = next(free)
            rest = self._prefixes.mapped(address, _mapped_bits(address)) & (1 << 96) - 1
            if mac := _mac_in(address):
                rest = rest & ~_HOST | _eui_64(self._macs.pseudonym(mac))
            pseudonym = self._heads[address >> 96] << 96 | rest
            if pseudonym != address:
                self.table.setdefault(str(IPv6Address(address)), str(IPv6Address(pseudonym)))

    def spans(self, text: str) -> Iterator[Span]:
        for start, address in _addresses(text):
            if pseudonym := self.table.get(str(address)):
                yield Span(*start, pseudonym)


def ipv6_in(text: str) -> Iterator[int]:
    return (int(address) for _, address in _addresses(text))


def _addresses(text: str) -> Iterator[tuple[tuple[int, int], IPv6Address]]:
    for match in _CANDIDATE.finditer(text):
        # A message may go on with a colon, or with a port.
        for spelling in (match[0], match[0].rpartition(":")[0]):
            if address := _parsed(spelling):
                yield (match.start(), match.start() + len(spelling)), address
                break


@lru_cache(maxsize=4096)
def _parsed(text: str) -> IPv6Address | None:
    try:
        address = IPv6Address(text)
    except ValueError:
        return None
    return None if address.is_multicast or int(address) >> 112 == 0 else address


def _mapped_bits(address: int) -> range:
    return _NETWORK_BITS if _mac_in(address) else _ALL_BUT_THE_LAST_GROUP


def _mac_in(address: int) -> str | None:
    host = f"{address & _HOST ^ 1 << 57:016x}"
    return host[:6] + host[10:] if host[6:10] == "fffe" else None


def _eui_64(mac: str) -> int:
    return int(f"{mac[:6]}fffe{mac[6:]}", 16) ^ 1 << 57
