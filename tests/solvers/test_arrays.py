"""The array engine, held against the plain table on games that both can take."""

from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from symbolic.algebra.bounds import Bounds
from symbolic.api import positions
from symbolic.api.solve import load_game
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine.planner import Problem
from symbolic.methods.arrays import numbering, sweeps
from symbolic.methods.arrays.enclosure import ArrayBounds
from symbolic.methods.arrays.exploration import explored
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.staged_solver import StagedSolved
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.values import by_arrays
from symbolic.model.machine import Machine

YAHTZEE = Path(__file__).parents[2] / "docs" / "benchmark" / "games" / "solitaire_yahtzee.py"


def machine_of(game, **values):
    return Machine(load_game(game).compile(None), values)


def table_of(machine):
    return solve_finite(machine, machine.program.goal)


def bounds_of(machine, digits):
    graph = explored(machine)
    return ArrayBounds(graph, Levels(graph.starts, graph.targets, graph.batches), digits)


@pytest.mark.parametrize(
    ("game", "values"),
    [("pig", {"target": 12}), ("solitaire_pig", {"target": 25}), ("red_black", {"each": 40})],
)
def test_values_and_strategies_are_those_of_the_table(game, values):
    machine = machine_of(game, **values)
    found, table = by_arrays(Problem(machine.program, values)).game, table_of(machine)
    assert (found.value, found.strategy()) == (table.value, table.strategy())
    assert all(found.value_at(state) == table.value_at(state) for state in table.states[::37])


@pytest.mark.parametrize("widest", [0, sweeps.WIDEST_FACTORED])
@pytest.mark.parametrize("digits", [12, 50])
def test_every_value_is_enclosed_to_the_digits_asked(monkeypatch, widest, digits):
    monkeypatch.setattr(sweeps, "WIDEST_FACTORED", widest)
    machine = machine_of("pig", target=9)
    bounds, table = bounds_of(machine, digits), table_of(machine)
    assert bounds.is_tight(digits)
    for state in table.states:
        found = bounds.bounds(bounds.graph.states.node(state))
        assert found.lower < table.value_at(state) < found.upper


@pytest.mark.parametrize("node", [1, 40, -1])
def test_a_wrong_proposal_fails_the_check(node):
    bounds = bounds_of(machine_of("pig", target=9), 12)
    assert bounds.holds()
    bounds.scales[-1][1][node] += 4 * bounds.margins.max()
    assert not bounds.holds()


@pytest.mark.parametrize("earned", [0, 1])
def test_a_cycle_that_costs_nothing_is_left_to_the_table(earned):
    text = f"@game\ndef g():\n t = 0\n while choose([0, 1]):\n  t += {earned}\n return t + flip(.5)"
    with pytest.raises(Declined):
        bounds_of(machine_of(text), 12)


@pytest.mark.parametrize("spread", [1, 10**8])
def test_rows_keep_their_numbers_as_the_fields_widen(spread):
    rows, known, random = numbering.Numbering(2), {}, np.random.default_rng(1)
    for size in (1, 3, 40, 500):
        columns = random.integers(-size, size, (2, 3 * size)) * [[spread], [1]]
        for row, number in zip(columns.T.tolist(), rows.numbers(columns, 3 * size), strict=True):
            assert known.setdefault(tuple(row), number) == number == rows.number(row)
    assert rows.is_hashed == (spread > 1)
    assert len(set(known.values())) == len(known) == len(rows)


def test_the_search_for_a_position_in_a_staged_game_has_an_end(monkeypatch):
    monkeypatch.setattr(positions, "SEARCHED", 50)
    machine = machine_of(YAHTZEE, boxes=("6",))
    staged = StagedSolved(machine, partial(table_of, machine))
    with pytest.raises(NoAnswer, match="among the first 50 states"):
        positions.worths(Problem(machine.program, machine.values), staged, {"upper": 7})


def test_a_turn_that_is_built_once_agrees_with_the_table():
    machine = machine_of(YAHTZEE, boxes=("6", "yahtzee"))
    staged = StagedSolved(machine, partial(table_of, machine))
    exact = by_arrays(Problem(machine.program, machine.values)).game
    assert isinstance(staged.value, Bounds)
    assert staged.value.lower < exact.value < staged.value.upper < exact.value + Fraction(1, 10**10)
    choice = machine.follow(machine.start[1], (1, 2, 6, 6, 6))[1]
    assert staged.best(choice) == exact.best(choice) == ((6, 6, 6),)
    with pytest.raises(NoAnswer, match="--position"):
        staged.strategy()
