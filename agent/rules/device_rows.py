"""The list of devices: one row for each endpoint, and for each line of a proposal."""

from typing import Any

from sitesweep.rules.assessment import DeviceRow
from sitesweep.site.device import Device
from sitesweep.site.model import Site
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of


def device_rows(site: Site) -> list[DeviceRow]:
    rows = [
        DeviceRow(
            name=(name := covered.endpoint.name),
            platform=covered.platform,
            status=covered.status,
            reason=covered.reason,
            part_of=covered.device.name if covered.device and covered.device.name != name else None,
            **_identity(covered.device, covered.endpoint.roles),
        )
        for covered in site.coverage
    ]
    return rows + [
        DeviceRow(
            name=device.name,
            platform=device.platform,
            status="planned",
            reason=None,
            **_identity(device, device.declared_roles),
        )
        for device in site.devices
        if device.planned
    ]


def _identity(device: Device | None, declared: tuple[str, ...]) -> dict[str, Any]:
    return {
        "model": value_of(device.model) if device else None,
        "serial": value_of(device.serial) if device else None,
        "roles": tuple(map(str, device.roles if isinstance(device, Switch) else declared)),
        "declared_roles": tuple(map(str, declared)),
        "observed_roles": tuple(map(str, device.observed_roles))
        if isinstance(device, Switch)
        else (),
    }
