"""The lab: an SSH and Redfish server on loopback, one port a device, which only replays."""

import asyncio
import csv
import secrets
import socket
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Self

import asyncssh

from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.platforms import NAMES, identify
from sitesweep.evidence.transcript import Transcript
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.lab.behaviour import LabFault
from sitesweep.lab.device import BASTION, LOOPBACK, LabDevice, device_from
from sitesweep.lab.login import LabConnection, LabState
from sitesweep.sweep.descriptors import raise_limit
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.passwords import LOGIN, SUDO, variable_for

_COLUMNS = ("name", "host", "port", "user", "platform", "role")
_OPTIONAL_COLUMNS = ("credential", "jump", "transport", "owner", "sold_by", "access")


class Lab:
    """Serves lab devices, for the length of `async with Lab(devices) as lab:`."""

    def __init__(self, devices: Iterable[LabDevice | Transcript], password: str | None = None):
        listed = [each if isinstance(each, LabDevice) else device_from(each) for each in devices]
        _check_names(listed)
        self.devices = {device.name: device for device in listed}
        self.password = password or secrets.token_hex(12)
        self.code = f"{secrets.randbelow(10**6):06}"
        """What a `one-time-code` login asks for after the password."""
        self.ports: dict[str, int] = {}
        self._keys: dict[str, asyncssh.SSHKey] = {}
        self._state = LabState(password=self.password, code=self.code, ports=self.ports.values())
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        raise_limit()
        async with AsyncExitStack() as self._exits:
            self._exits.push_async_callback(self._hang_up)
            try:
                for device in self.devices.values():
                    await self._listen(device)
            except OSError as error:
                raise InputError(
                    f"the lab cannot open {len(self.devices)} ports on loopback: {error.strerror}"
                ) from None
            self._exits = self._exits.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    @property
    def endpoints(self) -> list[Endpoint]:
        """The inventory. A bastion is a way in, so it is not listed."""
        return [self._endpoint(d) for d in self.devices.values() if d.platform != BASTION]

    @property
    def received(self) -> dict[str, list[str]]:
        return {name: device.tally.received for name, device in self.devices.items()}

    @property
    def failed_logins(self) -> Counter[str]:
        return +Counter({name: d.tally.failed_logins for name, d in self.devices.items()})

    @property
    def opt_ins(self) -> frozenset[str]:
        """The `--include` words of the opt-in commands that some device has an answer to."""
        devices = [device for device in self.devices.values() if device.platform in NAMES]
        lines = {(device.platform, line) for device in devices for line in device.answers}
        known = filter(None, (identify(platform, line) for platform, line in lines))
        return frozenset(filter(None, (each.command.opt_in for each in known)))

    @property
    def variables(self) -> dict[str, str]:
        """The environment variables that give a sweep its login and sudo passwords."""
        devices = self.devices.values()
        names = {variable_for(LOGIN, device.endpoint.credential) for device in devices}
        if any(device.behaviour.sudo == "password" for device in devices):
            names.add(SUDO)
        return dict.fromkeys(sorted(names), self.password)

    def write_inventory(self, folder: Path) -> Path:
        rows = [e.model_dump() | {"role": "+".join(e.roles)} for e in self.endpoints]
        usual = Endpoint(name="", host="").model_dump()
        used = [key for key in _OPTIONAL_COLUMNS if any(row[key] != usual[key] for row in rows)]
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "inventory.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, [*_COLUMNS, *used], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return path

    def write_known_hosts(self, path: Path) -> Path:
        lines = []
        for name, key in self._keys.items():
            known = (
                _new_key() if self.devices[name].behaviour.fault is LabFault.CHANGED_KEY else key
            )
            lines.append(f"[{LOOPBACK}]:{self.ports[name]} ".encode() + known.export_public_key())
        path.write_bytes(b"".join(lines))
        return path

    def sweep_options(self, folder: Path) -> SweepOptions:
        """Options that log in to the lab without the user's ~/.ssh or agent."""
        credentials = {device.endpoint.credential or "" for device in self.devices.values()}
        return SweepOptions(
            known_hosts=self.write_known_hosts(folder / "known_hosts"),
            passwords=dict.fromkeys(credentials | {""}, self.password),
            include=self.opt_ins,
            use_ssh_config=False,
            use_agent=False,
        )

    def _endpoint(self, device: LabDevice) -> Endpoint:
        """A device's endpoint, with its address and jump hosts changed to the lab's."""
        hops, hop = [], device
        while hop.endpoint.jump:
            hop = self.devices[hop.endpoint.jump]
            hops.append(f"{hop.endpoint.user}@{LOOPBACK}:{self.ports[hop.name]}")
        jump = ",".join(reversed(hops)) or None
        here = {"host": LOOPBACK, "port": self.ports[device.name], "jump": jump}
        return device.endpoint.model_copy(update=here)

    async def _listen(self, device: LabDevice) -> None:
        port = self._exits.enter_context(socket.socket())
        port.bind((LOOPBACK, 0))
        self.ports[device.name] = port.getsockname()[1]
        if device.behaviour.fault is LabFault.SILENT:
            port.listen()
        elif device.behaviour.fault is LabFault.REFUSED:
            if sys.platform == "darwin":
                port.close()  # There, a port that is only bound is silent instead of refusing.
        elif device.endpoint.transport == REDFISH:
            from sitesweep.lab.redfish import serving  # Slow to import.

            service = serving(device, port, self.password)
            self._keys[device.name] = await self._exits.enter_async_context(service)
        else:
            self._keys[device.name] = _new_key()
            acceptor = await asyncssh.listen(
                sock=port,
                server_factory=partial(LabConnection, device, self._state),
                server_host_keys=[self._keys[device.name]],
                config=None,
                gss_host=None,
                encoding=None,
                line_editor=False,
                agent_forwarding=False,
                x509_trusted_certs=None,
            )
            self._exits.callback(acceptor.close)

    async def _hang_up(self) -> None:
        connections = list(self._state.connections)
        for connection in connections:
            connection.abort()
        await asyncio.gather(*(connection.wait_closed() for connection in connections))


def _check_names(devices: list[LabDevice]) -> None:
    for name, count in Counter(device.name for device in devices).items():
        if count > 1:
            raise InputError(f"{count} transcripts are of a device named {name}")
    jumps = {d.name: d.endpoint.jump for d in devices if d.platform == BASTION}
    for device in devices:
        hop, passed = device.endpoint.jump, set()
        while hop:
            if hop not in jumps or hop in passed:
                raise InputError(f"the transcript of {device.name}: 'jump' leads to no bastion")
            passed.add(hop)
            hop = jumps[hop]


def _new_key() -> asyncssh.SSHKey:
    return asyncssh.generate_private_key("ssh-ed25519")
