"""Renewal sums read back as coefficients of their generating function, and enclosed as such.

Only those of the first power are. With P(w) = c·(w^low + … + w^high), the visits of order j are the
coefficients of 1/((1 − w)^j·(1 − P(w))).
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

import sympy
from flint import arb, ctx, fmpq
from sympy import Expr, Symbol, binomial

from symbolic.algebra.balls import Number, around_zero
from symbolic.algebra.conversion import as_rational, as_sympy
from symbolic.algebra.polyhedra import signed_factors
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.renewal import Steps, Visits, summed_visits
from symbolic.core.budget import spend
from symbolic.core.errors import Declined

Limit = tuple[Symbol, Expr, Expr]
"""An index, with its first and last values."""
MOST_EXACT_WORK = 1 << 33
"""The totals, times the bits of an exact count."""
MOST_TOTALS = 20_000_000


def as_visits(expr: Expr, outer: Sequence[Limit] = ()) -> Expr:
    """With `Visits` for each renewal sum, and for each sum of those against a polynomial.

    `outer` has the limits of the sums that the expression stands in.
    """
    if not expr.has(sympy.Sum):
        return expr
    if not isinstance(expr, sympy.Sum):
        return expr.func(*(as_visits(part, outer) for part in expr.args))
    limits = list(expr.limits)
    found = as_visits(expr.function, [*limits, *outer])
    if not found.has(Visits):
        found, limits = _renewal_sum(found, limits, outer) or (expr, [])
    for index, first, last in limits:
        if (found := summed_visits(found, index, first, last)) is None:
            return expr
    return found


def _renewal_sum(
    term: Expr, limits: list[Limit], outer: Sequence[Limit]
) -> tuple[Expr, list[Limit]] | None:
    """Steps are proposed from the term's shape, and kept if `Steps.as_sum` gives the same sum."""
    k = limits[0][0]
    for steps, total, r in _proposals(term, k, [limit[0] for limit in limits[1:2]]):
        own = steps.as_sum(total, total, k, r)
        (written,) = (part for part in sympy.Mul.make_args(own) if isinstance(part, sympy.Sum))
        ratio = _normal(_normal(term) / _normal(written.function))
        used, rest = limits[: len(written.limits)], limits[len(written.limits) :]
        firsts = {index: first for index, first, _ in (*rest, *outer)}
        strides = zip(used, (steps.high + 1, steps.low), strict=False)
        spare = [
            tidy(sympy.expand(_unrounded(end[2]) * by - total).subs(firsts)) for end, by in strides
        ]
        is_whole = all(end[1] == 0 for end in used) and all(x.is_nonnegative for x in spare)
        if is_whole and not ratio.has(k, r):
            return ratio * written / own * steps.visits(total), rest
    return None


def _unrounded(limit: Expr) -> Expr:
    whole, rest = limit.as_coeff_Add()
    return whole + rest.args[0] if isinstance(rest, sympy.floor) else limit


def _normal(term: Expr) -> Expr:
    """A product with one power of each irreducible factor. The exponents are all whole."""
    term = term.replace(binomial, lambda a, b: binomial(sympy.expand(a), sympy.expand(b)))
    exponents: defaultdict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    for base, exponent in (part.as_base_exp() for part in sympy.Mul.make_args(term)):
        number, factors = signed_factors(tidy(base))
        for factor, times in (*factors, *sympy.factorrat(number).items()):
            exponents[sympy.S(factor)] += times * exponent
    return sympy.Mul(*(base ** sympy.expand(x) for base, x in exponents.items()))


def _proposals(term: Expr, k: Symbol, outer: list[Symbol]) -> Iterator[tuple[Steps, Expr, Symbol]]:
    for each in term.atoms(binomial):
        top, rest = map(sympy.expand, each.args)
        fall = -rest.diff(k)
        if top - rest == k:
            ratio, total = _bases(term, k), rest.subs(k, 0)
            yield Steps(-ratio, 1, fall - 1), total, sympy.Dummy()
            yield Steps(tidy(ratio / (ratio - 1)), 0, fall - 1), total, sympy.Dummy()
        elif (r := top - rest - k) in outer and (low := -rest.diff(r)).is_Integer and low > 1:
            yield Steps(_bases(term, r), int(low), fall - 1), rest.subs({k: 0, r: 0}), r


def _bases(term: Expr, index: Symbol) -> Expr:
    """The product of what is raised to the index itself."""
    powers = (part.as_base_exp() for part in sympy.Mul.make_args(term))
    slopes = ((base, sympy.expand(x).diff(index)) for base, x in powers)
    return tidy(sympy.Mul(*(base**slope for base, slope in slopes if slope in (1, -1))))


def part_at_one(order: int, total: Expr, steps: Steps) -> Expr:
    """What the pole at w = 1 adds to the coefficient: a polynomial in the total."""

    def slope(t: int) -> Expr:
        ends = (sympy.expand_func(binomial(end, t + 1)) for end in (steps.high + 1, steps.low))
        return tidy(int(t == 0) - (-1) ** t * steps.chance * (next(ends) - next(ends)))

    near = PowerSeries(0, [slope(t) for t in range(order + 2)], sympy.S.Zero).stripped().inverse()
    sizes = ((t, order - 1 - t) for t in range(near.low, order))
    return tidy(sum(near[t] * sympy.expand_func(binomial(total + s, s)) for t, s in sizes))


def enclosed_visits(order: int, total: int, chance: fmpq, low: int, high: int) -> Number:
    """Exactly if that is cheap, or else at FLINT's current precision."""
    if total < 0:
        return fmpq(0)
    if high < max(low, 1) or not 0 <= chance * (high - low + 1) <= 1:
        raise Declined("the steps are not those of a walk")
    if low == 0:
        return enclosed_visits(order, total, chance / (1 - chance), 1, high) / (1 - chance)
    if total**2 * chance.q.bit_length() <= MOST_EXACT_WORK:
        unit = int(chance.q) ** total
        return fmpq(_counted(order, total, chance, low, high, unit), unit)
    if (found := _by_poles(order, total, chance, low, high)) is not None:
        return found
    if total > MOST_TOTALS:
        raise Declined("a renewal sum has too many terms for so many digits")
    lost = (total + 1) ** (order + 1)
    unit = lost << ctx.prec
    return (arb(_counted(order, total, chance, low, high, unit)) + around_zero(arb(lost))) / unit


def _counted(order: int, total: int, chance: fmpq, low: int, high: int, unit: int) -> int:
    """In multiples of 1/unit. Each total is rounded down once, and averaging adds no more."""
    spend("arithmetic", total * (1 + unit.bit_length() / 4000) / 4)
    top, bottom = int(chance.p), int(chance.q)
    recent, window, sums, here = deque[int](maxlen=high + 1), 0, [0] * order, unit
    for at in range(total + 1):
        if at:
            window += recent[-low] if at >= low else 0
            window -= recent[0] if at > high else 0
            here = window * top // bottom
        recent.append(here)
        added = here
        for place in range(order):
            added = sums[place] = sums[place] + added
    return sums[-1]


def _by_poles(order: int, total: int, chance: fmpq, low: int, high: int) -> arb | None:
    """The poles at 1 and at the root r ≥ 1 of P, if the others are shown to add too little.

    The chances u(m) of a visit, times r^m, are averages of the `high` before them. Two steps from
    any two of those have a share θ of their law in common, so the spread of u(m)·r^m falls by
    1 − θ in every 2·high totals. That bounds what is left of 1/(1 − P) on a circle beyond r, and
    Cauchy's inequality does the rest.
    """
    width, deficit = high - low + 1, 1 - chance * (high - low + 1)
    if 2 * width <= high:
        return None
    common = (chance * (2 * width - high)) ** 2 / 4
    fall = -(1 - arb(common)).log() / (2 * high)
    rate, slope = _root(chance, low, high) if deficit else (arb(0), arb(1))
    reach = fall * (1 - arb(1) / 16)
    rest = 1 / ((1 - arb(common)) * (1 - (reach - fall).exp()))
    error = rest * (-total * (rate + reach)).exp() / (rate + reach).expm1() ** order
    steps = Steps(as_sympy(chance), low, sympy.Integer(high))
    exact = part_at_one(order, sympy.Integer(total), steps)
    found = arb(as_rational(exact))
    if deficit:
        found += (-total * rate).exp() / ((-rate.expm1()) ** order * slope)
    return found + around_zero(error) if error * 2**ctx.prec < abs(found) + 1 else None


def _root(chance: fmpq, low: int, high: int) -> tuple[arb, arb]:
    """The s > 0 with P(e^s) = 1, and the slope of log P(e^s) there. That logarithm is convex."""
    width = high - low + 1

    def at(s: arb) -> tuple[arb, arb]:
        value = (chance * (width * s).expm1() / s.expm1()).log() + low * s
        return value, low - width / (-width * s).expm1() + 1 / (-s).expm1()

    middle = arb(low + high) / 2
    s = (-arb(chance * width).log() / middle).mid()
    for _ in range(ctx.prec.bit_length() + 8):
        value, slope = at(s)
        s = (s - value / slope).mid()
    s += around_zero(at(s)[0] / middle)
    return s, at(s)[1]
