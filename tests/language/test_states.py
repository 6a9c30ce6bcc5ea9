"""What a state holds, what becomes a reward, and how policies are built in."""

from fractions import Fraction
from math import comb

import pytest

from symbolic import BadInput, Game
from symbolic.core import ir
from symbolic.core.rounds import End, Go
from symbolic.model.machine import Machine
from symbolic.model.stages import stages
from tests.language.twin import brute_force, compiled_value, source
from tests.support import bundled


def remembered(program):
    waits = (ir.Draw, ir.Choose)
    points = (i for i, step in enumerate(program.code) if isinstance(step, waits))
    return {name for point in points for name in program.live[point]}


@pytest.mark.parametrize(
    ("name", "tallies", "state"),
    [
        ("coupons", ("rolls",), {"distinct"}),
        ("pig_turn", (), {"total"}),
        ("maximum_dice", ("total",), {"dice", "shown"}),
        ("paid_reroll", ("balance",), {"face"}),
        ("solitaire_pig", ("turns",), {"bank", "total"}),
        ("secretary", (), {"seen"}),
    ],
)
def test_tallies_are_rewards_and_live_variables_are_state(name, tallies, state):
    program = bundled(name).compile()
    assert (program.tallies, remembered(program)) == (tallies, state)


@pytest.mark.parametrize("update", ["t = t + 1", "t = 1 + t", "t -= -1", "t = t + 1 if n else t"])
def test_any_spelling_of_an_addition_keeps_a_tally(update):
    text = source(f"while flip(1 / 2):\n    {update}\nreturn t - 1", parameters="t=5, n=1")
    assert Game.from_source(text).compile().tallies == ("t",)


PAID = """
t = 3
for _ in range(2):
    face = roll(d(3))
    t += face
    m += 1
return {}
"""


@pytest.mark.parametrize(
    ("payoff", "is_tally"),
    [
        ("-t", True),
        ("face - t", True),
        ("face - n * t", True),
        ("(t + face) / n", True),
        ("5 - (face - 2 * (t - 1)) * (n + 1) / 3", True),
        ("0 * t", True),
        ("1 - 2 * t if face == 1 else -t * 2", True),
        ("-2 * n * t if face == 1 else face - t * n * 2", True),
        ("t / (-2 * n)", True),
        ("t if face == 1 else 2 * t", False),
        ("t * n if face == 1 else t / n", False),
        ("t * face", False),
        ("t * m", False),
        ("t * t", False),
        ("n / t", False),
        ("t // n", False),
    ],
)
def test_a_tally_is_paid_at_one_rate_that_play_cannot_change(payoff, is_tally):
    text = source(PAID.format(payoff), parameters="n=4, m=0")
    assert ("t" in Game.from_source(text).compile().tallies) == is_tally
    assert compiled_value(text) == brute_force(text)


def test_a_total_that_is_scaled_as_it_grows_is_no_tally():
    text = source("t = 1\nfor _ in range(3):\n    t = roll(d(3)) - t\nreturn -t")
    assert Game.from_source(text).compile().tallies == ()
    assert compiled_value(text) == -1


@pytest.mark.parametrize("rounds", [0, 2])
@pytest.mark.parametrize(("opening", "given"), [("t = 0", ""), ("pass", ", t=0")])
def test_a_rate_that_divides_by_zero_fails_at_its_own_line(rounds, opening, given):
    body = f"{opening}\nfor _ in range({rounds}):\n    t += roll(d(6))\nreturn t / n"
    text = source(body, parameters="n=0" + given)
    with pytest.raises(BadInput, match="zero") as error:
        compiled_value(text)
    assert "return t / n" in text.splitlines()[error.value.line - 1]


def test_a_counter_that_nothing_reads_is_not_state():
    text = source("rolls = 0\nwhile flip(1 / 2):\n    rolls += 1\nreturn 1")
    assert remembered(Game.from_source(text).compile()) == set()


def test_a_tally_that_the_policy_reads_is_state():
    program = bundled("paid_reroll").compile("'take' if balance < -3 else 'again'")
    assert program.tallies == ()
    assert "balance" in remembered(program)


def test_pools_are_multisets_and_equal_edges_merge():
    game = bundled("maximum_dice")
    machine = Machine(game.compile(), game.bind({"dice": 9}))
    total, weights = machine.expand(machine.start[1])
    assert (len(weights), sum(weights.values()), total) == (comb(14, 5), 6**9, 6**9)
    machine = Machine(bundled("mlynar").compile(), {"n": 100})
    assert sorted(machine.expand(machine.start[1]).weights.values()) == [1, 99]


@pytest.mark.parametrize(
    ("policy", "value"),
    [
        ("uniform", Fraction(7, 2)),
        ("'take' if face > 5 else 'discard'", Fraction(307, 72)),
        ("'take' if flip(face / 6) else 'discard'", Fraction(3619, 864)),
    ],
)
def test_a_policy_is_compiled_in(policy, value):
    assert compiled_value(bundled("last_roll").source, policy) == value


def test_a_policy_leaves_the_opponent_free():
    text = source("return choose([1, 2]) * choose([-1, 3], opponent=True)")
    assert compiled_value(text, "2") == -2


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ("'keep'", "the options are ['take', 'discard']"),
        ("'take' if fase > 3 else 'discard'", "Did you mean `face`?"),
        ("face >", "the policy cannot be read"),
        ("choose(['take'])", "cannot choose"),
        ("(face := 'take')", "change a variable"),
        ("__import__('os')", "not part of the game language"),
        ("face.__class__", "an attribute"),
    ],
)
def test_a_bad_policy_is_explained(policy, words):
    with pytest.raises(BadInput) as error:
        compiled_value(bundled("last_roll").source, policy)
    assert words in str(error.value)


def test_a_tree_has_one_stage_for_each_loop_with_helpers_written_out():
    text = source("k = 1\nwhile roll(d(n)) > twice(k):\n    k += 1\nreturn k", parameters="n=6")
    start, loop = stages(Game.from_source(text + "def twice(x): return 2 * x").compile()).values()
    assert start.tree == Go(loop.point, (ir.Const(1),), ir.Const(0))
    test = loop.tree.then.test
    assert test == ir.Op(">", (ir.Var(loop.tree.name), ir.Op("*", (ir.Const(2), ir.Var("k")))))
    assert loop.tree.then.otherwise == End(ir.Var("k"))


def test_a_variable_that_is_always_whole_cannot_be_entered_with_a_fraction():
    body = "x = 2\nwhile x + x not in range(3) and flip(1 / 2):\n    x += 1\nreturn 1"
    program = Game.from_source(source(body)).compile()
    machine, (head,) = Machine(program, {}), ir.loop_heads(program)
    assert machine.enter(head, [1]) == (1, None)
    with pytest.raises(BadInput, match="`x` must be a whole number"):
        machine.enter(head, [Fraction(1, 2)])
