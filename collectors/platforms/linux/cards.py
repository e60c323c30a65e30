"""The Reads that find a host's NVIDIA cards, and those of each card."""

import re
from collections.abc import Iterator

from sitesweep.collectors.card_survey import CardSurvey, SeenCard
from sitesweep.collectors.command import Command
from sitesweep.collectors.host_ports import pci_addresses
from sitesweep.collectors.platforms.linux import card_commands as commands
from sitesweep.collectors.platforms.linux.interfaces import PORT_ADDRESS
from sitesweep.collectors.read import Read, Slots, want
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.facts.host import (
    CPU_MODEL,
    Adapter,
    MstDevice,
    OperatingMode,
    PciFunction,
    Rshim,
    Setting,
)

_CANNOT_OPEN = re.compile("(?:Cannot|Failed to) open", re.I)
_FLINTS = (commands.FLINT, commands.MSTFLINT)
_MODE_QUERIES = (commands.MLXCONFIG, commands.MSTCONFIG)


def _if_named_by_mst(readings: Readings) -> Iterator[Slots]:
    adapters = readings.facts(Adapter, commands.MLXFWMANAGER)
    if any("mst" in (adapter.device or "") for adapter in adapters):
        yield {}


def _if_nothing_lists_them(readings: Readings) -> Iterator[Slots]:
    if not CardSurvey.of(readings).listed:
        yield {}


def _function_to_ask(card: SeenCard, tools: tuple[Command, ...], readings: Readings) -> Slots:
    """The first PCI function that the tools did not fail to open. Some cards answer on only one."""
    functions = sorted(card.functions)
    asked = [reading for reading in readings.of(*tools) if reading.values.get("pci") in functions]
    answered = [reading.values["pci"] for reading in asked if reading.facts]
    shut = {
        r.values["pci"] for r in asked if any(_CANNOT_OPEN.search(p.reason) for p in r.problems)
    }
    pci = next(
        (pci for pci in (*answered, *functions) if pci in answered or pci not in shut), card.pci
    )
    return {"pci": pci} if pci else {}


def _unread_cards(readings: Readings) -> Iterator[Slots]:
    for card in CardSurvey.of(readings).cards:
        if not any(adapter.running for adapter in card.listed_by_tool):
            yield {**card.slots, **_function_to_ask(card, _FLINTS, readings)}


def _gives_its_firmware(reading: Reading, card: Slots, _readings: Readings) -> bool:
    adapters = reading.of(Adapter)
    if not reading.command.slots:
        slot = card.get("pci", "no address")[:-1]
        adapters = [adapter for adapter in adapters if (adapter.device or "").startswith(slot)]
    return any(adapter.running for adapter in adapters)


def _bluefields(readings: Readings) -> Iterator[Slots]:
    for card in CardSurvey.of(readings).bluefields:
        yield _function_to_ask(card, _MODE_QUERIES, readings)


def _if_it_has_cards(readings: Readings) -> Iterator[Slots]:
    survey = CardSurvey.of(readings)
    if survey.cards or survey.guest_functions:
        yield {}


def _guest_interfaces(readings: Readings) -> Iterator[Slots]:
    functions = CardSurvey.of(readings).guest_functions
    return (
        {"interface": name} for name, pci in pci_addresses(readings).items() if pci in functions
    )


def _rshim_devices(readings: Readings) -> Iterator[Slots]:
    return ({"number": str(number)} for number, _ in enumerate(_bluefields(readings)))


CARD_LIST = Read(
    name="the list of cards",
    gives=(PciFunction,),
    commands=(commands.LSPCI, commands.SYSFS_PCI),
    settled=lambda reading, *_: bool(reading.facts) and reading.whole,
)
# Always tried. What it fails to give is asked for card by card, and counts there.
QUERY = Read(
    name="the cards' firmware", gives=(Adapter,), commands=(commands.MLXFWMANAGER,), optional=True
)
MST_NAMES = Read(
    name="the cards behind /dev/mst",
    gives=(MstDevice,),
    commands=(commands.MST_STATUS,),
    after=(QUERY,),
    each=_if_named_by_mst,
    optional=True,
)
DRIVER_LIST = Read(
    name="the cards that the driver knows",
    gives=(Adapter,),
    commands=(commands.DEVLINK,),
    after=(CARD_LIST,),
    each=_if_nothing_lists_them,
    optional=True,
)
LISTING = (CARD_LIST, QUERY, MST_NAMES, DRIVER_LIST)
FOUND = (*LISTING, PORT_ADDRESS)
"""The Reads after which the cards and their ports are known."""

FIRMWARE = Read(
    name="a card's firmware",
    gives=(Adapter,),
    commands=(
        commands.MLXFWMANAGER,
        *_FLINTS,
        commands.DEVLINK,
        commands.ETHTOOL_I,
    ),
    settled=_gives_its_firmware,
    after=FOUND,
    each=_unread_cards,
)
# After FIRMWARE, which devlink would settle before the tools that say more were tried.
SERIALS = Read(
    name="the cards' serial numbers",
    gives=(want(Adapter, "serial"),),
    commands=(commands.DEVLINK,),
    after=(FIRMWARE,),
    each=_if_it_has_cards,
    since="0.2.0",
)
VIRTUAL_FIRMWARE = Read(
    name="a virtual function's firmware",
    gives=(Adapter,),
    commands=(commands.ETHTOOL_I,),
    after=FOUND,
    applies=lambda readings: bool(CardSurvey.of(readings).guest_functions),
    each=_guest_interfaces,
    since="0.2.0",
)
MODE = Read(
    name="a BlueField's mode",
    gives=(want(OperatingMode, "current"), want(OperatingMode, "next_boot")),
    commands=_MODE_QUERIES,
    after=FOUND,
    each=_bluefields,
)
SEPARATED_HOST = Read(
    name="a BlueField's CPU model",
    gives=(want(Setting, name=CPU_MODEL),),
    commands=(commands.MLXCONFIG_CPU_MODEL, commands.MSTCONFIG_CPU_MODEL),
    after=(MODE,),
    each=_bluefields,
    since="0.2.0",
)
RSHIM = Read(
    name="a BlueField's boot log",
    gives=(Rshim,),
    commands=(commands.RSHIM_MISC,),
    after=FOUND,
    each=_rshim_devices,
    optional=True,
)

READS = (FIRMWARE, SERIALS, VIRTUAL_FIRMWARE, MODE, SEPARATED_HOST, RSHIM)
