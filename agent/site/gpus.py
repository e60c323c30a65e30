"""Every GPU that any of a server's facts names, even one that its driver no longer lists."""

from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.gpu import GpuStatus, Hypervisor
from sitesweep.parsers.facts.host import GpuDevice
from sitesweep.site.index import UNNAMED, FactView, subject_name
from sitesweep.site.server import Gpu, Server
from sitesweep.site.subject import Device
from sitesweep.site.value import Known, value_of

_NAMELESS = "unnamed"
_GUEST_MODES = ("Pass-Through", "VGPU")


class NamedGpus:
    """A server's GPUs, to which one is added whenever a fact names another."""

    def __init__(self, server: Server, *kinds: type[Fact]) -> None:
        """Start with the listed GPUs, and those that facts of these kinds name."""
        self._server = server
        self._by_name: dict[str, Gpu] = {}
        self.all: list[Gpu] = []
        kinds = (GpuDevice, *kinds)
        for kind in kinds:
            for known in server.all(kind):
                self.named_in(known)

    def named_in(self, known: Known[Fact]) -> Gpu:
        pci, index = getattr(known.value, "pci", None), getattr(known.value, "index", None)
        names = tuple(map(subject_name, known.value.names())) or (UNNAMED,)
        if gpu := self._by_name.get(names[0]):
            return gpu
        gpu = Gpu(
            name=pci or (_NAMELESS if index is None else f"GPU{index}"),
            device=self._server,
            views=[
                FactView(view.index, names, unlisted="it does not list this GPU")
                for view in self._server.views
            ],
            evidence=known.evidence,
        )
        self._by_name |= dict.fromkeys(names, gpu)
        self.all.append(gpu)
        return gpu


def gpu_title(gpu: Gpu) -> str:
    """`GPU 3`, as nvidia-smi numbers it; else `the GPU at 0000:ca:00.0`."""
    if (index := value_of(gpu.get(GpuDevice, "index"))) is not None:
        return f"GPU {index}"
    if gpu.name.startswith("GPU"):
        return f"GPU {gpu.name[3:]}"
    return "a GPU" if gpu.name == _NAMELESS else f"the GPU at {gpu.name}"


def is_guest(server: Device) -> bool:
    """Whether the server is known to be a virtual machine."""
    return bool(server.all(Hypervisor) or server.all(GpuStatus, virtualization=_GUEST_MODES))
