"""A recognised counter game in the kernel's terms: its rounds, and the chance to reach each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import sympy

from symbolic.algebra.summation import closed_sum
from symbolic.core.errors import NoAnswer
from symbolic.core.rounds import Go, nodes
from symbolic.engine.translate import from_sympy, to_sympy
from symbolic.equations.assumptions import Setting
from symbolic.kernel import games, rules
from symbolic.kernel.games.rounds import round_at
from symbolic.kernel.terms import INTEGER, ZERO, Like, Term, equal, fresh, fun, implies
from symbolic.methods.hazard.counter import Counter
from symbolic.methods.hazard.survival import Survival
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.arithmetic.signs import by_factors
from symbolic.prove.failure import Unproved
from symbolic.prove.games.endless import Endless
from symbolic.prove.games.solving import numeric_arguments
from symbolic.prove.games.stopping import Payoff, Rounds
from symbolic.prove.logic.steps import Proof, discharged
from symbolic.prove.logic.structure import induct


def payoff_of(setting: Setting) -> Payoff:
    """The game of a derivation, with a variable for each symbol."""
    symbols = {name: from_sympy(symbol) for name, symbol in setting.symbols.items()}
    arguments: dict[str, Like] = {**numeric_arguments(setting.program, setting.values), **symbols}
    return Payoff(games.value(setting.program.source, arguments, setting.program.policy))


class Counted:
    """The facts about a counter game that its formulas share. Rounds are numbered by `k`."""

    def __init__(self, counter: Counter, given: Sequence[Proof]) -> None:
        self.counter, self.given = counter, list(given)
        self.payoff, self.k = payoff_of(counter.setting), from_sympy(counter.round)
        self.chance = fun(self.k, from_sympy(counter.chance))
        self.reach = fun(
            self.k, from_sympy(counter.term.product(counter.round, 1 - counter.chance))
        )
        self.last = None if counter.last is None else from_sympy(counter.last)
        self.closed_forms: dict[sympy.Expr, Proof] = {}
        self.rounds = self._rounds()

    def up_to_last(self, index: Term) -> list[Term]:
        return [] if self.last is None else [index <= self.last]

    def closed(self, tilted: Survival | None = None) -> Proof:
        """From round 1 to the last, the closed form of `reach`, or of it times a power."""
        term, k = tilted or self.counter.term, self.k
        base = sympy.cancel(term.ratio / self.counter.term.ratio)
        if base not in self.closed_forms:
            product = self.reach(k) if base == 1 else from_sympy(base) ** (k - 1) * self.reach(k)
            claim = equal(product, from_sympy(term.at(self.counter.round)))
            self.closed_forms[base] = induct(implies(*self.up_to_last(k), claim), k, 1, *self.given)
        return self.closed_forms[base]

    @cached_property
    def ending(self) -> Proof:
        """The game ends in round k if that is reached, and then by its own chance."""
        k = self.k
        claim = equal(self.rounds.ends(k), self.chance(k) * self.reach(k))
        return arith(implies(k >= 1, *self.rounds.up_to_final(k), claim), *self.given)

    def reach_sign(self, last: Sequence[Term], *facts: Proof, strict: bool) -> Proof:
        """The chance to reach round k is positive, or not negative, if k is at most each `last`."""
        k, known = self.k, [*self.given, *facts]
        needed = [k >= 1, *(k < each for each in last)]
        onward, reach = 1 - self.chance(k), self.reach(k)
        goal = onward > 0 if strict else onward >= 0
        step = discharged(by_factors(goal, *known, *map(rules.assume, needed)), needed)
        claim = implies(*(k <= each for each in last), reach > 0 if strict else reach >= 0)
        return induct(claim, k, 1, step, *known)

    def _rounds(self) -> Rounds:
        """The first description that the kernel accepts."""
        failures = []
        for rounds in self._descriptions():
            try:
                rounds.law(self.payoff.cdf(0))
            except Unproved as failure:
                failures.append(failure)
            else:
                return rounds
        raise failures[0]

    def _descriptions(self) -> Iterator[Rounds]:
        """A last round that only pays what the one before did is, to the kernel, a round more."""
        counter, k = self.counter, self.k
        state, earned = self._state()
        given = [*self.given, *map(self._ended_by, counter.certain)]
        common = {"reach": self.reach(k), "pays": from_sympy(counter.payoff), "earned": earned}
        if self.last is None:
            cut = fresh("N", INTEGER, k, self.payoff.mean)
            yield Endless(self.payoff, k, 1, cut, state=state, given=given, **common)
            return
        paid = from_sympy(sympy.piecewise_fold(counter.last_payoff))
        apart = [(self.last, paid), (self.last + 1, paid)]
        for last, pays in [(self.last, None)] if counter.regular else apart:
            yield Rounds(
                self.payoff, k, 1, last, state=state, given=given, last_pays=pays, **common
            )

    def _ended_by(self, certain: sympy.Expr) -> Proof:
        """Past a round that surely ends the game, no round is reached."""
        last = from_sympy(certain)
        first = arith(
            equal(self.reach(last + 1), 0),
            *self.given,
            rules.cite("product_step", *self.reach(last).args),
        )
        return induct(equal(self.reach(self.k), 0), self.k, last + 1, first, *self.given)

    def _state(self) -> tuple[dict[str, Term], Term]:
        """The loop's variables at the start of round k, and what has been tallied by then."""
        play = games.Play.of(self.payoff.mean)
        entry = _first_move(play, 0, ())
        if entry.point != self.counter.stage:
            raise NoAnswer("a round of this game is not one pass of a loop")
        names = play.program.live[entry.point]
        known = list(map(self._variable, names, entry.values))
        pairs = zip(known, _first_move(play, entry.point, known).values, strict=True)
        state = [now if self.k in now.free else _linear(now, then, self.k) for now, then in pairs]
        if not all(value.free <= {self.k, *self.payoff.mean.free} for value in state):
            raise NoAnswer("the state of the loop depends on the rolls, not on the round alone")
        reward = _first_move(play, entry.point, state).reward
        return dict(zip(names, state, strict=True)), self._tallied(entry.reward, reward)

    def _variable(self, name: str, start: Term) -> Term:
        known = self.counter.variables.get(name)
        return start if known is None else from_sympy(known)

    def _tallied(self, opening: Term, reward: Term) -> Term:
        if reward is ZERO:
            return opening
        setting, k, j = self.counter.setting, self.counter.round, sympy.Dummy(integer=True)
        own = {sympy.Symbol(name): symbol for name, symbol in setting.symbols.items()}
        each = to_sympy(reward).xreplace({**own, sympy.Symbol(k.name): j})
        return opening + from_sympy(closed_sum(each, j, sympy.S.One, k - 1, setting.facts))


def _first_move(play: games.Play, point: int, values: Sequence[Term]) -> Go[Term]:
    for node in nodes(round_at(play, point, values)):
        if isinstance(node, Go):
            return node
    raise NoAnswer("the game has only one round")


def _linear(start: Term, second: Term, k: Term) -> Term:
    """The value in round k of a variable that moves in equal steps."""
    ring = Ring()
    stride = ring.read(second - start)
    return start + ring.write(stride) * (k - 1) if stride else start
