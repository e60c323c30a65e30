"""A Kubernetes cluster, as far as NVIDIA's operators care."""

from dataclasses import dataclass

from sitesweep.parsers.versions import Semver
from sitesweep.site.device import Device
from sitesweep.site.value import NOT_STATED, Value


@dataclass(kw_only=True, eq=False)
class Kubernetes(Device):
    version: Value[Semver] = NOT_STATED
    """The server's, never the client's."""
    gpu_operator: Value[Semver] = NOT_STATED
    network_operator: Value[Semver] = NOT_STATED
    driver_tag: Value[str] = NOT_STATED
    """Absent where the NicClusterPolicy has no `ofedDriver`: DOCA is then on the hosts."""

    def runs_on(self, hostname: str | None) -> bool:
        """Whether the host of that name is one of its nodes."""
        raise NotImplementedError
