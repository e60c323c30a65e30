"""What a user may name as a lab: a scenario, a bundle, or transcripts of their own."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.layout import JOURNAL, MANIFEST
from sitesweep.evidence.text_limits import refuse_past_limit
from sitesweep.evidence.transcript import Transcript, read_transcripts
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.files import as_utf8, read_bytes
from sitesweep.lab.device import LabDevice, device_from
from sitesweep.lab.replay import bundle_devices
from sitesweep.lab.scenario_list import SCENARIOS


def devices_of(source: str) -> list[LabDevice]:
    """The devices of a scenario or a path. A scenario's name wins; `./name` means the folder."""
    if source in SCENARIOS:
        return [device_from(transcript) for transcript in scenario_transcripts(source)]
    path = Path(source)
    if not path.exists():
        raise InputError(_no_such(source))
    if path.is_dir() and not (path / MANIFEST).exists() and not (path / JOURNAL).exists():
        return _from_files(sorted(path.glob("*.txt")), path)
    if path.suffix == ".txt":
        return _from_files([path], path)
    with open_bundle(path) as bundle:
        bundle.refuse_altered()
        return bundle_devices(bundle)


def _from_files(files: list[Path], source: Path) -> list[LabDevice]:
    if not files:
        raise InputError(f"{source}: holds neither a bundle nor transcripts (*.txt)")
    devices, commands = [], 0
    for file in files:
        for transcript in read_transcripts(as_utf8(read_bytes(file)), str(file)):
            transcript.headers.setdefault("device", file.stem)
            devices.append(device_from(transcript, str(file)))
            commands += len(transcript.captures)
        refuse_past_limit(source, len(devices), "devices")
        refuse_past_limit(source, commands, "commands")
    return devices


def _no_such(source: str) -> str:
    hint = suggestion(source, SCENARIOS)
    if not hint.startswith("choose"):
        hint += f" The scenarios are {', '.join(SCENARIOS)}"
    return f"{source}: no such scenario, bundle or folder; {hint}"


def scenario_transcripts(name: str) -> list[Transcript]:
    return [
        transcript
        for file in scenario_files(name)
        for transcript in read_transcripts(file.read_bytes(), file.name)
    ]


def scenario_files(name: str) -> list[Traversable]:
    if name not in SCENARIOS:
        raise InputError(f"there is no scenario '{name}'; {suggestion(name, SCENARIOS)}")
    folder = files("sitesweep.fixtures") / name
    return sorted((f for f in folder.iterdir() if f.name.endswith(".txt")), key=lambda f: f.name)
