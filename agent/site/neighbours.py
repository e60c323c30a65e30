"""What LLDP tells of devices that we did not read: second-hand values, and strangers."""

from collections.abc import Iterator

from sitesweep.parsers.descriptions import described
from sitesweep.parsers.network import Neighbour
from sitesweep.site.directory import Directory
from sitesweep.site.model import Discovered, Site
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known, Unread


def learn_from_neighbours(site: Site, directory: Directory) -> None:
    strangers: dict[str, Discovered] = {}
    for where, heard in _all_heard(site):
        neighbour = heard.value
        end = directory.of_neighbour(neighbour)
        if end and isinstance(end.device, Switch):
            _fill_second_hand(end.device, heard, where)
        elif end is None and (name := neighbour.name or neighbour.address):
            strangers.setdefault(
                neighbour.address or neighbour.chassis_mac or name,
                Discovered(
                    name=name,
                    address=neighbour.address,
                    platform=described(neighbour.description or "").platform,
                    description=neighbour.description,
                    seen_from=where,
                    evidence=heard.evidence,
                ),
            )
    site.discovered = list(strangers.values())


def _all_heard(site: Site) -> Iterator[tuple[str, Known[Neighbour]]]:
    for switch in site.switches:
        for port in switch.ports:
            yield from ((f"{switch.name} {port.name}", heard) for heard in port.neighbours)
    for server in site.servers:
        for card in server.cards:
            for own in card.ports:
                yield from ((f"{server.name} {own.name}", heard) for heard in own.neighbours)


def _fill_second_hand(switch: Switch, heard: Known[Neighbour], where: str) -> None:
    if not (isinstance(switch.version, Unread) or isinstance(switch.model, Unread)):
        return
    said = described(heard.value.description or "")

    def second_hand(text: str) -> Known[str]:
        return Known(text, Basis.NEIGHBOUR, heard.evidence, f"LLDP on {where}")

    if said.product and said.version and isinstance(switch.version, Unread):
        switch.product, switch.version = second_hand(said.product), second_hand(said.version)
        switch.second_hand = True
    if said.model and isinstance(switch.model, Unread):
        switch.model = second_hand(said.model)
