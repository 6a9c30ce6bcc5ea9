"""What a kernel term comes to at given values, worked out by mpmath alone."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.core.errors import Declined
from symbolic.kernel.games import Play
from symbolic.kernel.terms import INTEGER, Term
from symbolic.model.machine import Machine
from symbolic.verification.iteration import FloatingGame, Real

SPARE_DIGITS = 20
MOST_TERMS = 10_000
INTEGERS = tuple(map(Fraction, (*range(-1, 8), 10, 12, 25)))
REALS = (*INTEGERS[:5], *(Fraction(half, 2) for half in (1, 5, 13)))
"""The values at which variables are tried."""
LIMIT_ROOTS = range(6, 30, 2)
"""A limit is extrapolated from the squares of these, as a polynomial in their inverses."""
LEAST_LIMIT_DIGITS = 5


class Meaning:
    """`agreement` gathers, for each equation or limit found true, the digits to which it holds."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.context = mpmath.MPContext()
        self.context.dps = digits + SPARE_DIGITS
        self.agreement: list[int] = []
        self.games: dict[tuple[Any, ...], FloatingGame] = {}
        self.functions = self._functions()

    def _functions(self) -> Mapping[str, Callable[..., Any]]:
        mp = self.context
        return {
            "+": lambda *parts: mp.fsum(parts),
            "*": lambda *parts: mp.fprod(parts),
            "-": self.difference,
            "neg": operator.neg,
            "/": _where(lambda _, bottom: bottom != 0, operator.truediv),
            "^": _where(lambda base, power: base != 0 or power >= 0, mp.power),
            "floor": lambda x: mp.nint(x) if self.same(x, mp.nint(x)) else mp.floor(x),
            "factorial": _where(lambda count: count >= 0, mp.factorial),
            "exp": mp.exp,
            "sqrt": _where(lambda x: x >= 0, mp.sqrt),
            "pi": lambda: +mp.pi,
            "upper_gamma": _where(lambda order, _: order >= 1, mp.gammainc),
            "gauss": lambda end: mp.sqrt(mp.pi / 2) * mp.erf(end / mp.sqrt(2)),
            "=": self.equation,
            "<=": lambda a, b: a <= b or self.same(a, b),
            "<": lambda a, b: a < b and not self.same(a, b),
            "true": lambda: True,
            "false": lambda: False,
            "not": operator.not_,
            "iff": operator.eq,
        }

    @property
    def work(self) -> int:
        """The edges of games that have been followed so far."""
        return sum(game.work for game in self.games.values())

    def real(self, number: Fraction) -> Real:
        return self.context.mpf(number.numerator) / number.denominator

    def shared_digits(self, a: Real, b: Real) -> int:
        if a == b:
            return self.digits
        gap = abs(a - b) / (max(abs(a), abs(b)) if a and b else 1)
        return min(self.digits, max(0, int(-self.context.log10(gap))))

    def same(self, a: Real, b: Real) -> bool:
        return self.shared_digits(a, b) == self.digits

    def difference(self, a: Real, b: Real) -> Real:
        """0 where only rounding tells the two apart."""
        noise = max(abs(a), abs(b)) * self.context.eps * 10 ** (SPARE_DIGITS // 2)
        return a - b if abs(a - b) > noise else self.context.zero

    def equation(self, a: Real, b: Real) -> bool:
        if self.same(a, b):
            self.agreement.append(self.digits)
        return self.same(a, b)

    def of(self, term: Term, values: Mapping[Term, Fraction], bound: tuple[Real, ...] = ()) -> Any:
        """A number or a truth value. `bound` has the values of the binders above the term."""

        def part(each: Term) -> Any:
            return self.of(each, values, bound)

        def at(function: Term, point: Fraction | int) -> Any:
            return self.of(function.args[0], values, (*bound, self.real(Fraction(point))))

        match term.op, term.args:
            case "number" | "variable", _:
                return self.real(values.get(term, term.data))
            case "bound", _:
                return bound[-1 - term.data[0]]
            case "and" | "or", args:
                return (all if term.op == "and" else any)(map(part, args))
            case "implies", (premise, conclusion):
                return not part(premise) or part(conclusion)
            case "if", (test, then, otherwise):
                return part(then if part(test) else otherwise)
            case "forall", (function,):
                return all(
                    at(function, x) for x in (INTEGERS if function.data is INTEGER else REALS)
                )
            case "sum" | "product", (function, low, high):
                indices = range(int(part(low)), int(part(high)) + 1)
                if indices[MOST_TERMS:]:
                    raise Declined("the sum has too many terms")
                return self.functions["+" if term.op == "sum" else "*"](
                    *(at(function, i) for i in indices)
                )
            case "tends_to", (function, limit):
                return self.tends_to([at(function, root**2) for root in LIMIT_ROOTS], part(limit))
            case "game", _:
                return self.game(term, part)
        return self.functions[term.op](*map(part, term.args))

    def tends_to(self, values: list[Real], limit: Real) -> bool:
        """By Neville's scheme. It is trusted as far as it agrees with itself without one value."""
        steps = [self.context.one / root for root in LIMIT_ROOTS]
        estimates, before = values, values[-1]
        for gap in range(1, len(values)):
            before = estimates[-1]
            estimates = [
                (steps[i] * estimates[i + 1] - steps[i + gap] * estimates[i])
                / (steps[i] - steps[i + gap])
                for i in range(len(estimates) - 1)
            ]
        trusted = self.shared_digits(estimates[0] - before + 1, self.context.one)
        if trusted < LEAST_LIMIT_DIGITS:
            raise Declined("the limit does not settle")
        found = self.shared_digits(estimates[0], limit)
        self.agreement.append(found)
        return found >= trusted - 2

    def game(self, term: Term, part: Callable[[Term], Real]) -> Real:
        play, quantity = Play.of(term), term.data.quantity
        arguments = {name: self.exact(part(each)) for name, each in play.arguments.items()}
        state = tuple(self.exact(part(each)) for each in play.values)
        key = (play.program, tuple(arguments.items()), play.start, state)
        if key not in self.games:
            machine = Machine(play.program, {**play.program.defaults, **arguments})
            start = machine.enter(play.start, state) if play.start else machine.start
            self.games[key] = FloatingGame(machine, start, self.context)
        game = self.games[key]
        if quantity in ("value", "variance"):
            return getattr(game, quantity)
        point = self.exact(part(term.args[-1]))
        counts = operator.eq if quantity == "pmf" else operator.le
        return self.context.fsum(chance for x, chance in game.law.items() if counts(x, point))

    def exact(self, number: Real) -> int | Fraction:
        """The simple fraction that a number stands for, or else the number as it is."""
        plain = Fraction(*map(int, mpmath.libmp.to_rational(number._mpf_)))
        simple = plain.limit_denominator(10**6)
        found = simple if self.same(self.real(simple), number) else plain
        return found.numerator if found.denominator == 1 else found


def _where(defined: Callable[..., bool], function: Callable[..., Real]) -> Callable[..., Real]:
    def guarded(*args: Real) -> Real:
        if not defined(*args):
            raise Undefined
        return function(*args)

    return guarded
