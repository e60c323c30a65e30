"""Which entries of several bundles are one device."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import combinations, groupby, islice
from operator import attrgetter

from sitesweep.collectors.capture import Origin
from sitesweep.collectors.platforms import AUTO, platform_named
from sitesweep.collectors.readings import Readings
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.reading import UNDATED, is_test
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.network import Chassis, Hostname
from sitesweep.parsers.facts.runs import NcclRun, RdmaRun
from sitesweep.parsers.facts.storage import ClusterName, ExternalInterface, Member, NodeFact

_ONEFS = "onefs"


class BundleDevice:
    """What one bundle has of one device."""

    def __init__(self, bundle: Bundle, endpoint: Endpoint) -> None:
        self.bundle = bundle
        self.endpoint = endpoint
        self.entries = bundle.entries[endpoint.name]
        self.records = bundle.records_of(endpoint.name)
        self.contact = bundle.contact(endpoint)
        self.at: datetime = max((e.at for e in self.entries if e.at), default=UNDATED)
        read = (record.at for record in self.records if record.at and record.successful)
        self.read_at: datetime = max(read, default=self.at)
        """Earlier than `at` where a resume read nothing."""
        supplied = bool(self.records) and all(r.origin is Origin.SUPPLIED for r in self.records)
        self.imported = supplied and endpoint.host == endpoint.name
        """It has only the name that its text gave it, and no inventory's."""

    @cached_property
    def readings(self) -> Readings:
        return self.bundle.visit(self.endpoint).readings

    @property
    def serials(self) -> set[str]:
        return {chassis.serial for chassis in self.readings.facts(Chassis) if chassis.serial}

    @cached_property
    def only_tests(self) -> bool:
        """Whether it is just the output of tests, such as an NCCL log."""
        return self.imported and all(is_test(r.platform, r.line) for r in self.records)

    @cached_property
    def aliases(self) -> set[str]:
        """What an inventory may call it: for a cluster, any of its names, nodes or addresses."""
        facts = self.readings.facts
        names = [self.endpoint.name, *(f.name for f in facts(Hostname))]
        for cluster in facts(ClusterName):
            names += [cluster.name, *(f"{cluster.name}-{m.number}" for m in facts(Member))]
        names += [fact.node or "" for fact in facts(NodeFact)]
        names += [member.address or "" for member in facts(Member)]
        names += [address for each in facts(ExternalInterface) for address in each.addresses]
        return {_short(name) for name in names if name}


@dataclass(slots=True)
class Match:
    endpoint: Endpoint
    position: int
    parts: list[BundleDevice] = field(default_factory=list)
    same_as: str | None = None
    """Another node's transcript covers this awaited one."""

    @property
    def platform(self) -> str:
        return next((p.contact.platform for p in self.parts if p.contact.platform != AUTO), AUTO)

    @property
    def awaited(self) -> bool:
        return not self.same_as and not any(part.records for part in self.parts)

    def suits(self, part: BundleDevice) -> bool:
        return (
            AUTO in (self.platform, part.contact.platform) or self.platform == part.contact.platform
        )

    def take(self, part: BundleDevice) -> None:
        """Add one bundle's part of the device. It fills only the fields that are still empty."""
        self.parts.append(part)
        own, other = self.endpoint, part.endpoint
        self.endpoint = own.model_copy(
            update={
                "roles": tuple(dict.fromkeys((*own.roles, *other.roles))),
                "owner": own.owner or other.owner,
                "sold_by": own.sold_by or other.sold_by,
            }
        )


def match_devices(bundles: Sequence[Bundle]) -> tuple[list[Match], list[str]]:
    """The devices of the merged bundle, and warnings. Listed devices come before imported ones."""
    parts = [
        BundleDevice(bundle, endpoint)
        for bundle in bundles
        for endpoint in bundle.manifest.inventory
    ]
    matcher = _Matcher()
    for part in sorted(parts, key=lambda part: (part.imported, part.only_tests)):
        matcher.place(part)
    return list(matcher.matches.values()), matcher.warnings + matcher.strays()


class _Matcher:
    def __init__(self) -> None:
        self.matches: dict[str, Match] = {}
        self.warnings: list[str] = []
        self._by_alias: dict[str, list[Match]] = {}
        self._by_cluster: dict[str, Match] = {}

    def place(self, part: BundleDevice) -> None:
        name, number = part.endpoint.name, 1
        if part.imported and name not in self.matches and (match := self._listed_as(part)):
            name = match.endpoint.name
        elif part.only_tests and name not in self.matches:
            name = self._tested_host(part) or name
        while (match := self.matches.get(name)) and (difference := _difference(match, part)):
            number += 1
            name = f"{part.endpoint.name}-{number}"
            self.warnings.append(
                f"{part.endpoint.name} of {part.bundle.path} is {name}: {difference}"
            )
        if match is None:
            match = self._add(part.endpoint.model_copy(update={"name": name}))
        elif not part.imported and part.endpoint.host != match.endpoint.host:
            hosts = f"{match.endpoint.host} and {part.endpoint.host}"
            self.warnings.append(f"{name}: {hosts} are taken for one device, as they share a name")
        match.take(part)
        if part.contact.platform != _ONEFS:
            return
        if not part.contact.same_as and (identity := _cluster_identity(part)):
            self._by_cluster.setdefault(identity, match)
        for other in self._sharing_a_name(part) if part.imported else ():
            if other.awaited:
                other.same_as = name

    def strays(self) -> list[str]:
        """Warn of imported devices that matched none, while one of their platform is awaited."""
        matches = self.matches.values()
        awaited = [m for m in matches if m.endpoint.access == "script" and m.awaited]
        strays = [match for match in matches if match.parts[0].imported]
        one_of_each_platform = {m.parts[0].contact.platform: m.parts[0] for m in strays}
        candidates = {
            platform: listing((m.endpoint.name for m in awaited if m.suits(part)), 4, "or")
            for platform, part in one_of_each_platform.items()
        }
        return [
            f"{match.endpoint.name} is none of the awaited devices by name or address; if it is "
            f"{names}, import it again with --device NAME"
            for match in strays
            if (names := candidates[match.parts[0].contact.platform])
        ]

    def _add(self, endpoint: Endpoint) -> Match:
        match = self.matches[endpoint.name] = Match(endpoint, len(self.matches))
        for alias in {_short(endpoint.name), _short(endpoint.host)}:
            self._by_alias.setdefault(alias, []).append(match)
        return match

    def _tested_host(self, part: BundleDevice) -> str | None:
        """The host of tests that no listed name matches. It warns if the tie is weak or missing."""
        name, hosts = part.endpoint.name, self._hosts_by_alias
        if not hosts:
            return None
        own = (run.local for run in part.readings.facts(RdmaRun) if len(run.local) == 1)
        for aliases in ([_short(name)], [address for (address,) in own]):
            if len(found := {host for alias in aliases for host in hosts.get(alias, ())}) == 1:
                return found.pop()
        words = re.split(r"(?<=[^\W_])(?=[\W_])|(?<=[\W_])(?=[^\W_])", name.casefold()[:100])
        parts = {"".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2)}
        found = {host for each in parts for host in hosts.get(each, ())}
        if len(found) == 1 and not any(run.hosts[1:] for run in part.readings.facts(NcclRun)):
            self.warnings.append(f"{name} is taken as tests of {min(found)}, by its name")
            return found.pop()
        self.warnings.append(
            f"the tests of {name} match no host, so it is listed as another one. Import its log "
            "again with --device NAME, or add the host to the sweep"
        )
        return None

    @cached_property
    def _hosts_by_alias(self) -> dict[str, set[str]]:
        """The hosts' names in the inventory, by their own names and by their addresses."""
        hosts: dict[str, set[str]] = {}
        for name, match in self.matches.items():
            for part in match.parts if match.platform == "linux" else ():
                if not part.only_tests:
                    own = (a for i in part.readings.facts(Interface) for a in i.addresses or ())
                    for alias in (*part.aliases, *(address.partition("/")[0] for address in own)):
                        hosts.setdefault(alias, set()).add(name)
        return hosts

    def _listed_as(self, part: BundleDevice) -> Match | None:
        """The device that an imported one is, by a name, an address or its cluster."""
        if part.contact.platform != _ONEFS:
            found = list(islice(self._sharing_a_name(part), 2))
            return found[0] if len(found) == 1 else None
        same = self._by_cluster.get(_cluster_identity(part) or "")
        return same or next((match for match in self._sharing_a_name(part) if match.awaited), None)

    def _sharing_a_name(self, part: BundleDevice) -> Iterator[Match]:
        """The devices that go by one of its names, in the order of the inventory."""
        position = attrgetter("position")
        found = heapq.merge(*(self._by_alias.get(name, ()) for name in part.aliases), key=position)
        matches = (next(same) for _, same in groupby(found, position))
        return (match for match in matches if match.suits(part))


def _cluster_identity(part: BundleDevice) -> str | None:
    return platform_named(_ONEFS).identity(part.readings)


def _difference(match: Match, part: BundleDevice) -> str | None:
    """The reason why two devices with the same name are different devices, if there is one."""
    if not match.suits(part):
        return f"the other of that name is {match.platform}, and this one {part.contact.platform}"
    if part.endpoint.host == match.endpoint.host:
        return None
    serials = {serial for earlier in match.parts for serial in earlier.serials}
    if serials and part.serials and not serials & part.serials:
        return "the other of that name has another serial number"
    return None


def _short(name: str) -> str:
    """A host name without its domain, in lower case. An IP address stays whole."""
    return name.casefold() if re.fullmatch(r"[0-9.]+", name) else name.casefold().partition(".")[0]
