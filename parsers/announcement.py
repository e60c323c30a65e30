"""One LLDP announcement as a Neighbour, whichever tool printed it."""

from sitesweep.parsers.network import Neighbour, mac_address
from sitesweep.parsers.stated import meant


def neighbour(
    line: int,
    port: str,
    *,
    name: str | None = None,
    chassis_id: str | None = None,
    port_id: str | None = None,
    port_description: str | None = None,
    description: str | None = None,
    address: str | None = None,
    is_switch: bool | None = None,
    description_line: int | None = None,
) -> Neighbour:
    port_id, port_description = meant(port_id), meant(port_description)
    description = meant(" ".join((description or "").split()))
    if port_mac := mac_address(port_id):
        # lldpd on a host sends the MAC as the id, and the interface's name as the description.
        port_id = port_description if " " not in (port_description or "") else None
    return Neighbour(
        line=line,
        lines={"description": description_line} if description and description_line else None,
        port=port,
        name=meant(name),
        chassis_mac=mac_address(chassis_id),
        remote_port=port_id,
        port_mac=port_mac,
        port_description=port_description,
        description=description,
        address=meant(address),
        is_switch=is_switch,
    )
