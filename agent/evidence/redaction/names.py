"""Names and their pseudonyms, which are as long as they are, so that tables keep their shape."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import count, groupby
from string import ascii_lowercase, digits

from sitesweep.evidence.redaction.key import RedactionKey
from sitesweep.evidence.redaction.spans import Span
from sitesweep.evidence.redaction.spellings import other_spellings, without_accents

LONGEST_NAME = 300
_SHORTEST_IN_ANY_WORD = 8
_SHORTEST_WITH_A_DIGIT = 5
_SHORTEST_WORD = 4
_DEEPEST_SHARING = 60
_BEFORE = r"(?:(?<![a-z{0}])|(?<=\\[nrt])|(?<=%[0-9a-f]{{2}})|(?<=\\u[0-9a-f]{{4}}))"
_JOINT = r"[ \t_.+-]{0,3}"
_SUFFIX = re.compile(r"[-_.]?(?:[0-9]{1,3}|idrac|bmc|dpu|mgmt|oob)")


class NameKind(Enum):
    """What a name belongs to. The value is the prefix of its pseudonyms."""

    HOST = "anon"
    USER = "acct"
    DOMAIN = "zone"
    WORD = "term"
    SERIAL = "sn"


class Names:
    def __init__(self, key: RedactionKey) -> None:
        self._key = key
        self.table = key.names
        self._found: dict[str, NameKind] = {}
        self._numbers = dict.fromkeys(NameKind, 0)
        self._taken = set(self.table.values())
        self._patterns: list[re.Pattern[str]] = []
        self._name_of: dict[str, str] = {}
        """The name that each spelling stands for."""
        self._phrases: dict[re.Pattern[str], str] = {}
        """Each --word of several words, however they are joined."""

    def __contains__(self, name: str) -> bool:
        return name in self._found or name in self.table

    def add(self, name: str, kind: NameKind) -> None:
        name = name.lower()
        if len(name) > LONGEST_NAME:
            self.add(name[: len(name) // 2], kind)
            self.add(name[len(name) // 2 :], kind)
            return
        self._found.setdefault(name, kind)
        # As a file name spells it.
        self._found.setdefault(re.sub(r"\s+", "_", name), kind)
        if kind is NameKind.WORD and name not in self._key.words:
            self._key.words.append(name)

    def add_everyday(self, name: str) -> None:
        if name not in self:
            self.add(name, NameKind.HOST)
            self._key.everyday.append(name)

    def settle(self) -> None:
        words = set(self._key.words)
        everyday = {name for name in self._key.everyday if name in self} - words
        names = sorted({*self._found, *self.table} - everyday)
        self._name_of = {other: name for name in names[::-1] for other in other_spellings(name)}
        self._name_of |= {name: name for name in (*names, *everyday)}
        spelt_words = {other: word for word in sorted(words) for other in other_spellings(word)}
        self._patterns = list(_patterns(self._name_of.keys() - everyday, {*words, *spelt_words}))
        self._phrases = {
            re.compile(_JOINT.join(map(re.escape, spelling.split()))): word
            for spelling, word in spelt_words.items()
            if spelling.split()[1:] and len(spelling) >= _SHORTEST_WORD and word in self
        }
        if everyday:
            self._patterns.append(_where_a_name(everyday))
        for name in sorted(self._found.keys() - self.table.keys(), key=lambda n: (len(n), n)):
            self.table[name] = next(filter(self._is_free, self._candidates(name)))
            self._taken.add(self.table[name])

    def spans(self, text: str) -> Iterator[Span]:
        for start, end, name in self.matches(text):
            yield Span(start, end, _cased(self.table[name], text[start:end]))

    def matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each name starts and ends. A name as it is written comes before one like it."""
        lowered = text.lower()
        if len(lowered) != len(text):
            lowered = "".join(letter.lower()[0] for letter in text)
        yield from self._matches(lowered)
        if not text.isascii():
            view = without_accents(text)
            for start, end, name in self._matches(view.text):
                yield *view.source_span(start, end), name

    def _matches(self, lowered: str) -> Iterator[tuple[int, int, str]]:
        for pattern in self._patterns:
            yield from ((*m.span(1), self._name_of[m[1]]) for m in pattern.finditer(lowered))
        for pattern, word in self._phrases.items():
            yield from ((*match.span(), word) for match in pattern.finditer(lowered))

    def _is_free(self, pseudonym: str) -> bool:
        return pseudonym not in self._taken and not any(self.matches(pseudonym))

    def _candidates(self, name: str) -> Iterator[str]:
        """Possible pseudonyms for a name, the best first."""
        # A name that begins with another keeps that relation: a cluster's nodes, a cut name.
        kind = self._found[name]
        stem = next((name[:n] for n in range(len(name) - 1, 2, -1) if name[:n] in self.table), "")
        if stem and kind is not NameKind.DOMAIN:
            rest = name[len(stem) :]
            if _SUFFIX.fullmatch(rest):
                yield self.table[stem] + rest
            joint = rest[0] if rest[0] in "-_." and rest[1:] else ""
            for filler in _short(len(rest) - len(joint)):
                yield self.table[stem] + joint + filler
        for _ in range(100):
            self._numbers[kind] += 1
            if len(long := f"{kind.value}{self._numbers[kind]}") > len(name):
                break
            yield _filled(long, name, kind)
        yield from ("z" + filler for filler in _short(len(name) - 1))
        yield from (f"{letter}{number}" for number in count(100) for letter in "zqx")


def _short(length: int) -> Iterator[str]:
    if length > 0:
        numbers = (str(number).zfill(length) for number in range(1, min(10**length, 100_000)))
        yield from numbers
        yield from (a + b.zfill(length - 1) for a in ascii_lowercase for b in digits if length > 1)


def _filled(start: str, name: str, kind: NameKind) -> str:
    ending = (
        ".test" if kind is NameKind.DOMAIN and "." in name and len(name) > len(start) + 4 else ""
    )
    return start.ljust(len(name) - len(ending), "x") + ending


def _cased(pseudonym: str, original: str) -> str:
    if original.isupper():
        return pseudonym.upper()
    return pseudonym.capitalize() if original[:1].isupper() else pseudonym


def _patterns(names: set[str], words: set[str]) -> Iterator[re.Pattern[str]]:
    """Patterns that find the names. A short name must stand alone, as other words may hold it."""
    groups: dict[tuple[str, str], list[str]] = {}
    for name in sorted(names):
        shortest = _SHORTEST_IN_ANY_WORD if name.isalpha() else _SHORTEST_WITH_A_DIGIT
        if len(name) >= (_SHORTEST_WORD if name in words else shortest) and not name.isdigit():
            edges = "", ""
        elif name.isalpha() and not re.fullmatch("[a-f]+", name):
            edges = _BEFORE.format(""), "(?![a-z])"
        else:
            edges = _BEFORE.format("0-9"), "(?![a-z0-9])"
        groups.setdefault(edges, []).append(name)
    for (before, after), group in groups.items():
        yield re.compile(f"{before}({_tree(group)}){after}")


def _where_a_name(names: set[str]) -> re.Pattern[str]:
    """A pattern for these names after a label or `@`, alone on a line, or as a node's prefix."""
    before = r"(?:name\\?\"?[ \t]*+[:= ][ \t]*+\\?\"?|@|^(?=[\w.]+$|\w+-[0-9]+:))"
    return re.compile(rf"{before}({_tree(sorted(names))})(?!\w|-\D| \w)", re.MULTILINE)


def _tree(names: list[str], depth: int = 0) -> str:
    """One pattern for sorted names. Shared prefixes keep it quick for thousands of names."""
    if len(names) == 1 or depth == _DEEPEST_SHARING:
        return f"(?:{'|'.join(map(re.escape, reversed(names)))})"
    branches = [
        re.escape(first) + _tree([name[1:] for name in group], depth + 1)
        for first, group in groupby(filter(None, names), key=lambda name: name[0])
    ]
    return f"(?:{'|'.join(branches)}){'' if names[0] else '?'}"
