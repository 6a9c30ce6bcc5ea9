"""When to stop in push your luck, and what the game is then worth.

One more roll risks the total with the chance 1/faces, and adds (faces − 1)/2 on average. Its gain
falls as the total grows, and the total never falls, so once one roll gains nothing no run of rolls
does. Below that threshold the game is finite, and a table gives its value.

"Optimal" is among all strategies that end the game, whatever they remember.
"""

from functools import cache
from pathlib import Path

from symbolic import load_game, solve
from symbolic.prove.games.luck import Luck
from symbolic.prove.logic.steps import proof_of
from symbolic.proving import Proof, Term, all_of, arith, assume, equal, integer, theorem

GAME = load_game(Path(__file__).parent / "games" / "push_your_luck.py")

faces, minimum, res = integer("faces"), integer("minimum"), integer("res")
offered = [assume(faces >= 1), assume(res >= 0), assume(res >= minimum)]
luck = Luck(GAME.compile(), {"faces": faces, "minimum": minimum}, res, "stop", offered)
threshold = faces * (faces - 1) / 2


@theorem
def step_eq() -> Proof:
    """The mean payoff of rolling once more and then stopping."""
    return luck.step_is((faces - 1) / faces * res + (faces - 1) / 2)


@theorem
def gain_eq() -> Proof:
    """What that roll gains over stopping at once."""
    return luck.gain_is((faces - 1) / 2 - res / faces, res)


@theorem
def stop_optimal_iff() -> Proof:
    """Stopping is optimal, among all strategies, just when the total has reached the threshold."""
    return luck.stopping_is_optimal(threshold)


@theorem
def value_eq_res() -> Proof:
    """From the threshold on, the game is worth the total in hand."""
    return luck.value_is(luck.at_choice, res, assume(res >= threshold))


@theorem
def tie_at_threshold() -> Proof:
    """At the threshold itself, rolling again is worth as much as stopping."""
    return luck.value_is(luck.going_on, res, assume(equal(res, threshold)))


@theorem
def random_value_eq() -> Proof:
    """The mean payoff, from a choice on, of a player who goes on with the chance 1/2."""
    added = faces**2 * (faces - 1) / (2 * (faces + 1) ** 2)
    return luck.random_value_is(faces / (faces + 1) * res + added)


@cache
def solved(policy: str | None = None) -> Proof:
    """`mean = number`, for the game as its file gives it: ten faces, and a minimum of ten."""
    return proof_of(solve(GAME, policy=policy).theorem)


def stopping_at(offset: int) -> Proof:
    """The same for the player who stops at the threshold plus this offset."""
    size = GAME.defaults["faces"]
    return solved(f'"roll" if res < {size * (size - 1) // 2 + offset} else "stop"')


def mean(equation: Proof) -> Term:
    return equation.conclusion.args[0]


@theorem
def value_eq() -> Proof:
    """The optimal mean with ten faces."""
    return solved()


@theorem
def threshold_optimal() -> Proof:
    """With ten faces, no strategy beats stopping at the threshold, 45."""
    return arith(equal(mean(stopping_at(0)), mean(solved())), stopping_at(0), solved())


@theorem
def next_threshold_optimal() -> Proof:
    """Stopping at 46 ties with it."""
    return arith(equal(mean(stopping_at(1)), mean(solved())), stopping_at(1), solved())


@theorem
def other_thresholds_lt() -> Proof:
    """Stopping at 44 or at 47 is worse."""
    others = stopping_at(-1), stopping_at(2)
    return arith(all_of(*(mean(other) < mean(solved()) for other in others)), *others, solved())


@theorem
def random_play_eq() -> Proof:
    """With ten faces, the mean of a player who goes on with the chance 1/2."""
    return solved("uniform")
