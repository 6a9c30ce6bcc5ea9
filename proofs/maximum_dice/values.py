"""The value of maximum dice for a few dice, and that only the highest dice are worth freezing.

Each round leaves fewer dice, so the game is finite. The solver fills in Bellman's table, and the
kernel checks it against every roll and every option.

Source: a Riddler puzzle from FiveThirtyEight.
"""

from fractions import Fraction
from pathlib import Path

from symbolic import NoAnswer, solve
from symbolic.proving import Proof, Term, Theorem, by_solver, equal, payoff, theorem

HIGHEST = Path(__file__).parent / "games" / "maximum_dice.py"
ANY_SUBSET = HIGHEST.with_stem("maximum_dice_any_subset")


def S(dice: int, rules: Path = HIGHEST) -> Term:
    """The optimal mean sum with this many six-sided dice."""
    return payoff(rules, dice=dice, faces=6).mean


@theorem
def value_eq_1() -> Proof:
    """The optimal mean with one die."""
    return by_solver(equal(S(1), Fraction(7, 2)))


@theorem
def value_eq_2() -> Proof:
    """The optimal mean with 2 dice."""
    return by_solver(equal(S(2), Fraction(593, 72)))


@theorem
def value_eq_3() -> Proof:
    """The optimal mean with 3 dice."""
    return by_solver(equal(S(3), Fraction(13049, 972)))


@theorem
def value_eq_4() -> Proof:
    """The optimal mean with 4 dice."""
    return by_solver(equal(S(4), Fraction(989065, 52488)))


@theorem
def value_eq_5() -> Proof:
    """The optimal mean with 5 dice."""
    return by_solver(equal(S(5), Fraction(1108166095, 45349632)))


@theorem
def value_eq_6() -> Proof:
    """The optimal mean with 6 dice."""
    return by_solver(equal(S(6), Fraction(332273594663, 11019960576)))


@theorem
def value_eq_7() -> Proof:
    """The optimal mean with 7 dice."""
    return by_solver(equal(S(7), Fraction(4621176159903031, 128536820158464)))


@theorem
def value_eq_8() -> Proof:
    """The optimal mean with 8 dice."""
    return by_solver(equal(S(8), Fraction(9026399212157210195951, 215892499727278669824)))


@theorem
def value_eq_9() -> Proof:
    """The optimal mean with 9 dice."""
    value = Fraction(51897773343582111932203623017, 1087849490465798670885322752)
    return by_solver(equal(S(9), value))


def value_eq(dice: int) -> Theorem:
    """The same for any number of dice that the kernel can check, with the solver's number."""

    def proof() -> Proof:
        solution = solve(HIGHEST, dice=dice)
        if solution.theorem is None:
            raise NoAnswer(solution.unproved, "`many_dice.values` computes it without a proof.")
        return Theorem.of(solution.theorem).proof

    return Theorem(proof, f"value_eq_{dice}", f"The optimal mean with {_counted(dice)}.")


def any_subset_eq(dice: int) -> Theorem:
    """The theorem that, with this many dice, the freedom to freeze any of them adds nothing."""

    def proof() -> Proof:
        return by_solver(equal(S(dice, ANY_SUBSET), S(dice)))

    doc = f"With {_counted(dice)}, freezing any subset is worth no more than freezing the highest."
    return Theorem(proof, f"any_subset_eq_{dice}", doc)


def _counted(dice: int) -> str:
    return "one die" if dice == 1 else f"{dice} dice"


any_subset_eq_1, any_subset_eq_2, any_subset_eq_3, any_subset_eq_4 = map(any_subset_eq, range(1, 5))
