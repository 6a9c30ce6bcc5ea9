"""Optimal stopping in the monotone case, by the one-step look-ahead rule.

Fix the policy that stops at the next choice, and compare it with stopping now. If that gain falls
with the total, and the total never falls, then from the gain's root on the payoff itself satisfies
Bellman's inequality, so no strategy beats stopping.
"""

from __future__ import annotations

from contextlib import suppress

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.wholeness import is_whole
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Decision, Fact
from symbolic.engine.witnesses import LookAhead
from symbolic.engine.working import Chain, Step, chain
from symbolic.equations.assumptions import Setting, as_conditions
from symbolic.equations.stopping_problem import StoppingProblem, affine, collected
from symbolic.equations.system import symbols_of, user_name
from symbolic.methods.reference import solved_small, state_at, stops_at
from symbolic.methods.stopping_value import value_of
from symbolic.methods.strategies import policy_fact

METHOD = "One more roll is affine in the total, so it is compared with stopping at once."
MOST_TOTALS = 10_000


def solve(problem: StoppingProblem) -> Answer:
    found = _Formulas(problem)
    facts = [found.step(), found.gain()]
    for find in (found.threshold, found.random_value):
        with suppress(Declined):
            facts.append(find(found.setting.fork()))
    if found.best and found.rising and problem.setting.symbols:
        with suppress(Declined):
            facts += [
                value_of(problem, *found.best, found.witness, found.decision),
                found.policy(*found.best),
            ]
    return Answer.of(found.setting, METHOD, facts)


class _Formulas:
    """The work is done in the location's symbols. `named` gives them the user's names."""

    def __init__(self, problem: StoppingProblem) -> None:
        self.problem, self.total, self.setting = problem, problem.total, problem.setting.fork()
        symbols = symbols_of(problem.location)
        self.names = {now: Symbol(user_name(now), **now.assumptions0) for now in symbols}
        self.best: tuple[Expr, Setting] | None = None
        self.taken = [*self.setting.symbols, *map(user_name, symbols)]
        if twice := [name for name in self.taken if self.taken.count(name) > 1]:
            raise Declined(f"`{twice[0]}` would stand for two things in a formula")
        self.ahead = problem.after(problem.payoff)
        self.surplus = collected(self.ahead - problem.payoff, self.total)
        rises = ((each.update[self.total] - self.total, each.region) for each in problem.onward)
        self.rising = self.setting.grant(rises)
        payoff, gain, survival = map(self.named, (problem.payoff, self.surplus, problem.survival))
        self.witness = LookAhead(payoff, gain, survival, self.rising)
        variables = problem.equations.variables(problem.location)
        self.decision = Decision(
            problem.location.point,
            {n: self.named(v) if isinstance(v, Expr) else v for n, v in variables.items()},
            self.named(self.total),
            tuple(map(self.named, problem.least)),
            tuple(problem.equations.rows[problem.location]),
            problem.stop,
        )

    def named(self, expr: Expr) -> Expr:
        return expr.xreplace(self.names)

    def unused(self, *wishes: str) -> str:
        return self.setting.unused(*(name + "_" * (name in self.taken) for name in wishes))

    def function(self, *wishes: str) -> Expr:
        return sympy.Function(self.unused(*wishes))(self.decision.total)

    def fact(
        self, quantity: str, value: Expr, meaning: str, setting: Setting, *working: Chain
    ) -> Fact:
        """The threshold does not depend on the total, but speaks of all that are offered."""
        at, valid = self.decision, ""
        where = (*setting.conditions, *as_conditions(self.problem.carried.replace(self.names)))
        if quantity == "threshold":
            valid = " and ".join(f"{at.total} ≥ {least}" for least in at.least)
        else:
            where += at.offered
        value = self.named(value)
        return Fact(quantity, value, where, meaning, working, valid, witness=self.witness, at=at)

    @property
    def besides(self) -> str:
        """A tally is no part of the state, so a value from the choice on leaves it out."""
        rows = (each for row in self.problem.equations.rows.values() for each in row.values())
        tallied = any(each.target and each.reward != 0 for row in rows for each in row)
        return ", besides what is already earned" if tallied else ""

    def step(self) -> Fact:
        problem, step = self.problem, self.function("E", "R")
        slope, offset = affine(problem.payoff, self.total)
        then = collected(slope * problem.kept / problem.survival + offset, self.total)
        survival, then, banked = map(self.named, (problem.survival, then, problem.banked))
        terms = [sympy.Mul(survival, then, evaluate=False), banked]
        split = sympy.Add(*(term for term in terms if term != 0), evaluate=False)
        reason = (
            f"the game goes on with chance {survival}, and stopping then pays {then} on average"
        )
        working = chain(
            f"Let {step} be the mean payoff of rolling once more and then stopping.",
            step,
            (split, reason),
            (self.named(self.ahead), "collecting terms"),
        )
        meaning = f"the mean payoff of rolling once more and stopping{self.besides}"
        return self.fact("step", self.ahead, meaning, self.setting, working)

    def gain(self) -> Fact:
        working = chain(
            f"Stopping at once pays {self.witness.payoff}, so the roll gains",
            self.function("E", "R") - self.witness.payoff,
            (self.witness.gain, "subtracting"),
        )
        return self.fact("gain", self.surplus, "step, less stopping now", self.setting, working)

    def threshold(self, setting: Setting) -> Fact:
        problem, total = self.problem, self.total
        sense = 1 if setting.program.goal == "max" else -1
        slope, offset = affine(sense * self.surplus, total)
        for positive in (-slope, 1 - problem.survival, 1 - affine(problem.kept, total)[0]):
            setting.assume(positive, strict=True, within=problem.carried)
        root, known = tidy(-offset / slope), setting.facts & problem.carried
        first = root if not total.is_integer or is_whole(root) else sympy.ceiling(root)
        threshold = sympy.Max(first, *(low for low in problem.least if not known.shows(root - low)))
        argument = (
            "Below that, one more roll beats stopping. From there on the total only rises, so no "
            "later roll gains either, and no strategy beats stopping."
        )
        reason = "the least total, at which the choice is offered, from which no roll gains"
        if not self.rising:
            threshold, reason = self.by_solver(threshold), "by solving the game exactly"
            argument = "Below that, one more roll beats stopping. But the total can fall again."
        no_gain = sympy.Rel(self.witness.gain, 0, "<=" if sense > 0 else ">=", evaluate=False)
        reached = sympy.Ge(self.decision.total, self.named(root), evaluate=False)
        solved = Step(reached, "solving for the total", "<=>")
        working = (
            Chain("One more roll does not help just when", no_gain, (solved,)),
            chain(argument, Symbol("threshold"), (self.named(threshold), reason)),
        )
        meaning, self.best = (
            "the least total at which stopping is optimal",
            (threshold, setting.fork()),
        )
        return self.fact("threshold", threshold, meaning, setting, *working)

    def policy(self, threshold: Expr, setting: Setting) -> Fact:
        at, stop = self.problem.location, self.problem.stop
        (go,) = (option for option in self.decision.options if option != stop)
        below = self.decision.total < self.named(threshold)
        return policy_fact(setting, [below], [{at: go}, {at: stop}], setting.conditions)

    def by_solver(self, lowest: Expr) -> Expr:
        setting, at = self.setting, self.decision
        numeric = len(self.taken) == 1 and self.total.is_integer
        if numeric and (solved := solved_small(setting.program, setting.values)):
            for total in map(sympy.S, range(int(lowest), int(lowest) + MOST_TOTALS)):
                if stops_at(solved, at, state_at(at, {at.total: total})):
                    return total
        raise Declined("the total can fall, so looking one roll ahead does not give the threshold")

    def random_value(self, setting: Setting) -> Fact:
        """The affine solution of V = (stop + one more roll, then V) / 2. The others blow up."""
        problem, total = self.problem, self.total
        growth, added = affine(problem.kept, total)
        paid, fixed = affine(problem.payoff + problem.banked, total)
        _assume_integrable(problem, setting, growth)
        slope = tidy(paid / (2 - growth))
        value = slope * total + tidy((fixed + slope * added) / (2 - problem.survival))
        a, b = (Symbol(self.unused(*names), real=True) for names in (("a", "u"), ("b", "w")))
        halves = (
            sympy.Mul(sympy.S.Half, self.named(side), evaluate=False)
            for side in (problem.payoff, problem.after(a * total + b))
        )
        worth, trial = self.function("V", "W"), self.named(a * total + b)
        working = chain(
            f"A player who tosses a coin at each choice has the mean {worth}. Try {trial}.",
            worth,
            (sympy.Add(*halves, evaluate=False), "stop, or roll and go on in the same way"),
            (self.named(value), f"matching the coefficients of {self.decision.total}"),
        )
        meaning = "the mean payoff from a choice on, if each choice is made by a fair coin"
        return self.fact("random_value", value, meaning + self.besides, setting, working)


def _assume_integrable(problem: StoppingProblem, setting: Setting, growth: Expr) -> None:
    """A roll must less than double the total's mean size. If it can flip the sign, that is more
    than `growth` says, and it is enough that no roll enlarges the total."""
    slopes: list[tuple[Expr, Region]] = [
        (affine(each.update[problem.total], problem.total)[0], each.region)
        for each in problem.onward
    ]
    if setting.grant(slopes):
        setting.assume(2 - growth, strict=True, within=problem.carried)
    elif not setting.grant((1 + sign * x, region) for x, region in slopes for sign in (1, -1)):
        raise Declined("random play may have no mean")
