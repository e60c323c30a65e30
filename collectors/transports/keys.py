"""The user's private keys and certificates, from files and the agent, loaded once."""

import asyncio
import copy
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import asyncssh

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import read_bytes

Key = asyncssh.SSHKeyPair
MOST_OFFERED = 5
"""OpenSSH allows six tries, and the password needs one."""
_AGENT_TIMEOUT_S = 5


class Keyring:
    def __init__(self, passphrase_for: Callable[[Path], str | None]) -> None:
        self._passphrase_for = passphrase_for
        self._files: dict[Path, list[Key]] = {}
        self._agent: asyncssh.SSHAgentClient | None = None
        self._in_agent: list[Key] = []

    async def open_agent(self) -> None:
        """An agent that is absent or stuck only means fewer keys."""
        with suppress(OSError, ValueError, asyncssh.Error):
            async with asyncio.timeout(_AGENT_TIMEOUT_S):
                self._agent = await asyncssh.connect_agent()
                self._in_agent = list(await self._agent.get_keys())

    def close(self) -> None:
        if self._agent:
            self._agent.close()

    def load(self, path: Path, required: bool) -> None:
        """Read a key and the certificate beside it. A key that is not required may be unusable."""
        if path not in self._files:
            self._files[path] = []
            try:
                self._files[path] = self._read(path)
            except InputError:
                if required:
                    raise

    def offer(self, named: Iterable[Path], defaults: Iterable[Path]) -> list[Key]:
        keys = [*self._from(named), *self._in_agent, *self._from(defaults)]
        distinct: dict[bytes, Key] = {}
        for key in keys:
            distinct.setdefault(key.public_data, key)
        # A login sets its signature algorithm on the key, so each gets copies.
        return [copy.copy(key) for key in distinct.values()][:MOST_OFFERED]

    def _from(self, paths: Iterable[Path]) -> list[Key]:
        return [key for path in paths for key in self._files[path]]

    def _read(self, path: Path) -> list[Key]:
        read_bytes(path)
        try:
            return list(asyncssh.load_keypairs([path]))
        except (ValueError, OSError) as error:
            if held := self._held_by_agent(path):
                return held
            if not str(error).startswith("Passphrase"):
                raise InputError(f"{path}: is not an SSH private key") from None
        if not (passphrase := self._passphrase_for(path)):
            raise InputError(
                f"{path}: is encrypted: add it to the SSH agent, or set SITESWEEP_KEY_PASSPHRASE"
            )
        try:
            return list(asyncssh.load_keypairs([path], passphrase))
        except ValueError:
            raise InputError(f"{path}: the passphrase is wrong") from None

    def _held_by_agent(self, path: Path) -> list[Key]:
        for candidate in (Path(f"{path}.pub"), path):
            with suppress(ValueError, OSError):
                public = asyncssh.read_public_key(candidate).public_data
                return [key for key in self._in_agent if key.key_public_data == public]
        return []
