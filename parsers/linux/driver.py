"""The mlx5 driver: the one that is loaded, and the one on disk."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.labels import one_block
from sitesweep.parsers.linux.facts import InstalledOfed, LoadedModule, ModuleFile
from sitesweep.parsers.linux.files import no_such_file
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import Ofed

MODULE = "/sys/module/mlx5_core"

_MODULE_VERSION = re.compile(r"\d{1,2}\.\d{1,2}[-.]\d[\w.+-]*", re.ASCII)
_OFED_NAME = re.compile(
    r"(?:MLNX_OFED_LINUX|MLNX_EN|OFED-internal|OFED|mlnx-en)-(\d[\d.-]*)"
    r"(?::.*| \(OFED-.*)?"
)


def loaded_version(text: str) -> Iterator[LoadedModule | NoneFound]:
    for number, line in numbered(text):
        if _MODULE_VERSION.fullmatch(line.strip()):
            yield LoadedModule(version=line.strip(), line=number)
    yield from no_such_file(text, f"{MODULE}/version", "version of a loaded mlx5_core")


def loaded(text: str) -> Iterator[LoadedModule | NoneFound]:
    for number, line in numbered(text):
        if line.strip() == MODULE:
            yield LoadedModule(line=number)
    yield from no_such_file(text, MODULE, "mlx5_core is loaded")


def modinfo(text: str) -> Iterator[ModuleFile | NoneFound]:
    block = one_block("linux/modinfo.textfsm", text)
    # A file name that wrapped has lost its label.
    if filename := block["filename"] or block[""] or block["srcversion"] or block["version"]:
        yield ModuleFile(
            filename=filename if filename.startswith(("/", "(")) else None,
            version=block["version"],
            source_version=block["srcversion"],
            kernel=(block["vermagic"] or "").partition(" ")[0] or None,
            line=block.line_of("version", "filename", "", "srcversion"),
        )
    elif (at := text.find("Module mlx5_core not found")) >= 0:
        yield NoneFound(what="mlx5_core on disk", line=text.count("\n", 0, at) + 1)


def ofed_info(text: str) -> Iterator[InstalledOfed]:
    for number, line in numbered(text):
        if (match := _OFED_NAME.fullmatch(line.strip())) and (version := Ofed.parse(match[1])):
            yield InstalledOfed(version=version, line=number)
