"""The synthetic sites that ship with sitesweep: a folder of transcripts each."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from sitesweep.evidence.transcript import Transcript, read_transcripts
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.lab.scenario_list import SCENARIOS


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
