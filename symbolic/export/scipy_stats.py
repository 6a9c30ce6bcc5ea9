"""A payoff as a frozen scipy.stats distribution. Exact answers are rounded at the end."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import special, stats

from symbolic.algebra.balls import cached_property, middle
from symbolic.algebra.bounds import Bounds
from symbolic.algebra.floats import Floats
from symbolic.core.errors import NoAnswer
from symbolic.engine.solved import Law
from symbolic.export.payoffs import Moment, Payoff, simplest

LOOSEST = Fraction(1, 2**50)
"""Bounds give a float only if they are this close, beside the number or beside 1."""


class _Source:
    """A payoff that is pickled as the call that makes it, since a solved game holds code."""

    def __init__(self, make: Callable[[], Payoff]) -> None:
        self.make = make

    @cached_property
    def payoff(self) -> Payoff:
        return self.make()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Source, (self.make,)


def frozen_distribution(make: Callable[[], Payoff], name: str) -> Any:
    """The distribution pickles if `make` does."""
    source = _Source(make)
    low, high = source.payoff.support()
    ends = -math.inf if low is None else _float(low), math.inf if high is None else _float(high)
    return _Distribution(source, a=ends[0], b=ends[1], name=name)()


def _float(number: Moment) -> float:
    if isinstance(number, Bounds):
        low, high = number.lower, number.upper
        if low is None or high is None or high - low > LOOSEST * max(Fraction(1), abs(high)):
            cause = "this number is only known between bounds that are too far apart for a float"
            raise NoAnswer(cause, "Use solve() to see the bounds.")
        number = (low + high) / 2
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _mapped(function: Callable[[float], Moment], numbers: Any) -> Floats:
    distinct, spread = np.unique(np.asarray(numbers, dtype=float), return_inverse=True)
    found = np.array([_float(function(float(number))) for number in distinct])
    return found[spread].reshape(np.shape(numbers))


def _rounding_edge(chance: float, towards: float) -> Fraction:
    """The furthest number on one side that rounds to this float, so that ppf(cdf(x)) is x."""
    return (Fraction(chance) + Fraction(math.nextafter(chance, towards))) / 2


def _unshifted(name: str) -> Callable[..., Any]:
    """scipy's method, with `loc` taken off exactly: in floats, 4/3 − 1 is not the payoff 1/3."""

    def less(x: float, loc: float) -> float:
        is_shifted = loc and math.isfinite(x - loc)
        return float(simplest(x) - simplest(loc)) if is_shifted else x - loc

    def method(self: Any, k: Any, loc: Any = 0) -> Any:
        if np.any(loc):
            k = np.vectorize(less, [float])(np.asarray(k, float), np.asarray(loc, float))
        return getattr(stats.rv_discrete, name)(self, k, loc=np.zeros_like(loc))

    return method


class _Distribution(stats.rv_discrete):  # type: ignore[misc]
    """scipy's defaults add terms over the integers until they look small, so none is kept."""

    def __new__(cls, *_: Any, **__: Any) -> Any:
        return super().__new__(cls)

    def __init__(self, source: _Source, **options: Any) -> None:
        self.source = source
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        """Freezing makes a new instance from these."""
        return {**super()._updated_ctor_param(), "source": self.source}

    @property
    def payoff(self) -> Payoff:
        return self.source.payoff

    pmf, cdf, sf = map(_unshifted, ("pmf", "cdf", "sf"))
    logpmf, logcdf, logsf = map(_unshifted, ("logpmf", "logcdf", "logsf"))

    def _nonzero(self, k: Any) -> Any:
        return np.isfinite(k)

    def _pmf(self, k: Any) -> Floats:
        return _mapped(lambda x: self.payoff.pmf(self.payoff.meant_by(x)), k)

    def _cdf(self, k: Any) -> Floats:
        return _mapped(lambda x: self.payoff.cdf(self.payoff.meant_by(x)), k)

    def _sf(self, k: Any) -> Floats:
        return _mapped(lambda x: self.payoff.tail(self.payoff.meant_by(x)), k)

    def _ppf(self, q: Any) -> Floats:
        return _mapped(lambda chance: self.payoff.quantile(_rounding_edge(chance, 0)), q)

    def _isf(self, q: Any) -> Floats:
        return _mapped(lambda chance: self.payoff.quantile(1 - _rounding_edge(chance, 1)), q)

    def _stats(self, moments: str = "mv") -> tuple[float | None, ...]:
        """Skewness and kurtosis are from exact central moments, so a large mean costs no digits."""
        spread = _float(self.payoff.variance()) if set(moments) - {"m"} else None
        shape: list[float | None] = [None, None]
        if set(moments) & {"s", "k"}:
            centre = self._about(Fraction(0), 1)
            second, third, fourth = (self._about(centre, order) for order in (2, 3, 4))
            shape = [math.nan, math.nan]
            if second:
                skewness = math.sqrt(_float(third**2 / second**3)) * (-1 if third < 0 else 1)
                shape = [skewness, _float(fourth / second**2 - 3)]
        return _float(self.payoff.mean()), spread, *shape

    def _about(self, centre: Fraction, order: int) -> Fraction:
        """The moment of this order about a point."""
        terms = ((x - centre) ** order * middle(chance) for x, chance in self._law().chances)
        return sum(terms, Fraction(0))

    def moment(self, order: int, loc: Any = 0) -> Any:
        if order < 0 or order != int(order):
            raise ValueError("the order of a moment is a whole number, at least 0")
        if order > 2:
            return _mapped(lambda shift: self._about(-simplest(shift), int(order)), loc)[()]
        spread = _float(self.payoff.variance()) if order == 2 else 0
        return (_float(self.payoff.mean()) + np.asarray(loc)) ** order + spread

    def _entropy(self) -> float:
        return float(special.entr(self._table()[1]).sum())

    def expect(
        self,
        func: Callable[[Any], Any] | None = None,
        args: Any = (),
        loc: float = 0,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
        **_: Any,
    ) -> float:
        if func is None and lb is None and ub is None:
            return _float(self.payoff.mean()) + loc
        payoffs, chances = self._table(loc)
        kept = (payoffs >= (-math.inf if lb is None else lb)) & (
            payoffs <= (math.inf if ub is None else ub)
        )
        values = payoffs[kept] if func is None else func(payoffs[kept])
        return math.fsum(values * chances[kept]) / (math.fsum(chances[kept]) if conditional else 1)

    def _law(self) -> Law:
        if (law := self.payoff.whole_law()) is None:
            raise NoAnswer(
                "this needs a sum over all the payoffs, and there are too many to list",
                "The mean, the variance, and chances at any point can still be had.",
            )
        return law

    def _table(self, loc: float = 0) -> tuple[Floats, Floats]:
        payoffs, chances = zip(*self._law().chances, strict=True)
        shifted = [_float(payoff + simplest(float(loc))) for payoff in payoffs]
        return np.array(shifted), np.array(list(map(_float, chances)))

    def rvs(self, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
        """Integers if every payoff is one that fits, and floats otherwise."""
        source = self.random_state if random_state is None else random_state
        if not isinstance(source, np.random.Generator | np.random.RandomState):
            source = np.random.RandomState(source)
        uniforms = np.asarray(source.random(np.shape(loc) if size is None else size))
        drawn: Any = self.payoff.sample(uniforms.ravel()).reshape(uniforms.shape)
        if self.payoff.is_whole() and np.all(abs(drawn) < 2**53):
            drawn = drawn.astype(np.int64)
        drawn = drawn + np.broadcast_to(loc, drawn.shape)
        return drawn.item() if size is None and not drawn.shape else drawn
