"""What an OS10 switch is, and which release it runs."""

from collections.abc import Iterator

from sitesweep.parsers.network import Chassis, Nos
from sitesweep.parsers.stated import chassis, stated


def version(text: str) -> Iterator[Nos | Chassis]:
    return _identity("os10/show_version.textfsm", text)


def inventory(text: str) -> Iterator[Nos | Chassis]:
    return _identity("os10/show_inventory.textfsm", text)


def system_mac(text: str) -> Iterator[Chassis]:
    return chassis(mac=stated("os10/show_system.textfsm", text).get("MAC"))


def _identity(template: str, text: str) -> Iterator[Nos | Chassis]:
    said = stated(template, text)
    # OS9 has a System Type and a starred row too.
    if release := said.get("VERSION"):
        yield Nos(line=release.line, product="OS10", version=release.text)
        yield from chassis(model=said.get("MODEL"), serial=said.get("TAG"))
