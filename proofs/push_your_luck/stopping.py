"""When to stop in push your luck, and what the game is then worth.

One more roll risks the total with the chance 1/faces, and adds (faces − 1)/2 on average. Its gain
falls as the total grows, and the total never falls, so once one roll gains nothing no run of rolls
does. Below that threshold the game is finite, and a table gives its value.

"Optimal" is among all strategies that end the game, whatever they remember.
"""

from fractions import Fraction
from pathlib import Path

from symbolic.proving import (
    OneChoice,
    Proof,
    Term,
    assume,
    by_solver,
    equal,
    iff,
    integer,
    payoff,
    theorem,
)

GAME = Path(__file__).parent / "games" / "push_your_luck.py"

faces, minimum, res = integer("faces"), integer("minimum"), integer("res")
offered = [assume(faces >= 1), assume(res >= 0), assume(res >= minimum)]
play = OneChoice(GAME, res, stop="stop", given=offered, faces=faces, minimum=minimum)
threshold = faces * (faces - 1) / 2


@theorem
def step_eq() -> Proof:
    """The mean payoff of rolling once more and then stopping."""
    return play.prove(equal(play.one_more, (faces - 1) / faces * res + (faces - 1) / 2))


@theorem
def gain_eq() -> Proof:
    """What that roll gains over stopping at once."""
    return play.prove(equal(play.one_more - res, (faces - 1) / 2 - res / faces))


@theorem
def stop_optimal_iff() -> Proof:
    """Stopping is optimal, among all strategies, just when the total has reached the threshold."""
    return play.prove(iff(threshold <= res, play.going_on <= res))


@theorem
def value_eq_res() -> Proof:
    """From the threshold on, the game is worth the total in hand."""
    return play.prove(equal(play.at_choice, res), assume(res >= threshold))


@theorem
def tie_at_threshold() -> Proof:
    """At the threshold itself, rolling again is worth as much as stopping."""
    return play.prove(equal(play.going_on, res), assume(equal(res, threshold)))


@theorem
def random_value_eq() -> Proof:
    """The mean payoff, from a choice on, of a player who goes on with the chance 1/2."""
    added = faces**2 * (faces - 1) / (2 * (faces + 1) ** 2)
    return play.prove(equal(play.at_random, faces / (faces + 1) * res + added))


def threshold_policy(total: int) -> str:
    """Roll until the total is reached."""
    return f'"roll" if res < {total} else "stop"'


def mean(policy: str | None = None) -> Term:
    """The mean payoff with ten faces and a minimum of ten, by a policy or else by optimal play."""
    return payoff(GAME, policy, faces=10, minimum=10).mean


def stopping_at(total: int) -> Term:
    return mean(threshold_policy(total))


@theorem
def value_eq() -> Proof:
    """The optimal mean with ten faces."""
    value = Fraction(17680409149260396893692813128926718104440139451, 10**45)
    return by_solver(equal(mean(), value))


@theorem
def threshold_optimal() -> Proof:
    """With ten faces, no strategy beats stopping at the threshold, 45."""
    return by_solver(equal(stopping_at(45), mean()))


@theorem
def next_threshold_optimal() -> Proof:
    """Stopping at 46 ties with it."""
    return by_solver(equal(stopping_at(46), mean()))


@theorem
def other_thresholds_lt() -> Proof:
    """Stopping at 44 or at 47 is worse."""
    return by_solver((stopping_at(44) < mean()) & (stopping_at(47) < mean()))


@theorem
def random_play_eq() -> Proof:
    """With ten faces, the mean of a player who goes on with the chance 1/2."""
    return by_solver(equal(mean("uniform"), Fraction(1427013885551, 121000000000)))
