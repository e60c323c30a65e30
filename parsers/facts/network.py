"""Facts that every switch platform, and a host's LLDP agent, yield alike."""

import re

from sitesweep.parsers.fact import Counted, Fact, Key, OrNone, Serial, Volatile, VolatileFact
from sitesweep.parsers.facts.links import Fec

# Products that a Nos may name.
CUMULUS, NVOS = "Cumulus Linux", "NVOS"
SONIC, ENTERPRISE_SONIC = "SONiC", "Enterprise SONiC"

_MAC = re.compile(
    r"(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}|(?:[0-9a-f]{4}\.){2}[0-9a-f]{4}|[0-9a-f]{12}", re.I
)
_SPEED = re.compile(r"(\d{1,7}(?:\.\d{1,3})?) ?(?:([MGT])(?:b|bE|bit|bps|b/s)?)?", re.I | re.ASCII)
_MBPS = {"M": 1, "G": 1000, "T": 1_000_000}


def speed_mbps(text: str | None) -> int | None:
    """`400G`, `10000 Mbit` or a bare number of Mb/s. None for 0, `auto` and the like."""
    match = _SPEED.fullmatch(text or "")
    return (round(float(match[1]) * _MBPS[(match[2] or "M").upper()]) or None) if match else None


def whole_number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"[0-9]{1,20}", text) else None


def link_is_up(state: str | None) -> bool | None:
    return {"up": True, "down": False}.get((state or "").lower())


def mac_address(text: str | None) -> str | None:
    """Any spelling of a MAC as aa:bb:cc:dd:ee:ff; None for other text."""
    if not text or not _MAC.fullmatch(text := text.strip()):
        return None
    return bytes.fromhex(re.sub(r"[:.-]", "", text)).hex(":")


def short_name(name: str) -> str:
    """A host name without its domain, in lower case. An IP address stays whole."""
    name = name.casefold()
    return name if name.replace(".", "").isdigit() else name.partition(".")[0]


class Hostname(Fact):
    name: str


class Nos(Fact):
    """A switch's operating system."""

    product: str
    """`Cumulus Linux`, `NVOS`, `OS10`, `OS9`, `EOS`, `SONiC` or `Enterprise SONiC`."""
    version: str
    """As text, since community SONiC's versions are branch names."""


class Chassis(Fact):
    """What a box is. A command may give any part of it."""

    model: str | None = None
    serial: Serial[str | None] = None
    """The service tag, where Dell gives one."""
    mac: Serial[str | None] = None
    part_number: str | None = None
    sku: str | None = None
    """SONiC's HwSKU, which names the model and its port layout."""


class SwitchPort(Fact):
    """A front-panel or management port. Bridges, VLANs, bonds and loopbacks are not ports."""

    named_by = ("name",)

    name: str
    """One spelling a platform, the same in its LLDP and MAC tables."""
    up: bool | None
    management: bool = False
    speed_mbps: int | None = None
    mtu: int | None = None
    mac: Serial[str | None] = None
    bond: OrNone[str | None] = None
    """The bond or port channel that it is a member of, as the MAC table names it."""
    flaps: Counted[int | None] = None
    """Carrier transitions since boot: a link that came up once counts one or two."""
    errors: Counted[int | None] = None
    fec: Fec | None = None
    disabled: OrNone[bool | None] = None
    """True where the administrator has shut it."""
    alias: str | None = None
    """SONiC's other name for it, which its other tables may use."""


class BondMember(Fact):
    """A port's bond, from a platform whose port table does not name bonds."""

    port: str
    bond: str


class Neighbour(Fact):
    """What the far end of a port says of itself over LLDP."""

    port: str
    name: str | None = None
    chassis_mac: Volatile[str | None] = None
    remote_port: str | None = None
    """Its port's id; where that is a MAC, its port's description if that is one word."""
    port_mac: Volatile[str | None] = None
    port_description: Volatile[str | None] = None
    description: Volatile[str | None] = None
    address: Volatile[str | None] = None
    is_switch: Volatile[bool | None] = None
    """It announces the bridge capability as enabled. Linux hosts with a bridge do too."""


class LearnedMac(VolatileFact):
    """A MAC that the switch has for a port or bond. Its own and tunnelled ones are left out."""

    named_by = ("port",)

    port: str
    mac: str
    vlan: int | None = None
    bridge: str | None = None


class Optic(Fact):
    """A transceiver or cable."""

    port: str | None = None
    """None where the command line names the port."""
    form: str | None = None
    vendor: str | None = None
    part_number: str | None = None
    serial: Serial[str | None] = None
    medium: str | None = None
    temperature_c: Volatile[float | None] = None


class Roce(Fact):
    enabled: bool
    mode: str | None = None


class Package(Fact):
    """An installed package, with its version as the package manager writes it."""

    name: Key[str]
    version: str


class Uptime(Fact):
    seconds: Volatile[float]
