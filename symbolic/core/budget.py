"""The one meter of work. It counts units and reads no clock, so every machine answers alike.

A unit of arithmetic or algebra is roughly a microsecond. A charge depends on the input alone: it is
made outside any cache, or the cache is `remembered` or `once`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache, wraps
from math import ceil
from typing import Literal, ParamSpec, TypeVar, cast, get_args

from symbolic.core.errors import Declined, NoAnswer

Account = Literal["proof", "arithmetic", "algebra"]
"""The kernel's steps and the search for them; exact numbers; formulas."""

P = ParamSpec("P")
T = TypeVar("T")


def _too_much() -> NoAnswer:
    return Declined("it takes too much work")


@dataclass(eq=False)
class Allowance:
    """The units that are `left` for the work of some accounts together."""

    accounts: tuple[Account, ...]
    left: float
    refusal: Callable[[], NoAnswer] = _too_much

    def __post_init__(self) -> None:
        self._given = self.left

    @property
    def spent(self) -> float:
        return self._given - self.left

    def spend(self, units: float, to_come: float = 0) -> None:
        """Pay from an allowance that is passed by hand, and from those that are open.

        It is refused already if the work still `to_come` cannot be paid for.
        """
        self.left -= units
        if self.left < to_come:
            raise self.refusal()
        spend(self.accounts[0], units)


class _Overdrawn(BaseException):
    """Passes every handler up to the allowance's own block, so no fallback inside is picked."""


_Open = Mapping[Account, tuple[Allowance, ...]]
_NONE: _Open = dict.fromkeys(get_args(Account), ())
_OPEN: ContextVar[_Open] = ContextVar("allowances", default=_NONE)
_PLENTY = 1 << 62


@contextmanager
def _opened(allowance: Allowance) -> Iterator[Allowance]:
    outer = _OPEN.get()
    token = _OPEN.set({**outer, **{each: (*outer[each], allowance) for each in allowance.accounts}})
    try:
        yield allowance
    except _Overdrawn as signal:
        if signal.args[0] is not allowance:
            raise
        raise allowance.refusal() from None
    finally:
        _OPEN.reset(token)


def allowing(
    account: Account, units: float, refusal: Callable[[], NoAnswer] = _too_much
) -> AbstractContextManager[Allowance]:
    """A block that ends by raising `refusal()` if it spends more than `units`. Allowances nest."""
    return _opened(Allowance((account,), units, refusal))


def attempting(units: float) -> AbstractContextManager[Allowance]:
    """A block that is `Declined` if its arithmetic and algebra together pass `units`."""
    return _opened(Allowance(("arithmetic", "algebra"), units))


def spend(account: Account, units: float) -> None:
    """Charge work to every open allowance of the account, before it is done if it may be long.

    Work that is refused costs only what the tightest allowance had left, however it was divided.
    """
    if allowances := _OPEN.get()[account]:
        paid: float = ceil(units)
        short = None
        for allowance in allowances:
            if allowance.left < paid:
                paid, short = allowance.left, allowance
        for allowance in allowances:
            allowance.left -= paid
        if short:
            raise _Overdrawn(short)


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Cache a pure function. A result that is found again is charged what it first cost."""
    slots = lru_cache(maxsize=1 << 15)(lambda *_args, **_named: [])
    slot = cast(Callable[P, list[tuple[T, dict[Account, float]]]], slots)

    @wraps(function)
    def recall(*args: P.args, **named: P.kwargs) -> T:
        if found := slot(*args, **named):
            result, costs = found[0]
            for account, units in costs.items():
                spend(account, units)
            return result
        outer = _OPEN.get()
        bills = {account: Allowance((account,), _PLENTY) for account in outer}
        token = _OPEN.set({account: (*outer[account], bills[account]) for account in outer})
        try:
            result = function(*args, **named)
        finally:
            _OPEN.reset(token)
        found.append(
            (result, {account: bill.spent for account, bill in bills.items() if bill.spent})
        )
        return result

    return recall


@contextmanager
def free() -> Iterator[None]:
    """A block that is not charged: work that a process does only once, the same for every input."""
    token = _OPEN.set(_NONE)
    try:
        yield
    finally:
        _OPEN.reset(token)


def once(function: Callable[[], T]) -> Callable[[], T]:
    """Cache a constant, such as a lemma."""
    return cache(free()(function))
