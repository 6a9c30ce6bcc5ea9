"""The one meter of work. It counts units and reads no clock, so every machine answers alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from symbolic.core.errors import NoAnswer

Account = Literal["proof", "arithmetic", "algebra"]
"""The kernel's steps and the search for them; exact numbers; formulas."""


@dataclass
class _Allowance:
    account: Account
    left: float
    refusal: Callable[[], NoAnswer]


_OPEN: ContextVar[tuple[_Allowance, ...]] = ContextVar("allowances", default=())


@contextmanager
def allowing(account: Account, units: float, refusal: Callable[[], NoAnswer]) -> Iterator[None]:
    """Inside the block, spending more than `units` raises `refusal()`. Allowances nest."""
    token = _OPEN.set((*_OPEN.get(), _Allowance(account, units, refusal)))
    try:
        yield
    finally:
        _OPEN.reset(token)


def spend(account: Account, units: float) -> None:
    """Charge work to every open allowance of the account, before it is done if it may be long."""
    for allowance in _OPEN.get():
        if allowance.account == account:
            allowance.left -= units
            if allowance.left < 0:
                raise allowance.refusal()
