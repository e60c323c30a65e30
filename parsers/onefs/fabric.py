"""`isi_dump_fabric`. Its format is not published, so only what fits any layout is read."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem
from sitesweep.parsers.failures import failure_in
from sitesweep.parsers.network import mac_address
from sitesweep.parsers.onefs.facts import FabricMention
from sitesweep.parsers.onefs.fields import address
from sitesweep.parsers.text import numbered

_TOKEN = re.compile(r"[\w.:-]+")
_NAME = re.compile(r"(?=.*[0-9-])[A-Za-z][A-Za-z0-9.-]{1,80}")
_LABEL = re.compile(r"[A-Za-z_]{3,20}:")
_NETWORKS = ("int-a", "int-b")


def mentions(text: str) -> Iterator[FabricMention | Problem]:
    found: dict[str, FabricMention] = {}
    for number, line in numbered(text):
        for token in _TOKEN.findall(line):
            for mention in _recognised(token.strip(".:-"), number):
                found.setdefault(mention.text, mention)
    if all(m.kind != "mac" for m in found.values()) and (failure := failure_in(text)):
        yield failure
    else:
        yield from found.values()


def _recognised(token: str, line: int) -> Iterator[FabricMention]:
    label = _LABEL.match(token)
    for text in (token, token[label.end() :]) if label else (token,):
        # Twelve bare digits are more likely a counter than a MAC.
        if not text.isdigit() and (mac := mac_address(text)):
            yield FabricMention(kind="mac", text=mac, line=line)
            return
        if ip := address(text):
            yield FabricMention(kind="address", text=ip, line=line)
            return
    for word in token.split(":"):
        if _NAME.fullmatch(word) and word.lower() not in _NETWORKS:
            yield FabricMention(kind="word", text=word, line=line)
