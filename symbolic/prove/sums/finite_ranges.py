"""Anything is bounded on a finite range: by the sum of its sizes there."""

from symbolic.kernel import rules
from symbolic.kernel.terms import INTEGER, Term, equal, fresh, implies, integer, real, sum_over
from symbolic.prove.arithmetic.arith import linear
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, by_induction, equal_at, instance

_X, _LOW, _N = integer("x"), integer("low"), integer("n")
_SIZE, _NEXT, _SUM, _LONGER = map(real, ("size", "next", "sum", "longer"))


def _covers(x: Term, low: Term, last: Term, size: Term, total: Term) -> Term:
    return (total >= 0) & implies(low <= x, x <= last, size <= total)


_FIRST = Schema(
    (_X, _LOW, _SIZE, _SUM), implies(equal(_SUM, 0), _covers(_X, _LOW, _LOW - 1, _SIZE, _SUM))
)
_STEP = Schema(
    (_X, _LOW, _N, _SIZE, _NEXT, _SUM, _LONGER),
    implies(
        _covers(_X, _LOW, _N, _SIZE, _SUM),
        equal(_LONGER, _SUM + abs(_NEXT)),
        implies(equal(_X, _N + 1), equal(_SIZE, abs(_NEXT))),
        _covers(_X, _LOW, _N + 1, _SIZE, _LONGER),
    ),
)


def bounded(function: Term, at: Term, low: Term, high: Term) -> Proof:
    """`low ≤ at → at ≤ high → |f(at)| ≤ Σ |f|`, with the sum from `low` to `high`."""
    x, n = (fresh(name, INTEGER, function, low, high) for name in ("range#at", "range#end"))
    size = abs(function(x))

    def upto(last: Term) -> Term:
        return sum_over(x, low, last, size)

    empty = rules.modus_ponens(rules.cite("sum_empty", *upto(low - 1).args), linear(low - 1 < low))
    base = _FIRST.at(x, low, size, upto(low - 1), given=(empty,))
    claim, longer = _covers(x, low, n, size, upto(n)), rules.cite("sum_step", *upto(n).args)
    longer = rules.modus_ponens(longer, linear(low <= n + 1, rules.assume(low - 1 <= n)))
    last = equal(x, n + 1)
    same = rules.discharge(last, equal_at(lambda y: abs(function(y)), [rules.assume(last)]))
    values = (x, low, n, size, function(n + 1), upto(n), upto(n + 1))
    step = _STEP.at(*values, given=(rules.assume(claim), longer, same))
    found = instance(by_induction(claim, n, low - 1, base, step), {n: high, x: at})
    inside = rules.assume(low <= at), rules.assume(at <= high)
    some = rules.discharge(low <= at, rules.discharge(at <= high, linear(low - 1 <= high, *inside)))
    goal = implies(low <= at, at <= high, abs(function(at)) <= upto(high))
    return rules.tautology(goal, found, some)
