"""Read a cabling plan in any form. Its content says which; its file name may be wrong."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import read_bytes
from sitesweep.inventory.cabling.dot import dot_cables, is_dot
from sitesweep.inventory.cabling.plan import CablingPlan, PlannedCable
from sitesweep.inventory.cabling.table import delimited_cables, sheet_cables
from sitesweep.inventory.entry import Remarks, TooManyComplaints
from sitesweep.inventory.load import ZIP, text_of, to_stderr

MOST_CABLES = 50_000
LONGEST_NAME = 255


def load_cabling(path: Path, tell: Callable[[str], None] = to_stderr) -> CablingPlan:
    """Read a plan. Raises InputError with every fault. `tell` is told what was ignored."""
    remarks = Remarks()
    cables: tuple[PlannedCable, ...] = ()
    with suppress(TooManyComplaints):
        cables = tuple(_checked(_cables(path, remarks), remarks))
    remarks.conclude(str(path), tell)
    if not cables:
        raise InputError(f"{path}: lists no cables")
    return CablingPlan(path.name, cables)


def _cables(path: Path, remarks: Remarks) -> Iterator[PlannedCable]:
    data, name = read_bytes(path), str(path)
    if data.startswith(ZIP):
        from sitesweep.inventory.workbook import visible_sheets

        return sheet_cables(visible_sheets(data, name, remarks), remarks)
    text = text_of(data, name)
    return dot_cables(text, name) if is_dot(text) else delimited_cables(text, name, remarks)


def _checked(cables: Iterable[PlannedCable], remarks: Remarks) -> Iterator[PlannedCable]:
    """Each sound cable once. A plan may list a cable from both of its ends."""
    taken: dict[str, tuple[set[str], PlannedCable]] = {}
    for count, cable in enumerate(cables, 1):
        if count > MOST_CABLES:
            raise InputError(f"{cable.place}: past the limit of {MOST_CABLES:,} cables")
        ends = {str(end).casefold(): end for end in (cable.a, cable.z)}
        used = next((key for key in ends if key in taken), None)
        if fault := _fault(cable):
            remarks.complain(f"{cable.place}: {fault}")
        elif used is None:
            taken |= dict.fromkeys(ends, (set(ends), cable))
            yield cable
        elif taken[used][0] != set(ends):
            remarks.complain(
                f"{cable.place}: {ends[used]} already has a cable ({taken[used][1].place}); "
                "name each lane of a split port, such as swp1s0"
            )


def _fault(cable: PlannedCable) -> str | None:
    for end in (cable.a, cable.z):
        if max(map(len, end)) > LONGEST_NAME:
            return f"a name is longer than the limit of {LONGEST_NAME} characters"
        if not end.device:
            return f"the port '{end.port}' has no device"
        if not end.port:
            return f"'{end.device}' has no port; write both, such as leaf01:swp1"
    if str(cable.a).casefold() == str(cable.z).casefold():
        return f"{cable.a} is cabled to itself"
    return None
