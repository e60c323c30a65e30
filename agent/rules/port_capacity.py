"""Whether a proposal's links fit on its switches, in number and in speed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from sitesweep.catalog.entries import Ports, SwitchModel
from sitesweep.catalog.model import Catalog
from sitesweep.catalog.ports import ANY_SPEED, fit, most_links
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.rules.rule import Details, Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.model import BACK_END, Link, Site
from sitesweep.site.proposal.demand import Demand, demands
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known, Unread, first_unread, not_given, value_of

K = TypeVar("K")
Pool = frozenset[Switch]
_OPEN = "Whether the switches have enough ports is not known."


@rule("port-capacity")
def port_capacity(site: Site, catalog: Catalog) -> Iterator[Result]:
    """Judge each set of switches that a proposal names, by the links that can go nowhere else."""
    by_pool = grouped(demands(site, catalog), lambda demand: demand.switches)
    by_member: dict[Switch, list[Pool]] = defaultdict(list)
    for pool in by_pool:
        by_member[min(pool, key=lambda switch: switch.name)].append(pool)
    short: set[Switch] = set()
    for pool in sorted(dict.fromkeys([*by_pool, *_joined(by_pool)]), key=len):
        if short.isdisjoint(pool):
            switches = sorted(pool, key=lambda switch: switch.name)
            inside = (each for switch in switches for each in by_member[switch] if each <= pool)
            result = _judged(switches, [d for each in inside for d in by_pool[each]], site, catalog)
            short.update(pool if result.outcome == "fail" else ())
            yield result


def _joined(pools: Iterable[Pool]) -> list[Pool]:
    """The pools, with those that share a switch made one."""
    joined: dict[Switch, set[Switch]] = {}
    for pool in pools:
        parts = {id(part): part for s in pool for part in [joined.setdefault(s, {s})]}
        *smaller, largest = sorted(parts.values(), key=len)
        for part in smaller:
            largest |= part
            joined |= dict.fromkeys(part, largest)
    return [frozenset(part) for part in {id(part): part for part in joined.values()}.values()]


def _judged(switches: list[Switch], wanted: list[Demand], site: Site, catalog: Catalog) -> Result:
    is_back_end = any(demand.kind in BACK_END for demand in wanted)
    owner = "dell-storage-quote" if is_back_end else catalog.rules["port-capacity"].owner
    question = Details(owner=owner, severity="note", source="ours")
    proof = [switch.model for switch in switches]
    if unread := first_unread(*proof):
        return unknown(switches, _OPEN, unread, **question)
    names = {s: catalog.switch_in(value_of(s.model) or "") or "" for s in switches}
    if unlisted := [value_of(switch.model) for switch in switches if not names[switch]]:
        summary = f"The ports of the {listing(unlisted)} are not confirmed, so none were counted."
        remedy = "Count them from its data sheet, or add it to `switch_models` in an overlay."
        return not_confirmed(switches, summary, *proof, **question | Details(remedy=remedy))
    models = {switch: catalog.switch_models[name] for switch, name in names.items()}
    ports = [kind for switch, model in models.items() for kind in _times(model, switch.count or 1)]
    in_use = [link for switch in switches for link in _in_use(switch, site)]
    used = Counter(_speed(link, ports) for link in in_use)
    links = _tally((demand.gbe, demand.links) for demand in wanted)
    details = Details(owner=owner, source=models[switches[0]].source)
    kinds = _tally((name, switch.count or 1) for switch, name in names.items())
    offer = listing(f"{count} x {name}" for name, count in kinds.items())
    need = f"The proposal needs at least {_described(links)}"
    need += f", beside {counted(len(in_use), 'link')} in use" if in_use else ""

    if missing := [gbe for gbe in links if not most_links(ports, gbe)]:
        summary = f"{need}, and the {listing(kinds)} cannot link at {listing(missing)} GbE."
        return failed(switches, summary, *proof, **details)
    if not fit(links + used, ports):
        most = _described({gbe: most_links(ports, gbe) for gbe in links}, "or")
        summary = f"{need}; {offer} can give at most {most}."
        if uncounted := [switch.name for switch in switches if not switch.count]:
            because = not_given(f"`count` for {listing(uncounted)}")
            return unknown(switches, summary, because, *proof, **details)
        return failed(switches, summary, *proof, *(link.evidence for link in in_use), **details)
    lacks = (*(demand.lack for demand in wanted), *map(_unread_on, switches))
    if unread := first_unread(*lacks):
        return unknown(switches, _OPEN, unread, **question)
    if not fit(_tally((d.may_be_gbe or d.gbe, d.links) for d in wanted) + used, ports):
        because = not_given("`speed` for the GPU servers' cards")
        return unknown(
            switches, f"{offer} can hold the cards only below full speed.", because, **question
        )
    if _needs_spines(wanted, models.values()):
        summary = (
            "The back end does not fit on one switch for int-a and one for int-b. "
            "That these switches make a leaf-spine back end is not confirmed."
        )
        return not_confirmed(switches, summary, *proof, **details | Details(severity="warning"))
    summary = f"{need}, which {offer} can give. New links between switches are not counted."
    return passed(switches, summary, *proof, **details)


def _unread_on(switch: Switch) -> Unread | None:
    if isinstance(switch.model, Known) and switch.model.basis is Basis.NEIGHBOUR:
        return switch.ports_unread or Unread(
            f"only a neighbour reports the model of {switch.name}",
            step=f"Add {switch.name} to the inventory, and sweep again.",
        )
    return switch.ports_unread


def _times(model: SwitchModel, count: int) -> list[Ports]:
    return [{gbe: links * count for gbe, links in kind.items()} for kind in model.ports]


def _in_use(switch: Switch, site: Site) -> Iterable[Link]:
    """One link for each port, however many neighbours it has."""
    return {x.port: x for x in site.links_by_switch[switch.name] if not x.planned}.values()


def _speed(link: Link, ports: list[Ports]) -> int:
    gbe = (link.speed_mbps or 0) // 1000
    return gbe if most_links(ports, gbe) else ANY_SPEED


def _needs_spines(wanted: list[Demand], models: Iterable[SwitchModel]) -> bool:
    sides = [_tally((d.gbe, d.links) for d in wanted if d.kind is side) for side in BACK_END]
    return not any(all(fit(side, model.ports) for side in sides) for model in models)


def _tally(pairs: Iterable[tuple[K, int]]) -> Counter[K]:
    tally = Counter[K]()
    for key, number in pairs:
        tally[key] += number
    return tally


def _described(links: dict[int, int], joint: str = "and") -> str:
    """Links in words: `64 links at 400 GbE and 8 links at any speed`."""
    return listing(
        (
            f"{counted(links[gbe], 'link')} at {f'{gbe} GbE' if gbe else 'any speed'}"
            for gbe in sorted(links, reverse=True)
        ),
        joint=joint,
    )
