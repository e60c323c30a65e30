"""The Reads that find a host's NVIDIA cards."""

from collections.abc import Iterator

from sitesweep.collectors.linux_host import card_commands as commands
from sitesweep.collectors.read import Read, Subject
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.linux.facts import Adapter


def lists_every_card(reading: Reading) -> bool:
    """grep says that nothing matches by its exit status alone."""
    reasons = [problem.reason for problem in reading.problems]
    if reading.command is commands.SYSFS_PCI and reasons == ["no output, exit status 1"]:
        return True
    return bool(reading.facts) and reading.whole


def _if_named_by_mst(readings: Readings) -> Iterator[Subject]:
    adapters = readings.facts(Adapter, commands.MLXFWMANAGER)
    if any("mst" in (adapter.device or "") for adapter in adapters):
        yield {}


def _if_nothing_lists_them(readings: Readings) -> Iterator[Subject]:
    if not any(map(lists_every_card, readings.of(*CARD_LIST.commands))):
        yield {}


CARD_LIST = Read(
    name="the list of cards",
    commands=(commands.LSPCI, commands.SYSFS_PCI),
    settled=lambda reading, *_: lists_every_card(reading),
)
# Always tried. What it fails to give is asked for card by card, and counts there.
QUERY = Read(name="the cards' firmware", commands=(commands.MLXFWMANAGER,), optional=True)
MST_NAMES = Read(
    name="the cards behind /dev/mst",
    commands=(commands.MST_STATUS,),
    after=(QUERY,),
    each=_if_named_by_mst,
    optional=True,
)
DRIVER_LIST = Read(
    name="the cards that the driver knows",
    commands=(commands.DEVLINK,),
    after=(CARD_LIST,),
    each=_if_nothing_lists_them,
    optional=True,
)

READS = (CARD_LIST, QUERY, MST_NAMES, DRIVER_LIST)
