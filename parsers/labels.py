"""Output made of `label: value` lines, where each value keeps its line."""

from collections.abc import Iterator

from sitesweep.parsers.templates import records

_NO_VALUE = frozenset({"", "--", "n/a", "na", "[n/a]", "none", "unknown", "unknown!"})


class Block:
    """The labelled lines of one record. Where a label repeats, the first stands."""

    __slots__ = ("_found", "heading", "line")

    def __init__(self, line: int = 1, heading: str = "") -> None:
        self.line, self.heading = line, heading
        self._found: dict[str, tuple[int, str]] = {}

    def add(self, line: int, label: str, value: str) -> None:
        self._found.setdefault(label, (line, value))

    def __contains__(self, label: str) -> bool:
        return label in self._found

    def __getitem__(self, label: str) -> str | None:
        """None for a label that is missing, empty or says that it has no value."""
        value = self._found[label][1] if label in self._found else ""
        return None if value.lower() in _NO_VALUE else value

    def line_of(self, *labels: str) -> int:
        """The line of the first of these labels that is there."""
        return next((self._found[label][0] for label in labels if label in self._found), self.line)

    def lines(self, **labels: str) -> dict[str, int]:
        """A Fact's `lines`, from the label of each of its fields."""
        return {field: self._found[label][0] for field, label in labels.items() if label in self}


def one_block(template: str, text: str) -> Block:
    """`template` records LABEL and VALUE."""
    block = Block()
    for line, row in records(template, text):
        block.add(line, row["LABEL"], row["VALUE"].strip())
    return block


def blocks(template: str, text: str) -> Iterator[Block]:
    """`template` also records each HEADING. Lines before the first form a block without one."""
    block: Block | None = None
    for line, row in records(template, text):
        if row["HEADING"]:
            if block:
                yield block
            block = Block(line, row["HEADING"].strip())
        if row["LABEL"]:
            block = block or Block(line)
            block.add(line, row["LABEL"], row["VALUE"].strip())
    if block:
        yield block
