"""A meter of the kernel's work, so that no step and no certificate can run without end."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symbolic.language.limits import exceeded


@dataclass
class _Meter:
    what: str
    allowed: int
    spent: int = 0


_METERS: ContextVar[tuple[_Meter, ...]] = ContextVar("meters", default=())


@contextmanager
def metered(what: str, allowed: int) -> Iterator[None]:
    """Allow this much work inside the block. A unit is about one operation on small numbers."""
    token = _METERS.set((*_METERS.get(), _Meter(what, allowed)))
    try:
        yield
    finally:
        _METERS.reset(token)


def spend(units: int) -> None:
    for meter in _METERS.get():
        meter.spent += units
        if meter.spent > meter.allowed:
            cause = f"{meter.what} takes more than {meter.allowed:,} units of work"
            raise exceeded("proof_work", cause)
