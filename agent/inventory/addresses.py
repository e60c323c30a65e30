"""Hosts, ports, users and jump chains: strict, since each ends up in a login."""

import ipaddress
import re
from typing import NamedTuple

from sitesweep.inventory.endpoint import LOCAL

MOST_JUMPS = 8

_HOST_NAME = re.compile(r"(?=.{1,254}$)(?:\w[\w-]{0,62}\.)*\w[\w-]{0,62}\.?", re.ASCII)
_USER = re.compile(r"\w[\w.@\\-]{0,127}\$?", re.ASCII)
_BRACKETED = re.compile(r"\[([^\]]*)\](?::(.*))?")


class Address(NamedTuple):
    user: str | None
    host: str
    port: int | None

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        login = f"{self.user}@" if self.user else ""
        return f"{login}{host}:{self.port}" if self.port else login + host


def address(text: str, what: str = "host") -> Address:
    """Parse `[user@]host[:port]`."""
    login, _, place = text.removeprefix("ssh://").rpartition("@")
    if ":" in login:
        raise ValueError(f"the {what} seems to hold a password; use the credential column")
    number: str | None = None
    if bracketed := _BRACKETED.fullmatch(place):
        place, number = bracketed.groups()
    elif place.count(":") == 1 and "://" not in place:
        place, number = place.split(":")
    name = _host(place, what)
    return Address(user(login) if login else None, name, None if number is None else port(number))


def port(text: str) -> int:
    """Parse a port number. A spreadsheet may write 22 as `22.0` or `22,0`."""
    whole = re.fullmatch(r"([0-9]{1,5})(?:[.,]0{1,2})?", text)
    if not whole or not 0 < int(whole[1]) < 65536:
        raise ValueError(f"port '{text[:60]}' must be a whole number from 1 to 65535")
    return int(whole[1])


def user(text: str) -> str:
    if ":" in text or "/" in text:
        raise ValueError("the user seems to hold a password too; give the account's name alone")
    if not _USER.fullmatch(text):
        raise ValueError(
            f"user '{text[:60]}' must start with a letter (A to Z) or digit, "
            "and hold only those and . _ - @ \\"
        )
    return text


def jump_hosts(chain: str | None) -> list[Address]:
    """Parse a jump chain, first hop first. `none` has no hop."""
    if not chain or chain.casefold() == "none":
        return []
    return [address(hop.strip(), "jump host") for hop in chain.split(",")]


def jump(text: str) -> str:
    hops = jump_hosts(text)
    if len(hops) > MOST_JUMPS:
        raise ValueError(f"the jump chain is longer than the limit of {MOST_JUMPS} hosts")
    return ",".join(map(str, hops)) or "none"


def is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return re.fullmatch(r"[^%]+(?:%[\w.-]+)?", text, re.ASCII) is not None


def _host(text: str, what: str) -> str:
    if is_ip_address(text):
        return text
    shown = f"{what} '{text[:60]}'"
    if re.fullmatch(r"[0-9a-fA-F.:]+/[0-9]+", text):
        raise ValueError(f"{shown} is a subnet; list each device, or a range: 192.0.2.[1-9]")
    # The resolver would take 10.1 or 010.0.0.1 for some other address.
    if re.fullmatch(r"[0-9][0-9.,-]*|0[xX][0-9a-fA-FxX.]+", text):
        raise ValueError(f"{shown} is not an IP address like 192.0.2.1, or 192.0.2.[1-9] for many")
    if not _HOST_NAME.fullmatch(text):
        raise ValueError(
            f"{shown} is neither an IP address nor a name of letters, digits, dots and dashes "
            "that starts with a letter or digit"
        )
    return LOCAL if text.casefold() == LOCAL else text
