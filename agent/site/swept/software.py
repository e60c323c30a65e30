"""A host's packages, and the mlx5 driver that it has loaded."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.linux_host import software
from sitesweep.collectors.linux_host.ports import nvidia_ports
from sitesweep.collectors.read import attempt
from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.linux.facts import InstalledOfed, LoadedModule, ModuleFile
from sitesweep.parsers.network import Package
from sitesweep.parsers.versions import Doca, Ofed, Version
from sitesweep.site.server import Driver, Server
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, preferred

V = TypeVar("V", bound=Version)

_REPOSITORY = "doca-host"
_NCCL = ("libnccl2", "libnccl")
# Not confirmed: NVIDIA documents DTS as a container only. `doca-telemetry` is a library, not DTS.
_DTS = ("doca-telemetry-service",)
_NETQ = ("netq-agent",)


def add_software(server: Server, sources: Sources, catalog: Catalog) -> None:
    packages = _Packages(sources)
    # A wide profile installs the narrow ones too, and is held to the stricter level.
    profiles = (*catalog.doca.level_2_profiles, *catalog.doca.level_1_profiles)
    server.doca = _doca(packages, profiles)
    server.doca_profile = packages.first_name(profiles, "DOCA profile")
    server.nccl = packages.version(_NCCL, "NCCL")
    server.dts = packages.version(_DTS, "DTS")
    server.netq = packages.version(_NETQ, "NetQ")
    server.driver = _loaded_driver(sources)
    server.driver_on_disk = _driver_on_disk(sources)


class _Packages:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._readings = sources.readings.of(*software.PACKAGES.commands, software.SOME_PACKAGES)
        self._unread = sources.incomplete(software.PACKAGES)
        self._by_name = {
            package.name: (reading, package)
            for reading in reversed(self._readings)
            for package in reading.of(Package)
        }

    def versions(self, names: Sequence[str], scheme: type[V]) -> Iterator[Known[V] | Unread]:
        for reading, package in filter(None, map(self._by_name.get, names)):
            # What follows a dash is the packager's revision, except in DOCA's own scheme.
            text = package.version if scheme is Doca else package.version.partition("-")[0]
            if version := scheme.parse(text.partition("+")[0].partition("~")[0]):
                yield self._sources.known(version, reading, package.line)
            else:
                reason = f"{package.name} {package.version} is not a version that can be compared"
                yield Unread(reason, self._sources.name, evidence=proof(reading, package.line))

    def version(self, names: Sequence[str], title: str) -> Value[Version]:
        return next(self.versions(names, Version), None) or self.lacking(title)

    def first_name(self, names: Sequence[str], title: str) -> Value[str]:
        """Of a list that may lack members, the first is not known."""
        found = next(filter(None, map(self._by_name.get, names)), None)
        if found and (found[0].whole or found[1].name == names[0]):
            return self._sources.known(found[1].name, found[0], found[1].line)
        return self.lacking(title)

    def lacking(self, title: str) -> Absent | Unread:
        if self._unread:
            return self._unread
        reading = attempt(software.PACKAGES, {}, self._sources.readings).tried[-1]
        return Absent(f"no {title} package is installed", proof(reading, reading.facts[0].line))


def _doca(packages: _Packages, profiles: Sequence[str]) -> Value[Doca]:
    """doca-host only installs a repository, so the profile's own version comes first."""
    repository = list(packages.versions([_REPOSITORY], Doca))
    profile = list(packages.versions(profiles, Doca))[:1]
    if profile and repository and _lacks_the_build(profile[0], repository[0]):
        return repository[0]
    return preferred([*profile, *repository]) if profile or repository else packages.lacking("DOCA")


def _lacks_the_build(profile: Value[Doca], repository: Value[Doca]) -> bool:
    """Older profile packages are numbered like 2.9.1-0.1.9, with no DOCA build."""
    if not isinstance(profile, Known) or not isinstance(repository, Known):
        return False
    build = profile.value.text.partition("-")[2]
    return len(build) < 3 and profile.value.release == repository.value.release


def _loaded_driver(sources: Sources) -> Value[Driver]:
    """modinfo reads the disk, so it only ever adds detail to an inbox driver."""
    readings = sources.readings
    found = [
        sources.known(_driver(version, sources), reading, line)
        for reading in readings.of(*software.DRIVER.commands)
        for version, line in software.loaded_versions(reading)
    ]
    if found:
        return preferred(found[:2])
    for reading in readings.of(software.MODULE_LOADED):
        for nothing in reading.of(NoneFound):
            return Absent("mlx5_core is not loaded", proof(reading, nothing.line))
    port = next(nvidia_ports(readings), {})
    listed_in_sysfs = readings.facts(LoadedModule, software.MODULE_LOADED)
    for reading in readings.of(software.MODULE_VERSION):
        # OFED's module always has a version. With none, only the inbox one can be loaded.
        if reading.of(NoneFound) and (port or listed_in_sysfs or _inbox_on_disk(sources)):
            return sources.known(_driver("", sources), reading, reading.facts[0].line)
    return sources.unread(attempt(software.DRIVER, port, readings))


def _inbox_on_disk(sources: Sources) -> bool:
    on_disk = _driver_on_disk(sources)
    return isinstance(on_disk, Known) and on_disk.value.ofed is None


def _driver(version: str, sources: Sources) -> Driver:
    if ofed := Ofed.parse(version):
        return Driver(ofed)
    for module in sources.readings.facts(ModuleFile, software.MODINFO):
        # An OFED build on disk says nothing of the inbox driver that is loaded.
        if not Ofed.parse(module.version):
            said = {"kernel": module.kernel, "srcversion": module.source_version}
            parts = [module.version, *(f"{name} {text}" for name, text in said.items() if text)]
            return Driver(None, ", ".join(filter(None, parts)) or version)
    return Driver(None, version)


def _driver_on_disk(sources: Sources) -> Value[Driver]:
    found = [
        sources.known(Driver(ofed.version), reading, ofed.line)
        for reading, ofed in sources.facts(InstalledOfed, software.OFED)
    ] + [
        sources.known(_driver(module.version or "", sources), reading, module.line)
        for reading, module in sources.facts(ModuleFile, software.DRIVER_FILE)
    ]
    return found[0] if found else sources.lacking(software.DRIVER_FILE)
