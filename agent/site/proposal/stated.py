"""A proposal's words as Site values."""

from typing import TypeVar

from sitesweep.site.value import Basis, Known, Unread

T = TypeVar("T")


def stated(value: T) -> Known[T]:
    return Known(value, Basis.PROPOSAL, source="the proposal")


def asked(value: T | None, key: str) -> Known[T] | Unread:
    return Unread(f"the proposal gives no `{key}`") if value is None else stated(value)


def restate(device: object, **values: object) -> None:
    """Set the fields that the proposal gives, and leave the rest as they are."""
    for name, value in values.items():
        if value is not None:
            setattr(device, name, stated(value))


class Refusal(Exception):
    """A line of the proposal that cannot be taken, by the key within it."""

    def __init__(self, cause: str, *place: str | int) -> None:
        super().__init__(cause)
        self.place = place
