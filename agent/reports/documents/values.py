"""A Site's value, as a document's cell."""

from typing import Any

from sitesweep.site.value import Absent, Known, Value


def shown(value: Value[Any]) -> str:
    if isinstance(value, Known):
        return str(value.value)
    return f"{'none' if isinstance(value, Absent) else 'not known'} ({value.reason})"
