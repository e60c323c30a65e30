"""MACs in every spelling, and the GUIDs and interface names that are made from them."""

import re
from collections.abc import Iterator

from sitesweep.evidence.redaction.spans import Span, line_before
from sitesweep.inputs.errors import InputError

_X = "[0-9A-Fa-f]"
_PLAINLY_ONE = re.compile(
    rf"(?<!{_X})(?:(?<!\b{_X}{_X}[:-]){_X}{{2}}([:-])(?:{_X}{{2}}\1){{4}}{_X}{{2}}(?:\1{_X}{{2}}\1{_X}{{2}})?"
    rf"|{_X}{{4}}\.{_X}{{4}}\.{_X}{{4}}|(?<=enx){_X}{{12}})(?!{_X}|\1{_X}{{2}}\b)"
)
_ONE_IF_LABELLED = re.compile(
    rf"(?<![0-9A-Za-z_-])(?:0x)?({_X}{{12}}|{_X}{{16}}|{_X}{{36}}|{_X}{{6}}-{_X}{{6}}"
    rf"|(?<!{_X}:)(?:{_X}{{4}}[:.-]){{2,3}}{_X}{{4}})(?![0-9A-Za-z_]|[:-]{_X})"
)
_LABEL = re.compile(r"mac|uid|wwn|chassis|port ?id|switch_?id|ether|address", re.IGNORECASE)
_BACKWARDS = re.compile(r"switch_?id", re.IGNORECASE)
_UNPADDED = re.compile(rf"(?<![\w:])(?:{_X}{{1,2}}:){{5}}{_X}{{1,2}}(?![\w:])")
_DIGITS = re.compile(rf"{_X}(?:[-:., ]?{_X}){{11,}}+")
_DIGIT = re.compile(_X)
_NO_DIGIT = re.compile("[^0-9a-f]")
_EVERYWHERE_THE_SAME = (
    "0000000000",
    "ffffffffff",
    "0180c2",
    "01005e",
    "01000c",
    "00005e",
    "333300",
)
_BLOCKS = (*range(0xF000, 0x10000), *range(0xF000))


class Macs:
    """MAC pseudonyms. The maker's three bytes and the last stay, so ports stay in sequence."""

    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        self._found: set[str] = set()
        self._pseudonyms = {_digits(mac): _digits(pseudonym) for mac, pseudonym in table.items()}

    def add(self, mac: str) -> None:
        if not mac.startswith(_EVERYWHERE_THE_SAME):
            self._found.add(mac)

    def settle(self) -> None:
        blocks = {mac[:10]: pseudonym[:10] for mac, pseudonym in self._pseudonyms.items()}
        taken = {*blocks, *blocks.values(), *(mac[:10] for mac in self._found)}
        free: dict[str, Iterator[str]] = {}
        for mac in sorted(self._found - self._pseudonyms.keys()):
            if mac[:10] not in blocks:
                block = next(free.setdefault(mac[:6], _free_blocks(mac[:6], taken)), None)
                if block is None:
                    raise InputError("the bundle holds too many MACs of one maker to redact")
                blocks[mac[:10]] = block
            self._pseudonyms[mac] = blocks[mac[:10]] + mac[10:]
            self.table[_colons(mac)] = _colons(self._pseudonyms[mac])

    def pseudonym(self, mac: str) -> str:
        return self._pseudonyms.get(mac, mac)

    def spans(self, text: str) -> Iterator[Span]:
        """Any run of hex digits that holds a known MAC, however it is punctuated."""
        for run in _DIGITS.finditer(text):
            places: list[int] = []
            for start, pseudonym in self._within(_digits(run[0])):
                places = places or [m.start() for m in _DIGIT.finditer(text, *run.span())]
                yield _respelt(text, places[start : start + len(pseudonym)], pseudonym)
        for match in _UNPADDED.finditer(text):
            if len(match[0]) < 17 and (known := self._pseudonyms.get(_padded(match[0]))):
                yield Span(*match.span(), ":".join(f"{byte:x}" for byte in bytes.fromhex(known)))

    def _within(self, digits: str) -> Iterator[tuple[int, str]]:
        known = self._pseudonyms.get
        for start in range(len(digits) - 11):
            guid = digits[start : start + 16]
            if pseudonym := known(guid[:12]):
                yield start, pseudonym
            elif len(guid) == 16 and (pseudonym := known(_mac_in(guid))):
                yield start, pseudonym[:6] + guid[6:10] + pseudonym[6:]
        if len(digits) == 16 and (pseudonym := known(_mac_in(guid := _flipped(digits)))):
            yield 0, _flipped(pseudonym[:6] + guid[6:10] + pseudonym[6:])


def macs_in(text: str) -> Iterator[str]:
    """The digits of each MAC that a text shows, by its form or by its label."""
    for match in _PLAINLY_ONE.finditer(text):
        yield _mac_in(_digits(match[0]))
    for match in _UNPADDED.finditer(text):
        yield _padded(match[0])
    for match in _ONE_IF_LABELLED.finditer(text):
        before, digits = line_before(text, match.start()), _digits(match[1])
        if _LABEL.search(before):
            yield _mac_in(_flipped(digits) if _BACKWARDS.search(before) else digits)


def _mac_in(digits: str) -> str:
    """The MAC inside a longer identifier."""
    # A GUID is a MAC with two bytes in its middle; a WWN and a OneFS GUID have one at an end.
    if len(digits) != 16:
        return digits[:12]
    return digits[4:] if digits[:3] in ("100", "200") else digits[:6] + digits[10:]


def _free_blocks(maker: str, taken: set[str]) -> Iterator[str]:
    return (block for number in _BLOCKS if (block := f"{maker}{number:04x}") not in taken)


def _respelt(text: str, places: list[int], pseudonym: str) -> Span:
    start, end = places[0], places[-1] + 1
    digits = iter(pseudonym.upper() if text[start:end].isupper() else pseudonym)
    return Span(start, end, _DIGIT.sub(lambda _: next(digits), text[start:end]))


def _digits(text: str) -> str:
    return _NO_DIGIT.sub("", text.lower())


def _padded(mac: str) -> str:
    return "".join(byte.zfill(2) for byte in mac.lower().split(":"))


def _flipped(digits: str) -> str:
    return bytes.fromhex(digits)[::-1].hex()


def _colons(digits: str) -> str:
    return bytes.fromhex(digits).hex(":")
