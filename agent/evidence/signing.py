"""Sign SHA256SUMS with an SSH key (SSHSIG), so that `ssh-keygen -Y verify` can check it."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import asyncssh
from asyncssh.packet import SSHPacket
from asyncssh.sshsig import SSHAllowedSigners, import_allowed_signers

from sitesweep.evidence.checksums import mismatches
from sitesweep.evidence.folders import replacing, zip_beside
from sitesweep.evidence.layout import NAMESPACE, SIGNATURE, SUMS
from sitesweep.evidence.seal import repack
from sitesweep.evidence.store import Store, open_store
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import read_bytes, read_text

_ARMOUR = re.compile(
    rb"-----BEGIN SSH SIGNATURE-----\n((?:[A-Za-z0-9+/=]+\n)+)-----END SSH SIGNATURE-----\n"
)
_LARGEST_KEY = 1 << 20


class BadSignature(Exception):
    """Its text says why, as it reads after the signature's file name."""


@dataclass(frozen=True, slots=True)
class Signer:
    fingerprint: str
    public_key: str
    """As an allowed-signers line has it."""
    principal: str | None = None
    """Whose key it is, where a list of allowed signers says."""


def load_key(path: Path, ask_passphrase: Callable[[], str]) -> asyncssh.SSHKey:
    data = read_bytes(path, _LARGEST_KEY)
    if b"PRIVATE KEY" not in data:
        raise InputError(f"{path}: is not an SSH private key; give the file without .pub")
    try:
        try:
            return asyncssh.import_private_key(data)
        except asyncssh.KeyImportError as error:
            if "passphrase" not in str(error).lower():
                raise
        return asyncssh.import_private_key(data, ask_passphrase())
    except ValueError as error:
        raise InputError(f"{path}: the key cannot be used: {error}") from None


def sign(store: Store, key: asyncssh.SSHKey) -> tuple[Signer, list[Path]]:
    """Sign a bundle, and its folder or zip beside it if that has the same checksums."""
    sums = store.read(SUMS)
    signature = asyncssh.create_sshsig(key, sums, namespace=NAMESPACE)
    stores = [store, *filter(None, [_twin(store.path, sums)])]
    for each in stores:
        if each.path.is_dir():
            with replacing(each.path / SIGNATURE) as draft:
                draft.write_bytes(signature)
        else:
            repack(each, each.path, signature)
    return _signer(key), [each.path for each in stores]


def signer_of(sums: bytes, signature: bytes, allowed_signers: Path | None = None) -> Signer:
    """Raises BadSignature unless it is whole, is for these sums, and is by an allowed key."""
    try:
        blob = _unarmoured(signature)
        key = _signing_key(blob)
        itself = b"* " + key.export_public_key()
        valid = asyncssh.validate_sshsig(sums, blob, "anyone", itself)
    except (ValueError, asyncssh.Error):
        raise BadSignature("is damaged") from None
    if not valid:
        raise BadSignature(f"is damaged, or was made for another {SUMS}")
    if allowed_signers is None:
        return _signer(key)
    for principal, line in read_allowed_signers(allowed_signers):
        if asyncssh.validate_sshsig(sums, blob, principal, line):
            return _signer(key, principal)
    raise BadSignature(
        f"was made by {key.get_fingerprint()}, which {allowed_signers} does not allow"
    )


def read_allowed_signers(path: Path) -> list[tuple[str, SSHAllowedSigners]]:
    signers = []
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        try:
            allowed = import_allowed_signers(line)
        except ValueError:
            cause = "expected a name, then a public key: ana@example.com ssh-ed25519 AAAA..."
            raise InputError(f"{path}, line {number}: {cause}") from None
        signers += [(principal, allowed) for principal in line.split()[0].split(",")]
    if not signers:
        raise InputError(f"{path}: lists no signer")
    return signers


def _unarmoured(signature: bytes) -> bytes:
    """Strictly, so that no byte of the file can change unnoticed."""
    armour = _ARMOUR.fullmatch(signature.replace(b"\r\n", b"\n"))
    text = armour[1].replace(b"\n", b"") if armour else b""
    blob = base64.b64decode(text, validate=True)
    if not blob or base64.b64encode(blob) != text:
        raise ValueError("not an SSH signature")
    return blob


def _signing_key(blob: bytes) -> asyncssh.SSHKey:
    """asyncssh accepts any namespace, so a signed commit or mail would pass for ours."""
    packet = SSHPacket(blob)
    packet.get_bytes(len(b"SSHSIG") + 4)
    public, namespace = packet.get_string(), packet.get_string()
    if namespace != NAMESPACE.encode():
        raise BadSignature(f"was not made for the namespace '{NAMESPACE}'")
    line = b"%s %s" % (SSHPacket(public).get_string(), base64.b64encode(public))
    if b"-cert-" in line.partition(b" ")[0]:
        return asyncssh.import_certificate(line).key
    return asyncssh.import_public_key(line)


def _signer(key: asyncssh.SSHKey, principal: str | None = None) -> Signer:
    public = " ".join(key.export_public_key().decode(errors="replace").split()[:2])
    return Signer(key.get_fingerprint(), public, principal)


def _twin(path: Path, sums: bytes) -> Store | None:
    try:
        twin = open_store(zip_beside(path) if path.is_dir() else path.with_suffix(""))
    except InputError:
        return None
    if (
        twin.path != path
        and SUMS in twin.names
        and not mismatches(twin)
        and twin.read(SUMS) == sums
    ):
        return twin
    twin.close()
    return None
