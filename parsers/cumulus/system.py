"""What a Cumulus switch is, which release it runs, and its RoCE mode."""

import re
from collections.abc import Iterator

from sitesweep.parsers.cumulus.nvue import Values, shown
from sitesweep.parsers.fact import Problem
from sitesweep.parsers.network import Chassis, Hostname, Nos, Roce
from sitesweep.parsers.stated import Stated, chassis, meant, stated

CUMULUS = "Cumulus Linux"
NVOS = "NVOS"

# `image` is last, and only old releases give it a value: a package upgrade may leave it behind.
_RELEASE_KEYS = ("product-release", "version/product-release", "build", "image")
_RELEASE = re.compile(r"(?:Cumulus ?Linux ?|nvos-)?((\d{1,2})\.\d+(?:\.\d+)?)(?:[-.~ ].*)?", re.I)
_STATES = {"on": True, "enabled": True, "off": False, "disabled": False}


def system(text: str) -> Iterator[Hostname | Nos | Chassis | Problem]:
    """`nv show system` and `nv show system version`. 5.13's first has no release at all."""
    values = shown(text)
    if isinstance(values, Problem):
        yield values
        return
    if name := values.get("hostname"):
        yield Hostname(line=name.line, name=name.text)
    yield from _release(values)
    yield from chassis(mac=values.get("global/system-mac"))


def platform(text: str) -> Iterator[Chassis | Problem]:
    values = shown(text)
    if isinstance(values, Problem):
        yield values
        return
    values = {path.removeprefix("hardware/"): value for path, value in values.items()}
    names = (values.get(key) for key in ("system-type", "product-name", "model"))
    # Where the object is the system, product-name is the operating system.
    model = next((n for n in names if n and meant(n.text) not in (None, CUMULUS, "nvos")), None)
    yield from chassis(
        model=Stated(model.line, model.text.upper()) if model else None,
        serial=values.get("serial-number"),
        mac=values.get("system-mac"),
        part_number=values.get("part-number"),
    )


def release_file(text: str) -> Iterator[Nos]:
    said = stated("cumulus/release.textfsm", text)
    if "NAME" in said and (version := said.get("VERSION")):
        yield Nos(line=version.line, product=CUMULUS, version=version.text)


def eeprom(text: str) -> Iterator[Chassis]:
    said = stated("cumulus/decode_syseeprom.textfsm", text)
    # Dell's service tag follows the serial number, so only the whole listing settles it.
    serial = said.get("TAG") or (said.get("SERIAL") if "CRC-32" in text else None)
    return chassis(
        model=said.get("MODEL"), serial=serial, mac=said.get("MAC"), part_number=said.get("PART")
    )


def roce(text: str) -> Iterator[Roce | Problem]:
    running, applied = shown(text), shown(text, "applied")
    if isinstance(running, Problem):
        yield running
        return
    # The switch leaves the operational cell of this one row blank.
    either = running if isinstance(applied, Problem) else applied | running
    state, mode = either.get("state") or either.get("enable"), running.get("mode")
    enabled = _STATES.get(state.text) if state else True if mode else None
    if enabled and mode:
        yield Roce(line=mode.line, enabled=True, mode=mode.text)
    elif state and enabled is not None:
        yield Roce(line=state.line, enabled=enabled)


def _release(values: Values) -> Iterator[Nos]:
    named = values.get("product-name")
    for key in _RELEASE_KEYS:
        if (value := values.get(key)) and (match := _RELEASE.fullmatch(value.text)):
            words = f"{named.text if named else ''} {value.text}".lower()
            # NVOS numbers its releases by the year: 25.02.8008.
            if "nvos" in words or int(match[2]) >= 20:
                yield Nos(line=value.line, product=NVOS, version=match[1])
            elif "cumulus" in words or not named:
                yield Nos(line=value.line, product=CUMULUS, version=match[1])
            return
