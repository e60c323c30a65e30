"""One line of an inventory: a way in. Several may reach one device; one may describe many."""

from enum import StrEnum
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

LOCAL = "local"
HTTPS_PORT = 443

TransportName = Literal["asyncssh", "legacy", "paramiko", "redfish"]
TRANSPORTS: tuple[str, ...] = get_args(TransportName)


class Role(StrEnum):
    AI_FABRIC = "ai-fabric"
    BACKEND = "powerscale-backend"
    FRONTEND = "frontend"
    OOB = "oob"


class Endpoint(BaseModel):
    """One way to reach a device. It holds no secret, so a manifest stores it as it is."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    host: str
    port: int | None = None
    """None leaves it to ~/.ssh/config, then 22. For Redfish it is 443."""
    user: str | None = None
    platform: str = "auto"
    roles: tuple[Role, ...] = ()
    credential: str | None = None
    jump: str | None = None
    """`[user@]host[:port]`, several joined by commas, as OpenSSH's ProxyJump."""
    transport: TransportName = "asyncssh"
    owner: str | None = None
    sold_by: Literal["dell", "nvidia"] | None = None
    access: Literal["ssh", "script"] = "ssh"
    kubeconfig: str | None = None
    context: str | None = None

    @property
    def listed_port(self) -> int | None:
        return self.port or (HTTPS_PORT if self.transport == "redfish" else None)
