"""What every device of a Site has."""

from dataclasses import dataclass
from typing import Any

from sitesweep.inventory.endpoint import Endpoint, Role
from sitesweep.site.value import NOT_STATED, Value


@dataclass(kw_only=True, eq=False)
class Device:
    name: str
    platform: str
    model: Value[str] = NOT_STATED
    serial: Value[str] = NOT_STATED
    declared_roles: tuple[Role, ...] = ()
    owner: str | None = None
    sold_by: str | None = None
    planned: bool = False
    """It exists only in a proposal."""
    count: int | None = 1
    """How many like devices one line of a proposal stands for; None where it does not say."""


def declared(endpoint: Endpoint) -> dict[str, Any]:
    """The fields of a Device that the inventory gives."""
    return {
        "name": endpoint.name,
        "declared_roles": endpoint.roles,
        "owner": endpoint.owner,
        "sold_by": endpoint.sold_by,
    }
