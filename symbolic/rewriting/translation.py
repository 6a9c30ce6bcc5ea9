"""A simulation in ordinary Python, rewritten to a game file. The script is never run.

Nothing here is trusted: a theorem is about the game file, which its certificate holds.
"""

import ast
from dataclasses import dataclass

from symbolic.core.ir import Goal
from symbolic.frontend.loading import Text
from symbolic.frontend.script import numbered
from symbolic.rewriting import refusals
from symbolic.rewriting.arrays import remove_arrays
from symbolic.rewriting.choosing import (
    MANY,
    WHOLE_SCRIPT,
    choose_game,
    loops_of_trials,
    returns_a_table,
    titles,
)
from symbolic.rewriting.closures import close_over, name_lambdas
from symbolic.rewriting.copies import remove_copies
from symbolic.rewriting.dispatch import dispatch
from symbolic.rewriting.histograms import pay_the_first_entry
from symbolic.rewriting.idioms import simplify_idioms
from symbolic.rewriting.inlining import functions_to_inline, inline
from symbolic.rewriting.libraries import WRITTEN_OUT, library_function, rolling_functions
from symbolic.rewriting.lifting import check_caches, pass_what_is_read, set_constants_apart
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.objects import remove_objects
from symbolic.rewriting.printing import NoResult, pay_what_is_printed, remove_prints
from symbolic.rewriting.recursion import remove_recursion
from symbolic.rewriting.results import Slot, part_of, slots, without_brackets
from symbolic.rewriting.scopes import resolved
from symbolic.rewriting.setting_up import SetUp
from symbolic.rewriting.sharing import settle_sharing
from symbolic.rewriting.shuffles import remove_shuffles
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.slicing import slice_away
from symbolic.rewriting.trees import Node, callee, constant, expression, name, stem
from symbolic.rewriting.trials import play_one_trial
from symbolic.rewriting.uniforms import remove_uniforms
from symbolic.rewriting.writing import Written, written

MANY_IN_A_MARKED_GAME = 1000
WEIGHT = "weight#0"


@dataclass(frozen=True)
class Translation:
    simulation: Simulation
    goal: Goal
    words: frozenset[str]
    slots: tuple[Slot, ...]
    """What the game returns, unless that is one number."""
    required: tuple[str, ...]
    """The parameters to which the script gives no value. They have 0 for a default."""
    notes: tuple[str, ...]

    def written(self, slot: Slot | None = None, word: str | None = None) -> Written:
        """The game file that pays one slot, or whether it holds `word`, or else all as it is."""
        pay = slot and (lambda value: part_of(value, slot, word))
        return written(self.simulation, self.goal, set(self.words), pay or None)

    def weighted(self, first: tuple[Slot, str | None], other: tuple[Slot, str | None]) -> Written:
        """The game file that pays `first`, and `other` times a new last parameter."""
        game = self.simulation.game

        def pay(value: Node) -> Node:
            parts = {"A": part_of(value, *first), "B": part_of(value, *other)}
            return expression("A + W * B", value, W=WEIGHT, **parts)

        game.parameters.append(WEIGHT)
        game.defaults[WEIGHT] = constant(0, game)
        found = written(self.simulation, self.goal, set(self.words), pay)
        del game.defaults[game.parameters.pop()]
        return found


def translate(text: Text, function: str | None) -> Translation:
    try:
        return _translated(text, function, tabulates=False)
    except NoResult:
        return _translated(text, function, tabulates=True)


def _translated(text: Text, function: str | None, tabulates: bool) -> Translation:
    module = numbered(*text)
    words = {
        word
        for node in ast.walk(module)
        for key in ("id", "arg", "name", "attr")
        if isinstance(word := getattr(node, key, None), str)
    }
    simulation = resolved(module)
    simplify_idioms(simulation)
    words |= {stem(each) for each in simulation.owners if not each.startswith("default_")}
    played, is_repeated = choose_game(simulation, function)
    if not is_repeated and (tabulates or returns_a_table(simulation, played)):
        loops = loops_of_trials(simulation, played)
        if len(loops) == 1 and pay_the_first_entry(simulation, *loops[0]):
            played, is_repeated = loops[0][0].name, True
    title = titles(simulation).get(played, stem(played))
    set_up = SetUp(simulation, played)
    set_up.run()
    _flatten(simulation, set_up.has_result)
    slice_away(simulation, scaffolded=not set_up.has_result)
    if not is_repeated and play_one_trial(
        simulation, MANY_IN_A_MARKED_GAME if set_up.mark else MANY
    ):
        slice_away(simulation, scaffolded=True)
    without_brackets(simulation)
    _simplify(simulation)
    game = simulation.game
    if not set_up.mark:
        live = Liveness(game.body).at_start
        game.parameters = [each for each in game.parameters if each in live]
    required = [each for each in game.parameters if each not in game.defaults]
    game.defaults = {each: game.defaults.get(each) or constant(0, game) for each in game.parameters}
    marked = refusals.take_marked(simulation)
    what = "the whole script" if title == WHOLE_SCRIPT else f"`{title}`"
    notes = [
        f"the game is {what}" * (not set_up.mark),
        _paid(simulation, set_up),
        *simulation.notes,
        set_up.note(),
    ]
    found = Translation(
        simulation,
        set_up.goal,
        frozenset(words),
        slots(simulation),
        tuple(map(stem, required)),
        tuple(filter(None, notes)),
    )
    whole = found.written()
    if errors := marked + refusals.of_the_compiler(whole.text):
        raise refusals.joined(errors, whole.spellings)
    return found


def _paid(simulation: Simulation, set_up: SetUp) -> str:
    return "" if set_up.has_result else "it pays what it prints"


def _flatten(simulation: Simulation, has_result: bool) -> None:
    """Leave one function that holds all the state, and helpers that change nothing outside them."""
    remove_prints(simulation, marked=not has_result)
    name_lambdas(simulation)
    close_over(simulation)
    dispatch(simulation)
    check_caches(simulation)
    rolling = rolling_functions(simulation)
    chosen = functions_to_inline(simulation)
    if remove_recursion(simulation, (chosen | rolling) - {simulation.root}):
        simulation.keep(simulation.reached([simulation.root]))
        chosen = functions_to_inline(simulation)
    inline(simulation, chosen)
    remove_objects(simulation)
    if not has_result:
        pay_what_is_printed(simulation)
    set_constants_apart(simulation)
    pass_what_is_read(simulation)
    remove_copies(simulation)


def _simplify(simulation: Simulation) -> None:
    """Leave only what the game language has."""

    def mean(node: Node) -> Node:
        if callee(node) == "statistics.mean":
            node.func = name(
                library_function(simulation, "mean", WRITTEN_OUT[callee(node)], node).name, node
            )
        return node

    simulation.rewrite(mean)
    remove_copies(simulation)
    remove_arrays(simulation)
    remove_uniforms(simulation)
    remove_shuffles(simulation)
    remove_copies(simulation)
    settle_sharing(simulation)
    simulation.keep(simulation.reached([simulation.root]))
