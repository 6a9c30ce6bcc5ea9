"""The sign of a closed form at every whole size: by algebra from some size on, else by trial."""

from contextlib import suppress

import sympy
from flint import fmpq
from sympy import Expr, Symbol

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import precision
from symbolic.algebra.conversion import as_ratio
from symbolic.algebra.evaluation import value_at
from symbolic.algebra.exponentials import coefficients
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.real_roots import past_roots
from symbolic.algebra.summation import aligned
from symbolic.asymptotics.expander import Expander, classes
from symbolic.asymptotics.majorants import largest_ratio
from symbolic.asymptotics.signs import PRECISIONS, Signs
from symbolic.core.budget import spend
from symbolic.core.errors import Declined

MOST_TRIED = 3000
DEPTHS = (6, 16, 40)
STARTS = tuple(2**i for i in range(12))


def first_negative(expr: Expr, size: Symbol, low: int, strict: bool = False) -> int | None:
    """A size from `low` on at which the formula is below 0, or is 0 if `strict`, if any."""
    sign, start = settled(expr, size, low)
    if start - low > MOST_TRIED and sign >= strict:
        raise Declined("its sign settles too late")
    for at in range(low, min(start, low + MOST_TRIED)):
        if sign_at(expr, size, at) < strict:
            return at
    return None if sign >= strict else start


def sign_at(expr: Expr, size: Symbol, at: int) -> int:
    with precision(PRECISIONS[0]):
        try:
            value = value_at(expr, {size: fmpq(at)})
        except Undefined:
            raise Declined(f"it has no value at {at}") from None
    if value > 0 or value < 0 or value == 0:
        return int(value > 0) - int(value < 0)
    return Signs().of(expr.xreplace({size: sympy.S(at)}))


def settled(expr: Expr, size: Symbol, low: int) -> tuple[int, int]:
    """Its sign at large sizes, and a size not below `low` from which it has that sign."""
    spend("algebra", 200)
    if not expr.has(size):
        return Signs().of(expr), low
    if (ratio := as_ratio(expr, size)) is not None:
        start = 1 + max(past_roots(ratio.top), past_roots(ratio.bottom))
        return int(ratio.lead > 0) - int(ratio.lead < 0), max(low, start)
    leads = {lead for _, lead in classes(lambda x: x.dominant(expr), size, Signs(), DEPTHS)}
    if len(leads) > 1:
        raise Declined("its first term oscillates")
    lead = leads.pop()
    sign = Expander(size, DEPTHS[0], Signs())(lead).sign()
    with suppress(Declined), precision(PRECISIONS[0]):
        for start in (start for start in (low, *STARTS) if start >= max(low, 1) and sign):
            if largest_ratio(expr - lead, lead, size, start) < 1:
                return sign, start
    return _by_slope(expr, size, low, sign)


def _by_slope(expr: Expr, size: Symbol, low: int, sign: int) -> tuple[int, int]:
    """Divided by one of its terms, or by the factor of a logarithm, it has a simpler slope.

    If that quotient ends by moving away from 0, it keeps the sign once it has it. If it ends by
    moving towards 0, it has had the sign ever since it began to. A harmonic number counts as a
    logarithm. The slope is a difference, or a derivative once only logarithms are left.
    """
    expr = aligned(expr)
    parts = _parts(expr, size)
    is_smooth = all(isinstance(part, sympy.log) for part in parts)
    special = max(parts, key=lambda x: (not x.has(sympy.log), x.has(sympy.harmonic), str(x)))
    divisor = parts[special] * (1 if isinstance(special, sympy.harmonic | sympy.log) else special)
    ratio = tidy(_next(divisor, size) / divisor)
    if is_smooth and all(part.args[0].is_rational_function(size) for part in parts):
        slope = tidy(expr.diff(size) - expr * divisor.diff(size) / divisor)
    else:
        slope = tidy(aligned(_next(expr, size) - ratio * expr))
    if not ratio.is_rational_function(size) or _weight(slope, size) >= _weight(expr, size):
        raise Declined("its slope is no simpler")
    keeps, start = settled(ratio, size, settled(parts[special], size, low)[1])
    if keeps <= 0 or sign_at(divisor, size, start) == 0:
        raise Declined("a term changes its sign")
    moves, start = settled(slope, size, start)
    if moves != sign:
        return sign, start
    for at in (start + step for step in (0, *STARTS, *(10**i for i in range(4, 40)))):
        if sign_at(expr, size, at) == sign:
            return sign, at
    raise Declined("its sign settles too late")


def _parts(expr: Expr, size: Symbol) -> dict[Expr, Expr]:
    """The factor of each term that is not rational."""
    parts = coefficients(expr, lambda atom: atom.has(size) and atom != size)
    if parts is None or not (found := {x: factor for x, factor in parts.items() if x != 1}):
        raise Declined("it is not a sum of terms whose ratios are known")
    return found


def _weight(expr: Expr, size: Symbol) -> tuple[int, int]:
    parts = {} if expr.is_rational_function(size) else _parts(expr, size)
    return sum(not isinstance(part, sympy.log) for part in parts), len(parts)


def _next(expr: Expr, size: Symbol) -> Expr:
    """At the next size, with each power, factorial and binomial a multiple of that at this one."""
    kinds = (sympy.binomial, sympy.factorial, sympy.gamma, sympy.Pow)
    terms = (x for x in expr.atoms(*kinds) if x.has(size) and (not x.is_Pow or x.exp.has(size)))
    later = {x: x * sympy.powsimp(sympy.gammasimp(x.subs(size, size + 1) / x)) for x in terms}
    return expr.xreplace({**later, size: size + 1})
