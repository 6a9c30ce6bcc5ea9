"""Small games for the tests of the game rules, and a judge of obligations that uses no tactic."""

import textwrap

from symbolic.core.ir import loop_heads
from symbolic.kernel import games
from symbolic.prove.evaluation import evaluate

SAMPLES = (*range(-2, 8), 200)


def source(body, parameters="", goal="max"):
    head = "from symbolic import choose, d, flip, game, pool, roll\n"
    inside = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f'{head}@game(goal="{goal}")\ndef trial({parameters}):\n{inside}\n'


def game_of(body, parameters="", goal="max", **arguments):
    return games.value(source(body, parameters, goal), arguments)


def head_of(game):
    [head] = loop_heads(games.Play.of(game).program)
    return head


def split(theorem):
    """The obligations of a rule, and its conclusion."""
    obligations, rest = [], theorem.conclusion
    while rest.op == "implies":
        obligation, rest = rest.args
        obligations.append(obligation)
    return obligations, rest


def true_on_samples(proposition):
    def for_all(claim):
        assert claim.op == "forall"
        return all(true_on_samples(claim.args[0](sample)) for sample in SAMPLES)

    return evaluate(proposition, {}, for_all)


def failing(theorem, names):
    """The names of the obligations that have a counterexample. None skips an obligation."""
    named = zip(names, split(theorem)[0], strict=True)
    return [name for name, obligation in named if name and not true_on_samples(obligation)]
