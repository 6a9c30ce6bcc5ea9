"""Turn what a solver found into the kernel's theorem that it is the value of the game."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, cast

from symbolic.core.budget import free
from symbolic.core.errors import BadInput, Declined, InternalError
from symbolic.core.interpreter import Fault
from symbolic.engine.allowances import PROVABLE_STATES
from symbolic.engine.facts import Fact
from symbolic.engine.solved import Solved
from symbolic.kernel import games
from symbolic.kernel.terms import IllFormed, Term, equal
from symbolic.kernel.theorem import Rejected, Theorem
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.model.fast_machine import QuickMachine
from symbolic.prove.evaluation import NoValue
from symbolic.prove.games.tables import bellman_table, machine_of, too_large
from symbolic.prove.games.written import written
from symbolic.prove.outline import explain

MOST_FACES = 3_000_000
_MAY_NOT_END = ("is not shown to end whatever", "may be able to stay for ever", "must be finite")
"""The kernel's refusals of a table that is right. Any other shows a bug."""


def prover(game: Term, _: Mapping[str, Fact]) -> Callable[[Fact], Theorem]:
    return lambda fact: prove_solved(game, cast(Solved, fact.witness))


def prove_solved(game: Term, solved: Solved) -> Theorem:
    """The theorem `game = solved.value`. Past the kernel's size or rules, `Declined` says why."""
    if not isinstance(solved.value, int | Fraction):
        raise Declined("only exact values are proved, and this one is enclosed")
    try:
        theorem = _prove(game, solved)
    except NoValue:
        raise Declined("a round of this game cannot be worked out far from its start") from None
    except (Rejected, IllFormed) as error:
        if not any(reason in error.cause for reason in _MAY_NOT_END):
            raise InternalError(f"the kernel refutes the solver: {error.cause}") from error
        raise Declined(f"the kernel did not accept the proof: {error.cause}") from None
    except BadInput as error:
        if isinstance(error, Fault) and not _has_tail(solved):
            raise InternalError(f"the solver missed a fault: {error.cause}") from error
        raise Declined(f"a state that the proof needs has no value: {error.cause}") from None
    if theorem.conclusion is not equal(game, solved.value):
        raise InternalError(f"the kernel proved something else: {theorem.conclusion}")
    return theorem


def _has_tail(solved: Solved) -> bool:
    return "witness" in dir(solved)  # `hasattr` would run the property, and hide its errors.


def _prove(game: Term, solved: Solved) -> Theorem:
    if solved.is_reduced or (
        isinstance(solved, FiniteSolved) and len(solved.graph.states) > PROVABLE_STATES + 1
    ):
        raise too_large(f"{PROVABLE_STATES:,} states")
    system = solved.graph.system if isinstance(solved, FiniteSolved) else None
    if isinstance(system, QuickMachine) and system.faces_passed > MOST_FACES:
        raise too_large(f"{MOST_FACES:,} faces to follow")
    value_at = getattr(solved, "value_at", None)
    if value_at is None:
        raise Declined("the method that solved this game leaves no table to check")
    if _has_tail(solved):
        if (witness := cast(Any, solved).witness) is None:
            raise Declined("an infinite game is proved only if just one variable grows, upwards")
        with free():
            from symbolic.prove.games.thresholds import prove_threshold

        return prove_threshold(game, witness, value_at)
    machine = machine_of(games.Play.of(game))
    table = bellman_table(machine, value_at)
    return explain(games.finite_game(game, table), written("tables:finite_game", game, table))
