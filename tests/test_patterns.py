import re

from tests.support.needs import ROOT


def test_a_possessive_group_is_atomic():
    """Debian 12's Python, 3.11.2, matches `(?:...)++` wrongly (CPython issue 106052)."""
    sources = [p for top in ("agent", "collectors", "parsers") for p in ROOT.glob(f"{top}/**/*.py")]
    lines = [line for source in sources for line in source.read_text("utf-8").splitlines()]
    possessive = {line: len(re.findall(r"\)[*+?]\+", line)) for line in lines}
    assert any(possessive.values())
    assert [line for line, groups in possessive.items() if groups > line.count("(?>")] == []
