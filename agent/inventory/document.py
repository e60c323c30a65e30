"""The shape of a YAML inventory. It names the columns, and editors get it as a JSON Schema."""

from pydantic import Field

from sitesweep.collectors.platforms import AUTO, NAMES
from sitesweep.inputs.forms import Form
from sitesweep.inventory.endpoint import TRANSPORTS, Role


class Defaults(Form):
    port: int | None = Field(
        None, ge=1, le=65535, description="Default: ~/.ssh/config, then 22. For Redfish, 443."
    )
    user: str | None = Field(None, description="The account to log in as.")
    platform: str | None = Field(None, description="Empty detects it.", examples=[*NAMES, AUTO])
    role: str | list[str] | None = Field(
        None, description="Several are joined by +.", examples=[role.value for role in Role]
    )
    credential: str | None = Field(
        None, description="A name. Its password comes from SITESWEEP_PASSWORD_<NAME> or a prompt."
    )
    jump: str | list[str] | None = Field(None, description="[user@]host[:port], first hop first.")
    transport: str | None = Field(None, examples=[*TRANSPORTS])
    owner: str | None = Field(None, description="The team that owns the device.")
    sold_by: str | None = Field(None, examples=["dell", "nvidia"])
    access: str | None = Field(
        None, description="With script, it is never contacted.", examples=["ssh", "script"]
    )
    kubeconfig: str | None = Field(None, description="Its path on the host that runs kubectl.")
    context: str | None = Field(None, description="A context in that kubeconfig.")


class DeviceEntry(Defaults):
    name: str | None = Field(None, description="What reports call it. Default: the host.")
    host: str = Field(description="A name or address, a range like gpu[01-32], or local.")


class InventoryFile(Form):
    defaults: Defaults | None = None
    devices: list[DeviceEntry | str] = Field(min_length=1)


COLUMNS = ("name", "host", *Defaults.model_fields)
