"""What a device says to a line. Nothing is ever executed."""

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import NAMES, bare_line, identify, platform_named
from sitesweep.lab.device import BASTION, LabDevice

_INVALID_INPUT = '% Error: Invalid input detected at "^" marker.\n'
_CLI_ERRORS = {
    "os10": "% Error: Unrecognized command.\n",
    "os9": '% Error: Invalid input at "^" marker.\n',
    "eos": "% Invalid input at line 1\n",
    "idrac": "cmdstat\n\tstatus       : 2\n\tstatus_tag   : COMMAND PROCESSING FAILED\n"
    "\terror        : 253\n\terror_tag    : COMMAND NOT RECOGNIZED\n",
}
_NO_PRIVILEGE = {
    "eos": "% Invalid input (privileged mode required)\n",
    "os9": "% Error: Command authorization failed.\n",
    "sonic": "%Error: Client is not authorized to perform this operation\n",
}


def answer(device: LabDevice, wire: str) -> Capture:
    """The answer to a whole line, once sudo has let it through."""
    line = bare_line(wire)
    if device.behaviour.restricted and not wire.startswith("isi "):
        return failed(line, f"*** forbidden command: {wire.partition(' ')[0]}\n", 1)
    if line.startswith(device.behaviour.unprivileged):
        return failed(line, _NO_PRIVILEGE.get(device.platform, "% Error: Permission denied.\n"), 1)
    if not device.behaviour.sbin_on_path and _lies_in_sbin(device, wire, line):
        return _not_found(device, wire, line)
    return device.next_answer(line) or _unknown(device, wire, line)


def failed(line: str, message: str, exit_status: int) -> Capture:
    return Capture(line=line, stderr=message.encode(), exit_status=exit_status)


def cli_error(device: LabDevice) -> bytes | None:
    """What a vendor's CLI says to a line that it does not know. None for a Unix shell."""
    in_cli = device.platform == "sonic" and device.behaviour.shell_only
    has_cli = device.platform in NAMES and not platform_named(device.platform).posix
    error = _CLI_ERRORS.get(device.platform, _INVALID_INPUT) if in_cli or has_cli else None
    return error.encode() if error else None


def _lies_in_sbin(device: LabDevice, wire: str, line: str) -> bool:
    if device.platform == BASTION or wire.startswith("sudo ") or "/usr/sbin/" in wire:
        return False
    known = identify(device.platform, line)
    return known is not None and known.command.in_sbin


def _unknown(device: LabDevice, wire: str, line: str) -> Capture:
    tool, _, arguments = line.partition(" ")
    if device.replayed:
        return failed(line, "error: the bundle holds no answer to this line\n", 1)
    if error := cli_error(device):
        return Capture(line=line, stdout=error, exit_status=1)
    if tool in ("cat", "ls"):
        return failed(line, f"{tool}: {arguments}: No such file or directory\n", 1)
    if any(known.startswith(f"{tool} ") for known in device.answers):
        return failed(line, f"{tool}: unknown command: {arguments}\n", 2)
    return _not_found(device, wire, line)


def _not_found(device: LabDevice, wire: str, line: str) -> Capture:
    tool = line.partition(" ")[0]
    if "timeout " in wire.removesuffix(line):
        message = f"timeout: failed to run command '{tool}': No such file or directory\n"
        return failed(line, message, 127)
    if wire.startswith("sudo "):
        return failed(line, f"sudo: {tool}: command not found\n", 1)
    if device.platform == "onefs":
        return failed(line, f"zsh:1: command not found: {tool}\n", 127)
    return failed(line, f"bash: line 1: {tool}: command not found\n", 127)
