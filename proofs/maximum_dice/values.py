"""The value of maximum dice for a few dice, and that only the highest dice are worth freezing.

Each round leaves fewer dice, so the game is finite. The solver fills in Bellman's table, and the
kernel checks it against every roll and every option.

Source: a Riddler puzzle from FiveThirtyEight.
"""

from pathlib import Path

from symbolic import NoAnswer, solve
from symbolic.prove.logic.steps import proof_of
from symbolic.proving import Proof, Theorem, arith, equal

HIGHEST = Path(__file__).parent / "games" / "maximum_dice.py"
ANY_SUBSET = HIGHEST.with_stem("maximum_dice_any_subset")


def value_eq(dice: int) -> Theorem:
    """The theorem that gives the optimal mean for this many six-sided dice."""
    doc = f"The optimal mean with {_counted(dice)}."
    return Theorem(lambda: _solved(HIGHEST, dice), f"value_eq_{dice}", doc)


def any_subset_eq(dice: int) -> Theorem:
    """The theorem that, with this many dice, the freedom to freeze any of them adds nothing."""

    def proof() -> Proof:
        free, bound = _solved(ANY_SUBSET, dice), _solved(HIGHEST, dice)
        return arith(equal(free.conclusion.args[0], bound.conclusion.args[0]), free, bound)

    doc = f"With {_counted(dice)}, freezing any subset is worth no more than freezing the highest."
    return Theorem(proof, f"any_subset_eq_{dice}", doc)


def _solved(game: Path, dice: int) -> Proof:
    """`value = number`, with the number that the solver finds."""
    solution = solve(game, dice=dice)
    if solution.theorem is None:
        raise NoAnswer(solution.unproved, "`many_dice.values` computes it without a proof.")
    return proof_of(solution.theorem)


def _counted(dice: int) -> str:
    return "one die" if dice == 1 else f"{dice} dice"


value_eq_1, value_eq_2, value_eq_3, value_eq_4, value_eq_5 = map(value_eq, range(1, 6))
value_eq_6, value_eq_7, value_eq_8, value_eq_9 = map(value_eq, range(6, 10))
any_subset_eq_1, any_subset_eq_2, any_subset_eq_3, any_subset_eq_4 = map(any_subset_eq, range(1, 5))
