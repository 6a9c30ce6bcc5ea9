"""The step, the gain, the threshold and the value of random play of a push-your-luck game."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import product

import sympy
from sympy import Expr

from symbolic.algebra.rational_functions import tidy
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.working import Chain, Step, chain
from symbolic.equations.assumptions import Setting
from symbolic.methods.luck import Luck, affine, collected, luck_of
from symbolic.methods.reference import solved_small, stops_at

METHOD = "One more roll is affine in the total, so it is compared with stopping at once."
MOST_TOTALS = 10_000


def derive_luck(setting: Setting) -> Answer:
    luck = luck_of(setting := setting.fork())
    formulas = _step_and_gain(luck)
    for find in (_random_value, _threshold):
        facts = setting.facts
        with suppress(Declined):
            formulas.insert(2, find(luck))
        setting.facts = facts
    return Answer.of(setting, METHOD, (replace(fact, witness=luck) for fact in formulas))


def _offered(luck: Luck) -> str:
    return "" if luck.minimum is None else f"{luck.total} ≥ {luck.minimum}"


def _named(luck: Luck, *wishes: str) -> Expr:
    return sympy.Function(luck.setting.unused(*wishes))(luck.total)


def _step_and_gain(luck: Luck) -> list[Fact]:
    total, conditions, step = luck.total, luck.conditions, _named(luck, "E", "R")
    slope, offset = affine(luck.payoff, total)
    then = collected(slope * luck.carried / luck.survival + offset, total)
    terms = [sympy.Mul(luck.survival, then, evaluate=False), luck.banked]
    split = sympy.Add(*(term for term in terms if term != 0), evaluate=False)
    reason = (
        f"the game goes on with chance {luck.survival}, and stopping then pays {then} on average"
    )
    stepping = chain(
        f"Let {step} be the mean payoff of rolling once more and then stopping.",
        step,
        (split, reason),
        (luck.step, "collecting terms"),
    )
    gaining = chain(
        f"Stopping at once pays {luck.payoff}, so the roll gains",
        step - luck.payoff,
        (luck.gain, "subtracting"),
    )
    meaning = "the mean payoff of rolling once more and stopping"
    return [
        Fact("step", luck.step, conditions, meaning, (stepping,), _offered(luck)),
        Fact("gain", luck.gain, conditions, "step, less stopping now", (gaining,), _offered(luck)),
    ]


def _threshold(luck: Luck) -> Fact:
    """Below the gain's root, rolling is better. From it on, no run of rolls is, if totals rise."""
    setting, total = luck.setting, luck.total
    sense = 1 if setting.program.goal == "max" else -1
    slope, offset = affine(sense * luck.gain, total)
    for positive in (-slope, 1 - luck.survival, 1 - affine(luck.carried, total)[0]):
        setting.assume(positive, strict=True)
    root = tidy(-offset / slope)
    least = root if not total.is_integer or _is_whole(root) else sympy.ceiling(root)
    threshold = least
    if luck.least is not None and not setting.facts.shows(root - luck.least):
        threshold = sympy.Max(least, luck.least)
    argument = (
        "Below that, one more roll beats stopping. From there on the total only rises, so no "
        "later roll gains either, and no strategy beats stopping."
    )
    reason = "the least total, at which the choice is offered, from which no roll gains"
    if not luck.rising:
        threshold, reason = _by_solver(luck, threshold), "by solving the game exactly"
        argument = "Below that, one more roll beats stopping. But the total can fall again."
    no_gain = sympy.Rel(luck.gain, 0, "<=" if sense > 0 else ">=", evaluate=False)
    solved = Step(sympy.Ge(total, root, evaluate=False), "solving for the total", "<=>")
    chains = (
        Chain("One more roll does not help just when", no_gain, (solved,)),
        chain(argument, sympy.Symbol("threshold"), (threshold, reason)),
    )
    meaning = "the least total at which stopping is optimal"
    return Fact("threshold", threshold, setting.conditions, meaning, chains)


def _is_whole(expr: Expr) -> bool:
    """A polynomial that is whole on a box of degree + 1 integers a side is whole at all."""
    symbols = sorted(expr.free_symbols, key=str)
    if not (all(symbol.is_integer for symbol in symbols) and expr.is_polynomial(*symbols)):
        return False
    box = product(*(range(sympy.degree(expr, symbol) + 1) for symbol in symbols))
    return all(expr.subs(zip(symbols, corner, strict=True)).is_integer for corner in box)


def _by_solver(luck: Luck, lowest: Expr) -> Expr:
    setting = luck.setting
    if not setting.symbols and luck.total.is_integer:
        solved = solved_small(setting.program, setting.values)
        for total in range(int(lowest), int(lowest) + MOST_TOTALS) if solved else ():
            if solved and stops_at(solved, luck, total, {}):
                return sympy.S(total)
    raise Declined("the total can fall, so looking one roll ahead does not give the threshold")


def _random_value(luck: Luck) -> Fact:
    """The affine solution of V = (stop + one more roll, then V) / 2. The others blow up."""
    setting, total = luck.setting, luck.total
    (growth, added), (paid, fixed) = (
        affine(luck.carried, total),
        affine(luck.payoff + luck.banked, total),
    )
    setting.assume(2 - growth, strict=True)
    slope = tidy(paid / (2 - growth))
    value = slope * total + tidy((fixed + slope * added) / (2 - luck.survival))
    a, b = (sympy.Symbol(setting.unused(*names), real=True) for names in (("a", "u"), ("b", "w")))
    halves = (
        sympy.Mul(sympy.S.Half, side, evaluate=False)
        for side in (luck.payoff, luck.after(a * total + b))
    )
    worth = _named(luck, "V", "W")
    working = chain(
        f"A player who tosses a coin at each choice has the mean {worth}. Try {a * total + b}.",
        worth,
        (sympy.Add(*halves, evaluate=False), "stop, or roll and go on in the same way"),
        (value, f"matching the coefficients of {total}"),
    )
    meaning = "the mean payoff from a choice on, if each choice is made by a fair coin"
    return Fact("random_value", value, setting.conditions, meaning, (working,), _offered(luck))
