"""Network cards: their ports, their modes, and the switches that they are cabled to."""

from sitesweep.parsers.facts.host import Mode, OperatingMode
from sitesweep.parsers.facts.idrac import HardwareMac
from sitesweep.parsers.facts.network import mac_address
from sitesweep.parsers.facts.redfish import NetworkAdapter, SwitchConnection
from sitesweep.parsers.idrac import port_firmware
from sitesweep.parsers.json_text import Json
from sitesweep.parsers.redfish.replies import Found, id_of, lines_of, word
from sitesweep.parsers.redfish.server import health

OFFLOAD_ENGINE = "InternalCpuOffloadEngine"
_ENGINE_MODES = {"Enabled": Mode.DPU, "Disabled": Mode.NIC}
_BMC_MODES = {"DpuMode": Mode.DPU, "NicMode": Mode.NIC}
_NO_NEIGHBOUR = (None, "No Link", "Not Available", "Not Supported")


def adapter(body: Json) -> Found:
    values = {
        "maker": body["Manufacturer"],
        "model": body["Model"],
        "part_number": body["PartNumber"],
        "serial": body["SerialNumber"],
        "firmware": body.at("Controllers", 0, "FirmwarePackageVersion"),
    }
    yield NetworkAdapter(
        fqdd=id_of(body),
        line=body["Id"].line,
        lines=lines_of(**values),
        **{field: word(value) for field, value in values.items()},
    )
    yield from health("network card", body)


def function(body: Json) -> Found:
    yield from _mac(body, body["Ethernet"])
    dell = body["Oem"]["Dell"]
    port = dell["DellNIC"] or dell["DellInfiniBand"]
    product, version = port["ProductName"], port["FamilyVersion"]
    if name := word(product):
        fqdd = id_of(body)
        yield port_firmware(fqdd, name, word(version) or "", version.line, product.line)


def interface(body: Json) -> Found:
    yield from _mac(body, body)


def attributes(body: Json) -> Found:
    engine = body["Attributes"][OFFLOAD_ENGINE]
    if mode := _ENGINE_MODES.get(word(engine) or ""):
        yield OperatingMode(current=mode, line=engine.line)


def bluefield(body: Json) -> Found:
    """Read the mode that a BlueField's own BMC gives."""
    if mode := _BMC_MODES.get(word(body["Mode"]) or ""):
        yield OperatingMode(current=mode, line=body["Mode"].line)


def switch_connection(body: Json) -> Found:
    switch, port = body["SwitchConnectionID"], body["SwitchPortConnectionID"]
    if word(switch) not in _NO_NEIGHBOUR:
        # The iDRAC may drop an octet's leading zero.
        padded = ":".join(octet.zfill(2) for octet in (word(switch) or "").split(":"))
        yield SwitchConnection(
            fqdd=id_of(body),
            switch_id=mac_address(padded) or word(switch) or "",
            switch_port=word(port) or "",
            stale=word(body["StaleData"]) == "Stale",
            line=switch.line,
            lines=lines_of(switch_port=port),
        )


def _mac(body: Json, holder: Json) -> Found:
    for address in holder["PermanentMACAddress"], holder["MACAddress"]:
        if (mac := mac_address(word(address))) and mac.strip("0:"):
            yield HardwareMac(device=id_of(body), mac=mac, line=address.line)
            return
