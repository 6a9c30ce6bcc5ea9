"""The law of a counter game: its pmf in several forms, and its cdf."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import sympy
from sympy import Eq, Expr, Piecewise

from symbolic.algebra.polyhedra import ceiling, floor
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.sizes import expand
from symbolic.algebra.summation import geometric_parts
from symbolic.core.errors import Declined
from symbolic.engine.facts import Fact, Support
from symbolic.engine.witnesses import Survival
from symbolic.engine.working import Chain, chain, chance_names
from symbolic.methods.hazard.counter import rounds_of


@dataclass(frozen=True)
class Inverse:
    """For a strictly monotone payoff: the real number of the round that pays x."""

    round: Expr
    sign: int
    affine: bool


def ending(counter: Survival, k: Expr) -> Expr:
    """The chance of ending in round k, before the last, or in the last if the game is regular."""
    return sympy.powsimp(counter.hazard.subs(counter.round, k) * counter.term.at(k), combine="exp")


def inverse(counter: Survival) -> Inverse | None:
    k, x, f, setting = counter.round, counter.setting.argument, counter.payoff, counter.setting
    if f.is_polynomial(k) and sympy.degree(f, k) == 1:
        slope, offset = sympy.Poly(f, k).all_coeffs()
        if setting.at_witness(slope) != 0:
            return Inverse(tidy((x - offset) / slope), setting.assume_sign(slope), True)
    elif f.is_polynomial(k) and sympy.degree(f, k) == 2:
        a, b, c = sympy.Poly(f, k).all_coeffs()
        if a.is_number and setting.facts.shows(b / a + 2):
            middle = tidy(b / (2 * a))
            root = sympy.sqrt(expand((x - c) / a + middle**2))
            return Inverse(root - middle, int(sympy.sign(a)), False)
    elif len(parts := _powers(f, k)) in (1, 2):
        offset = parts.pop(sympy.S.One, sympy.S.Zero)
        base, scale = next(iter(parts.items()), (sympy.S.One, sympy.S.Zero))
        fixed = len(parts) == 1 and not (offset.has(k) or scale.has(k))
        if fixed and setting.facts.shows(base - 1, strict=True) and setting.at_witness(scale) != 0:
            steps = sympy.log((x - offset) / scale) / sympy.log(base)
            return Inverse(steps, setting.assume_sign(scale), False)
    return None


def _powers(f: Expr, k: sympy.Symbol) -> dict[Expr, Expr]:
    try:
        return geometric_parts(f, k)
    except Declined:
        return {}


def counter_law(counter: Survival) -> list[Fact]:
    undo = inverse(counter)
    if undo is None and counter.last is None and not _outgrows_the_round(counter):
        return []
    pmf, cdf = _by_inverse(counter, undo) if undo else _by_sums(counter)
    if not counter.regular:
        x, mass = counter.setting.argument, counter.term.at(counter.last)
        pmf += Piecewise((mass, Eq(x, counter.last_payoff)), (0, True))
        cdf += Piecewise((mass, x >= counter.last_payoff), (0, True))
    x, conditions = counter.setting.argument, counter.setting.conditions
    support = support_of(counter, undo)
    law = partial(Fact, where=conditions, valid=f"every real {x}", argument=x, support=support)
    return [
        law("pmf", pmf, meaning=f"P(payoff = {x})", working=_pmf_chains(counter)),
        *_forms(counter, undo),
        law("cdf", cdf, meaning=f"P(payoff ≤ {x})", working=(_cdf_chain(counter),)),
    ]


def support_of(counter: Survival, undo: Inverse | None) -> Support | None:
    """The payoffs of the rounds that follow the common rule, if they are affine in the round."""
    if undo is None or not undo.affine:
        return None
    k, f = counter.round, counter.payoff
    excluded = () if counter.regular else (counter.last_payoff,)
    return Support(k, f, tidy(f.diff(k)), undo.sign > 0, 1, _final(counter), excluded)


def _outgrows_the_round(counter: Survival) -> bool:
    k, f = counter.round, counter.payoff
    return not f.has(Piecewise) and rounds_of(counter, spare=1).shows(f.subs(k, k + 1) - f - 1)


def _final(counter: Survival) -> Expr | None:
    """The last round that follows the common rule."""
    return counter.last if counter.regular else counter.term.end - 1


def _by_inverse(counter: Survival, undo: Inverse) -> tuple[Expr, Expr]:
    """The pmf and the cdf, leaving out a last round that does not follow the common rule."""
    x, final, term = counter.setting.argument, _final(counter), counter.term

    def pays(k: Expr) -> Expr:
        return tidy(counter.payoff.subs(counter.round, k))

    def reached(k: Expr) -> sympy.Basic:
        return x >= pays(k) if undo.sign > 0 else x <= pays(k)

    if undo.affine:
        nearest, hit = undo.round, Eq(undo.round, sympy.floor(undo.round))
        passed, coming = floor(undo.round), ceiling(undo.round)
    else:
        # Rounding to the nearest round never has to decide whether a logarithm is whole.
        nearest = sympy.floor(undo.round + sympy.S.Half)
        hit = Eq(x, counter.payoff.subs(counter.round, nearest))
        passed = nearest - Piecewise((1, x < hit.rhs), (0, True))
        coming = nearest + Piecewise((1, x < hit.rhs), (0, True))
    within = (
        sympy.true if final is None else (x <= pays(final) if undo.sign > 0 else x >= pays(final))
    )
    no_rounds = _no_rounds(counter, undo)
    within &= ~no_rounds
    if undo.affine:
        pmf = Piecewise((ending(counter, nearest), reached(1) & within & hit), (0, True))
    else:
        inner = sympy.Mul(ending(counter, nearest), Piecewise((1, hit), (0, True)))
        pmf = Piecewise((inner, reached(1) & within), (0, True))
    left_out = sympy.S.Zero if counter.regular else term.at(counter.last)
    if undo.sign > 0:
        done = [] if final is None else [(1 - left_out, (x >= pays(final)) | no_rounds)]
        return pmf, Piecewise(*done, (1 - term.at(passed + 1), reached(1)), (0, True))
    return pmf, Piecewise(
        (1 - left_out, x >= pays(1)), (term.at(coming) - left_out, within), (0, True)
    )


def _no_rounds(counter: Survival, undo: Inverse) -> sympy.Basic:
    """When no round follows the common rule, if the payoff of a round 0 would not tell so.

    A quadratic payoff need only be monotone from round 1 on.
    """
    k, f, final, facts = counter.round, counter.payoff, _final(counter), counter.setting.facts
    if final is None or undo.affine or not f.is_polynomial(k) or facts.shows(final - 1):
        return sympy.false
    is_monotone = facts.shows(expand(undo.sign * (f.subs(k, 1) - f.subs(k, 0))), strict=True)
    return sympy.false if is_monotone else final < 1


def _by_sums(counter: Survival) -> tuple[Expr, Expr]:
    k, x, final = counter.round, counter.setting.argument, _final(counter)
    if final is None:
        risen = counter.payoff - counter.payoff.subs(k, 1)
        power = sympy.degree(risen, k) if risen.is_polynomial(k) else 1
        power = power if rounds_of(counter, spare=0).shows(risen - (k - 1) ** power) else 1
        final = 1 + sympy.floor(sympy.root(sympy.Max(0, x - counter.payoff.subs(k, 1)), power))

    def chance_that(event: sympy.Basic) -> Expr:
        term = Piecewise((ending(counter, k), event), (0, True))
        return sympy.Sum(term, (k, 1, final))

    return chance_that(Eq(counter.payoff, x)), chance_that(counter.payoff <= x)


def _forms(counter: Survival, undo: Inverse | None) -> list[Fact]:
    """The pmf on its support, for a payoff that is affine in the round."""
    if undo is None or (support := support_of(counter, undo)) is None:
        return []
    k, x, at, chance = counter.round, counter.setting.argument, undo.round, counter.hazard

    def form(quantity: str, value: Expr, meaning: str, on: Support, proviso: str = "") -> Fact:
        where, valid = counter.setting.conditions, _listed(on, x) + proviso
        return Fact(quantity, value, where, meaning, valid=valid, argument=x, support=on)

    apart = "" if counter.regular else ", where the last round adds its chance"
    product = chance.subs(k, at) * counter.term.product(at, 1 - chance)
    forms = [form("pmf_product", product, "the pmf as a product", support, apart)]
    if chance != 0:
        ratio, before = tidy(step_ratio(counter).subs(k, at - 1)), f"pmf({x - support.step})"
        following = (each + support.step for each in support.excluded)
        later = replace(support, first=2, excluded=(*support.excluded, *following))
        proviso = f", wherever {before} is not zero"
        forms.append(form("pmf_ratio", ratio, f"pmf({x}) / {before}", later, proviso))
    closed = ending(counter, at)
    if not closed.has(sympy.Product):
        forms.append(form("pmf_factorial", closed, "the pmf, closed", support, apart))
    return forms


def _listed(support: Support, x: sympy.Symbol) -> str:
    """Such as "x = 1, 2, …, n except x = 0"."""

    def paid(index: Expr | int) -> str:
        return str(tidy(support.payoff.subs(support.index, index)))

    ends = [] if support.last is None else [paid(support.last)]
    values = ", ".join([paid(support.first), paid(support.first + 1), "…", *ends])
    others = " and ".join(f"{x} = {each}" for each in support.excluded)
    return f"{x} = {values}" + (f" except {others}" if others else "")


def step_ratio(counter: Survival) -> Expr:
    """The chance of ending in the next round, over that of ending in this one."""
    k, chance = counter.round, counter.hazard
    return tidy(chance.subs(k, k + 1) * (1 - chance) / chance)


def _pmf_chains(counter: Survival) -> tuple[Chain, ...]:
    k, chance, term = counter.round, counter.hazard, counter.term
    p, s = chance_names(counter.setting)
    before = "" if counter.regular else " before the last"
    chains = [
        chain(
            f"Round {k} is reached if no earlier round ends the game. Call that chance {s(k)}.",
            s(k),
            (term.product(k, 1 - chance), "multiplying the chances of going on"),
            (term.at(k), "gathering the factors"),
        ),
        chain(
            f"The chance {p(k)} that the game ends in a round {k}{before} is",
            p(k),
            (chance * s(k), "the round must be reached, and must then end the game"),
            (ending(counter, k), f"putting in {s(k)}"),
        ),
    ]
    if chance != 0:
        ratio = tidy(step_ratio(counter).subs(k, k - 1))
        lead = "Each of these chances follows from the one before, unless that is zero."
        chains.append(chain(lead, p(k) / p(k - 1), (ratio, "the common factors cancel")))
    return tuple(chains)


def _cdf_chain(counter: Survival) -> Chain:
    k, j, (p, s) = counter.round, counter.term.j, chance_names(counter.setting)
    before = "" if counter.last is None else ", before the last,"
    return chain(
        f"The chance that the game is over by round {k}{before} is",
        sympy.Sum(p(j), (j, 1, k)),
        (
            sympy.Sum(s(j) - s(j + 1), (j, 1, k)),
            "a round that is reached ends the game or is passed",
        ),
        (1 - s(k + 1), "the sum telescopes"),
        (1 - counter.term.at(k + 1), f"putting in {s(k + 1)}"),
    )
