"""Read a Cumulus switch's model, release and RoCE mode."""

import re
from collections.abc import Iterator

from sitesweep.parsers.cumulus.nvue import NvueValues, nv_show_values
from sitesweep.parsers.fact import Problem
from sitesweep.parsers.facts.network import CUMULUS, NVOS, Chassis, Hostname, Nos, Roce
from sitesweep.parsers.labels import ValueAtLine, first_values, value_or_none
from sitesweep.parsers.switch import chassis

# The image is last, and only old releases give it a value: a package upgrade may leave it behind.
_RELEASE_KEYS = ("RELEASE", "BUILD", "IMAGE")
_RELEASE = re.compile(r"(?:Cumulus ?Linux ?|nvos-)?((\d{1,2})\.\d+(?:\.\d+)?)(?:[-.~ ].*)?", re.I)
_STATES = {"on": True, "enabled": True, "off": False, "disabled": False}


def system(text: str) -> Iterator[Hostname | Nos | Chassis | Problem]:
    """Read `nv show system` or `nv show system version`. In 5.13 only the second has a release."""
    values = nv_show_values("cumulus/nv_show_system.textfsm", text)
    if isinstance(values, Problem):
        yield values
        return
    if name := values.get("HOSTNAME"):
        yield Hostname(line=name.line, name=name.text)
    yield from _release(values)
    yield from chassis(mac=values.get("MAC"))


def platform(text: str) -> Iterator[Chassis | Problem]:
    values = nv_show_values("cumulus/nv_show_platform.textfsm", text)
    if isinstance(values, Problem):
        yield values
        return
    names = (values.get(key) for key in ("TYPE", "PRODUCT", "MODEL"))
    # Where the object is the system, product-name is the operating system.
    model = next(
        (n for n in names if n and value_or_none(n.text) not in (None, CUMULUS, "nvos")), None
    )
    yield from chassis(
        model=ValueAtLine(model.line, model.text.upper()) if model else None,
        serial=values.get("SERIAL"),
        mac=values.get("MAC"),
        part_number=values.get("PART"),
    )


def release_file(text: str) -> Iterator[Nos]:
    said = first_values("cumulus/release.textfsm", text)
    if "NAME" in said and (version := said.get("VERSION")):
        yield Nos(line=version.line, product=CUMULUS, version=version.text)


def eeprom(text: str) -> Iterator[Chassis]:
    said = first_values("cumulus/decode_syseeprom.textfsm", text)
    # Dell's service tag follows the serial number, so only the whole listing settles it.
    serial = said.get("TAG") or (said.get("SERIAL") if "CRC-32" in text else None)
    return chassis(
        model=said.get("MODEL"), serial=serial, mac=said.get("MAC"), part_number=said.get("PART")
    )


def roce(text: str) -> Iterator[Roce | Problem]:
    template = "cumulus/nv_show_qos_roce.textfsm"
    running, applied = nv_show_values(template, text), nv_show_values(template, text, "applied")
    if isinstance(running, Problem):
        yield running
        return
    # The switch leaves the operational cell of this one row blank.
    either = running if isinstance(applied, Problem) else applied | running
    state, mode = either.get("STATE") or either.get("ENABLE"), running.get("MODE")
    enabled = _STATES.get(state.text) if state else True if mode else None
    if enabled and mode:
        yield Roce(line=mode.line, enabled=True, mode=mode.text)
    elif state and enabled is not None:
        yield Roce(line=state.line, enabled=enabled)


def _release(values: NvueValues) -> Iterator[Nos]:
    named = values.get("PRODUCT")
    for key in _RELEASE_KEYS:
        if (value := values.get(key)) and (match := _RELEASE.fullmatch(value.text)):
            words = f"{named.text if named else ''} {value.text}".lower()
            # NVOS numbers its releases by the year: 25.02.8008.
            if "nvos" in words or int(match[2]) >= 20:
                yield Nos(line=value.line, product=NVOS, version=match[1])
            elif "cumulus" in words or not named:
                yield Nos(line=value.line, product=CUMULUS, version=match[1])
            return
