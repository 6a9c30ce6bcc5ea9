"""From facts to theorems. Each witness names a rule or a general theorem, which has one tactic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from fractions import Fraction
from functools import partial
from pkgutil import resolve_name

from symbolic.core.budget import allowing, free
from symbolic.core.errors import Declined, InternalError, NoAnswer
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Problem
from symbolic.kernel import games, rules
from symbolic.kernel.terms import Like, Term, integer, real
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.failure import searching
from symbolic.prove.logic.steps import Proof
from symbolic.prove.outline import explain, outline_of

TACTICS = {
    "finite_game": "solving",
    "finite_with_tail": "solving",
    "martingale": "martingales",
    "renewal": "martingales",
    "record": "records",
    "surplus": "stopping_value",
    "value_bounds": "value_bounds",
    "stopping_law": "stopping_law",
    "linear_chance": "linear_chance",
}
"""The module of prove/games whose `prover(game, facts)` gives a function from a fact to a proof."""
OTHER_FORMS = ("pmf_product", "pmf_ratio", "pmf_factorial", "two_modes")
"""These add least to the other facts, so they get what is left of the allowance."""


def game_term(problem: Problem) -> Term:
    """The game's value, with a variable for each symbol. A term can hold only numbers."""
    arguments: dict[str, Like] = {}
    for name, value in problem.values.items():
        if name in problem.symbols:
            arguments[name] = integer(name) if isinstance(value, int) else real(name)
        elif isinstance(value, int | Fraction):
            arguments[name] = Fraction(value)
        elif value != problem.program.defaults[name]:
            raise Declined(
                f"a theorem can set a parameter only to a number, and `{name}` is not one"
            )
    return games.value(problem.program.source, arguments, problem.program.policy)


def restated(proof: Proof, fact: Fact, problem: Problem) -> Proof:
    """The theorem of a fact whose formula is equal to the one that was proved, told as that is."""
    from symbolic.prove.arithmetic.power_laws import exponent_laws

    hypotheses, goal = fact.statement(game_term(problem))
    with searching():
        laws = exponent_laws(goal, proof.conclusion)
        same = arith(goal, proof, *map(rules.assume, hypotheses), *laws)
    return explain(same, *outline) if (outline := outline_of(proof)) else same


def _turn(quantity: str) -> int:
    return (
        0 if quantity.startswith(("mean", "variance", "moment")) else 1 + (quantity in OTHER_FORMS)
    )


class Certifier:
    """Proves the facts of one answer, which may share lemmas. `game` is how they name it."""

    def __init__(self, answer: Answer, game: Term | None = None) -> None:
        if answer.problem is None:
            raise TypeError("only the planner's answers can be certified")
        self.problem, self.facts = answer.problem, answer.facts
        self._game = game
        self._provers: dict[str, Callable[[Fact], Proof] | NoAnswer] = {}
        self._spent = 0.0

    @property
    def game(self) -> Term:
        return game_term(self.problem) if self._game is None else self._game

    def certify(self, fact: Fact) -> Proof:
        """The theorem that says just what the fact does. `NoAnswer` says why there is none."""
        rule = getattr(fact.witness, "rule", None)
        if rule is None:
            raise Declined(f"the method leaves no witness of the {fact.quantity} to check")
        game = self.game
        hypotheses, conclusion = fact.statement(game)
        allowed = nullcontext if fact.quantity == "value" else partial(self._allowance, rule)
        prover = self._prover(rule, game, allowed)
        with allowed():
            proof = prover(fact)
        if proof.conclusion is not conclusion or not set(proof.hypotheses) <= set(hypotheses):
            raise InternalError(f"the tactic for {rule} proved {proof}, and not {conclusion}")
        return proof

    def all(self) -> tuple[dict[str, Proof], dict[str, str]]:
        """The theorem of each fact that can be proved, and the reason for each of the others."""
        proved, unproved = {}, {}
        for name in sorted(self.facts, key=_turn):
            try:
                proved[name] = self.certify(self.facts[name])
            except NoAnswer as reason:
                unproved[name] = reason.cause
        return (
            {name: proved[name] for name in self.facts if name in proved},
            {name: unproved[name] for name in self.facts if name in unproved},
        )

    @contextmanager
    def _allowance(self, rule: str) -> Iterator[None]:
        each, in_all = allowances.PROOFS_BY_RULE.get(rule, allowances.PROOFS)
        units = min(each, in_all - self._spent)
        refusal = partial(Declined, "the search for a proof takes too much work")
        with searching(), allowing("proof", units, refusal) as allowance:
            try:
                yield
            finally:
                self._spent += allowance.spent

    def _prover(
        self, rule: str, game: Term, allowed: Callable[[], AbstractContextManager[None]]
    ) -> Callable[[Fact], Proof]:
        """The lemmas that the facts share have an allowance of their own, which is spent once."""
        if rule not in self._provers:
            try:
                with free():
                    prover = resolve_name(f"symbolic.prove.games.{TACTICS[rule]}:prover")
                with allowed():
                    self._provers[rule] = prover(game, self.facts)
            except NoAnswer as reason:
                self._provers[rule] = reason
        if isinstance(found := self._provers[rule], NoAnswer):
            raise found
        return found
