"""Give what the helpers read from outside to the file as constants, or to them as arguments."""

import ast

from symbolic.frontend.vocabulary import CACHES, LIBRARY
from symbolic.rewriting.copies import bindings
from symbolic.rewriting.inlining import functions_to_inline
from symbolic.rewriting.kinds import Analysis, tags
from symbolic.rewriting.simulation import Simulation, arguments
from symbolic.rewriting.slicing import has_effects
from symbolic.rewriting.trees import (
    Node,
    call,
    callee,
    callees,
    cloned,
    is_library,
    name,
    reads,
    refusal,
    refused,
    stem,
)


def check_caches(simulation: Simulation) -> None:
    """A cache is dropped, which is sound if the function has no effect and its result no change."""
    cached = [each for each in simulation.functions.values() if each.marks.keys() & CACHES]
    if not cached:
        return
    analysis = Analysis(simulation)
    changed = analysis.changed(simulation.bodies)
    stateful = functions_to_inline(simulation) - {simulation.played}
    for function in cached:
        results = analysis.sites(analysis.within(analysis.held[function.name, "return"]))
        if has_effects(simulation, call(function.name, [], function)):
            cause = "is cached, so Python would roll or choose only on its first call"
        elif results & changed or function.name in stateful:
            cause = "is cached, but it or its result changes something"
        else:
            continue
        function.body.insert(
            0, refusal(function, f"`{stem(function.name)}` {cause}", "Remove the decorator.")
        )


def set_constants_apart(simulation: Simulation) -> None:
    game, analysis = simulation.game, Analysis(simulation)
    counts = bindings(game)
    changed = analysis.changed(simulation.bodies)
    for node in list(game.body):
        word = getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else ""
        if (
            not word
            or counts[word] != 1
            or len(node.targets) > 1
            or not hasattr(node, "is_scaffolding")
        ):
            continue
        helpers = simulation.reached(callees(node) & simulation.functions.keys())
        needed = reads(node.value).union(
            *(simulation.outside(simulation.functions[each]) for each in helpers)
        )
        kinds = analysis.within(analysis.held[word])
        is_known = all(
            each in LIBRARY if is_library(each) else each in {*simulation.constants, *helpers}
            for each in needed
        )
        if (
            is_known
            and not has_effects(simulation, node.value)
            and not analysis.sites(kinds) & changed
            and not tags(kinds) & {"array", "uniform"}
        ):
            simulation.constants[word] = node.value
            game.body.remove(node)


def pass_what_is_read(simulation: Simulation) -> None:
    """Also spells out the defaults in every call."""
    helpers = {key: each for key, each in simulation.functions.items() if key != simulation.root}

    def completed(node: Node) -> Node:
        if callee(node) not in helpers:
            return node
        given = arguments(node, helpers[callee(node)])
        if isinstance(given, str):
            return refused(node, given)
        in_order = list(given) == helpers[callee(node)].parameters
        node.args = list(given.values()) if in_order else []
        node.keywords = [] if in_order else [ast.keyword(*pair) for pair in given.items()]
        return node

    simulation.rewrite(completed)
    outside = {key: simulation.outside(each) for key, each in helpers.items()}
    extra = {
        key: sorted(
            set[str]().union(*(outside[each] for each in simulation.reached([key])))
            - simulation.variables(helpers[key])
        )
        for key in helpers
    }
    renamed = {key: {each: simulation.fresh(each) for each in extra[key]} for key in helpers}

    def passing(node: Node) -> Node:
        if callee(node) in helpers and node.keywords:
            node.keywords += [
                ast.keyword(new, name(old, node)) for old, new in renamed[callee(node)].items()
            ]
        elif callee(node) in helpers:
            node.args += [name(each, node) for each in extra[callee(node)]]
        return node

    simulation.rewrite(passing)
    for key, function in helpers.items():
        function.body, function.defaults = cloned(function.body, renamed[key]), {}
        function.rest = None
        function.parameters += renamed[key].values()
