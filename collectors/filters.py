"""Output that is only a part of a command's: after `| grep` or `| head`, or from a container."""

import re
from collections.abc import Iterator
from itertools import islice

from sitesweep.parsers.fact import Fact, NoneFound, Problem, Trouble
from sitesweep.parsers.output import Parsed
from sitesweep.parsers.text import clean

WORD = r"""(?>'[^']*+'|"(?>\\.|[^"\\])*+"|\\.|[^\s|;&<>'"\\])++"""
"""One word of a shell line, with its quotes."""

# Only filters that pass whole lines, in their order. `grep -o`, `awk` and `sort` do not.
_REWRITING = r"-[A-Za-z]*[bcHLlnoq]|--(?:only|count|line-n|files|quiet|byte)"
_FILTER = (
    rf"[ef]?grep(?: (?!{_REWRITING}){WORD})+"
    r"|(?:head|tail)(?: (?:-n ?|--lines[ =])?[+-]?\d+| -f)*"
    r"""|sed -n ['"]?(?:\d+|/[^/]*/)(?:,(?:\d+|\$|/[^/]*/))?p['"]?"""
    rf"|(?:i|in|inc\w*|e|ex|exc\w*|b|beg\w*|find|sec\w*)(?: {WORD})+"
)
_FILTERS = re.compile(rf"(?:\| ?(?:{_FILTER}) ?)+")
_MOST_OWN_PIPES = 2
_LABEL = re.compile(r"\s*([^:=\n]{1,40}[:=](?=\s|$)|\S*)")


def unfiltered(line: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a line into a command and its filters. A command may hold `| json`."""
    for pipe in islice(re.finditer(r"\|", line), _MOST_OWN_PIPES):
        if _FILTERS.fullmatch(line, pipe.start()):
            yield line[: pipe.start()].rstrip(), line[pipe.start() :]


def as_partial(parsed: Parsed, reason: str) -> Parsed:
    """What was parsed, with no claim that anything is absent or that a list is whole."""
    facts = tuple(fact for fact in parsed.facts if not isinstance(fact, NoneFound))
    # An error says more than the filter does. Text that is not recognised is the filter's doing.
    errors = [p for p in parsed.problems if p.kind not in (Trouble.UNRECOGNISED, Trouble.CUT_SHORT)]
    others = [problem for problem in parsed.problems if problem not in errors[:1]]
    problems = (*errors[:1], Problem(reason, Trouble.CUT_SHORT), *others)
    return Parsed(facts, problems, parsed.from_stderr)


def as_filtered(parsed: Parsed, output: bytes, filters: str) -> Parsed:
    """What was parsed from filtered output, without the facts that may mix two records."""
    if not re.fullmatch(r"(?:\| ?(?:head|tail)[^|]*)+", filters):
        parsed = Parsed(_unmixed(parsed.facts, output), parsed.problems, parsed.from_stderr)
    return as_partial(parsed, "the output was filtered, so it is partial; ask for all of it")


def _unmixed(facts: tuple[Fact, ...], output: bytes) -> tuple[Fact, ...]:
    """Drop the facts that take a field from a kind of line of which some belong to no fact.

    `grep -E 'Mellanox|LnkSta'` leaves other devices' `LnkSta` lines under a card's heading.
    """
    labels = [match[1] for match in map(_LABEL.match, clean(output).split("\n")) if match]
    cited = {line for fact in facts for line in (fact.line, *(fact.lines or {}).values())}
    stray = {label for number, label in enumerate(labels, 1) if number not in cited}

    def is_repeated(line: int) -> bool:
        """Whether a neighbouring line is the same field, of a record that has lost its heading."""
        beside = [n for n in (line - 1, line + 1) if 0 < n <= len(labels) and n not in cited]
        label = labels[line - 1]
        return label.endswith((":", "=")) and any(labels[n - 1] == label for n in beside)

    def may_be_mixed(fact: Fact) -> bool:
        elsewhere = set((fact.lines or {}).values()) - {fact.line}
        return is_repeated(fact.line) or any(labels[line - 1] in stray for line in elsewhere)

    return tuple(fact for fact in facts if not may_be_mixed(fact))
