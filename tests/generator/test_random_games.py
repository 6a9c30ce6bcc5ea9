"""A quick seeded run of the generator: every method is compared with the oracle, and agrees."""

from dataclasses import replace

import pytest

from symbolic import Game
from tests.generator import counting, engine, reducible
from tests.generator.skeletons import generate
from tests.generator.trial import METHODS, SHARES, SUITED, Tally, Trial

TABLE = "value by a small table"
SHORT = 520
"""Games of so few characters have few rules, so that closed forms are found, and quickly."""


def _told(tally):
    return "\n".join(f"seed {s.seed}\n{s.source}{name}: {text}" for s, name, text in tally.findings)


def test_the_table_agrees_with_plain_python():
    tally = Tally()
    for seed in range(150):
        Trial(generate(seed), tally, only=[TABLE]).run()
    assert not tally.findings, _told(tally)
    assert all(tally.counts[TABLE][what] for what in ("strategies", "chances", "errors"))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_compared_with_plain_python_and_agrees(method):
    tally, suited = Tally(), SUITED.get(method)
    wanted = 3 if method in engine.SOLVERS else 2 if method in engine.DERIVERS else 1
    is_reduction = any(each.__name__ in (suited or ()) for each in reducible.SKELETONS)
    is_sum = suited and set(suited) <= {each.__name__ for each in counting.SKELETONS}
    first = -1000 if is_reduction else counting.FIRST_SEED if is_sum else 0
    for sample in map(generate, range(first, first + 1000)):
        if method == "formulas by policy iteration" and "cost" in sample.values:
            sample = replace(sample, symbols=("cost",))
        if (not suited or sample.skeleton in suited) and (
            is_reduction or is_sum or len(sample.source) <= SHORT
        ):
            Trial(sample, tally, only=[method]).run()
        if tally.counts[method]["compared"] == wanted:
            break
    assert not tally.findings, _told(tally)
    assert tally.counts[method]["compared"] == wanted


def test_the_shares_name_methods_that_exist():
    assert {*SHARES, *SUITED} <= set(METHODS)


def test_a_deriver_that_drops_its_conditions_is_found_out(monkeypatch):
    name, tally = "formulas by a first-order recurrence", Tally()
    honest = engine.DERIVERS[name]

    def careless(*problem):
        return {key: replace(fact, where=()) for key, fact in honest(*problem).items()}

    monkeypatch.setitem(engine.DERIVERS, name, careless)
    for sample in map(generate, range(200)):
        if sample.skeleton == "ladder" and not tally.findings:
            Trial(sample, tally, only=[name]).run()
    assert tally.findings[0][2].startswith(("formulas: mean", "answered at"))


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [("total = 0", "total = 1", "values"), ("face == 1", "face == 1 // 0", "Python plays")],
)
def test_a_solver_that_misreads_the_game_is_found_out(monkeypatch, right, wrong, told):
    tally, solver = Tally(), engine.SOLVERS[TABLE]
    for sample in map(generate, range(30)):
        program = Game.from_source(sample.source.replace(right, wrong)).compile()
        monkeypatch.setitem(engine.SOLVERS, TABLE, lambda _, v, p=program: solver(p, v))
        Trial(sample, tally, only=[TABLE]).run()
    assert any(text.startswith(told) for _, _, text in tally.findings)
