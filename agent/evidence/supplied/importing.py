"""Name the supplied devices, and write their bundle."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import AUTO
from sitesweep.evidence.supplied.gather import Supplied, gather
from sitesweep.evidence.supplied.pasted_objects import without_env
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inputs.errors import InputError
from sitesweep.inventory import words
from sitesweep.inventory.endpoint import Endpoint

MOST_IGNORED_SHOWN = 50
_ENDINGS = re.compile(r"(?:\.(?:tar|t?[gx]z|bz2|zip|log|txt|json))+\Z")

Imported = dict[Endpoint, list[Capture]]


def read_supplied(
    paths: Sequence[Path], platform: str | None, device: str | None, tell: Callable[[str], None]
) -> Imported:
    """Read the files and name their devices. `tell` is told what was read and what was ignored."""
    gathered = gather(paths, platform and platform_typed(platform))
    for line in gathered.ignored[:MOST_IGNORED_SHOWN]:
        tell(f"ignored: {line}")
    if (more := len(gathered.ignored) - MOST_IGNORED_SHOWN) > 0:
        tell(f"ignored: {more:,} more")
    for line in gathered.doubts:
        tell(f"warning: {line}")
    imported: Imported = defaultdict(list)
    names = _names(gathered.devices, device)
    for name, supplied in zip(names, gathered.devices, strict=True):
        endpoint = Endpoint(name=name, host=name, platform=supplied.platform, access="script")
        imported[endpoint] += supplied.captures
        count = len(supplied.captures)
        what = f"`{supplied.captures[0].line}`" if count == 1 else f"{count} commands"
        what = f"{count} test runs" if supplied.is_tests and count > 1 else what
        hint = "" if supplied.name or device else " (named after its file; --device names it)"
        tell(f"{supplied.path}: {what} from {name}, {supplied.platform}{hint}")
    return imported


def write_supplied(imported: Imported, folder: Path, catalog_version: str) -> None:
    with BundleWriter.create(folder, imported, catalog_version) as writer:
        for endpoint, captures in imported.items():
            for capture in captures:
                stdout, in_stdout = without_env(capture.stdout)
                stderr, in_stderr = without_env(capture.stderr)
                safe, others = writer.scrubbed(
                    endpoint.platform, replace(capture, stdout=stdout, stderr=stderr)
                )
                writer.store(endpoint.name, endpoint.platform, safe, in_stdout + in_stderr + others)


def platform_typed(text: str) -> str | None:
    """The platform that a user's word names. None for `auto`."""
    try:
        name = words.platform(text)
    except ValueError as error:
        raise InputError(str(error)) from None
    return None if name == AUTO else name


def _names(devices: list[Supplied], given: str | None) -> list[str]:
    """A name for each device. `given` renames a single device, or names those that have none."""
    stated = sorted({device.name for device in devices if device.name})
    if given and stated[1:] and all(device.name for device in devices):
        raise InputError(
            f"--device names one device, and the text names {len(stated)}: {', '.join(stated[:5])}"
        )
    # The hosts in a cluster's archive are its nodes, and keep their own names.
    is_cluster = any(device.is_from_archive and not device.name for device in devices)
    if given and not stated[1:] and not is_cluster:
        names = [given] * len(devices)
    else:
        from_files = _file_names(devices)
        names = [d.name or given or name for d, name in zip(devices, from_files, strict=True)]
    return _one_platform_each(names, devices)


def _file_names(devices: list[Supplied]) -> list[str]:
    """A unique name for each nameless device, from its file, so that no two are taken for one."""
    taken = {device.name for device in devices}
    names = []
    last_number: dict[str, int] = {}
    folders = Counter(path.stem for path in {d.path for d in devices if d.is_tests and not d.name})
    tasks = Counter(d.path for d in devices if d.is_tests and not d.name)
    for device in devices:
        stem = _stem(device)
        if device.is_tests and folders[stem] > 1:  # As gpu01/dcgm.log and gpu02/dcgm.log.
            stem = f"{device.path.resolve().parent.name}-{stem}"
        if device.is_tests and tasks[device.path] == 1:  # gpu01.log is of the gpu01 of other logs.
            names.append(stem)
            continue
        name, number = stem, last_number.get(stem, 1)
        while name in taken and not device.name:
            number += 1
            name = f"{stem}-{number}"
        if not device.name:
            taken.add(name)
            last_number[stem] = number
        names.append(name)
    return names


def _stem(device: Supplied) -> str:
    if not device.is_from_archive:
        return device.path.stem
    return _ENDINGS.sub("", device.path.resolve().name) or "archive"


def _one_platform_each(names: list[str], devices: list[Supplied]) -> list[str]:
    """Give each platform its own name: a cluster read from a host gets `-kubernetes` added."""
    first: dict[str, str] = {}
    for name, device in zip(names, devices, strict=True):
        if name not in first or device.platform == "linux":
            first[name] = device.platform
    return [
        name if first[name] == device.platform else f"{name}-{device.platform}"
        for name, device in zip(names, devices, strict=True)
    ]
