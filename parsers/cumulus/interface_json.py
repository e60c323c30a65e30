"""Read `nv show interface -o json`, whose keys move between releases."""

from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, Field

from sitesweep.parsers.cumulus.ports import is_port
from sitesweep.parsers.fact import Problem
from sitesweep.parsers.facts.links import fec_mode
from sitesweep.parsers.facts.network import (
    Neighbour,
    SwitchPort,
    link_is_up,
    mac_address,
    speed_mbps,
    whole_number,
)
from sitesweep.parsers.json_text import Json, Lenient, from_json
from sitesweep.parsers.lldp import neighbour


class _NvueLink(Lenient):
    state: str | dict[str, object] | None = Field(
        None, validation_alias=AliasChoices("oper-status", "state")
    )
    speed: str | None = None
    admin: str | None = Field(None, validation_alias="admin-status")
    fec: str | None = None
    mtu: str | None = None
    mac: str | None = Field(None, validation_alias=AliasChoices("mac-address", "mac"))
    flaps: str | None = Field(None, validation_alias=AliasPath("stats", "carrier-transitions"))
    errors_in: str | None = Field(None, validation_alias=AliasPath("stats", "in-errors"))
    errors_out: str | None = Field(None, validation_alias=AliasPath("stats", "out-errors"))


@from_json
def interfaces(root: Json) -> Iterator[SwitchPort | Neighbour | Problem]:
    """Read ports, bonds and neighbours. Never NoneFound: some releases leave LLDP out."""
    bonds = {
        member: name
        for name, interface in root.members()
        for member, _ in interface.at("bond", "member").members()
    }
    for name, interface in root.members():
        if interface["link"] and is_port(name, interface["type"].text):
            yield _port(name, interface, bonds.get(name) or interface["parent"].text)
            for key, heard in interface.at("lldp", "neighbor").members():
                yield _neighbour(name, key, heard)


def _port(name: str, interface: Json, bond: str | None) -> SwitchPort | Problem:
    link = interface["link"].read(_NvueLink)
    if isinstance(link, Problem):
        return link
    state = next(iter(link.state), None) if isinstance(link.state, dict) else link.state
    errors = [n for n in map(whole_number, (link.errors_in, link.errors_out)) if n is not None]
    # From about 5.16 the count stands beside the link, and the error counters are gone.
    beside = interface.at("counters", "link", "carrier-transitions")
    flaps = link.flaps or beside.text
    given, stats = interface["link"], interface.at("link", "stats")
    places = {
        "up": given["oper-status"] or given["state"],
        "speed_mbps": given["speed"],
        "mtu": given["mtu"],
        "fec": given["fec"],
        "flaps": stats["carrier-transitions"] if link.flaps else beside,
        "errors": stats["in-errors" if whole_number(link.errors_in) else "out-errors"],
    }
    return SwitchPort(
        line=interface.line,
        lines={field: place.line for field, place in places.items() if place.value is not None},
        name=name,
        up=link_is_up(state),
        management=name.startswith("eth"),
        speed_mbps=speed_mbps(link.speed),
        mtu=whole_number(link.mtu),
        mac=mac_address(link.mac),
        bond=bond,
        flaps=whole_number(flaps),
        errors=sum(errors) if errors else None,
        fec=fec_mode(link.fec),
        disabled=link.admin == "down" or None,
    )


def _neighbour(port: str, key: str, heard: Json) -> Neighbour:
    chassis, capability = heard["chassis"], heard.at("chassis", "capability")
    bridge = capability["is-bridge"].value not in (None, False, "off", "disabled")
    return neighbour(
        heard.line,
        port,
        # The brief view has only the key, which is a MAC where the neighbour has no name.
        name=chassis["system-name"].text or (None if chassis or mac_address(key) else key),
        chassis_id=chassis["chassis-id"].text or key,
        port_id=heard.at("port", "name").text,
        port_description=heard.at("port", "description").text,
        description=chassis["system-description"].text,
        description_line=chassis["system-description"].line,
        address=chassis["management-address-ipv4"].text or chassis["management-address-ipv6"].text,
        is_switch=bridge if capability.value else None,
    )
