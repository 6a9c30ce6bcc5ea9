"""The adjustable limits on work and size. Passing one is always reported, never hidden."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields

from symbolic.core import budget
from symbolic.core.errors import BadInput, LimitReached


@dataclass(frozen=True)
class Limits:
    """How far a computation may go."""

    states: int = 3_000_000
    """States of one game."""
    steps: int = 2_000_000
    """Loop rounds, calls and items visited between one roll or choice and the next."""
    digits: int = 50_000
    """Digits of a number inside a game. Results may be longer."""
    items: int = 1_000_000
    """Items of a collection, faces of a die, or outcomes of a pool."""
    file_bytes: int = 1_000_000
    """Size of a game's source."""
    nesting: int = 100
    """Depth of source text, of helper calls and of collections inside collections."""
    certificate_bytes: int = 100_000_000
    """Size of a certificate."""
    proof_work: int = 200_000_000
    """Units of the kernel's work on one certificate. A single step may take a tenth."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not int or value < 1:
                raise BadInput(f"the limit `{field.name}` must be a whole number, at least 1")


_DEFAULT = Limits()
_current: ContextVar[Limits] = ContextVar("limits", default=_DEFAULT)


def limits() -> Limits:
    return _current.get()


@contextmanager
def using(chosen: Limits) -> Iterator[None]:
    """Apply these limits inside a `with` block.

    >>> with using(Limits(states=1000)):
    ...     solve("craps").value
    244/495
    """
    token = _current.set(chosen)
    try:
        yield
    finally:
        _current.reset(token)


def exceeded(name: str, cause: str) -> LimitReached:
    """The error for passing the limit called `name`."""
    return LimitReached(
        f"{cause} (the limit `{name}` is {getattr(limits(), name):,})",
        f"If that is intended, raise it with --limit {name}=N.",
    )


def metered(what: str, allowed: int) -> AbstractContextManager[object]:
    """Allow a proof this much work. A unit is about one operation on small numbers."""
    cause = f"{what} takes more than {allowed:,} units of work"
    return budget.allowing("proof", allowed, lambda: exceeded("proof_work", cause))


class _Meter(threading.local):
    """Counts the steps since the last roll or choice. Generated code resets it at every move."""

    used = 0


METER = _Meter()
_SHORT = 32
"""A move of no more steps than this is paid for by the flat rate of a move."""


def spend(steps: int) -> None:
    METER.used += steps
    if METER.used > limits().steps:
        raise exceeded("steps", "too much work without a roll or a choice: does a loop never end?")
    if METER.used > _SHORT:
        budget.spend("arithmetic", steps / 2)
