"""The same files go to `ssh` and to us, and a real sshd's log says who sent it a password."""

import base64
import hmac
import re
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache

import pytest

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.dry_run import try_logins
from sitesweep.sweep.options import SweepOptions
from tests.support import needs
from tests.support.ssh_client import ssh
from tests.support.sshd import PASSWORD, USER, new_key, openssh
from tests.support.thorough import some

KNOWN, NEW, REFUSED = "known", "new", "refused"
"""A password goes always; only if new keys are accepted; never."""

CERTIFICATES = {
    "good": ("ca", "-n", "127.0.0.1,node"),
    "expired": ("ca", "-n", "127.0.0.1", "-V", "20200101:20200102"),
    "misnamed": ("ca", "-n", "elsewhere"),
    "critical": ("ca", "-n", "127.0.0.1", "-O", "critical:unheard-of"),
    "sha1": ("rsa_ca", "-n", "127.0.0.1", "-t", "ssh-rsa"),
    "sha2": ("rsa_ca", "-n", "127.0.0.1", "-t", "rsa-sha2-512"),
}


@dataclass
class Case:
    outcome: str
    known_hosts: str | bytes
    """In every text, {key} is the server's key, {other} is not, and {host} is its name and port."""
    says: str = ""
    config: str = ""
    files: dict = field(default_factory=dict)
    """By name in ~/.ssh, or in the system's folder for a name that starts with `ssh_`."""
    server: str = "plain"
    for_ssh: str | None = None
    """Where ssh is more trusting than we are."""
    for_paramiko: str | None = None
    """Where a certificate decides."""


def changed(known_hosts, **more):
    return Case(REFUSED, known_hosts, "host key changed", **more)


def revoked(known_hosts, **more):
    return Case(REFUSED, known_hosts, "is marked as revoked", **more)


def damaged(known_hosts, for_ssh=NEW, **more):
    return Case(REFUSED, known_hosts, "cannot be read: correct or remove", for_ssh=for_ssh, **more)


AUTHORITY = "@cert-authority * {ca}\n"
ALIAS = "HostKeyAlias Node"

CASES = {
    "no file": Case(NEW, ""),
    "known": Case(KNOWN, "{host} {key}"),
    "known among others": Case(KNOWN, "{host} {other}\n\ta,{host},b\t{key} a comment\r\n"),
    "known by its ECDSA key": Case(KNOWN, "{host} {ecdsa}"),
    "known by its RSA key": Case(KNOWN, "{host} {rsa}"),
    "known without the port": Case(KNOWN, "127.0.0.1 {key}"),
    "known and hashed": Case(KNOWN, "{hashed} {key}"),
    "known with an accent": Case(KNOWN, "{host} {key} José"),
    "known beside a name with an accent": Case(KNOWN, "büro,{host} {key}"),
    "known beside a damaged line": Case(KNOWN, "{host} {cut}\n{host} {key}"),
    "another key without the port": Case(NEW, "127.0.0.1 {other}"),
    "ruled out of a pattern": Case(NEW, "*,!{host},!127.0.0.1 {key}"),
    "commented out": Case(NEW, " # {host} {other}"),
    "another host's damaged line": Case(NEW, "elsewhere {cut}\nrubbish"),
    "changed": changed("{host} {other}"),
    "changed and hashed": changed("{hashed} {other}"),
    "changed, by a pattern": changed("[127.0.0.?]:* {other}"),
    "changed, though known without the port": changed("127.0.0.1 {key}\n{host} {other}"),
    "changed, of a type that it lacks": changed("{host} {p384}"),
    "changed, with an accent": changed("{host} {other} José's laptop 日本"),
    "changed, with a Latin-1 comment": changed(b"{host} {other} Jos\xe9 \x85\xff"),
    "changed, after a line separator": changed("a {key} x\u2028{host}\n{host} {other}"),
    "changed, beside a name with an accent": changed("büro,{host} {other}"),
    "changed, in known_hosts2": changed("", files={"known_hosts2": "{host} {other}"}),
    "revoked": revoked("{host} {key}\n@revoked {host} {key}"),
    "revoked, with an accent": revoked("{host} {key}\n@revoked * {key} volé"),
    "revoked and hashed": revoked("@revoked {hashed} {key}"),
    "revoked without the port": revoked("@revoked 127.0.0.1 {key}", for_ssh=NEW),
    "revoked, misspelt": revoked("{host} {key}\n@Revoke * {key}", for_ssh=KNOWN),
    "another key revoked": Case(KNOWN, "{host} {key}\n@revoked * {other}"),
    "cut short": damaged("{host} {cut}"),
    "cut short and hashed": damaged("{hashed} {cut}"),
    "wrapped": damaged("{host}\n{other}"),
    "a damaged hash": damaged("|1|abc|def {other}"),
    "an unknown key type": damaged("{host} ssh-future AAAAabcd"),
    "a byte-order mark": damaged("\ufeff{host} {other}"),
    "no-break spaces": damaged("{host}\xa0{other}"),
    "in quotes": damaged('"{host} {other}"'),
    "a lost line break": damaged("a {key} comment{host} {other}"),
    "carriage returns alone": damaged("a {key}\r{host} {other}\r"),
    "a damaged revocation": damaged("{host} {key}\n@revoked * {cut}", for_ssh=KNOWN),
    "global, known": Case(KNOWN, "", files={"ssh_known_hosts": "{host} {key}"}),
    "global, changed": changed("", files={"ssh_known_hosts": "{host} {other}"}),
    "global, revoked": revoked("{host} {key}", files={"ssh_known_hosts2": "@revoked * {key}"}),
    "global, moved": changed(
        "", config="GlobalKnownHostsFile {home}/.ssh/site", files={"site": "{host} {other}"}
    ),
    "the user's files, moved": changed(
        "{host} {key}",
        config="UserKnownHostsFile ~/.ssh/absent %d/.ssh/%r",
        files={USER: "{host} {other}"},
    ),
    "the user's file, switched off": changed(
        "{host} {other}", config="UserKnownHostsFile /dev/null", for_ssh=NEW
    ),
    "checking switched off": changed("{host} {other}", config="StrictHostKeyChecking no"),
    "an alias, known": Case(KNOWN, "node {key}\n{host} {other}", config=ALIAS),
    "an alias, new": Case(NEW, "{host} {key}", config=ALIAS),
    "an alias, changed": changed("NODE {other}\n{host} {key}", config=ALIAS),
    "an alias in the system's settings": changed(
        "node {other}\n{host} {key}", files={"ssh_config": f"Host rack\n{ALIAS}"}
    ),
    "an alias, misspelt": Case(REFUSED, "{host} {key}", "no SSH setting", "HostKeyAlais node"),
    "RevokedHostKeys": revoked(
        "{host} {key}", config="RevokedHostKeys {home}/.ssh/bad", files={"bad": "{key} é"}
    ),
    "RevokedHostKeys, others": Case(
        KNOWN, "{host} {key}", config="RevokedHostKeys {home}/.ssh/bad", files={"bad": "{other}"}
    ),
    "RevokedHostKeys, absent": Case(
        REFUSED, "{host} {key}", "no such file", "RevokedHostKeys {home}/absent"
    ),
    "RevokedHostKeys, binary": Case(
        REFUSED, "{host} {key}", "binary revocation list", "RevokedHostKeys {keys}/krl"
    ),
    "KnownHostsCommand": Case(
        REFUSED, "{host} {key}", "does not run it", "KnownHostsCommand /bin/echo @revoked * {key}"
    ),
    "RequiredRSASize": Case(REFUSED, "{host} {rsa}", "2048 bits", "RequiredRSASize 3072"),
    "certified": Case(KNOWN, AUTHORITY, server="good", for_paramiko=NEW),
    "certified by RSA": Case(KNOWN, "@cert-authority * {rsa_ca}", server="sha2", for_paramiko=NEW),
    "certified for an alias": Case(KNOWN, AUTHORITY, config=ALIAS, server="good", for_paramiko=NEW),
    "certified, with an old plain key": Case(
        KNOWN, AUTHORITY + "{host} {other}", server="good", for_paramiko=REFUSED
    ),
    "certified, and revoked": revoked(AUTHORITY + "@revoked * {key}", server="good"),
    "its certificate revoked": revoked(AUTHORITY + "@revoked * {certificate}", server="good"),
    "its authority revoked": revoked("{host} {key}\n@revoked * {ca}", server="good"),
    "a revoked authority that signed with SHA-1": Case(
        REFUSED, "{host} {key}\n@revoked * {rsa_ca}", server="sha1"
    ),
    "certified with SHA-1": Case(NEW, "@cert-authority * {rsa_ca}", server="sha1"),
    "another authority, known": Case(
        KNOWN, "@cert-authority * {other}\n{host} {key}", server="good"
    ),
    "another authority, changed": changed(
        "@cert-authority * {other}\n{host} {other}", server="good"
    ),
    "expired, known": Case(KNOWN, AUTHORITY + "{host} {key}", server="expired"),
    "expired, new": Case(NEW, AUTHORITY, server="expired"),
    "expired, changed": changed(AUTHORITY + "{host} {other}", server="expired"),
    "expired, known by another type": changed(AUTHORITY + "{host} {ecdsa}", server="expired"),
    "no authority, known by another type": Case(
        KNOWN, "{host} {ecdsa}\n@revoked * {other}", server="good"
    ),
    "for another name, known": Case(KNOWN, AUTHORITY + "{host} {key}", server="misnamed"),
    "for another name, changed": changed(AUTHORITY + "{host} {other}", server="misnamed"),
    "with an unknown option": Case(REFUSED, AUTHORITY + "{host} {other}", server="critical"),
}


def keygen(*arguments):
    subprocess.run([needs.program("ssh-keygen"), "-q", *arguments], check=True, capture_output=True)


def public(path):
    return " ".join(path.read_text().split()[:2])


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    kinds = {"key": "ed25519", "other": "ed25519", "ca": "ed25519", "ecdsa": "ecdsa"}
    for name, kind in (kinds | {"rsa": "rsa", "rsa_ca": "rsa"}).items():
        new_key(folder / name, kind)
    keygen("-t", "ecdsa", "-b", "384", "-N", "", "-f", folder / "p384")
    keygen("-k", "-f", folder / "krl", folder / "key.pub")
    for name, (authority, *options) in CERTIFICATES.items():
        keygen("-hs", folder / authority, "-I", name, *options, folder / "key.pub")
        (folder / "key-cert.pub").rename(folder / f"{name}.cert")
    return folder


@pytest.fixture(scope="module")
def servers(keys):
    with ExitStack() as running:

        @cache
        def server(name):
            lines = [f"HostKey {keys / key}" for key in ("key", "ecdsa", "rsa")]
            lines += [f"HostCertificate {keys / name}.cert"] if name in CERTIFICATES else []
            return running.enter_context(openssh(config="\n".join(lines)))

        yield server


class Trial:
    """`rack` is the host under test. `gate` is well known, and stands before or behind it."""

    def __init__(self, case, place, keys, servers, home, system_folder):
        self._case, self._home, self._system_folder = case, home, system_folder
        self._rack, gate = servers(case.server), servers("gate")
        self._target = "gate" if place == "as a jump host" else "rack"
        host, salt = f"[127.0.0.1]:{self._rack.port}", b"twenty bytes of salt"
        hashed = (salt, hmac.digest(salt, host.encode(), "sha1"))
        self._words = {file.stem: public(file) for file in keys.glob("*.pub")} | {
            "host": host,
            "hashed": "|1|" + "|".join(base64.b64encode(part).decode() for part in hashed),
            "cut": public(keys / "other.pub")[:-8],
            "certificate": public(keys / "good.cert"),
            "home": str(home),
            "keys": str(keys),
        }
        jump = {
            "direct": "",
            "behind a jump host": "Host rack\nProxyJump gate\n",
            "as a jump host": "Host gate\nProxyJump rack\n",
        }[place]
        config = (
            f"{jump}Host rack\nPort {self._rack.port}\n{case.config}\n"
            f"Host gate\nPort {gate.port}\nUserKnownHostsFile ~/.ssh/gate\n"
            f"GlobalKnownHostsFile none\nHost *\nHostName 127.0.0.1\nUser {USER}\n"
        )
        own = {"config": config, "gate": "* {key}", "known_hosts": case.known_hosts}
        self._files = own | case.files
        self.said = ""

    async def outcome(self, log_in):
        if await self._sends_password(log_in, accept_new=False):
            return KNOWN
        return NEW if await self._sends_password(log_in, accept_new=True) else REFUSED

    async def ssh(self, accept_new):
        # Last, so that the case's own setting wins; in a file, so that it holds for a jump host.
        with (self._system_folder / "ssh_config").open("a") as file:
            strict = "accept-new" if accept_new else "yes"
            file.write(
                f"\nHost *\nStrictHostKeyChecking {strict}\nKexAlgorithms curve25519-sha256\n"
            )
        self.said = ssh(self._home, self._system_folder, self._target, "true").stderr

    def sitesweep(self, transport):
        async def log_in(accept_new):
            device = Endpoint(name="device", host=self._target, transport=transport)
            options = SweepOptions(passwords={"": PASSWORD}, accept_new_host_keys=accept_new)
            try:
                [tried] = await try_logins([device], options)
                self.said = tried.detail
            except InputError as error:
                self.said = str(error)

        return log_in

    async def _sends_password(self, log_in, accept_new):
        for file in (*self._system_folder.iterdir(), *(self._home / ".ssh").iterdir()):
            file.unlink()
        for name, text in self._files.items():
            folder = self._system_folder if name.startswith("ssh_") else self._home / ".ssh"
            data = text if isinstance(text, bytes) else text.encode()
            if data := re.sub(rb"\{(\w+)\}", lambda m: self._words[m[1].decode()].encode(), data):
                (folder / name).write_bytes(data + b"\n")
        before = self._passwords()
        await log_in(accept_new)
        return self._passwords() > before

    def _passwords(self):
        return len(re.findall("(?:Accepted|Failed) password", self._rack.log))


# One check serves all three places, so a share of the cases shows that each place uses it.
TRIALS = [
    *((name, "direct") for name in CASES),
    *((name, "behind a jump host") for name in list(CASES)[::4]),
    *((name, "as a jump host") for name in list(CASES)[2::4]),
]


@pytest.mark.parametrize(("name", "place"), some(TRIALS))
async def test_no_password_goes_where_ssh_sends_none(
    name, place, keys, servers, home, system_folder
):
    case = CASES[name]
    trial = Trial(case, place, keys, servers, home, system_folder)
    theirs = await trial.outcome(trial.ssh)
    assert theirs == (case.for_ssh or case.outcome), trial.said
    # A jump host is always reached through asyncssh.
    for transport in ("asyncssh",) if place == "as a jump host" else ("asyncssh", "paramiko"):
        ours = await trial.outcome(trial.sitesweep(transport))
        assert [KNOWN, NEW, REFUSED].index(ours) >= [KNOWN, NEW, REFUSED].index(theirs), transport
        expected = (transport == "paramiko" and case.for_paramiko) or case.outcome
        assert ours == expected, (transport, trial.said)
        assert case.says in trial.said
