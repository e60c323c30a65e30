"""The known-hosts file: read once, checked before any secret is sent, only ever appended to."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import asyncssh

from sitesweep.collectors.transports.dial import Hop
from sitesweep.collectors.transports.faults import Fault
from sitesweep.inputs.files import read_text


@dataclass(frozen=True, slots=True)
class HostKey:
    name: str
    """The host as a known-hosts file writes it."""
    key: asyncssh.SSHKey

    def __str__(self) -> str:
        return f"{self.key.get_algorithm()} {self.key.get_fingerprint()}"


class NewHostKey(Fault):
    def __init__(self, reason: str, host_key: HostKey) -> None:
        super().__init__(reason)
        self.host_key = host_key


@dataclass(frozen=True, slots=True)
class Expected:
    """What the file holds about one host."""

    name: str
    keys: list[asyncssh.SSHKey]
    authorities: list[asyncssh.SSHKey]
    revoked: list[asyncssh.SSHKey]
    on_port_22: list[asyncssh.SSHKey]
    """As for OpenSSH, one of these will do on another port, and a different key is no change."""

    def first(self, algorithms: list[str]) -> list[str]:
        """Known key types lead. The rest follow, so that a changed type is seen and named."""
        known = {
            name.decode() for key in self.keys or self.on_port_22 for name in key.sig_algorithms
        }
        return sorted(algorithms, key=lambda name: name not in known)


class KnownHosts:
    def __init__(self, path: Path, accept_new: bool) -> None:
        self.path = path
        self.accepted: set[str] = set()
        self.unsaved: str | None = None
        """Why accepted keys could not be written."""
        self._accept_new = accept_new
        self._entries = asyncssh.SSHKnownHosts()
        for line in read_text(path).splitlines() if path.exists() else ():
            with suppress(ValueError):  # OpenSSH passes over a damaged line too.
                self._entries.load(line)

    def expected(self, hop: Hop) -> Expected:
        host = hop.host.lower()
        name = host if hop.port == 22 else f"[{host}]:{hop.port}"
        keys, authorities, revoked, *_ = self._entries.match(name, "", None)
        if name == host:
            return Expected(name, [*keys], [*authorities], [*revoked], [])
        usual, signers, banned, *_ = self._entries.match(host, "", None)
        return Expected(name, [*keys], [*authorities, *signers], [*revoked, *banned], [*usual])

    def check(self, hop: Hop, key: asyncssh.SSHKey) -> None:
        """Raises a Fault unless the key is known, or is new and new keys are accepted."""
        expected = self.expected(hop)
        seen = HostKey(expected.name, key)
        if key in expected.revoked:
            raise Fault(f"host key {seen} is marked as revoked: tell the device's owner")
        if key in (expected.keys or expected.on_port_22):
            return
        if expected.keys:
            raise Fault(
                f"host key changed to {seen}, so no password was sent: ask the device's owner, "
                f"and if it is right run `ssh-keygen -R '{seen.name}'` on the known-hosts file"
            )
        if not self._accept_new:
            raise NewHostKey(
                f"unknown host key {seen}: check it with the device's owner, then accept it "
                "at a terminal or with --accept-new-host-keys",
                seen,
            )
        self.accept(seen)

    def accept(self, new: HostKey) -> None:
        algorithm, data = new.key.export_public_key().decode().split()[:2]
        line = f"{new.name} {algorithm} {data}\n"
        self._entries.load(line)
        self.accepted.add(new.name)
        try:
            self._append(line.encode())
        except OSError as error:
            self.unsaved = f"{self.path}: accepted host keys were not saved: {error.strerror}"

    def _append(self, line: bytes) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
