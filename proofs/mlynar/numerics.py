"""What Frühwirth, Malina and Mitaroff (arXiv:2102.03030) observe numerically, derived and bounded.

g(n) is the mean gain, h(n) = g(n)/√n, and Δ(n) is the limit of h less h(n). d(n) is the largest gap
between the cdf of G/√n and that of Rayleigh's law. Nothing here passes through the kernel, so no
finding is `proved`.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import pairwise

import sympy
from sympy import Function, sqrt

from proofs.mlynar.finding import Finding
from proofs.mlynar.numerics_fits import cutoff, distance_fit, regression
from proofs.mlynar.numerics_values import (
    GAME,
    SIZE,
    Powers,
    deficit,
    deficit_bounds,
    deficit_series,
    distance,
    ends,
    interval,
    law,
    mean,
    ratio,
    ratio_series,
    scaled_distance,
)
from symbolic import FalseClaim, NoAnswer
from symbolic.articles import Chain, Step
from symbolic.numerics import enclose, limit_gaps

__all__ = [
    "cutoff",
    "deficit",
    "deficit_bounds",
    "deficit_expansion",
    "distance",
    "distance_constant",
    "distance_fit",
    "distances",
    "findings",
    "law",
    "mean",
    "ratio",
    "ratio_increases",
    "regression",
]

EXACT_SIZES = 100
h, delta, d = Function("h"), Function("Delta"), Function("d")


def findings() -> tuple[Finding, ...]:
    studies = (ratio_increases, deficit_expansion, regression, cutoff)
    return tuple(study() for study in (*studies, distance_constant, distances, distance_fit))


@cache
def ratio_increases() -> Finding:
    series = ratio_series()
    (start, rise), n, exact_to = rises_from(series), SIZE, EXACT_SIZES
    squares = [_exact_mean(size) ** 2 / size for size in range(1, exact_to + 1)]
    if not all(a < b for a, b in pairwise(squares)):
        raise FalseClaim("h does not increase at the small sizes")
    t = sympy.Symbol("t")
    slope = sympy.Integral(series.expr.diff(n).subs(n, t), (t, n, n + 1))
    steps = (
        Step(slope - 2 * series.error, "by the expansion, whose error falls", ">="),
        Step(rise - 2 * series.error, "bounding the integrand", ">="),
        Step(sympy.S.Zero, f"as at {start}, since the second term falls faster", ">"),
    )
    return Finding(
        "h increases",
        "computed",
        f"h(n + 1) > h(n) for every n ≥ 1. From n = {start} on, this follows from the "
        f"expansion and the bound on its error. Up to n = {exact_to}, the squares were compared "
        "as fractions.",
        (
            *_expansion_chains(h(n), series, "dividing the expansion of the mean by its scale"),
            Chain(f"So from {start} on,", h(n + 1) - h(n), steps),
        ),
        values={"start": start, "exact_to": exact_to},
    )


def rises_from(series: Powers) -> tuple[int, sympy.Expr]:
    """A size from which the terms rise from n to n + 1 by over twice the error, and by how much.

    Their derivative is at least its first term, less the negative ones as they are at that size.
    """
    (first, power), *later = [(c * p, p - 1) for c, p in series.terms if p != 0]
    keeps_up = series.error.as_coeff_exponent(SIZE)[1] <= power < 0
    for start in range(series.start, EXACT_SIZES) if keeps_up else ():
        drags = (ends(enclose(c * sympy.S(start) ** (p - power)))[0] for c, p in later)
        least = ends(enclose(first))[0] + sum(min(drag, Fraction(0)) for drag in drags)
        rise = sympy.Rational(math.floor(1000 * least), 1000) * (SIZE + 1) ** power
        if ends(enclose((rise - 2 * series.error).subs(SIZE, start)))[0] > 0:
            return start, rise
    raise NoAnswer("the expansion does not show that the quantity rises")


def _expansion_chains(left: sympy.Expr, series: Powers, reason: str) -> tuple[Chain, ...]:
    miss = sympy.Add(left, *(-part for part in series.parts), evaluate=False)
    step = Step(series.error, reason, "<=")
    lead = f"For every n from {series.start} on,"
    return (Chain(lead, sympy.Abs(miss, evaluate=False), (step,)),)


def _exact_mean(size: int) -> Fraction:
    value = mean(size)
    if not isinstance(value, Fraction):
        raise FalseClaim(f"the mean at n = {size} is out of reach of exact arithmetic")
    return value


@cache
def deficit_expansion() -> Finding:
    series, n = deficit_series(), SIZE
    rows = tuple(
        (
            f"10^{power}",
            interval(deficit(10**power), 10),
            f"{float(series.parts[0].subs(n, 10**power)):.10g}",
            f"{float(series.expr.subs(n, 10**power)):.10g}",
        )
        for power in (1, 2, 4, 6, 10)
    )
    return Finding(
        "The expansion of Δ(n)",
        "computed",
        "The paper fits a power law to Δ(n). Its expansion follows from that of the mean, with a "
        f"bound on the error for every n ≥ {series.start}.",
        _expansion_chains(delta(n), series, "taking the expansion of h from its limit"),
        ("n", "Δ(n)", "first term", "all terms shown"),
        rows,
        {"series": series},
    )


@cache
def distance_constant() -> Finding:
    x, n, lead = sympy.Symbol("x"), SIZE, limit_gaps(GAME, "n")
    at_step, before = lead["at_step"], lead["before_step"]
    widest, place, constant = lead["largest"], lead["place"], lead["constant"]
    big_f, rayleigh = Function("F"), Function("R")
    gap = sqrt(n) * (big_f(x * sqrt(n)) - rayleigh(x))
    gap_before = sqrt(n) * (big_f(x * sqrt(n) - 1) - rayleigh(x))
    largest = (
        Step(sympy.Subs(widest, x, place), "the largest size of either, by calculus", "->"),
        Step(constant, "evaluating"),
    )
    return Finding(
        "The distance to Rayleigh's law",
        "computed",
        f"√n·d(n) tends to {constant.evalf(20)}…, which has a closed form. Below, F is the "
        "cdf of the gain and R is Rayleigh's.",
        (
            Chain(
                "At a step of F,", gap, (Step(at_step, "by the expansion of the survival", "->"),)
            ),
            Chain("Just before the step,", gap_before, (Step(before, "less the pmf", "->"),)),
            Chain("So", sqrt(n) * d(n), largest),
        ),
        values={"constant": constant, "place": place},
    )


@cache
def distances() -> Finding:
    powers = (1, 2, 3, 4, 6, 10)
    return Finding(
        "The distance at given sizes",
        "enclosed",
        "Each d(n) is enclosed by a search over all the steps of the cdf, in interval arithmetic.",
        columns=("n", "d(n)", "√n·d(n)"),
        rows=tuple(
            (f"10^{p}", interval(distance(10**p), 7), interval(scaled_distance(10**p), 7))
            for p in powers
        ),
        values={f"10^{power}": distance(10**power) for power in powers},
    )
