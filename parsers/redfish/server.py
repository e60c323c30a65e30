"""The server, its iDRAC, its firmware and its GPUs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Literal

from sitesweep.parsers.facts.devices import IdracClock
from sitesweep.parsers.facts.host import Bios
from sitesweep.parsers.facts.idrac import Cpld, HardwareMac, IdracFirmware, ServerState
from sitesweep.parsers.facts.network import Chassis, mac_address
from sitesweep.parsers.facts.redfish import (
    BIOS_SETTINGS,
    BiosSetting,
    ComponentHealth,
    ComponentKind,
    IdracGpu,
    InstalledFirmware,
    Service,
)
from sitesweep.parsers.idrac import port_firmware
from sitesweep.parsers.json_text import Json
from sitesweep.parsers.redfish.replies import Found, id_of, lines_of, link, word
from sitesweep.parsers.versions import Version

NOT_RUNNING = ("Current-", "Previous-", "Available-")
"""How Dell's other firmware ids start. `Current` can be older than `Installed`."""

# Dell's component numbers outlast its names: iDRAC10 calls the CPLD an FPGA.
_BIOS, _CPLD, _IDRAC = "Installed-159-", "Installed-27763-", "Installed-25227-"
_PORT = re.compile(r"(?:NIC|InfiniBand)\.[A-Za-z]+\.[0-9]")


def root(body: Json) -> Found:
    if version := word(body["RedfishVersion"]):
        yield Service(redfish_version=version, line=body["RedfishVersion"].line)
    address = body.at("Oem", "Dell", "ManagerMACAddress")
    if mac := mac_address(word(address)):
        yield HardwareMac(device="iDRAC", mac=mac, line=address.line)


def system(body: Json) -> Found:
    # Dell's service tag is the SKU. Another maker's SKU is a part number, which servers share.
    is_dell = body["Oem"]["Dell"] or (word(body["Manufacturer"]) or "").startswith("Dell")
    model, tag = body["Model"], body["SKU" if is_dell else "SerialNumber"]
    if word(model) or word(tag):
        yield Chassis(
            model=word(model), serial=word(tag), line=model.line, lines=lines_of(serial=tag)
        )
    if bios := word(body["BiosVersion"]):
        yield Bios(version=bios, line=body["BiosVersion"].line)
    name, power = body["HostName"], body["PowerState"]
    if word(name) or word(power):
        yield ServerState(
            hostname=word(name),
            power=(word(power) or "").upper() or None,
            line=power.line,
            lines=lines_of(hostname=name),
        )
    yield from health("server", body)
    links = link("chassis", body["Links"]["Chassis"][0]), link("nvidia", body["Oem"]["Nvidia"])
    yield from filter(None, links)


def manager(body: Json) -> Found:
    if not id_of(body).startswith("iDRAC"):
        return
    if version := Version.parse(word(body["FirmwareVersion"])):
        yield IdracFirmware(version=version, line=body["FirmwareVersion"].line)
    with suppress(ValueError):
        at = datetime.fromisoformat(word(body["DateTime"]) or "").replace(tzinfo=None)
        yield IdracClock(at=at, line=body["DateTime"].line)
    yield from health("iDRAC", body)


def firmware(body: Json) -> Found:
    name, text, line = id_of(body), word(body["Version"]), body["Version"].line
    if name.startswith(NOT_RUNNING):
        return
    if _PORT.match(fqdd := name.partition("__")[2]):
        yield port_firmware(fqdd, word(body["Name"]) or "", text or "", line, body["Name"].line)
    if not text:
        return
    yield InstalledFirmware(id=name, version=text, line=line)
    if name.startswith(_BIOS):
        yield Bios(version=text, line=line)
    elif name.startswith(_CPLD) and (version := Version.parse(text)):
        yield Cpld(version=version, line=line)
    elif (name.startswith(_IDRAC) or fqdd == "BMC") and (version := Version.parse(text)):
        yield IdracFirmware(version=version, line=line)


def processor(body: Json) -> Found:
    if word(body["Status"]["State"]) == "Absent":
        return
    is_gpu = word(body["ProcessorType"]) == "GPU"
    if is_gpu:
        yield from _gpu(body, "processor", body["Model"])
    yield from health("GPU" if is_gpu else "processor", body)


def video(body: Json) -> Found:
    yield from _gpu(body, "video", body["MarketingName"])


def bios(body: Json) -> Found:
    for name in BIOS_SETTINGS:
        if value := word(setting := body["Attributes"][name]):
            yield BiosSetting(name=name, value=value, line=setting.line)


def health(kind: ComponentKind, body: Json) -> Iterator[ComponentHealth]:
    """The worse of a resource's own health and that of its parts. Null is no verdict."""
    stated = [each for each in map(body["Status"].at, ("Health", "HealthRollup")) if word(each)]
    if stated:
        worst = max(stated, key=lambda each: (word(each) == "Critical", word(each) != "OK"))
        name, said = id_of(body), word(worst) or ""
        yield ComponentHealth(kind=kind, id=name, health=said, line=worst.line)


def _gpu(body: Json, listed_as: Literal["processor", "video"], model: Json) -> Iterator[IdracGpu]:
    if "nvidia" in (word(body["Manufacturer"]) or "").lower():
        version = body["FirmwareVersion"]
        yield IdracGpu(
            fqdd=id_of(body),
            listed_as=listed_as,
            model=word(model),
            firmware=word(version),
            line=(model or body["Id"]).line,
            lines=lines_of(firmware=version),
        )
