"""Sums of formulas: antidifferences of hypergeometric terms, and finite sums in closed form.

sympy's `summation` is not used. It can run for minutes, and it sums across poles.
"""

from functools import cache

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import by_growth, coefficients, ratio_of
from symbolic.algebra.gosper import reduced, running_sum
from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.polynomials import RationalFunction, from_flint
from symbolic.algebra.rational_functions import Base, Field, tidy
from symbolic.algebra.renewal import Visits, summed_visits
from symbolic.algebra.sizes import cancel, charge, expand
from symbolic.algebra.univariate import ROUND
from symbolic.core.errors import Declined

MOST_DEGREE = 40
_END = sympy.Dummy("end")


def reduce_sum(poly: Expr, ratio: Expr, k: Symbol) -> tuple[Expr, Expr]:
    """Return polynomials (certificate, remainder) in k, the remainder of least degree.

    For any term t with t(k + 1) = ratio * t(k), and with H = certificate * t,

        poly * t = remainder * t + H(k) - H(k + 1).

    The certificate holds the ratio's denominator at k - 1 as a factor, so H has no pole that t has
    not. The remainders of all polynomials lie in one space of finite dimension, which is why
    every moment of a stopping time can be written in a few of them.

    >>> k, n = sympy.symbols("k n")
    >>> reduce_sum(k**2, 1 - k / n, k)
    (n*(k - 1), n)
    """
    field = Field([poly, ratio, k])
    summand, step, index = map(field.read, (poly, ratio, k))
    place = field.atoms.index(k)
    if summand.bottom.degrees()[place] or any(a != k and a.has(k) for a in field.atoms):
        raise Declined(f"no closed form is known for a sum of {poly}")
    back = (x - int(i == place) for i, x in enumerate(field.ring.gens()))
    rising, falling = (
        RationalFunction(p, field.one) for p in (step.top, step.bottom.compose(*back))
    )
    u, rest = reduced(summand, falling, rising, index, lambda each: field.leading(each, k))
    parts = []
    while (top := field.leading(rest, k))[0] >= 0:
        parts.append(field.factored(top[1]) * k ** top[0])
        rest -= top[1] * index ** top[0]
    return field.factored(falling * u), sympy.Add(*parts)


def without_pole(weight: Expr, ratio: Expr, k: Symbol) -> tuple[Expr, Expr]:
    """Polynomials (c, rest) with weight = c(k) − c(k + 1)·ratio + rest."""
    (top, bottom), (rise, fall) = (sympy.fraction(cancel(e)) for e in (weight, ratio))
    if not bottom.has(k):
        return sympy.S.Zero, weight
    if cancel(fall / bottom).is_polynomial(k):
        following = sympy.rem(-cancel(weight * fall) * sympy.invert(rise, fall, k), fall, k)
        certificate = following.subs(k, k - 1)
        return certificate, cancel(weight - certificate + following * ratio)
    raise Declined(f"{top / bottom} has a pole that the chance of going on has not")


def gosper_multiplier(factor: Expr, ratio: Expr, k: Symbol) -> Expr | None:
    """A rational R with factor·t = R·t − (R·t)(k + 1), where t(k + 1) = ratio·t(k)."""
    if not (ratio.is_rational_function(k) and factor.is_rational_function(k)):
        return None
    if factor.is_polynomial(k):
        certificate, remainder = reduce_sum(factor, ratio, k)
        if remainder == 0:
            return certificate
    rest, poly = gosper_form(factor.subs(k, k + 1) / factor * ratio, k)
    certificate, remainder = reduce_sum(poly, rest, k)
    return tidy(certificate * factor / poly) if remainder == 0 else None


def gosper_form(ratio: Expr, k: Symbol) -> tuple[Expr, Expr]:
    """r and a polynomial c with ratio = r·c(k + 1)/c(k), where no factor of r's numerator is one of
    its denominator moved forwards. sympy finds those by resultants, which can take minutes.

    >>> k = sympy.Symbol("k")
    >>> gosper_form(2 * (k + 2) / k, k)
    (2, k*(k + 1))
    """
    factors = [(x, times) for x, times in signed_factors(tidy(ratio))[1] if x.has(k)]
    above, below = ([x for x, times in factors for _ in range(times * side)] for side in (1, -1))
    poly = sympy.S.One
    for top in above:
        shifts = ((x, _shift(top, x, k)) for x in below)
        if found := next(((x, shift) for x, shift in shifts if shift), None):
            below.remove(found[0])
            poly *= sympy.Mul(*(found[0].xreplace({k: k + j}) for j in range(found[1])))
    return tidy(ratio * poly / poly.xreplace({k: k + 1})), poly


def _shift(later: Expr, earlier: Expr, k: Symbol) -> int:
    """The h > 0 for which the one is a multiple of the other at k + h, or else 0."""
    first, second = (sympy.Poly(x, k).all_coeffs() for x in (later, earlier))
    shift = tidy((first[1] / first[0] - second[1] / second[0]) / (len(first) - 1))
    if not (len(first) == len(second) and shift.is_Integer and 0 < shift <= MOST_DEGREE):
        return 0
    return 0 if tidy(later / earlier.xreplace({k: k + shift})).has(k) else int(shift)


def closed_sum(term: Expr, k: Symbol, low: Expr, high: Expr, region: Region) -> Expr:
    """The sum of `term` for k from low to high, given that high >= low - 1 in the region."""
    if not term.has(k):
        return term * (high - low + 1)
    if term.is_polynomial(k):
        return _polynomial_sum(term, k, low, high)
    if any(each.has(k) for each in term.atoms(Visits)):
        plain = term.replace(lambda x: isinstance(x, Visits) and x.has(k), lambda _: sympy.S.Zero)
        if (found := summed_visits(tidy(term - plain), k, low, high)) is None:
            return sympy.Sum(term, (k, low, high))
        return found + closed_sum(plain, k, low, high, region)
    if any(isinstance(each.base, Base) and each.exp.has(k) for each in term.atoms(sympy.Pow)):
        return _formal_sum(term, k, low, high, region)
    if any(each.has(k) for each in term.atoms(sympy.harmonic)):
        return _harmonic_sum(term, k, low, high, region)
    inside = region.at_least(k, low).at_least(high, k)
    return sympy.Add(
        *(
            _rational_sum(factor, k, low, high, inside)
            if base == 1
            else _geometric_sum(factor, base, k, low, high, region)
            for base, factor in geometric_parts(term, k).items()
        )
    )


def _harmonic_sum(term: Expr, k: Symbol, low: Expr, high: Expr, region: Region) -> Expr:
    """Polynomials times products of harmonic numbers, by parts. Each time a factor goes."""
    term, total = aligned(term), sympy.S.Zero
    ends = _ends(term, k)
    parts = coefficients(term, lambda atom: isinstance(atom, sympy.harmonic) and atom.has(k))
    if parts and len(ends) > 1 and all(len(_ends(product, k)) < 2 for product in parts):
        return sympy.Add(*(closed_sum(x * y, k, low, high, region) for x, y in parts.items()))
    if ends and not any((end + k).has(k) for end in ends):
        return _harmonic_sum(term.xreplace({k: -k}), k, -high, -low, region)
    if parts is None or len(ends) > 1 or any((end - k).has(k) for end in ends):
        raise Declined(f"no closed form is known for a sum of {term}")
    for product, factor in parts.items():
        if product == 1:
            total += closed_sum(factor, k, low, high, region)
            continue
        if not factor.is_polynomial(k):
            raise Declined(f"no closed form is known for a sum of {term}")
        (end,), j = ends, sympy.Dummy(integer=True)
        before = _polynomial_sum(factor.xreplace({k: j}), j, k - end, k)
        step = {
            x: x + (end + 1) ** -sympy.S(*x.args[1:] or [1]) for x in product.atoms(sympy.harmonic)
        }
        total += before.xreplace({k: high}) * product.xreplace({k: high + 1})
        total -= before.xreplace({k: low - 1}) * product.xreplace({k: low})
        total -= closed_sum(tidy(before * (product.xreplace(step) - product)), k, low, high, region)
    return total


def _ends(term: Expr, k: Symbol) -> set[Expr]:
    return {each.args[0] for each in term.atoms(sympy.harmonic) if each.has(k)}


def _formal_sum(term: Expr, k: Symbol, low: Expr, high: Expr, region: Region) -> Expr:
    """A sum of formal powers is formal too, so its caller must look for its poles."""
    total = sympy.S.Zero
    for growth, factor in by_growth(term, k).items():
        if (ratio := ratio_of(growth, k)) == 1:
            total += closed_sum(factor, k, low, high, region)
        else:
            tail = reduce_sum(factor, ratio, k)[0] * growth
            total += tail.xreplace({k: low}) - tail.xreplace({k: high + 1})
    return total


def geometric_parts(expr: Expr, k: Symbol) -> dict[Expr, Expr]:
    """Write `expr` as a sum of `factor * base**k`, each factor rational in k: {base: factor}."""
    stand_ins, growth = {}, {}
    for power in expr.atoms(sympy.Pow):
        if power.exp.has(k):
            slope = expand(power.exp).coeff(k)
            offset = expand(power.exp - slope * k)
            if power.base.has(k) or offset.has(k):
                raise Declined(f"no closed form is known for a sum of {power}")
            dummy = sympy.Dummy()
            stand_ins[power], growth[dummy] = dummy * power.base**offset, power.base**slope
    plain = expr.xreplace(stand_ins)
    if not plain.is_rational_function(k) or not plain.is_polynomial(*growth or [_END]):
        raise Declined(f"no closed form is known for a sum of {expr}")
    if not growth:
        return {sympy.S.One: plain}
    parts: dict[Expr, Expr] = {}
    for powers, factor in sympy.Poly(charge(plain, 30, 100), *growth).terms():
        base = sympy.factor(sympy.Mul(*map(sympy.Pow, growth.values(), powers)))
        parts[base] = parts.get(base, 0) + factor
    return parts


@cache
def _power_sum(power: int) -> Expr:
    """Faulhaber's polynomial: the sum of k**power for k from 1 to `_END`."""
    if power > MOST_DEGREE:
        raise Declined("the polynomials are of too high a degree")
    shares = (running_sum(ROUND**power) + ROUND**power - 0**power).coeffs()
    return sympy.Add(*(sympy.S(from_flint(c)) * _END**i for i, c in enumerate(shares)))


def _polynomial_sum(term: Expr, k: Symbol, low: Expr, high: Expr) -> Expr:
    outside, inside = term.as_independent(k, as_Add=False)
    upto = sympy.Add(
        *(f * _power_sum(power) for (power,), f in sympy.Poly(expand(inside), k).terms())
    )
    return outside * expand(upto.xreplace({_END: high}) - upto.xreplace({_END: low - 1}))


def _geometric_sum(
    factor: Expr, base: Expr, k: Symbol, low: Expr, high: Expr, region: Region
) -> Expr:
    if not factor.is_polynomial(k) or not region.is_nonzero(base - 1):
        raise Declined(f"no closed form is known for a sum of {factor * base**k}")
    tail = reduce_sum(factor, base, k)[0] * base**k
    return tail.subs(k, low) - tail.subs(k, high + 1)


def _rational_sum(term: Expr, k: Symbol, low: Expr, high: Expr, inside: Region) -> Expr:
    """By partial fractions, whose sums are differences of harmonic numbers."""
    total = sympy.S.Zero
    for part in sympy.Add.make_args(sympy.apart(charge(cancel(term), 1000, 1000), k)):
        if part.is_polynomial(k):
            total += _polynomial_sum(part, k, low, high)
            continue
        outside, pole = sympy.factor(part).as_independent(k, as_Add=False)
        base, power = pole.as_base_exp()
        if not base.is_polynomial(k) or sympy.degree(base, k) != 1:
            raise Declined(f"no closed form is known for a sum of {part}")
        slope = sympy.Poly(base, k).LC()
        distance = expand(base / slope)
        if inside.shows(distance, strict=True):
            near, far = distance.subs(k, low), distance.subs(k, high)
        elif inside.shows(-distance, strict=True):
            near, far, slope = -distance.subs(k, high), -distance.subs(k, low), -slope
        else:
            raise Declined(f"a sum of {part} may cross a pole")
        total += outside * slope**power * _harmonic_gap(near - 1, far, -power)
    return total


def aligned(expr: Expr) -> Expr:
    """Harmonic numbers whose ends differ by whole numbers are written in the shortest of them."""
    sums, changes = expr.atoms(sympy.harmonic), {}
    for whole in sums:
        end, *order = whole.args
        gaps = (end - other.args[0] for other in sums if other.args[1:] == whole.args[1:])
        more = max(gap for gap in gaps if gap.is_Integer)
        terms = ((end - i) ** -(order[0] if order else 1) for i in range(more))
        changes[whole] = sympy.harmonic(end - more, *order) + sympy.Add(*terms)
    return expr.xreplace(changes)


def _harmonic_gap(start: Expr, end: Expr, order: Expr) -> Expr:
    """A sum over the odd numbers is that over all, less that over the even ones."""
    if any(x.is_number and x > 10_000 for x in (start, end)):
        raise Declined("a harmonic number is too large to write out")
    if all((x + sympy.S.Half).is_integer for x in (start, end)):
        every = _harmonic_gap(2 * start + 1, 2 * end + 1, order)
        return 2**order * every - _harmonic_gap(start + sympy.S.Half, end + sympy.S.Half, order)
    return sympy.harmonic(expand(end), order) - sympy.harmonic(expand(start), order)
