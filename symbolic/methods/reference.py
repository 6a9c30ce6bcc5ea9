"""The exact solver's answers at small sizes, and the values of formulas to hold against them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice

import sympy
from sympy import Expr

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.rationals import bits, cost
from symbolic.core.budget import attempting, spend
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine import allowances
from symbolic.engine.facts import Decision
from symbolic.engine.solved import Solved
from symbolic.equations.values import lowered
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.tail.attempt import attempt
from symbolic.model.machine import Chance, Edge, Machine, State

Point = Mapping[Expr, Expr]
MOST_TERMS = 20_000
DIGITS = 40
SOLVER_DIGITS = 12
MOST_ROLLS = 600
NEGLIGIBLE = Fraction(1, 10**12)


def solved_small(program: Program, values: Mapping[str, Value]) -> Solved | None:
    """The solved game, or None if it is large, faulty or has no value."""
    try:
        with attempting(allowances.SMALL_GAME):
            if found := attempt(program, values, SOLVER_DIGITS):
                return found
            graph = explore(Machine(program, values), program.goal, allowances.PROVABLE_STATES)
            return FiniteSolved(graph) if graph else None
    except (BadInput, NoAnswer):
        return None


def played(machine: Machine) -> Iterator[tuple[dict[Fraction, Fraction], Fraction]]:
    """After each further roll of a game without choices: the law so far, and the mass in play."""
    ended: dict[Fraction, Fraction] = {}
    playing: dict[Edge, Fraction] = {machine.start: Fraction(1)}
    while playing:
        now, playing = playing, {}
        for (held, state), mass in now.items():
            if state is None:
                ended[Fraction(held)] = ended.get(Fraction(held), 0) + mass
            elif isinstance(node := machine.expand(state), Chance):
                spend("arithmetic", len(node.weights) * (6 + cost(bits(mass), 4)))
                for (reward, target), weight in node.weights.items():
                    edge = (held + reward, target)
                    playing[edge] = playing.get(edge, 0) + mass * Fraction(weight, node.total)
            else:
                raise Declined("the game has choices")
        yield ended, sum(playing.values(), Fraction(0))


def settled_law(machine: Machine, order: int) -> dict[Fraction, Fraction] | None:
    """The law but for a tail that hardly adds to the moment of this order, if long play gives it.

    It is good enough to catch a wrong formula, and no more.
    """
    for law, unplayed in islice(played(machine), MOST_ROLLS):
        if law and unplayed * (1 + max(map(abs, law))) ** order < NEGLIGIBLE**2:
            return law
    return None


def around(estimate: Fraction) -> Bounds:
    return Bounds(estimate - NEGLIGIBLE, estimate + NEGLIGIBLE)


def state_at(decision: Decision, point: Point) -> State:
    """The machine's state at the choice, where the symbols have these values."""
    values = decision.state.values()
    return (
        decision.point,
        *(lowered(v.xreplace(point)) if isinstance(v, Expr) else v for v in values),
    )


def best_at(solved: Solved, state: State) -> tuple[Value, ...] | None:
    """The optimal options in this state, or None if play never comes to it."""
    try:
        return solved.best(state)
    except (BadInput, NoAnswer):
        return None


def stops_at(solved: Solved, decision: Decision, state: State) -> bool | None:
    best = best_at(solved, state)
    return None if best is None else decision.stop in best


def evaluate(expr: sympy.Basic, point: Point) -> sympy.Basic:
    """The value at a point, or NaN. Sums and products go term by term, never by sympy's `doit`."""
    if expr in point:
        return point[expr]
    if isinstance(expr, sympy.Piecewise):
        for value, test in expr.args:
            if (met := evaluate(test, point)) is not sympy.false:
                return evaluate(value, point) if met is sympy.true else sympy.nan
        return sympy.nan
    if isinstance(expr, sympy.Sum | sympy.Product):
        *inner, (index, low, high) = expr.limits
        term = expr.func(expr.function, *inner) if inner else expr.function
        low, high = evaluate(low, point), evaluate(high, point)
        if low is sympy.nan or high is sympy.nan:
            return sympy.nan
        if high - low > MOST_TERMS:
            raise Declined("a sum is too long to add up")
        terms = (evaluate(term, {**point, index: sympy.S(i)}) for i in range(low, high + 1))
        return (sympy.Add if isinstance(expr, sympy.Sum) else sympy.Mul)(*terms)
    if not expr.args:
        return expr
    if isinstance(expr, sympy.hyper):
        return expr.xreplace(point)
    args = [evaluate(arg, point) for arg in expr.args]
    spend("algebra", 20 * len(args))
    try:
        return expr.func(*args)
    except (TypeError, ZeroDivisionError):  # sympy refuses to compare a pole, and x % 0.
        return sympy.nan


def matches(value: Expr, amount: Amount) -> bool:
    """Whether a number is the solver's: exactly if it is rational, else to `DIGITS` digits."""
    low, high = (
        (amount, amount) if isinstance(amount, Fraction | int) else (amount.lower, amount.upper)
    )
    slack = sympy.S.Zero
    if not (value.is_Rational or value.is_infinite):
        value, imaginary = value.evalf(DIGITS + 10, maxn=4 * DIGITS).as_real_imag()
        slack = (1 + abs(value)) / 10**DIGITS
        if not (value.is_finite and abs(imaginary) <= slack):
            return False
    if value is sympy.zoo:
        return False
    above = low is None or value + slack >= sympy.S(low)
    return bool(above and (high is None or value - slack <= sympy.S(high)))
