"""Search a redacted copy for originals, by other means than those that replaced them.

The rewriting finds names with patterns, and asks the text around an address whether it is one.
This decodes the text with the standard library, cuts it into words and numbers, and looks those
up. It imports none of the rewriting's code, so that one fault cannot blind both.
"""

import html
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import NamedTuple
from urllib.parse import unquote

from sitesweep.evidence.redaction.key import RedactionKey

_WORD = re.compile(r"[^\W_]+")
_DEEPEST_ESCAPING = 3
_SHORTEST_WORD = 4
_SHORTEST_INSIDE_A_WORD = 8
_PRIVATE = [IPv4Network(n) for n in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
_PRIVATE_V6 = IPv6Network("fc00::/7")
# The end of a word that announces a version, or of an image's name.
_VERSION_WORD = re.compile(
    r"(?:version|firmware|release|revision|build|bios|onie|diagos|cpld|onefs|kernel|ffv|\bv|\btag"
    r"|lib/modules|installed-\d+|current-\d+|previous-\d+|(?<![\d.])\d+\.\d+(?:\.\d+)?(?=-$)"
    r"|(?:/|image\W+)[\w.-]+(?=:$))(?: is)?\W*$"
)
_DESCRIPTION = re.compile(r'"(?:description|alias|ifalias)"\s*:\s*(?=")|PortDescr:(.*)')


class Leaks(NamedTuple):
    originals: list[str]
    versions: set[str]
    """Numbers that the text calls versions. One that is a version anywhere is no leak."""


class LastCheck:
    def __init__(self, key: RedactionKey, harmless: Iterable[str]) -> None:
        """Prepare a search. `harmless` text may describe a port."""
        self._key = key
        self._harmless = {word for text in harmless for word in _WORD.findall(_folded(text))}
        self._macs = {mac.replace(":", ""): mac for mac in key.macs}
        self._pseudonyms = {*key.ipv4.values(), *key.ipv6.values()}
        self._words = {
            word: re.compile(r"[ \t_.+-]{0,3}".join(map(re.escape, _folded(word).split())))
            for word in key.words
            if len(word) >= _SHORTEST_WORD and not word.isdigit() and _folded(word).strip()
        }
        names = {name: _folded(name) for name in key.names.keys() - key.everyday | {*key.words}}
        uses = Counter(word for folded in names.values() for word in _WORD.findall(folded))
        self._by_rarest_word: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name, folded in names.items():
            if words := _WORD.findall(folded):
                self._by_rarest_word[min(words, key=uses.__getitem__)].append((name, folded))
        self._long = {f: n for n, f in names.items() if _is_long_word(f)}
        self._lengths = set(map(len, self._long))

    def leaks(self, text: str, *, but: Collection[str], is_output: bool) -> Leaks:
        """Search one text for originals. The names in `but` are allowed in it."""
        leaks = Leaks(list(self._descriptions(text)) if is_output else [], set())
        for form in map(_folded, _decodings(text)):
            names = (name for name in self._names(form) if name not in but)
            quads = self._ipv4(form, leaks.versions)
            leaks.originals.extend((*names, *quads, *self._ipv6(form), *self._known_macs(form)))
        return leaks

    def _descriptions(self, output: str) -> Iterator[str]:
        """The ports' descriptions that may hold a name, even one that was not collected."""
        for match in _DESCRIPTION.finditer(output):
            text = match[1] or ""
            with suppress(ValueError):
                text = text or json.JSONDecoder().raw_decode(output[match.end() :][:4096])[0]
            if any(map(self._may_be_a_name, _WORD.findall(_folded(text)))):
                yield text.strip()

    def _may_be_a_name(self, word: str) -> bool:
        is_a_port = word.endswith(("ethernet", "gige")) or re.fullmatch("[a-f]+", word)
        is_a_word = word.isalpha() and len(word) >= _SHORTEST_WORD
        return is_a_word and not is_a_port and word not in self._harmless

    def _names(self, text: str) -> Iterator[str]:
        yield from (word for word, pattern in self._words.items() if pattern.search(text))
        words = set(_WORD.findall(text))
        for word in sorted(word for word in words if len(word) >= _SHORTEST_INSIDE_A_WORD):
            parts = (word[at : at + n] for n in self._lengths for at in range(len(word) - n + 1))
            yield from (self._long[part] for part in parts if part in self._long)
        for word in sorted(self._by_rarest_word.keys() & words):
            for name, folded in self._by_rarest_word[word]:
                if _stands_alone(folded, text):
                    yield name

    def _ipv4(self, text: str, versions: set[str]) -> Iterator[str]:
        """The original addresses in a text, and any private address that is not a pseudonym."""
        for run in re.finditer(r"(?<![0-9])[0-9]+([._-])[0-9]+(?:\1[0-9]+){2,}", text):
            numbers = run[0].split(run[1])
            address = ".".join(numbers[:4])
            if text.startswith(".in-addr", run.end()):
                address = ".".join(reversed(numbers[:4]))
            is_whole = re.fullmatch(r"(?:[0-9]+\.){3}[0-9]+(?:\.[1-9][0-9]{0,4})?", run[0])
            unknown = is_whole and _is_private(address)
            if address in self._key.ipv4 or (unknown and address not in self._pseudonyms):
                before = text[max(run.start() - 80, 0) : run.start()].rpartition("\n")[2]
                if _VERSION_WORD.search(before):
                    versions.add(address)
                yield address

    def _ipv6(self, text: str) -> Iterator[str]:
        for run in set(re.findall(r"(?<![0-9a-z])[0-9a-f]{4}(?::[0-9a-f]{0,4}){2,7}", text)):
            with suppress(ValueError):
                address = IPv6Address(run)
                if str(address) in self._key.ipv6 or address in _PRIVATE_V6:
                    yield str(address)

    def _known_macs(self, text: str) -> Iterator[str]:
        joined = re.sub(r"[:.-](?=[0-9a-f])", "", text) if self._macs else ""
        for run in set(re.findall(r"[0-9a-f]{12,}", joined)):
            for at in range(len(run) - 11):
                # A GUID or an EUI-64 has two more bytes in its middle.
                for digits in (run[at : at + 12], run[at : at + 6] + run[at + 10 : at + 16]):
                    if digits in self._macs:
                        yield self._macs[digits]


def _decodings(text: str) -> Iterator[str]:
    """The text, then the same with one more layer of escapes undone each time."""
    yield text
    for _ in range(_DEEPEST_ESCAPING):
        decoded = text
        if "\\" in text:
            decoded = re.sub(r"\\u\{([0-9a-fA-F]{1,6})\}", r"&#x\1;", decoded)
            decoded = re.sub(r"(?:\\(?:u[0-9a-fA-F]{4}|[\\/\"nrt]))+", _from_json, decoded)
            decoded = re.sub(r"(?:\\x[0-9a-fA-F]{2}|\\[0-3][0-7]{2})+", _from_c, decoded)
        decoded = re.sub(r"=[89A-F][0-9A-F](?:=[89A-F][0-9A-F])+", _from_mail, decoded)
        decoded = html.unescape(unquote(decoded))
        if decoded == text:
            return
        yield (text := decoded)


def _from_json(escapes: re.Match[str]) -> str:
    return str(json.loads(f'"{escapes[0]}"'))


def _from_c(escapes: re.Match[str]) -> str:
    return escapes[0].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")


def _from_mail(escapes: re.Match[str]) -> str:
    return escapes[0].replace("=", "%")


def _folded(text: str) -> str:
    """The text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())


def _is_long_word(name: str) -> bool:
    return len(name) >= _SHORTEST_INSIDE_A_WORD and name.isalnum() and not name.isdigit()


def _stands_alone(name: str, text: str) -> bool:
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        if (
            not text[at - 1 : at].isalnum()
            and not text[at + len(name) : at + len(name) + 1].isalnum()
        ):
            return True
    return False


def _is_private(text: str) -> bool:
    try:
        address = IPv4Address(text)
    except ValueError:
        return False
    return any(address in network for network in _PRIVATE)
