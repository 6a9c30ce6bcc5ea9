"""The compiler and the finite solver against brute force, on small random games with cycles.

A game is a table: for each place, its owner and its options, each with three equally likely
outcomes (reward, next place). The twin tries every pair of positional strategies.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import Game, NoAnswer
from symbolic.engine.solved import Infinite
from symbolic.methods.finite import policy_iteration, table
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.finite.table import ends
from symbolic.model.machine import Machine

OVER = -1
SOURCE = """
from symbolic import choose, d, game, roll

MOVES = {moves}
THEIRS = {theirs}

@game(goal="{goal}")
def wander():
    place, score = 0, 0
    while place >= 0:
        option = choose(range(len(MOVES[place])), opponent=THEIRS[place])
        reward, place = MOVES[place][option][roll(d(3)) - 1]
        score += reward / 2
    return score
"""
seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)


@st.composite
def games(draw, rewards=(-2, 2), contested=False):
    size = draw(st.integers(1, 4))
    outcome = st.tuples(st.integers(*rewards), st.integers(OVER, size - 1))
    last = st.tuples(st.integers(-3, 3), st.just(OVER))
    option = st.tuples(outcome, outcome, st.one_of(outcome, last))
    moves = [draw(st.lists(option, min_size=1, max_size=3)) for _ in range(size)]
    theirs = [contested and draw(st.booleans()) for _ in range(size)]
    return moves, theirs, draw(st.sampled_from(["max", "min"]))


def solved(moves, theirs, goal):
    program = Game.from_source(SOURCE.format(moves=moves, theirs=theirs, goal=goal)).compile()
    return solve_finite(Machine(program, {}), goal, 20)


def reachable(chain, start):
    found = [start]
    for place in found:
        found += {to for _, to in chain.get(place, ())} - set(found)
    return found


def means(chain, gain):
    """The mean sum of gain(reward, next place) from each place, or None if play may not end."""
    places = [place for place in reachable(chain, 0) if place != OVER]
    if any(OVER not in reachable(chain, place) for place in places):
        return None
    rows = [
        [(i == j) - Fraction(sum(to == j for _, to in chain[i]), 3) for j in places]
        + [Fraction(sum(gain(Fraction(reward, 2), to) for reward, to in chain[i]), 3)]
        for i in places
    ]
    for k in range(len(rows)):
        pivot = [entry / rows[k][k] for entry in rows[k]]
        rows = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return {OVER: 0} | {place: row[-1] for place, row in zip(places, rows, strict=True)}


def mean(chain):
    found = means(chain, lambda reward, _: reward)
    return found and found[0]


def chains(moves):
    return [dict(enumerate(picks)) for picks in product(*moves)]


def can_stay_and_gain(moves, goal):
    sign = 1 if goal == "max" else -1
    anywhere = {place: sum(options, ()) for place, options in enumerate(moves)}
    for chain, place in product(chains(moves), set(reachable(anywhere, 0)) - {OVER}):
        closed = all(place in reachable(chain, to) for to in reachable(chain, place))
        if closed and any(sign * reward > 0 for reward, _ in chain[place]):
            return True
    return False


def played(answer, moves):
    """The chain of the strategy that the solver returns."""
    picks = {d.variables["place"]: d.best[0] for d in answer.decisions()}
    return {place: moves[place][pick] for place, pick in picks.items()}


def minimax(moves, theirs, goal):
    mine, other = (max, min) if goal == "max" else (min, max)
    replies = defaultdict(list)
    for chain in chains(moves):
        if (value := mean(chain)) is not None:
            replies[tuple(chain[p] for p in chain if not theirs[p])].append(value)
    return mine(map(other, replies.values()), default=None)


@pytest.mark.parametrize("small", [table.SMALL, 0], ids=["exact", "enclosed first"])
@seeded
@given(games())
def test_one_player_gets_the_best_strategy_that_ends_and_the_soonest(small, game):
    moves, _, goal = game
    best = minimax(*game)
    try:
        with patch.object(table, "SMALL", small):
            answer = solved(*game)
            chain = played(answer, moves)
    except NoAnswer as error:
        assert (best is None) == ("has no value" in error.cause)
        assert best is None or can_stay_and_gain(moves, goal)
        return
    assert answer.value == best == mean(chain)
    rounds = [means(c, lambda *_: 1)[0] for c in chains(moves) if mean(c) == best]
    assert means(chain, lambda *_: 1)[0] == min(rounds)
    assert answer.steps_at(answer.states[0]) == 2 * min(rounds)


@pytest.mark.parametrize("small", [table.SMALL, 0], ids=["exact", "enclosed first"])
@seeded
@given(games(contested=True))
def test_two_players_get_the_minimax(small, game):
    moves = game[0]
    can_stall = any(mean(chain) is None for chain in chains(moves))
    try:
        with patch.object(table, "SMALL", small):
            answer = solved(*game)
    except NoAnswer:
        assert can_stall
        return
    assert answer.value == minimax(*game) == mean(played(answer, moves))
    assert not (can_stall and any(decision.opponent for decision in answer.decisions()))


@seeded
@given(st.one_of(games(), games(contested=True)))
def test_bounds_hold_the_value_when_exact_numbers_are_refused(game):
    try:
        truth = solved(*game)
    except NoAnswer:
        return
    with patch.object(policy_iteration.PolicyIteration, "solve", return_value=False):
        answer = solved(*game)
        for state in truth.states:
            lower, upper = ends(answer.value_at(state))
            assert lower <= truth.value_at(state) <= upper < lower + Fraction(1, 10**20)
    for sure, likely in zip(truth.table.choices, answer.table.choices, strict=True):
        assert set(truth.table.optimal.step(sure).options) <= set(
            answer.table.exact.graph.step(likely).options
        )


@seeded
@given(games(rewards=(0, 1)))
def test_a_cycle_that_only_gains_is_infinite(game):
    moves, theirs, _ = game
    moves = [[*options, ((0, OVER),) * 3] for options in moves]
    if can_stay_and_gain(moves, "max"):
        with pytest.raises(Infinite):
            solved(moves, theirs, "max")
    else:
        assert solved(moves, theirs, "max").value == minimax(moves, theirs, "max")


@settings(seeded, max_examples=40)
@given(st.one_of(games(rewards=(0, 2)), games(rewards=(-2, 0)), games(rewards=(-1, 1))))
def test_the_law_and_the_variance_are_those_of_the_strategy_returned(game):
    moves, _, _ = game
    moves = [[(a, b, (c[0], OVER)) for a, b, c in options] for options in moves]
    answer = solved(moves, *game[1:])
    chain = played(answer, moves)
    first = means(chain, lambda reward, _: reward)
    second = means(chain, lambda reward, to: reward**2 + 2 * reward * first[to])
    assert answer.variance() == second[0] - first[0] ** 2

    moving, ended = {(0, 0): 1.0}, defaultdict(float)
    for _ in range(45):
        before, moving = moving, defaultdict(float)
        for (place, score), mass in before.items():
            for reward, to in chain[place]:
                into, key = (
                    (ended, score + reward) if to == OVER else (moving, (to, score + reward))
                )
                into[key] += mass / 3
    law = answer.law(4)
    for payoff, chance in law.chances:
        assert ends(chance) == pytest.approx((ended[2 * payoff],) * 2, abs=1e-7)
    listed = sum(ended[2 * payoff] for payoff, _ in law.chances)
    assert ends(law.rest) == pytest.approx((1 - listed,) * 2, abs=1e-7)
    here, below = answer.at(Fraction(1, 2))
    assert ends(here) == pytest.approx((ended[1],) * 2, abs=1e-7)
    assert ends(below)[0] == pytest.approx(sum(p for x, p in ended.items() if x <= 1), abs=1e-7)
