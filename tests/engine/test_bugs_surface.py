"""A bug that is planted in a method comes out as an error, never as a weaker answer."""

import sys

import pytest

from symbolic import (
    BadInput,
    DiceproofError,
    derive,
    expand,
    random_variable,
    simulate,
    solve,
    verify,
)
from symbolic.cli import main
from symbolic.core.errors import Declined, InternalError
from symbolic.methods.table import METHODS
from symbolic.prove.certify import TACTICS

FEW_SIXES = """
from symbolic import d, game, roll

@game
def sixes(n=3):
    count = 0
    for _ in range(n):
        if roll(d(1000)) > 900:
            count += 1
    return count
"""

TWO_HEADS = """
from symbolic import flip, game

@game
def two_heads(p=0.3):
    run = flips = 0
    while run < 2:
        run = run + 1 if flip(p) else 0
        flips += 1
    return flips
"""

PLACES = {
    "algebra.rational_functions.Field.__init__": lambda: derive("mlynar", "n", prove=False),
    "algebra.polyhedra.Region.where": lambda: derive("push_your_luck", "faces", prove=False),
    "equations.hypergeometric.HypergeometricTerm.at": lambda: derive("mlynar", "n", prove=False),
    "methods.reference.spend": lambda: derive("mlynar", "n", prove=False),
    "prove.logic.tableau._Tableau.prove": lambda: derive("mlynar", "n"),
    "prove.games.tables._levels": lambda: solve("craps"),
    "engine.witnesses.Survival.__init__": lambda: expand("mlynar", "n"),
    "methods.pools.order_statistics.Score.__init__": lambda: solve("maximum_dice", dice=3),
    "methods.tail.tail_values.Far.__add__": lambda: solve("pig_turn", prove=False),
    "methods.tail.exact_solution.witness_of": lambda: solve("pig_turn"),
    "methods.finite.solver.FiniteSolved.__init__": lambda: verify("craps", "n", "mean > 0"),
    "model.fast_machine.pairwise": lambda: solve(FEW_SIXES, n=2, prove=False),
    "model.codegen.Writer._paid": lambda: simulate("pig_turn", games=10, seed=0),
}


@pytest.mark.parametrize("kind", [TypeError, KeyError, ValueError, AttributeError])
@pytest.mark.parametrize("place", PLACES)
def test_a_planted_bug_surfaces(place, kind, monkeypatch):
    def bug(*args, **named):
        raise kind("planted")

    monkeypatch.setattr(f"symbolic.{place}", bug)
    with pytest.raises((kind, InternalError), match="planted"):
        PLACES[place]()


def plant(monkeypatch, place, error):
    def fail(*args, **named):
        raise error

    monkeypatch.setattr(f"symbolic.{place.replace(':', '.')}", fail)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: f"{method.gives}: {method.name}")
def test_a_bug_in_any_method_surfaces_from_each_command(method, monkeypatch):
    rivals = [each for each in METHODS if each.gives == method.gives]
    for each in rivals:
        if each.shape:
            monkeypatch.setattr(f"symbolic.{each.shape.replace(':', '.')}", lambda _: iter([None]))
        plant(monkeypatch, each.solver, Declined("it stands aside"))
    plant(monkeypatch, method.solver, TypeError("planted"))
    commands = {
        "value": [lambda: solve("mlynar"), lambda: verify("mlynar", "n", "mean <= n")],
        "formulas": [lambda: derive("mlynar", "n"), lambda: verify("mlynar", "n", "mean <= n")],
        "law": [lambda: random_variable("mlynar")],
        "hazard": [lambda: expand("mlynar", "n")],
        "expansions": [lambda: expand("mlynar", "n")],
    }
    for command in commands[method.gives]:
        with pytest.raises(TypeError, match="planted"):
            command()


def sized(loop):
    return f"from symbolic import *\n@game\ndef g(n=5, s=4):\n x = 0\n {loop}\n return x\n"


BY_RULE = {
    "linear_chance": lambda: expand("mlynar", "n"),
    "finite_game": lambda: solve("craps"),
    "finite_with_tail": lambda: solve("pig_turn"),
    "martingale": lambda: derive(TWO_HEADS, "p"),
    "renewal": lambda: derive(sized("while x < n:\n  x += roll(d(s))"), "n", "s"),
    "record": lambda: derive(sized("for _ in range(n):\n  x = max(x, roll(d(s)))"), "n", "s"),
    "surplus": lambda: derive("push_your_luck", "faces"),
    "value_bounds": lambda: derive("push_your_luck", "faces"),
    "stopping_law": lambda: verify("mlynar", "n", "mean <= n"),
}


@pytest.mark.parametrize("rule", TACTICS)
def test_a_bug_in_any_tactic_surfaces(rule, monkeypatch):
    plant(monkeypatch, f"prove.games.{TACTICS[rule]}:prover", TypeError("planted"))
    with pytest.raises(TypeError, match="planted"):
        BY_RULE[rule]()


@pytest.mark.parametrize(
    "payoff", ["face < 'a'", "[1, 2][face]", "{1: 2}[face]", "int('x' * face)"]
)
@pytest.mark.parametrize("command", [solve, simulate])
def test_the_same_errors_in_a_game_are_its_own(command, payoff):
    source = f"from symbolic import *\n@game\ndef g():\n face = roll(d(6))\n return {payoff}\n"
    with pytest.raises(BadInput, match="line 5"):
        command(source)


def test_a_bug_is_not_reported_as_a_false_claim(monkeypatch, capsys):
    monkeypatch.setattr("symbolic.prove.games.tables._levels", None)
    monkeypatch.setattr(main, "prepare_streams", lambda: None)
    monkeypatch.setattr(sys, "argv", ["diceproof", "solve", "craps"])
    with pytest.raises(SystemExit) as ended:
        main.main()
    assert ended.value.code == 70
    assert "TypeError" in capsys.readouterr().err
    assert not issubclass(InternalError, DiceproofError)
