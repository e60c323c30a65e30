"""A real kube-apiserver and etcd on loopback, with no kubelet."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.cli import environment
from tests.support.needs import program


class Kube:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self.admin_token = secrets.token_hex(16)
        self.admin = self.kubeconfig("admin", self.admin_token)
        # Caches stay in the test's folder, and no other cluster or proxy can be dialled.
        self.env = {"HOME": str(folder), "KUBECONFIG": str(folder / "none"), "NO_PROXY": "*"}

    def kubeconfig(self, name, token, port=None):
        cluster = {
            "server": f"https://127.0.0.1:{port or self.port}",
            "certificate-authority": str(self.folder / "certs" / "apiserver.crt"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": "test", "user": name}}],
            "current-context": name,
        }
        path = self.folder / f"{name}.kubeconfig"
        path.touch(mode=0o600)
        path.write_text(json.dumps(config))
        return path

    def run(self, tool, *arguments, stdin="", check=True):
        """kubectl or helm, as the administrator."""
        result = subprocess.run(
            [program(tool), f"--kubeconfig={self.admin}", *map(str, arguments)],
            input=stdin,
            env=environment(**self.env),
            capture_output=True,
            text=True,
        )
        assert not (check and result.returncode), result.stderr
        return result.stdout

    def apply(self, *objects):
        listed = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.run("kubectl", "apply", "--validate=false", "-f", "-", stdin=json.dumps(listed))

    def wait_for(self, answer, *arguments):
        deadline = time.monotonic() + 120
        while self.run("kubectl", *arguments, check=False).strip() != answer:
            assert time.monotonic() < deadline, (self.folder / "kube-apiserver.log").read_text()
            time.sleep(0.3)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def _running(folder, name, **options):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    with (folder / f"{name}.log").open("wb") as log:
        process = subprocess.Popen([program(name), *flags], cwd=folder, stdout=log, stderr=log)
        try:
            yield
        finally:
            process.kill()
            process.wait()


def _write_signing_key(path):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.PrivateFormat.TraditionalOpenSSL
    path.write_bytes(
        key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
    )


@contextmanager
def api_server(folder):
    for name in ("etcd", "kube-apiserver", "kubectl", "helm"):
        program(name)
    port, *etcd_ports = free_ports(3)
    client, peer = (f"http://127.0.0.1:{each}" for each in etcd_ports)
    kube = Kube(folder, port)
    (folder / "tokens.csv").write_text(f"{kube.admin_token},admin,1,system:masters\n")
    _write_signing_key(folder / "sa.key")
    with (
        _running(
            folder,
            "etcd",
            listen_client_urls=client,
            advertise_client_urls=client,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        ),
        _running(
            folder,
            "kube-apiserver",
            etcd_servers=client,
            secure_port=port,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            endpoint_reconciler_type="none",
            cert_dir="certs",
            token_auth_file="tokens.csv",
            authorization_mode="RBAC",
            service_account_key_file="sa.key",
            service_account_signing_key_file="sa.key",
            service_account_issuer="https://127.0.0.1",
        ),
    ):
        kube.wait_for("ok", "get", "--raw", "/readyz")
        yield kube
