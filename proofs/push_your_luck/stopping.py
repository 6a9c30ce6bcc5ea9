"""When to stop in push your luck, and what the game is then worth.

One more roll risks the total with the chance 1/faces, and adds (faces − 1)/2 on average. Its gain
falls as the total grows, and the total never falls, so once one roll gains nothing no run of rolls
does: the total, with a margin that takes it to the threshold, is an excessive function, and so it
caps every strategy. Below that threshold the gains of the rolls form a renewal sum, which
gives the value with any die. A table gives it with ten faces.

"Optimal" is among all strategies that end the game, whatever they remember.
"""

from fractions import Fraction
from pathlib import Path

from symbolic.proving import (
    OneChoice,
    Proof,
    Term,
    Theorem,
    arith,
    assume,
    binomial,
    by_formula,
    by_solver,
    calc,
    closed_sum,
    define,
    equal,
    floor,
    if_else,
    iff,
    integer,
    payoff,
    real,
    sum_over,
    theorem,
    use,
)

GAME = Path(__file__).parent / "games" / "push_your_luck.py"

faces, minimum, res = integer("faces"), integer("minimum"), integer("res")
k, s, x = integer("k"), real("s"), real("x")
offered = [assume(faces >= 1), assume(res >= 0), assume(res >= minimum)]
play = OneChoice(GAME, res, stop="stop", given=offered, faces=faces, minimum=minimum)
threshold = faces * (faces - 1) / 2

T = define("T", threshold, meaning="the threshold")
A = define("A", x, (faces - 1) / faces * x + (faces - 1) / 2)
at_choice = define("w", res, play.at_choice, meaning="the best mean payoff with the choice in hand")
going_on = define("c", res, play.going_on, meaning="the best mean payoff if the player rolls again")
one_more = define(
    "a", res, play.one_more, meaning="the mean payoff of one more roll and then stopping"
)
at_random = define(
    "u", res, play.at_random, meaning="the mean payoff if a fair coin makes each choice"
)


@theorem
def step_eq() -> Proof:
    """The mean payoff of rolling once more and then stopping."""
    return play.prove(equal(play.one_more, (faces - 1) / faces * res + (faces - 1) / 2))


@theorem
def gain_eq() -> Proof:
    """What that roll gains over stopping at once."""
    step = use(step_eq, given=offered)
    return arith(equal(play.one_more - res, (faces - 1) / 2 - res / faces), step, *offered)


@theorem
def cap_excessive() -> Proof:
    """A total with a margin that takes it to the threshold cannot expect to grow by a roll."""
    rolled = sum_over(k, 1, faces - 1, res + k + s)
    die, reached = assume(faces >= 1), assume(res + s >= threshold)
    return calc(
        rolled / faces,
        ("=", A(res + s), closed_sum(rolled, die), die),
        ("=", res + s - (res + s - threshold) / faces, die),
        ("<=", res + s, die, reached),
    )


@theorem
def going_on_bounds() -> Proof:
    """Going on is worth at least one more roll, and at most one more roll with the margin added."""
    margin = [assume(s >= 0), assume(res + s >= threshold)]
    return OneChoice(
        GAME, res, stop="stop", given=[*offered, *margin], faces=faces, minimum=minimum
    ).verify(
        (A(res) <= play.going_on) & (play.going_on <= A(res + s)),
        cap_excessive,
        invariant=lambda total: total >= res,
        cap=lambda total: total + s,
        weight=lambda total: 1 + 2 * total,
    )


@theorem
def going_on_eq() -> Proof:
    """From the threshold on no margin is needed, so nothing beats stopping at the next choice."""
    bounds = use(going_on_bounds, s=0, given=[*offered, assume(res >= threshold)])
    return arith(equal(play.going_on, A(res)), bounds)


@theorem
def stop_optimal_iff() -> Proof:
    """Stopping is optimal, among all strategies, just when the total has reached the threshold."""
    above, below = assume(res >= threshold), assume(res < threshold)
    exactly = use(going_on_eq, given=[*offered, above])
    at_least = use(going_on_bounds, s=threshold - res, given=[*offered, below])
    stops = calc(play.going_on, ("=", A(res), exactly), ("<=", res, above, *offered))
    rolls = calc(res, ("<", A(res), below, *offered), ("<=", play.going_on, at_least))
    cases = (Theorem.of(stops), Theorem.of(rolls))
    return arith(iff(threshold <= res, play.going_on <= res), *cases, *offered)


@theorem
def value_eq_res() -> Proof:
    """From the threshold on, the game is worth the total in hand."""
    reached = [*offered, assume(res >= threshold)]
    return OneChoice(GAME, res, stop="stop", given=reached, faces=faces, minimum=minimum).verify(
        equal(play.at_choice, res),
        cap_excessive(s=0),
        invariant=lambda total: total >= res,
        cap=lambda total: total,
        weight=lambda total: 1 + 2 * total,
    )


@theorem
def tie_at_threshold() -> Proof:
    """At the threshold itself, rolling again is worth as much as stopping."""
    there = [*offered, assume(equal(res, threshold))]
    exactly = use(going_on_eq, given=there)
    return calc(play.going_on, ("=", A(res), exactly), ("=", res, *there))


@theorem
def random_value_eq() -> Proof:
    """The mean payoff, from a choice on, of a player who goes on with the chance 1/2."""
    added = faces**2 * (faces - 1) / (2 * (faces + 1) ** 2)
    return play.prove(equal(play.at_random, faces / (faces + 1) * res + added))


n, N = integer("n"), integer("N")
h = define(
    "h_0",
    n,
    sum_over(
        k,
        0,
        floor(N / faces),
        binomial(n - (faces - 1) * k, n - faces * k)
        * (-1 / faces) ** k
        * (1 + 1 / faces) ** (n - faces * k),
    ),
    meaning=r"the mean number of totals up to $n \le N$ that a player meets who never stops",
)


@theorem
def value_eq_sum() -> Proof:
    """The optimal mean with any die and any minimum, where N is the last total at which to roll."""
    last = assume(equal(N + 1, if_else(minimum <= threshold, threshold, minimum)))
    formula = (sum_over(n, 0, N, h(N - n)) - (N + 1 - threshold) * h(N)) / faces
    whole = payoff(GAME, faces=faces, minimum=minimum).mean
    return by_formula(equal(whole, formula), assume(faces >= 2), last)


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
