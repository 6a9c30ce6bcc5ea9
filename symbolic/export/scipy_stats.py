"""A payoff as a frozen scipy.stats distribution. Exact answers are rounded at the end."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import special, stats

from symbolic.algebra.bounds import Bounds
from symbolic.core.errors import NoAnswer
from symbolic.export.payoffs import Floats, Moment, Payoff

LOOSEST = Fraction(1, 2**50)
"""Bounds give a float only if they are this close, beside the number or beside 1."""


def frozen_distribution(payoff: Payoff, name: str) -> Any:
    # Freezing makes a new instance of the class, so the class has to hold the payoff.
    family = type(name, (_Distribution,), {"payoff": payoff})
    low, high = payoff.support()
    ends = -math.inf if low is None else _float(low), math.inf if high is None else _float(high)
    return family(*ends, name=name)()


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


class _Distribution(stats.rv_discrete):  # type: ignore[misc]
    """scipy's defaults add terms over the integers until they look small, so none is kept."""

    payoff: Payoff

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

    def _stats(self, moments: str = "mv") -> tuple[float | None, float | None, None, None]:
        spread = _float(self.payoff.variance()) if set(moments) - {"m"} else None
        return _float(self.payoff.mean()), spread, None, None

    def _munp(self, n: int) -> float:
        if n <= 2:
            mean, variance, _, _ = self._stats("mv"[: int(n)])
            return (mean or 0.0) ** n + (variance or 0.0)
        return self.expect(lambda x: x**n)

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
            return _float(self.payoff.mean())
        payoffs, chances = self._table()
        kept = (payoffs >= (-math.inf if lb is None else lb)) & (
            payoffs <= (math.inf if ub is None else ub)
        )
        values = payoffs[kept] if func is None else func(payoffs[kept])
        return math.fsum(values * chances[kept]) / (math.fsum(chances[kept]) if conditional else 1)

    def _table(self) -> tuple[Floats, Floats]:
        if (law := self.payoff.whole_law()) is None:
            raise NoAnswer(
                "this needs a sum over all the payoffs, and there are too many to list",
                "The mean, the variance, and chances at any point can still be had.",
            )
        payoffs, chances = zip(*law.chances, strict=True)
        return np.array(list(map(_float, payoffs))), np.array(list(map(_float, chances)))

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        """Integers if every payoff is one that fits, and floats otherwise."""
        source = self.random_state if random_state is None else random_state
        if not isinstance(source, np.random.Generator | np.random.RandomState):
            source = np.random.RandomState(source)
        uniforms = np.asarray(source.random(size))
        drawn: Any = self.payoff.sample(uniforms.ravel()).reshape(uniforms.shape)
        if self.payoff.is_whole() and np.all(abs(drawn) < 2**53):
            drawn = drawn.astype(np.int64)
        return drawn.item() if size is None else drawn
