"""What LLDP tells of devices that we did not read: second-hand values, and strangers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sitesweep.collectors.platforms import described
from sitesweep.parsers.facts.network import Neighbour
from sitesweep.site.directory import Directory
from sitesweep.site.model import Discovered, Site
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known, Unread


def learn_from_neighbours(site: Site, directory: Directory) -> None:
    strangers: dict[str, Discovered] = {}
    told: set[Switch] = set()
    for where, heard in sorted(_all_heard(site), key=lambda each: each[1].sweeps_ago):
        neighbour = heard.value
        end = directory.of_neighbour(neighbour)
        if end and isinstance(end.device, Switch):
            _fill_second_hand(end.device, heard, where)
            if end.device not in told and _update_old_version(end.device, heard, where):
                told.add(end.device)
        elif end is None and (name := neighbour.name or neighbour.address):
            platform, _ = described(neighbour.description)
            strangers.setdefault(
                neighbour.address or neighbour.chassis_mac or name,
                Discovered(
                    name=name,
                    address=neighbour.address,
                    platform=platform.name if platform else None,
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
        for own in server.card_ports:
            yield from ((f"{server.name} {own.name}", heard) for heard in own.neighbours)


def _fill_second_hand(switch: Switch, heard: Known[Neighbour], where: str) -> None:
    if not (isinstance(switch.version, Unread) or isinstance(switch.model, Unread)):
        return
    _, said = described(heard.value.description)
    second_hand = partial(_second_hand, heard=heard, where=where)
    if said.product and said.version and isinstance(switch.version, Unread):
        switch.product, switch.version = second_hand(said.product), second_hand(said.version)
        switch.second_hand = True
    if said.model and isinstance(switch.model, Unread):
        switch.model = second_hand(said.model)


def _update_old_version(switch: Switch, heard: Known[Neighbour], where: str) -> bool:
    """Update a switch's version from a later sweep's LLDP. False if that has no version."""
    own = switch.version
    if not isinstance(own, Known) or own.sweeps_ago <= heard.sweeps_ago:
        return True
    _, said = described(heard.value.description)
    if not (said.product and said.version):
        return False
    # One side may add a build number.
    numbers = (map(int, re.findall(r"\d{1,18}", text)) for text in (own.value, said.version))
    if any(was != now for was, now in zip(*numbers, strict=False)):
        switch.product = _second_hand(said.product, heard, where)
        switch.version = replace(_second_hand(said.version, heard, where), others=(own,))
    return True


def _second_hand(text: str, heard: Known[Neighbour], where: str) -> Known[str]:
    source = f"LLDP on {where}"
    return Known(text, Basis.NEIGHBOUR, heard.evidence, source, sweeps_ago=heard.sweeps_ago)
