"""Every kind of original together: learn them all, settle their pseudonyms, then rewrite."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sitesweep.evidence.redaction.harvest import Harvest
from sitesweep.evidence.redaction.ipv4 import Ipv4, ipv4_in
from sitesweep.evidence.redaction.ipv6 import Ipv6, ipv6_in
from sitesweep.evidence.redaction.key import RedactionKey
from sitesweep.evidence.redaction.macs import Macs, macs_in
from sitesweep.evidence.redaction.names import Names
from sitesweep.evidence.redaction.spans import Span, substituted
from sitesweep.evidence.redaction.spellings import letters_unescaped, unescaped

_HOST_KEY = re.compile(
    r"(?<=SHA256:)[A-Za-z0-9+/]{43}|(?<=MD5:)(?:[0-9a-f]{2}:){15}[0-9a-f]{2}"
    r"|AAAA[BCE][A-Za-z0-9+/]{60,}"
)


class Addresses(NamedTuple):
    macs: set[str]
    ipv4: set[str]
    ipv6: set[int]


def addresses_in(text: str, versions: Collection[str] = ()) -> Addresses:
    forms = {text, unescaped(text).text}
    return Addresses(
        {mac for form in forms for mac in macs_in(form)},
        {address for form in forms for address in ipv4_in(form, versions)},
        {address for form in forms for address in ipv6_in(form)},
    )


class Pseudonyms:
    def __init__(
        self, key: RedactionKey, product_words: Iterable[str] = (), *, serials: bool = False
    ):
        self.names = Names(key)
        self.harvest = Harvest(self.names, product_words, serials=serials)
        self._macs = Macs(key.macs)
        self._ipv4 = Ipv4(key.ipv4)
        self._ipv6 = Ipv6(key.ipv6, self._macs)

    def learn(self, text: str, addresses: Addresses) -> None:
        """Note a text's names, and the addresses that `addresses_in` found in it."""
        self.harvest.text(letters_unescaped(text))
        for mac in addresses.macs:
            self._macs.add(mac)
        for quad in addresses.ipv4:
            self._ipv4.add(quad)
        for number in addresses.ipv6:
            self._ipv6.add(number)

    def settle(self) -> None:
        self.harvest.finish()
        for kind in (self.names, self._macs, self._ipv4, self._ipv6):
            kind.settle()

    def rewritten(self, text: str, versions: Collection[str] = ()) -> str:
        keys = (Span(*match.span(), "x" * len(match[0])) for match in _HOST_KEY.finditer(text))
        spans = [*self._addresses(text, versions), *self.names.spans(text), *keys]
        if (view := unescaped(text)).text != text:
            hidden = (*self._addresses(view.text, versions), *self.names.spans(view.text))
            spans += [Span(*view.source_span(start, end), new) for start, end, new in hidden]
        return substituted(text, spans)

    def remaining(
        self, text: str, versions: Collection[str] = (), *, but: Collection[str] = ()
    ) -> Iterator[str]:
        """The originals that are still in `text`, except the names in `but`."""
        yield from (text[start:end] for start, end, _ in self._addresses(text, versions))
        yield from (name for *_, name in self.names.matches(text) if name not in but)

    def _addresses(self, text: str, versions: Collection[str]) -> Iterator[Span]:
        yield from self._ipv6.spans(text)
        yield from self._ipv4.spans(text, versions)
        yield from self._macs.spans(text)
