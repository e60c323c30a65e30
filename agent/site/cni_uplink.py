"""Which NIC a cluster's primary CNI uses. An answer of None says that we cannot tell."""

import re
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network

from sitesweep.parsers.facts.kubernetes import CALICO
from sitesweep.site.card import CardPort
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.selection import any_of
from sitesweep.site.value import Absent, Known, value_of

# The customer's pattern is never run as a regular expression, which could take for ever.
_PLAIN_PATTERN = re.compile(r"\^?([\w-]+)(\.\*|\*)?(\$)?")


def is_uplink(cluster: Kubernetes, node: KubeNode, port: CardPort) -> bool | None:
    """Whether the primary CNI carries the node's pod traffic over this port."""
    held = [address.partition("/")[0] for address in port.addresses]
    setting = cluster.cni_uplink
    calico = value_of(cluster.cni) == CALICO
    if calico and node.listed.calico_addresses:
        return _holds_any(port, held, node.listed.calico_addresses)
    if isinstance(setting, Absent):
        # Calico's default is the first interface that it finds; Cilium's has the node's address.
        return None if calico else _holds_any(port, held, node.listed.addresses)
    if not isinstance(setting, Known):
        return None
    if calico:
        return _calico_takes(setting.value, node, port, held)
    return any(_cilium_takes(setting.value.split(), name) for name in (port.name, port.master))


def names_as_uplink(cluster: Kubernetes, interface: str) -> bool:
    """Whether the CNI's own settings name this interface, whatever the host has."""
    setting = value_of(cluster.cni_uplink) or ""
    if value_of(cluster.cni) != CALICO:
        return _cilium_takes(setting.split(), interface)
    how, _, listed = setting.partition("=")
    return how == "interface" and _listed(listed, [interface]) is True


def _holds_any(port: CardPort, held: list[str], wanted: tuple[str, ...]) -> bool | None:
    if set(held) & set(wanted):
        return True
    return None if port.master or not wanted else False


def _cilium_takes(devices: list[str], name: str | None) -> bool:
    """Whether Cilium's `devices` take an interface. The first match decides; `!` excludes."""
    for device in devices if name else ():
        pattern = device.removeprefix("!")
        if name == pattern or (pattern.endswith("+") and (name or "").startswith(pattern[:-1])):
            return not device.startswith("!")
    return False


def _calico_takes(method: str, node: KubeNode, port: CardPort, held: list[str]) -> bool | None:
    how, _, listed = method.partition("=")
    if how == "kubernetes-internal-ip":
        return _holds_any(port, held, node.listed.addresses)
    if how == "interface":
        return _listed(listed, [name for name in (port.name, port.master) if name])
    if how == "cidr" and not port.master:
        try:
            subnets = [ip_network(each.strip(), strict=False) for each in listed.split(",")]
            return any(ip_address(address) in subnet for address in held for subnet in subnets)
        except ValueError:
            return None
    return None


def _listed(patterns: str, names: list[str]) -> bool | None:
    each = re.split(r"[,|]", patterns)
    return any_of(_matches(pattern.strip(), name) for pattern in each for name in names)


def _matches(pattern: str, name: str) -> bool | None:
    plain = _PLAIN_PATTERN.fullmatch(pattern)
    if not plain:
        return None
    exact = plain[3] and not plain[2]
    return fnmatchcase(name, plain[1] if exact else f"{plain[1]}*")
