"""What an OS9 switch is, and which release it runs."""

from collections.abc import Iterator

from sitesweep.parsers.network import Chassis, Nos
from sitesweep.parsers.stated import chassis, stated


def identity(text: str) -> Iterator[Nos | Chassis]:
    said = stated("os9/identity.textfsm", text)
    if release := said.get("VERSION"):
        yield Nos(line=release.line, product="OS9", version=release.text)
        yield from chassis(model=said.get("MODEL"), serial=said.get("TAG") or said.get("SERIAL"))


def system_mac(text: str) -> Iterator[Chassis]:
    return chassis(mac=stated("os9/identity.textfsm", text).get("MAC"))
