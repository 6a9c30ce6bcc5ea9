"""The likeliest payoff of a counter game, where the pmf is shown to rise and then to fall."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr, Piecewise

from symbolic.algebra.polyhedra import Region, floor, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.sizes import expand
from symbolic.engine.facts import Fact
from symbolic.engine.witnesses import Survival
from symbolic.engine.working import Chain, Step, chance_names
from symbolic.methods.hazard.counter import rounds_of
from symbolic.methods.hazard.law import ending, inverse, support_of

MOST_ROUNDS_TRIED = 10_000
MEANING = "the likeliest payoff; of two that tie, that of the later round"


def counter_mode(counter: Survival) -> list[Fact]:
    """If two payoffs tie, the mode is that of the later round."""
    found = _by_single_peak(counter) or _by_search(counter)
    support = support_of(counter, inverse(counter))
    return [replace(fact, support=support) for fact in found]


def _by_search(counter: Survival) -> list[Fact]:
    """With no symbols and a last round, the chances can simply be compared."""
    k, last = counter.round, counter.last
    if counter.setting.symbols or last is None:
        return []
    law: dict[Expr, Expr] = {}
    playing = sympy.S.One
    for i in range(1, last + 1):
        payoff = counter.payoff.subs(k, i) if i < last else counter.last_payoff
        mass = playing * (counter.hazard.subs(k, i) if i < last else 1)
        law[payoff], playing = law.pop(payoff, 0) + mass, playing - mass
    mode = max(reversed(law), key=law.__getitem__)
    return [Fact("mode", mode, (), MEANING, argument=counter.setting.argument)]


def _by_single_peak(counter: Survival) -> list[Fact]:
    k, setting = counter.round, counter.setting
    if counter.hazard == 0 or not _payoffs_differ(counter):
        return []
    rounds = rounds_of(counter, spare=1)
    rise = _rise(counter, rounds)
    if not _changes_sign_once(counter, rise, rounds):
        return []
    final = counter.last if counter.regular else counter.term.end - 1
    if (peak := _peak(counter, rise, final)) is None:
        return []
    mode = counter.payoff.subs(k, peak)
    if not counter.regular:
        if (wins := _last_wins(counter, peak)) is None:
            return []
        mode = Piecewise((counter.last_payoff, wins), (mode, True))
    working = _chains(counter, rise, mode)
    found = [Fact("mode", mode, setting.conditions, MEANING, working, argument=setting.argument)]
    if counter.regular and rise.has(k) and not (_never_rises(counter, rise) or peak.has(sympy.Sum)):
        tie = sympy.Eq(*(side.xreplace({k: peak}) for side in _sides(rise.subs(k, k - 1), k)))
        if not setting.facts.shows(rise.subs(k, 0), strict=True):
            tie &= peak > 1
        meaning = "whether the round before the mode's is just as likely"
        found.append(Fact("two_modes", tie, setting.conditions, meaning, argument=mode))
    return found


def _last_wins(counter: Survival, peak: Expr) -> sympy.Basic | None:
    """Whether an irregular last round is at least as likely as the likeliest before it.

    None if that would compare unevaluated sums or products, which sympy does in floating point.
    """
    last, k = counter.term.end, counter.round
    if not counter.certain and all(end.clipped for end in counter.endings):
        before = counter.hazard.subs(k, sympy.Max(1, last - 1))
        return (2 * before <= 1) | (last <= 1)
    if peak.has(sympy.Sum) or counter.term.at(k).has(sympy.Product):
        return None
    return (counter.term.at(last) >= ending(counter, peak)) | (last <= 1)


def _sides(expr: Expr, k: sympy.Symbol) -> tuple[Expr, Expr]:
    fixed, moving = expand(expr).as_independent(k, as_Add=True)
    return fixed, sympy.factor(-moving)


def _payoffs_differ(counter: Survival) -> bool:
    """Whether no two rounds pay the same, so that their chances do not add."""
    k, f, rounds = counter.round, counter.payoff, rounds_of(counter, spare=1)
    if f.has(sympy.Piecewise):
        return False
    step = f.subs(k, k + 1) - f
    if inverse(counter) is None and not any(rounds.shows(s * step, strict=True) for s in (1, -1)):
        return False
    return counter.regular or rounds.is_nonzero(f - counter.last_payoff)


def _rise(counter: Survival, rounds: Region) -> Expr:
    """A function with the sign of p(k + 1) - p(k), freed of the factors that keep one sign."""
    k, chance = counter.round, counter.hazard
    number, factors = signed_factors(chance.subs(k, k + 1) * (1 - chance) - chance)
    rise = sympy.sign(number)
    for factor, power in factors:
        signs = {sign for _, sign in rounds.signs(factor)}
        rise *= signs.pop() ** abs(power) if signs in ({1}, {-1}) else factor ** abs(power)
    return expand(rise)


def _never_rises(counter: Survival, rise: Expr) -> bool:
    k, chance, rounds = counter.round, counter.hazard, rounds_of(counter, spare=1)
    return rounds.shows(chance - chance.subs(k, k + 1)) or rounds.shows(-rise)


def _changes_sign_once(counter: Survival, rise: Expr, rounds: Region) -> bool:
    k, chance = counter.round, counter.hazard
    if rise.is_number or _never_rises(counter, rise):
        return True
    if rounds.shows(rise - rise.subs(k, k + 1), strict=True):
        return True
    later, latest = chance.subs(k, k + 1), chance.subs(k, k + 2)
    inner = rounds_of(counter, spare=2)
    # A chance that grows, and is log-concave, makes the ratio of neighbours fall.
    return inner.shows(later - chance, strict=True) and _log_concave(
        chance, later, latest, inner, k
    )


def _log_concave(chance: Expr, later: Expr, latest: Expr, rounds: Region, k: sympy.Symbol) -> bool:
    moving = [(f, power) for f, power in signed_factors(chance)[1] if f.has(k)]
    if all(
        power > 0 and sympy.degree(f, k) == 1 and _keeps_sign(f, rounds, k) for f, power in moving
    ):
        return True
    return rounds.shows(later**2 - chance * latest)


def _keeps_sign(factor: Expr, rounds: Region, k: sympy.Symbol) -> bool:
    ends = (factor, factor.subs(k, k + 2))
    return any(all(rounds.shows(sign * end) for end in ends) for sign in (1, -1))


def _peak(counter: Survival, rise: Expr, last: Expr | None) -> Expr | None:
    """The first round after which the pmf falls, or else `last`."""
    k, facts = counter.round, counter.setting.facts
    if last is not None and not counter.regular and not facts.shows(last - 1):
        last = sympy.Max(1, last)
    if not rise.free_symbols - {k} and (last is None or last.is_number):
        rounds = range(1, MOST_ROUNDS_TRIED)
        return next((sympy.S(i) for i in rounds if i == last or rise.subs(k, i) < 0), None)
    if _never_rises(counter, rise):
        return sympy.S.One
    if (root := _falling_root(rise, k, facts)) is None:
        if last is None:
            return None
        return 1 + sympy.Sum(
            sympy.Heaviside(rise, 1), (k, 1, sympy.Min(last, *counter.certain) - 1)
        )
    peak = (
        sympy.floor(sympy.together(root + 1), evaluate=False)
        if root.has(sympy.Pow)
        else floor(root + 1)
    )
    if not facts.shows(rise.subs(k, 0)):
        real = all(facts.shows(part.base) for part in root.atoms(sympy.Pow) if part.exp.q > 1)
        peak = sympy.Max(1, peak) if real else Piecewise((1, rise.subs(k, 1) < 0), (peak, True))
    if last is not None and not facts.shows(-rise.subs(k, last), strict=True):
        peak = sympy.Min(peak, last)
    return peak


def _falling_root(rise: Expr, k: sympy.Symbol, facts: Region) -> Expr | None:
    """The larger root of a polynomial of degree 1 or 2 that ends up negative."""
    factors = sympy.Poly(-rise, k).all_coeffs()
    if len(factors) not in (2, 3) or not facts.shows(factors[0], strict=True):
        return None
    if len(factors) == 2:
        return tidy(-factors[1] / factors[0])
    a, b, c = factors
    return (sympy.sqrt(expand(b**2 - 4 * a * c)) - b) / (2 * a)


def _chains(counter: Survival, rise: Expr, mode: Expr) -> tuple[Chain, ...]:
    k, chance, (p, s) = counter.round, counter.hazard, chance_names(counter.setting)
    gap = tidy(chance.subs(k, k + 1) * (1 - chance) - chance)
    steps = (
        Step(sympy.Ge(gap * s(k), 0, evaluate=False), f"writing both in terms of {s(k)}", "<=>"),
        Step(sympy.Ge(rise, 0, evaluate=False), "dropping the factors of fixed sign", "<=>"),
    )
    lead = "The next round is at least as likely to end the game as this one just when"
    peak = "That can turn from true to false only once, so the pmf has a single peak."
    reason = "at the first round after which the pmf falls"
    if not counter.regular:
        reason += ", unless the last round, which takes all that is left, outweighs it"
    return (
        Chain(lead, sympy.Ge(p(k + 1), p(k), evaluate=False), steps),
        Chain(peak, sympy.Symbol("mode"), (Step(mode, reason),)),
    )
