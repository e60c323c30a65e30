"""What we offer in a key exchange. SHA-1, CBC and DSA only for a device that opts in."""

from dataclasses import dataclass

from sitesweep.collectors.transports.faults import Fault


@dataclass(frozen=True)
class Algorithms:
    key_exchange: str
    ciphers: str
    macs: str
    signatures: tuple[str, ...]


MODERN = Algorithms(
    key_exchange="curve25519-sha256*,ecdh-sha2-nistp*,diffie-hellman-group*-sha256,"
    "diffie-hellman-group*-sha512,curve448-sha512,mlkem*",
    # AES-GCM first: it takes about half the CPU of the others.
    ciphers="aes128-gcm@openssh.com,aes256-gcm@openssh.com,aes*-ctr,chacha20-poly1305@openssh.com",
    macs="hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,hmac-sha2-256,hmac-sha2-512",
    signatures=(
        "ssh-ed25519",
        "ecdsa-sha2-nistp256",
        "ecdsa-sha2-nistp384",
        "ecdsa-sha2-nistp521",
        "rsa-sha2-512",
        "rsa-sha2-256",
    ),
)
LEGACY = Algorithms(
    key_exchange=f"{MODERN.key_exchange},diffie-hellman-group14-sha1,"
    "diffie-hellman-group-exchange-sha1,diffie-hellman-group1-sha1",
    ciphers=f"{MODERN.ciphers},aes*-cbc,3des-cbc",
    macs=f"{MODERN.macs},hmac-sha1-etm@openssh.com,hmac-sha1,hmac-sha1-96,hmac-md5",
    signatures=(*MODERN.signatures, "ssh-rsa", "ssh-dss"),
)


def nothing_in_common(legacy: bool) -> Fault:
    if legacy:
        return Fault("no SSH algorithm in common, old ones included: use `sitesweep script`")
    return Fault(
        "no SSH algorithm in common, as with a device that has only old ones: "
        "to allow those, set its `transport` to `legacy` in the inventory"
    )
