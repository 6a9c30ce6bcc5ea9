"""Turn what a solver found into the kernel's theorem that it is the value of the game."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import cast

from symbolic.core.budget import free
from symbolic.core.errors import BadInput, InternalError, NoAnswer
from symbolic.core.ir import Program, Value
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

MOST_FACES = 3_000_000
_REFUTED = "Bellman's equation fails"
"""The kernel's other refusals of a table say only that play is not shown to end."""


def prover(game: Term, _: Mapping[str, Fact]) -> Callable[[Fact], Theorem]:
    return lambda fact: prove_solved(game, cast(Solved, fact.witness))


def prove_solved(game: Term, solved: Solved) -> Theorem:
    """The theorem `game = solved.value`. Past the kernel's size or rules, `NoAnswer` says why."""
    if not isinstance(solved.value, int | Fraction):
        raise NoAnswer("only exact values are proved, and this one is enclosed")
    try:
        theorem = _prove(game, solved)
    except NoValue:
        raise NoAnswer("a round of this game cannot be worked out far from its start") from None
    except (Rejected, BadInput) as error:
        if isinstance(error, IllFormed) or _REFUTED in error.cause:
            raise InternalError(f"the kernel refutes the solver: {error.cause}") from error
        raise NoAnswer(f"the kernel did not accept the proof: {error.cause}") from None
    if theorem.conclusion is not equal(game, solved.value):
        raise InternalError(f"the kernel proved something else: {theorem.conclusion}")
    return theorem


def numeric_arguments(program: Program, values: Mapping[str, Value]) -> dict[str, Fraction]:
    """The parameters that a term states. The others must have their defaults."""
    numbers = {}
    for name, value in values.items():
        if isinstance(value, int | Fraction):
            numbers[name] = Fraction(value)
        elif value != program.defaults[name]:
            raise NoAnswer(
                f"a theorem can set a parameter only to a number, and `{name}` is not one"
            )
    return numbers


def _prove(game: Term, solved: Solved) -> Theorem:
    if isinstance(solved, FiniteSolved) and len(solved.graph.states) > PROVABLE_STATES + 1:
        raise too_large(f"{PROVABLE_STATES:,} states")
    system = solved.graph.system if isinstance(solved, FiniteSolved) else None
    if isinstance(system, QuickMachine) and system.faces_passed > MOST_FACES:
        raise too_large(f"{MOST_FACES:,} faces to follow")
    value_at = getattr(solved, "value_at", None)
    if value_at is None:
        raise NoAnswer("the method that solved this game leaves no table to check")
    if hasattr(solved, "witness"):
        if solved.witness is None:
            raise NoAnswer("an infinite game is proved only if just one variable grows, upwards")
        with free():
            from symbolic.prove.games.thresholds import prove_threshold

        return prove_threshold(game, solved.witness, value_at)
    machine = machine_of(games.Play.of(game))
    return games.finite_game(game, bellman_table(machine, value_at))
