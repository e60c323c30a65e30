"""The Reads of each card. A tool is asked only for what the one before did not give."""

from collections.abc import Iterator

from sitesweep.collectors.linux_host import card_commands as commands
from sitesweep.collectors.linux_host import ports
from sitesweep.collectors.linux_host.survey import SeenCard, Survey
from sitesweep.collectors.read import Read, Subject
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.linux.facts import Adapter, OperatingMode


def subject_of(card: SeenCard) -> Subject:
    subject = {"pci": card.pci} if card.pci else {}
    return subject | {"interface": card.ports[0].interface.name} if card.ports else subject


def _unread_cards(readings: Readings) -> Iterator[Subject]:
    for card in Survey.of(readings).cards:
        if not any(adapter.running for adapter in card.managed):
            yield subject_of(card)


def _gives_its_firmware(reading: Reading, card: Subject, _readings: Readings) -> bool:
    adapters = reading.of(Adapter)
    if not reading.command.slots:
        slot = card.get("pci", "no address")[:-1]
        adapters = [adapter for adapter in adapters if (adapter.device or "").startswith(slot)]
    return any(adapter.running for adapter in adapters)


def _bluefields(readings: Readings) -> Iterator[Subject]:
    for card in Survey.of(readings).cards:
        if card.family and card.family.is_bluefield:
            yield {"pci": card.pci} if card.pci else {}


def _gives_current_mode(reading: Reading, _card: Subject, _readings: Readings) -> bool:
    return any(mode.current for mode in reading.of(OperatingMode))


def _rshim_devices(readings: Readings) -> Iterator[Subject]:
    return ({"number": str(number)} for number, _ in enumerate(_bluefields(readings)))


FIRMWARE = Read(
    name="a card's firmware",
    commands=(
        commands.MLXFWMANAGER,
        commands.FLINT,
        commands.MSTFLINT,
        commands.DEVLINK,
        commands.ETHTOOL_I,
    ),
    settled=_gives_its_firmware,
    after=ports.FOUND,
    each=_unread_cards,
)
MODE = Read(
    name="a BlueField's mode",
    commands=(commands.MLXCONFIG, commands.MSTCONFIG),
    settled=_gives_current_mode,
    after=ports.FOUND,
    each=_bluefields,
)
RSHIM = Read(
    name="a BlueField's boot log",
    commands=(commands.RSHIM_MISC,),
    after=ports.FOUND,
    each=_rshim_devices,
    optional=True,
)

READS = (FIRMWARE, MODE, RSHIM)
