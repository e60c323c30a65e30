"""The synthetic sites that ship with sitesweep: a folder of transcripts each."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from sitesweep.evidence.transcript import Transcript, read_transcripts
from sitesweep.inputs.errors import InputError, suggestion

DEFAULT = "ai-factory"
SCENARIOS = {
    DEFAULT: "a small AI Factory with a few gaps and one unreadable value",
    "case-a": "GPU fabric and a 25 GbE PowerScale back end on one SN5600 pair",
    "case-b": "GPU nodes cabled to the SN5600 pair of a working back end",
    "case-c": "F910 nodes at 25 GbE on the switches of an AI pilot",
    "case-d": "a switch pair for each role, all on the row",
    "bluefield-lab": "old BlueField-3 firmware, a missing card, a pending power cycle",
    "kubernetes-escalation": "operators outside their window, and a node with no RDMA",
    "no-storage-login": "the storage team gave no login to its nodes and switches",
}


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
