"""What follows from a host's packages and modules: its DOCA release and its mlx5 driver."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.facts.host import (
    DRIVER_VERSION,
    MLX5,
    InstalledOfed,
    InterfaceDriver,
    LoadedModule,
    ModuleFile,
)
from sitesweep.parsers.facts.network import Package
from sitesweep.parsers.versions import Doca, Ofed
from sitesweep.site.value import Absent, Known, Unread, Value, in_scheme, preferred, value_of

if TYPE_CHECKING:
    from sitesweep.site.server import Server

_REPOSITORY = "doca-host"
# The kernel's own driver gives no version, a fixed 3.0-1 or 5.0-0, or the kernel's release.
_INBOX = re.compile(r"|(?:3\.0-1|5\.0-0)(?: .*)?|(?:3\.1\d|[4-9]\.\d+)\.\d+(?!\d*-\d{6}$).*")


@dataclass(frozen=True, slots=True)
class Driver:
    """An mlx5 driver."""

    ofed: Ofed | None
    """None for the inbox driver."""
    detail: str = field(default="", compare=False)
    """What `modinfo` or `ethtool -i` says of an inbox driver."""

    def __str__(self) -> str:
        return f"OFED {self.ofed}" if self.ofed else f"inbox {self.detail}".strip()


def doca(server: "Server") -> Value[Doca]:
    """The DOCA release. doca-host only installs a repository, so the profile comes first."""
    profile, repository = _profile(server), server.get(Package, name=_REPOSITORY)
    found = [
        in_scheme(package.field("version"), Doca)
        for package in (profile, repository)
        if isinstance(package, Known)
    ]
    if found[1:] and _lacks_the_build(*found):
        return found[1]
    return preferred(found) if found else _lacking(server, "DOCA")


def doca_profile(server: "Server") -> Value[str]:
    profile = _profile(server)
    # A list that lacks members may lack a wider profile.
    if profile and (profile.value.name == _profiles(server)[0] or not server.gap(Package)):
        return profile.field("name")
    return _lacking(server, "DOCA profile")


def _profiles(server: "Server") -> tuple[str, ...]:
    """The DOCA profiles, widest first: it installs the others, and has the stricter level."""
    return *server.catalog.doca.level_2_profiles, *server.catalog.doca.level_1_profiles


def _profile(server: "Server") -> Known[Package] | None:
    installed = {known.value.name: known for known in reversed(server.all(Package))}
    return next(filter(None, map(installed.get, _profiles(server))), None)


def _lacking(server: "Server", title: str) -> Absent | Unread:
    listed = server.every(Package)
    if isinstance(listed, Known):
        return Absent(f"no {title} package is installed", listed.evidence)
    return listed


def _lacks_the_build(profile: Value[Doca], repository: Value[Doca]) -> bool:
    """Whether the profile is numbered as older ones are, like 2.9.1-0.1.9, with no DOCA build."""
    if not isinstance(profile, Known) or not isinstance(repository, Known):
        return False
    build = profile.value.text.partition("-")[2]
    return len(build) < 3 and profile.value.release == repository.value.release


def loaded_driver(server: "Server") -> Value[Driver]:
    """The driver that is loaded. modinfo reads the disk, so it only adds detail to an inbox one."""
    module = server.get(LoadedModule, "version")
    versions = [module, server.get(InterfaceDriver, "version", driver=MLX5)]
    if found := [_driver(v, server) for v in versions if isinstance(v, Known)]:
        return preferred(found)
    if isinstance(module, Absent):
        return Absent("mlx5_core is not loaded", module.evidence)
    # OFED's module always has a version. With none, only the inbox one can be loaded.
    for unversioned in server.all(NoneFound, what=DRIVER_VERSION):
        on_disk = value_of(server.driver_on_disk)
        in_use = server.all(LoadedModule) or server.card_ports
        if in_use or (on_disk and on_disk.ofed is None):
            return _driver(unversioned.saying(""), server)
    return module


def driver_on_disk(server: "Server") -> Value[Driver]:
    """The driver that is installed. It is asked for only where no DOCA or OFED shows otherwise."""
    if isinstance(ofed := server.get(InstalledOfed, "version"), Known):
        return ofed.saying(Driver(ofed.value))
    if isinstance(module := server.get(ModuleFile), Known):
        return _driver(module.saying(module.value.version or ""), server)
    return module


def _driver(version: Known[str], server: "Server") -> Value[Driver]:
    if ofed := Ofed.parse(version.value):
        return version.saying(Driver(ofed))
    if _INBOX.fullmatch(version.value):
        return version.saying(Driver(None, _inbox_detail(version.value, server)))
    reason = f"{version.source}: '{version.value}' is not a driver version that we know"
    return Unread(reason, evidence=version.evidence)


def _inbox_detail(version: str, server: "Server") -> str:
    module = value_of(server.get(ModuleFile))
    # An OFED build on disk says nothing of the inbox driver that is loaded.
    if module is None or not _INBOX.fullmatch(module.version or ""):
        return version
    said = {"kernel": module.kernel, "srcversion": module.source_version}
    parts = [module.version, *(f"{name} {text}" for name, text in said.items() if text)]
    return ", ".join(filter(None, parts)) or version
