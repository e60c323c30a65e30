"""What an EOS switch is, and which release it runs."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem
from sitesweep.parsers.json_text import read_json
from sitesweep.parsers.network import Chassis, Hostname, Nos
from sitesweep.parsers.stated import Stated, chassis, stated

_KEYS = {
    "VERSION": "version",
    "MODEL": "modelName",
    "SERIAL": "serialNumber",
    "MAC": "systemMacAddress",
}


def version(text: str) -> Iterator[Nos | Chassis]:
    return _identity(stated("eos/show_version.textfsm", text))


def version_json(text: str) -> Iterator[Nos | Chassis | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield root
    elif root["modelName"]:
        parts = {name: root[key] for name, key in _KEYS.items()}
        yield from _identity({name: Stated(p.line, p.text) for name, p in parts.items() if p.text})


def hostname(text: str) -> Iterator[Hostname | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield root
    elif name := root["hostname"].text:
        yield Hostname(line=root["hostname"].line, name=name)


def _identity(said: dict[str, Stated]) -> Iterator[Nos | Chassis]:
    if release := said.get("VERSION"):
        # An engineering build adds its number: 4.31.6M-39953990.4316M.
        yield Nos(line=release.line, product="EOS", version=re.split(r"[- ]", release.text)[0])
        yield from chassis(model=said.get("MODEL"), serial=said.get("SERIAL"), mac=said.get("MAC"))
