"""Write out, where they are called, the functions that the game language could not hold apart.

These change what is not their own, or handle objects, arrays or uniform numbers. An argument is
assigned to its parameter, as in Python; `copies` then removes the second name.
"""

import ast
from collections.abc import Callable

from symbolic.core.limits import exceeded, limits
from symbolic.rewriting.classes import NEW
from symbolic.rewriting.hoisting import Hoister
from symbolic.rewriting.kinds import Analysis, Kind, tags
from symbolic.rewriting.libraries import SHUFFLE, rolling_functions
from symbolic.rewriting.printing import SHOWN
from symbolic.rewriting.simulation import Function, Simulation, arguments
from symbolic.rewriting.trees import (
    Block,
    Loop,
    Node,
    assign,
    assigned,
    callee,
    callees,
    cloned,
    code,
    constant,
    falls_through,
    is_atom,
    is_none,
    placed,
    reads,
    refusal,
    rewrite,
    walk,
    with_blocks,
)

Sink = Callable[[Node], Block]
"""What a caller does with a result."""

_BYTES_OF_A_NODE = 5


def functions_to_inline(simulation: Simulation) -> set[str]:
    analysis = Analysis(simulation)

    def must(function: Function) -> bool:
        outside = simulation.outside(function)
        shared = [analysis.held[each] for each in (*outside, *function.parameters)]
        result = analysis.held[function.name, "return"]
        seen = tags(analysis.anywhere(function.body) | analysis.within(result))
        return bool(
            outside & assigned(function.body)
            or analysis.changed(function.body)
            & analysis.sites(analysis.within(set[Kind]().union(*shared)))
            or seen & {"object", "array"}
            or "uniform" in tags(result.union(*shared))
            or callees(function.body) & {NEW, SHUFFLE, SHOWN}
            or any(each.startswith("numpy.") for each in callees(function.body))
            or any(
                simulation.outside(inner) & simulation.variables(function)
                for inner in simulation.functions.values()
            )
            or (
                "tuple" in tags(result)
                and (function.name in rolling or changed & analysis.sites(analysis.within(result)))
            )
            or (len(function.body) == 1 and "#library" in function.marks)
        )

    changed = analysis.changed(simulation.bodies)
    rolling = rolling_functions(simulation)
    return (simulation.spreading(must) | {simulation.played} & simulation.functions.keys()) - {
        simulation.root
    }


def inline(simulation: Simulation, chosen: set[str]) -> None:
    """None of the chosen functions may lead back to itself."""
    done: set[str] = set()

    def finish(function: Function) -> None:
        if function.name not in done:
            done.add(function.name)
            for each in sorted(callees(function.body) & chosen):
                finish(simulation.functions[each])
            function.body = inlined(simulation, function.body, chosen)

    for function in list(simulation.functions.values()):
        finish(function)
    simulation.keep(simulation.reached([simulation.root]))


def inlined(simulation: Simulation, body: Block, chosen: set[str]) -> Block:
    def substituted(node: Node) -> Node:
        """A function that is one expression stays an expression."""
        if callee(node) not in chosen - {simulation.played}:
            return node
        function = simulation.functions[callee(node)]
        given = arguments(node, function)
        match function.body:
            case [ast.Return(ast.expr() as value)] if isinstance(given, dict) and not assigned(
                value
            ):
                if all(_may_be_repeated(arg) for arg in given.values()):
                    own = simulation.variables(function) - given.keys()
                    return cloned(
                        value, {each: simulation.fresh(each) for each in sorted(own)} | given
                    )
        return node

    def expanded(statement: Node) -> Node:
        is_simple = isinstance(statement, ast.Assign | ast.Expr | ast.Return)
        if not is_simple or callee(statement.value) not in chosen:
            return statement
        function = simulation.functions[callee(statement.value)]
        given = arguments(statement.value, function)
        if isinstance(given, str):
            return refusal(statement, given)
        own = sorted(simulation.variables(function))
        names = {each: simulation.fresh(each) for each in own}
        if function.name == simulation.played:  # It is written out once, and its names come first.
            names = {each: each for each in own}
            simulation.owners |= dict.fromkeys(simulation.owners.keys() & own, simulation.root)
        steps = cloned(function.body, names)
        steps += code("return None", function) if falls_through(steps) else []
        if not isinstance(statement, ast.Return):
            steps = _without_returns(steps, _sink(statement), simulation.fresh("returned"))
        return [*(assign(names[each], value) for each, value in given.items()), *steps]

    body = rewrite(body, substituted)
    body = rewrite(Hoister(simulation, lambda node: callee(node) in chosen).block(body), expanded)
    if sum(1 for _ in walk(body)) * _BYTES_OF_A_NODE > limits().file_bytes:
        raise exceeded("file_bytes", "the game is too long, with its helpers written out")
    return list(body)


def _may_be_repeated(argument: Node) -> bool:
    match argument:
        case ast.Attribute(part) | ast.UnaryOp(_, part):
            return _may_be_repeated(part)
        case ast.BinOp(left, _, right):
            return is_atom(left) and is_atom(right)
    return is_atom(argument)


def _sink(statement: Node) -> Sink:
    def sink(value: Node) -> Block:
        if isinstance(statement, ast.Assign):
            return [placed(ast.Assign(cloned(statement.targets), value), statement)]
        return [] if is_atom(value) else [placed(ast.Expr(value), value)]

    return sink


def _returns(root: Node) -> bool:
    return any(isinstance(node, ast.Return) for node in walk(root))


def _without_returns(body: Block, sink: Sink, flag: str) -> Block:
    """Where `break` and `else` cannot stand for a `return`, `flag` says that it has happened."""

    def convert(block: Block, looping: bool) -> Block:
        for place, node in enumerate(block):
            before, rest = block[:place], block[place + 1 :]
            if isinstance(node, ast.Return):
                value = constant(None, node) if is_none(node.value) else node.value
                return before + sink(value) + code("F = True" + "\nbreak" * looping, node, F=flag)
            if not _returns(node):
                continue
            if isinstance(node, ast.If) and not looping:
                going_on = [each for each in (node.body, node.orelse) if falls_through(each)]
                if len(going_on) < 2:
                    for each in going_on:
                        each += rest
                    rest = []
            if isinstance(node, Loop):
                node.body, node.orelse = convert(node.body, True), convert(node.orelse, looping)
            else:
                with_blocks(node, lambda inner: convert(inner, looping))
            if looping:
                leave = code("if F: break" * isinstance(node, Loop), node, F=flag)
                return [*before, node, *leave, *convert(rest, True)]
            rest = convert(rest, False)
            return [*before, node, *(code("if not F: R", node, F=flag, R=rest) if rest else [])]
        return block

    def unflagged(node: Node) -> Node:
        return [] if isinstance(node, ast.Assign) and flag in assigned(node) else node

    found = convert(body, False)
    if flag not in reads(found):
        return list(rewrite(found, unflagged))
    return code("F = False", found[0], F=flag) + found
