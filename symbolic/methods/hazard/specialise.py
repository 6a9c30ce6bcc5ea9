"""From a recognised counter game, in sympy, to exact polynomials at one size."""

from collections.abc import Mapping, Sequence

import sympy
from flint import fmpq
from sympy import Symbol

from symbolic.algebra.conversion import as_ratio, as_rational
from symbolic.core.ir import Program, Value
from symbolic.core.limits import exceeded, limits
from symbolic.engine.witnesses import Survival
from symbolic.methods.hazard.confirmation import confirmed_counter
from symbolic.methods.hazard.evaluation import SizedCounter
from symbolic.methods.hazard.rate import Hazard

RARELY = sympy.Rational(1, 1000)


def recognise_play(program: Program, values: Mapping[str, Value]) -> SizedCounter | None:
    counter = confirmed_counter(program, values)
    return None if counter is None else play_at(counter, {})


def refuse_long_growth(program: Program, values: Mapping[str, Value], large: Sequence[str]) -> None:
    """Refuse a counter with more rounds than can be listed, whose payoff grows geometrically.

    Its late rounds cannot be left out if it starts by rarely stopping, and listing them would
    fill the memory with payoffs long before the limit on states was met.
    """
    counter = confirmed_counter(program, values, large) if large else None
    if counter is None or counter.last is None:
        return
    sizes, k = counter.setting.witness, counter.round
    powers = (power for power in counter.payoff.atoms(sympy.Pow) if power.exp.is_polynomial(k))
    rates = ((power.base.xreplace(sizes), power.exp.diff(k)) for power in powers)
    grows = any(b.is_Rational and s.is_Rational and (abs(b) - 1) * s > 0 for b, s in rates)
    long = grows and counter.last.xreplace(sizes) > limits().states
    if long and counter.hazard.xreplace({**sizes, k: sympy.S.One}) < RARELY:
        raise exceeded(
            "states",
            f"the game has too many rounds to list, and its payoff {counter.payoff} in round {k} "
            "grows too fast for the methods that skip rounds",
        )


def play_at(counter: Survival, sizes: Mapping[Symbol, int]) -> SizedCounter | None:
    """The game at these values of its symbols, or None unless it is rational in the round."""
    known = {symbol: sympy.Integer(size) for symbol, size in sizes.items()}
    stop, payoff = (
        as_ratio(sympy.S(expr).xreplace(known), counter.round)
        for expr in (counter.hazard, counter.payoff)
    )
    if stop is None or payoff is None:
        return None
    stop, payoff = stop.shifted(1), payoff.shifted(1)  # the counter's rounds start from 1
    rounds, final = None, fmpq(0)
    if counter.last is not None:
        last, ending = (sympy.S(e).xreplace(known) for e in (counter.last, counter.last_payoff))
        if not (last.is_Integer and ending.is_Rational):
            return None
        rounds, final = int(last) - 1, as_rational(ending)
    if stop.first_pole(rounds) is not None or payoff.first_pole(rounds) is not None:
        return None
    return SizedCounter.of(Hazard(stop, rounds), payoff, final)


def admits(conditions: Sequence[sympy.Basic], sizes: Mapping[Symbol, int]) -> bool:
    """Whether the counter's formulas describe the game at these values of its symbols."""
    known = {symbol: sympy.Integer(size) for symbol, size in sizes.items()}
    return all(bool(condition.xreplace(known)) for condition in conditions)
