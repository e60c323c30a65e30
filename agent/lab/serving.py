"""Keep the lab up, for a sweep from another terminal."""

import asyncio
import os
import shlex
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sitesweep.inputs.text import counted
from sitesweep.lab.behaviour import LoginMethod
from sitesweep.lab.server import Lab


def serve(lab: Lab, folder: Path, say: Callable[[str], None]) -> None:
    """Serve the lab until Ctrl-C or SIGTERM."""
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(lab, folder, say))


async def _serve(lab: Lab, folder: Path, say: Callable[[str], None]) -> None:
    stopped = asyncio.Event()
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    async with lab:
        inventory = lab.write_inventory(folder)
        known_hosts = lab.write_known_hosts(folder / "known_hosts")
        devices = counted(len(lab.endpoints), "device")
        say(f"{devices} on loopback. Sweep them from another terminal:")
        say(f"\n  {_sweep_command(lab, inventory, known_hosts)}\n")
        if any(
            device.behaviour.login is LoginMethod.ONE_TIME_CODE for device in lab.devices.values()
        ):
            say(f"The one-time code is {lab.code}.")
        say("Ctrl-C stops the lab.")
        await stopped.wait()


def _sweep_command(lab: Lab, inventory: Path, known_hosts: Path) -> str:
    if os.name == "nt":
        setting = "".join(f"$env:{name}='{lab.password}'; " for name in lab.variables)
        quote = _powershell_quote
    else:
        setting = "".join(f"{name}={lab.password} " for name in lab.variables)
        quote = shlex.quote
    paths = [quote(str(path.resolve())) for path in (inventory, known_hosts)]
    include = f" --include {','.join(sorted(lab.opt_ins))}" if lab.opt_ins else ""
    return f"{setting}sitesweep sweep {paths[0]} --known-hosts {paths[1]}{include}"


def _powershell_quote(s: str) -> str:
    return "'" + s.replace("'", "''") + "'"
