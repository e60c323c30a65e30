"""The sudoers rule that allows one Command and nothing else."""

from sitesweep.collectors.command import Command
from sitesweep.collectors.wire import SBIN, Dress, Sudo, around


def sudoers_line(command: Command, user: str | None) -> str:
    before, _ = around(command, Dress(sudo=Sudo.NOT_NEEDED))
    folder = SBIN if command.in_sbin and not before else "/usr/bin/"
    return f"{user or 'USER'} ALL=(root) NOPASSWD: {folder}{before}{command.line}"
