"""Running totals of a sequence that has no closed form, and is 0 before it starts.

They are left standing where other sums are closed. A sum of them over a range is a difference of
their own running totals, so the family is closed under summation.
"""

from __future__ import annotations

from collections.abc import Sequence

from symbolic.algebra.laurent import Poly
from symbolic.core.budget import remembered
from symbolic.core.errors import Declined
from symbolic.kernel import rules
from symbolic.kernel.algebra import gap
from symbolic.kernel.terms import (
    ZERO,
    Like,
    Term,
    add,
    equal,
    integer,
    make,
    substitute,
    sum_over,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import added_up, same_at
from symbolic.prove.arithmetic.definitions import is_total
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.steps import Proof, discharged, instance

_END = integer("total#end")


def until(total: Term, end: Like) -> Term:
    return make("sum", total.args[0], ZERO, end)


def summed(total: Term) -> Term:
    """The running total of a running total, up to the same end."""
    return sum_over(_END, 0, total.args[2], until(total, _END))


def depth(total: Term) -> int:
    """How many times the sequence has been summed."""
    return 1 + depth(total.args[0](_END)) if is_total(total) else 0


def sequence_of(total: Term, index: Term) -> Term:
    """What was summed first, at the index."""
    return sequence_of(total.args[0](index), index) if is_total(total) else total


def last_term(total: Term) -> Proof:
    """`S(x) = S(x − 1) + f(x)`, for every x."""
    return instance(_last_term(until(total, _END)), {_END: total.args[2]})


def nothing(whole: Term, negative: Proof) -> Proof:
    """`sum = 0`, from the fact that its end is below 0."""
    return rules.modus_ponens(rules.cite("sum_empty", *whole.args), negative)


@remembered
def _last_term(total: Term) -> Proof:
    x, function = _END, total.args[0]
    goal = equal(total, until(total, x - 1) + function(x))
    begun, early = rules.assume(x >= 0), rules.assume(x < 0)
    step = rules.cite("sum_step", function, ZERO, x - 1)
    step = rules.modus_ponens(step, linear(step.conclusion.args[0], begun))
    same = same_at(lambda end: until(total, end) - function(end), [x], [x - 1 + 1])
    before = nothing(until(total, x - 1), linear(x - 1 < 0, early))
    none = [(1, nothing(total, early)), (-1, before), (-1, nothing(function(x), early))]
    cases = (
        discharged(added_up(goal, [(1, step), (1, same)]), [x >= 0]),
        discharged(added_up(goal, none), [x < 0]),
    )
    return rules.tautology(goal, *cases, arith((x >= 0) | (x < 0)))


def by_parts(form: Term, k: Term, ring: Ring) -> tuple[Poly, Term]:
    """The polynomial part of the form, and an H for which the rest is H(k) − H(k + 1)."""
    plain, found = ring.read(form), []
    for symbol in sorted(plain.symbols()):
        if not (is_total(total := ring.terms[symbol]) and k in total.free):
            continue
        parts, end = plain.by_power(symbol), total.args[2]
        slope = ring.read(substitute(end, {k: k + 1}) - end).constant()
        plain, weight = parts.get(0, Poly()), parts.get(1, Poly())
        mixed = any(k in ring.terms[s].free and ring.terms[s] is not k for s in weight.symbols())
        if mixed or max(parts) > 1 or slope not in (1, -1) or k in total.args[0].free:
            raise Declined(f"found no closed form for a sum of renewal sums over {k}")
        while weight:
            total, factor = summed(total), ring.write(weight)
            earlier = until(total, total.args[2] - 1)
            found.append(factor * total if slope < 0 else -factor * earlier)
            weight = ring.read(substitute(factor, {k: k + 1}) - factor).scaled(-slope)
            total = earlier if slope < 0 else total
    return plain, add(*found)


class Totals:
    """Proves an equation that is linear in running totals, by writing each in higher ones.

    `left` is what remains of the left side less the right, once `multiples` are taken from it.
    """

    def __init__(self, facts: Sequence[Proof], ring: Ring) -> None:
        self.facts, self.ring, self.left = facts, ring, Poly()
        self.multiples: list[tuple[Term, Proof]] = []
        self.named: dict[tuple[Term, object], Term] = {}

    def balanced(self, goal: Term) -> Proof:
        self.left = self.ring.read(goal.args[0] - goal.args[1])
        self.reduce()
        if not self.ring.vanishes(self.left):
            self.multiples.append((add(1), self.remainder(equal(self.ring.write(self.left), 0))))
        witness = add(*(weight * gap(each.conclusion) for weight, each in self.multiples))
        return self.ring.conclude(goal, witness, (each for _, each in self.multiples))

    def reduce(self) -> None:
        self.raise_to(max(map(depth, self.present()), default=0))

    def remainder(self, goal: Term) -> Proof:
        raise Unproved(goal)

    def weight(self, total: Term) -> Poly:
        return self.left.by_power(self.ring.symbol(total, total)).get(1, Poly())

    def totals(self) -> list[Term]:
        return [x for s in sorted(self.left.symbols()) if is_total(x := self.ring.terms[s])]

    def present(self) -> list[Term]:
        """Those that have not cancelled, once all that have the same end are one."""
        for total in self.totals():
            key = total.args[0], frozenset(self.ring.read(total.args[2]).items())
            if (first := self.named.setdefault(key, total)) is not total:
                ends = [total.args[2]], [first.args[2]]
                self.put(total, same_at(lambda end, total=total: until(total, end), *ends))
        return [total for total in self.totals() if not self.ring.vanishes(self.weight(total))]

    def put(self, total: Term, equation: Proof, sign: int = 1) -> None:
        """Eliminate a total, which has this sign in the equation's left side less its right."""
        weight = self.weight(total).scaled(sign)
        self.multiples.append((self.ring.write(weight), equation))
        self.left += weight * self.ring.read(gap(equation.conclusion))

    def raise_to(self, wanted: int) -> None:
        while low := [total for total in self.present() if depth(total) < wanted]:
            least = min(map(depth, low))
            for total in (each for each in low if depth(each) == least):
                self.put(total, last_term(summed(total)), -1)
